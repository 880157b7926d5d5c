"""One file's verdict, and its dice."""

from typing import NamedTuple

from fairdice_protocol.backgammon.mat.errors import NotAMat, UnreadableMat
from fairdice_protocol.backgammon.mat.reading import read_mat
from fairdice_protocol.dice.proof import InvalidProof
from fairdice_protocol.log.errors import RuleError
from fairdice_protocol.table.record import check_record, find_gap
from fairdice_protocol.verdict import Verdict

from ..files import Unreadable, is_journal, is_record, is_round
from ..match_files import read_match_text
from ..verification.file import read_checkable
from ..verification.journals import report_on_journal
from ..verification.records import load_record, report_on_record
from ..verification.report import Anchors
from ..verification.wording import say
from .games import GameDice, game_in_proof, games_in_mat, games_in_table

OTHER = "other"
ROUND = "sealed round"
WITNESS = "witness"

_SKIPPED_CAUSES = {"is_beacon": ROUND, "is_witness": WITNESS}


class Examined(NamedTuple):
    path: str
    verdict: Verdict | None  # None for a .mat file, which proves nothing either way, and for a skipped file.
    problem: str = ""
    games: tuple[GameDice, ...] = ()
    skipped: str = ""  # The kind of file, if it is not one that an audit reads.


def examine(path: str) -> Examined:
    try:
        return _examine_match(path) if path.lower().endswith((".mat", ".txt")) else _examine_json(path)
    except (Unreadable, UnreadableMat) as error:
        return Examined(path, Verdict.UNREADABLE, str(error))
    except InvalidProof as error:
        return Examined(path, Verdict.INVALID, say("en", error.code, {"field": error.field, "roll": error.roll_index}))
    except RuleError as error:
        return Examined(path, Verdict.INVALID, error.message)
    except Exception as error:  # Our own failure says nothing about this file's dice, nor about the other files.
        return Examined(path, Verdict.UNREADABLE, f"fairdice failed while reading it: {error!r}")


def _examine_match(path: str) -> Examined:
    text = read_match_text(path)
    if text.lstrip().startswith("{"):  # A proof, saved under another name.
        return _examine_json(path)
    try:
        return Examined(path, None, games=tuple(games_in_mat(read_mat(text))))
    except NotAMat:
        if path.lower().endswith(".txt"):
            return Examined(path, None, skipped=OTHER)
        raise


def _examine_json(path: str) -> Examined:
    try:
        text, document = read_checkable(path)
    except Unreadable as error:
        if error.cause in _SKIPPED_CAUSES:
            return Examined(path, None, skipped=_SKIPPED_CAUSES[error.cause])
        raise
    if is_round(document):
        return Examined(path, None, skipped=ROUND)
    if is_journal(document):  # Its dice are not pairs of six-sided ones, so it is only verified.
        del document  # A journal is parsed again, and may be large.
        report = report_on_journal(text, path, Anchors())
        return Examined(path, report.verdict, report.lines[1].in_language("en") if report.verdict else "")
    if not is_record(document):
        return Examined(path, Verdict.VERIFIED, games=(game_in_proof(document),))
    record = load_record(document, path)
    if record.opening().is_scene:
        report = report_on_record(document, path, Anchors())
        return Examined(path, report.verdict, report.lines[-1].in_language("en") if report.verdict else "")
    table = check_record(record)
    gap, games = find_gap(table), tuple(games_in_table(table))
    return Examined(path, Verdict.INCOMPLETE if gap else Verdict.VERIFIED, gap.message if gap else "", games)
