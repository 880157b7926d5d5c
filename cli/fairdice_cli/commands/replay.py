"""Referees a .mat file from any site. Exit status: 0 every play is legal, 1 one is not, 2 unreadable,
3 legal so far, but the file stops in the middle of a game."""

import json
import sys

from fairdice_protocol.backgammon.mat.errors import IllegalInMat, UnreadableMat
from fairdice_protocol.backgammon.mat.replay import Replay, replay_mat
from fairdice_protocol.text import printable
from fairdice_protocol.verdict import Verdict

from ..arguments import Parser
from ..files import Unreadable, read_match_text


def run(arguments: list[str]) -> int:
    parser = Parser("replay", __doc__)
    parser.add_argument("file", metavar="FILE.mat", help="- reads standard input")
    parser.add_argument("--json", action="store_true", help="print one line of JSON")
    options = parser.parse_args(arguments)
    reply: dict[str, object]
    try:
        replay = replay_mat(read_match_text(options.file))
        verdict = Verdict.INCOMPLETE if replay.unfinished else Verdict.VERIFIED
        reply, lines = _reply(replay), _lines(replay)
    except IllegalInMat as error:
        faults = [error, *error.later]
        reply = {"errorCode": "illegal_play", "line": error.line, "reason": error.reason}
        reply["illegal"] = [{"line": fault.line, "reason": fault.reason} for fault in faults]
        verdict, lines = Verdict.INVALID, [f"{options.file}, {fault}" for fault in faults]
    except UnreadableMat as error:
        reply = {"errorCode": "invalid_mat", "line": error.line, "reason": error.reason}
        verdict, lines = Verdict.UNREADABLE, [f"Could not read {options.file}, {error}"]
    except Unreadable as error:
        verdict, reply, lines = Verdict.UNREADABLE, {"errorCode": error.code, "reason": str(error)}, [str(error)]
    if options.json:
        print(json.dumps({"ok": verdict is Verdict.VERIFIED, **reply}))
    else:
        failed = verdict in (Verdict.INVALID, Verdict.UNREADABLE)
        print(*map(printable, lines), sep="\n", file=sys.stderr if failed else sys.stdout)
    return verdict


def _reply(replay: Replay) -> dict[str, object]:
    return {
        **({"errorCode": "unfinished"} if replay.unfinished else {}),
        "unfinished": replay.unfinished,
        "score": replay.score,
        "players": replay.players,
        "matchLength": replay.match_length,
        "games": len(replay.results),
        "results": [result and result._asdict() for result in replay.results],
        "notes": [note._asdict() for note in replay.notes],
    }


def _lines(replay: Replay) -> list[str]:
    left, right = replay.players
    lines = [f"{left} and {right}, " + (f"a match to {replay.match_length}" if replay.match_length else "for money")]
    for number, result in enumerate(replay.results, 1):
        outcome = f"{replay.players[result.winner]} wins {result.points} ({result.how})" if result else "no score"
        lines.append(f"  Game {number}: {outcome}")
    if replay.unfinished:
        lines.append(f"  Game {len(replay.results) + 1}: unfinished")
    lines += [f"Note on line {note.line}: {note.text}" for note in replay.notes]
    score = "{}-{}".format(*replay.score)
    if replay.unfinished:
        outcome = f"The match is unfinished. Every play so far is legal. Score: {score}."
    elif max(replay.score) < replay.match_length:
        outcome = f"Every play is legal. Score: {score}, with no winner of the match in this file."
    else:
        outcome = f"Every play is legal. Score: {score}."
    return [*lines, f"{outcome} A .mat file cannot prove its dice."]
