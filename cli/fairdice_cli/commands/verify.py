"""Checks a file of dice, offline. Exit status: 0 verified, 1 invalid, 2 unreadable, 3 incomplete."""

import argparse
import gc
import json
import os
import re
import sys

from fairdice_protocol.verdict import Verdict

from ..arguments import Failure, Parser, beacon_key, hex32
from ..files import Unreadable
from ..verification.file import verify_file
from ..verification.report import Anchors, Report
from ..wording import LANGUAGES


def run(arguments: list[str]) -> int:
    gc.disable()  # A long proof is 200,000 objects with no cycles, and the process is about to end.
    parser = Parser("verify", __doc__, add_help=False)
    # Adding to the parser itself would build a help formatter, whose imports take a sixth of this command's time.
    add = parser.add_argument_group("arguments").add_argument
    add("file", metavar="FILE", help="a proof, record, journal or round's manifest; - reads standard input")
    add(
        "--expected-commitment",
        metavar="HEX",
        help="the whole seal that you saw before the game, or a round's commitment",
    )
    add("--house-key", metavar="HEX|FILE", help="the key that should have signed, or a copy of /keys")
    add("--witness", metavar="FILE", action="append", default=[], help="a seat's witness, or its copy of the record")
    add("--openings", metavar="FILE", help="of a round")
    add("--seal", metavar="HEX", help="the hash that was stamped on a round")
    add("--beacon", metavar="FILE", help="a round's drand beacon, with its signature")
    add("--beacon-key", metavar="HEX", type=beacon_key, help="a test relay's key, to trust as drand's")
    add("--json", action="store_true", help="print one line of JSON")
    add("--lang", choices=LANGUAGES, default="en", help="the language of the report")
    add("-h", "--help", action="help", help="show this help message and exit")
    options = argparse.Namespace(json="--json" in arguments, lang="en")
    try:
        parser.parse_args(arguments, options)
        anchors = Anchors(_hex_flag("--expected-commitment", options.expected_commitment), None, tuple(options.witness))
        anchors.round_seal = _hex_flag("--seal", options.seal)
        anchors.openings, anchors.beacon, anchors.beacon_key = options.openings, options.beacon, options.beacon_key
        if options.house_key and os.path.isfile(options.house_key):
            from ..verification.records import read_keys

            anchors.house_key, anchors.successions = read_keys(options.house_key)
        else:
            anchors.house_key = _hex_flag("--house-key", options.house_key)
        if any(os.path.realpath(path) == os.path.realpath(options.file) for path in options.witness):
            raise Unreadable("invalid_arguments", "own_witness")
        report = verify_file(options.file, anchors)
    except Unreadable as error:
        report = Report.unreadable(error)
    except Failure as error:
        report = Report.unreadable(Unreadable("invalid_arguments", "bad_arguments", detail=error))
    if options.json:
        print(json.dumps(report.reply, separators=(",", ":")))
    else:
        print(report.text(options.lang), file=sys.stdout if report.verdict is Verdict.VERIFIED else sys.stderr)
    return report.verdict


def _hex_flag(flag: str, text: str | None) -> str | None:
    try:
        return None if text is None else hex32(text)
    except argparse.ArgumentTypeError:
        is_code = flag == "--expected-commitment" and re.fullmatch(r"\s*\w{4}[- ]?\w{4}\s*", text or "")
        raise Unreadable("invalid_arguments", "seal_code_given" if is_code else "bad_hex_flag", flag=flag) from None
