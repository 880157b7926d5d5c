"""Has the engine go through a match: each player's luck, error rate and worst decisions, and what decided it."""

import json
from concurrent.futures import BrokenExecutor
from pathlib import Path

import msgspec

from fairdice_client.engine.base import MAX_PLIES, EngineError, NoFigures
from fairdice_client.review.report import DEFAULT_PLIES, review_match
from fairdice_protocol.backgammon.mat.errors import UnreadableMat
from fairdice_protocol.text import printable

from ..arguments import Failure, Parser, between
from ..engine_options import add_engine_options, choose_engine, progress
from ..reviewing import words
from ..reviewing.page import page
from ..reviewing.source import match_text


def run(arguments: list[str]) -> int:
    parser = Parser("review", __doc__)
    add = parser.add_argument
    add("file", metavar="RECORD|FILE.mat", help="- reads standard input")
    add("--plies", metavar="N", type=between(1, MAX_PLIES), default=DEFAULT_PLIES, help=f"default: {DEFAULT_PLIES}")
    add("--top", metavar="N", type=between(0, 10**6), default=3, help="errors of each kind to show (default: 3)")
    add_engine_options(parser)
    add("--json", action="store_true", help="print one line of JSON, with every move")
    add("--html", metavar="FILE", type=Path, help="also write a page with a chart")
    options = parser.parse_args(arguments)
    choose_engine(options)
    if options.html and options.html.exists() and options.html.suffix.lower() not in (".html", ".htm"):
        raise Failure(f"--html would overwrite {options.html}; give it the name of a page")
    text = match_text(options.file)
    try:
        with progress("moves") as show:
            review = review_match(text, options.plies, options.jobs, show)
    except UnreadableMat as error:
        raise Failure(f"could not read {options.file}, {error}") from None
    except EngineError as error:
        if options.json and isinstance(error, NoFigures):
            print(json.dumps({"noFigures": str(error)}))
        raise Failure(error) from None
    except BrokenExecutor:
        raise Failure("a process that ran the engine died, perhaps for lack of memory") from None
    if options.json:
        reply = msgspec.to_builtins(review) | {"sentence": words.conclusion(review)}
        print(json.dumps(reply))
    else:
        print(*(printable(line, 1000) for line in words.lines(review, options.top)), sep="\n")
    if options.html:
        try:
            options.html.write_text(page(review, options.top), encoding="utf-8")
        except OSError as error:
            raise Failure(f"cannot write {options.html}: {error.strerror}") from None
    return 0
