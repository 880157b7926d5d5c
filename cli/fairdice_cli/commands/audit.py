"""Verifies proofs and records, reads match files too, and tests each player's dice against what fair dice give.
The exit status is about the files, as for verify: unusual dice are reported, but do not change it."""

import gc
import json
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from fairdice_protocol.text import printable

from ..arguments import Failure, Parser, between
from ..auditing.file import AuditedFile, audit_file
from ..auditing.findings import FALSE_ALARM_RATE, Audit, Finding
from ..auditing.page import page
from ..auditing.search import search
from ..auditing.workers import audit_files

if TYPE_CHECKING:
    from ..reviewing.luck import LuckAudit

_LUCK_ADVICE = "For matches of backgammon, --luck also tests whether the good rolls came when they mattered."


def run(arguments: list[str]) -> int:
    gc.disable()  # Nearly all that an audit makes, it keeps to the end.
    parser = Parser("audit", __doc__)
    parser.add_argument("paths", metavar="PATH", nargs="+", help="a file, or a folder of .json, .mat and .txt files")
    parser.add_argument("--json", action="store_true", help="print one line of JSON, with every player")
    parser.add_argument("--html", metavar="FILE", type=Path, help="also write a page with charts")
    parser.add_argument(
        "--top",
        metavar="N",
        type=between(0, 10**9),
        default=10,
        help="players to show besides the flagged (default: 10)",
    )
    parser.add_argument(
        "--luck", action="store_true", help="also test whether good rolls came when they mattered (slow)"
    )
    options = parser.parse_args(arguments)
    paths, settled = search(options.paths)
    if options.html and options.html.exists() and options.html.suffix.lower() in (".json", ".mat", ".txt"):
        raise Failure(f"--html would overwrite {options.html}; give it the name of a page")
    audit = Audit(chain(settled, _with_progress(audit_files(paths, audit_file), len(paths))))
    if not audit.files:
        raise Failure(f"there is no proof, record or match file there. {audit.skipping}".rstrip())
    always = sum(finding.player is None or finding.unusual for finding in audit.findings)
    shown = audit.findings[: always + options.top]
    luck = _luck(paths) if options.luck else None
    on_luck = [printable(line, 1000) for line in luck.lines(options.top)] if luck else []
    if options.json:
        print(json.dumps(_reply(audit) | ({"luck": luck.as_json()} if luck else {})))
    else:
        print(*_lines(audit, shown), "", *(on_luck or [_LUCK_ADVICE]), sep="\n")
    if options.html:
        try:
            options.html.write_text(page(audit, shown, on_luck), encoding="utf-8")
        except OSError as error:
            raise Failure(f"cannot write {options.html}: {error.strerror}") from None
    return audit.verdict


def _luck(paths: list[str]) -> LuckAudit:
    from fairdice_client.engine.base import EngineError  # An audit without --luck loads nothing of the client.

    from ..reviewing.luck import LuckAudit

    try:
        return LuckAudit(paths, FALSE_ALARM_RATE)
    except EngineError as error:
        raise Failure(f"--luck: {error}") from None


def _with_progress(files: Iterator[AuditedFile], total: int) -> Iterator[AuditedFile]:
    """On a terminal, a count that is rewritten in place. Elsewhere, a line now and then."""
    in_place = sys.stderr.isatty()
    for done, file in enumerate(files, 1):
        if done % (20 if in_place else 5000) == 0:
            print(f"Checked {done:,} of {total:,} files", end="\r" if in_place else "\n", file=sys.stderr)
        yield file
    print("\033[K" * in_place, end="", file=sys.stderr)


def _lines(audit: Audit, shown: list[Finding]) -> Iterator[str]:
    for file in audit.problems:
        yield printable(f"{file.verdict}: {file.path}: {file.problem}", 1000)
    yield audit.summary
    for finding in shown:
        yield f"\n{printable(finding.title)}\n  {finding.sentence}"
        for sides, thrown, face, (seen, expected, p_value) in finding.others:
            furthest = f"face {face} is furthest out, seen {seen:,}, expected {expected:,.1f}, p {p_value:.2g}"
            yield f"  d{sides}, thrown {thrown:,}: {furthest}"
        if not finding.has_d6:
            continue
        names, measures = zip(*finding.rows, strict=True)
        yield "  " + " " * 8 + "".join(f"{name.removeprefix('doubles '):>10}" for name in names)
        yield "  seen    " + "".join(f"{measure.seen:>10,}" for measure in measures)
        yield "  expected" + "".join(f"{measure.expected:>10,.{int(measure.expected < 1e4)}f}" for measure in measures)
        yield "  p       " + "".join(f"{measure.p_value:>10.2g}" for measure in measures)
    if hidden := len(audit.findings) - len(shown):
        yield f"\nNot shown: {hidden:,} more, none of them flagged. --top shows more players."
    if shown:
        yield f"\n{audit.method}"


def _reply(audit: Audit) -> dict[str, object]:
    problems = [{"path": file.path, "verdict": str(file.verdict), "reason": file.problem} for file in audit.problems]
    return {
        "ok": not audit.problems,
        "files": audit.files,
        "skipped": audit.skipped.total(),
        "skippedKinds": audit.skipped,
        "problems": problems,
        **({"uncountedProofs": audit.uncounted} if audit.uncounted else {}),
        "tests": audit.tests,
        "falseAlarmRate": FALSE_ALARM_RATE,
        "unusual": any(finding.unusual for finding in audit.findings),
        "players": [_player_reply(finding) for finding in audit.findings],
    }


def _player_reply(finding: Finding) -> dict[str, object]:
    *faces, doubles, streak = ({"seen": seen, "expected": mean, "p": p} for _, (seen, mean, p) in finding.rows)
    who = {"player": finding.player, "proved": finding.proved, "rolls": finding.rolls}
    others = [
        {"sides": sides, "thrown": thrown, "face": face, "seen": seen, "expected": mean, "p": p}
        for sides, thrown, face, (seen, mean, p) in finding.others
    ]
    return {
        **who,
        **({"otherDice": others} if others else {}),
        "faces": faces,
        "doubles": doubles,
        "streak": streak,
        "unusual": finding.unusual,
        "sentence": finding.sentence,
    }
