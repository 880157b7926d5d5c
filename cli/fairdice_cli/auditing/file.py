"""One file's verdict, and its dice."""

from typing import NamedTuple

from fairdice_protocol.backgammon.mat.errors import NotAMat, UnreadableMat
from fairdice_protocol.backgammon.mat.reading import read_mat
from fairdice_protocol.dice.proof import InvalidProof
from fairdice_protocol.log.errors import RuleError
from fairdice_protocol.verdict import Verdict

from ..files import Unreadable, is_journal, is_record, is_round, read_match_text
from ..verification.file import read_checkable
from ..verification.journals import report_on_journal
from ..verification.logs import NewerRecord, load_record, replay
from ..verification.report import Anchors
from ..wording import say
from .games import GameDice, game_in_proof, games_in_log, games_in_mat

OTHER = "other"
ROUND = "sealed round"
WITNESS = "witness"

_SKIPPED_CAUSES = {"is_beacon": ROUND, "is_witness": WITNESS}
_FOREIGN_CAUSES = ("other_json", "is_package", "is_keys", "is_secret_keys")
_OUR_NAMES = (".proof.json", ".record.json", ".evidence.json")  # Foreign JSON under such a name is a damaged file.


class AuditedFile(NamedTuple):
    path: str
    verdict: Verdict | None  # None for a .mat file, which proves nothing either way, and for a skipped file.
    problem: str = ""
    games: tuple[GameDice, ...] = ()
    skipped: str = ""  # The kind of file, if it is not one that an audit reads.


def audit_file(path: str) -> AuditedFile:
    try:
        return _audit_match(path) if path.lower().endswith((".mat", ".txt")) else _audit_json(path)
    except (Unreadable, UnreadableMat) as error:
        return AuditedFile(path, Verdict.UNREADABLE, str(error))
    except InvalidProof as error:
        return AuditedFile(
            path, Verdict.INVALID, say("en", error.code, {"field": error.field, "roll": error.roll_index})
        )
    except RuleError as error:
        return AuditedFile(path, Verdict.INVALID, error.message)
    except Exception as error:  # Our own failure says nothing about this file's dice, nor about the other files.
        return AuditedFile(path, Verdict.UNREADABLE, f"fairdice failed while reading it: {error!r}")


def _audit_match(path: str) -> AuditedFile:
    text = read_match_text(path)
    if text.lstrip().startswith("{"):  # A proof, saved under another name.
        return _audit_json(path)
    try:
        return AuditedFile(path, None, games=tuple(games_in_mat(read_mat(text))))
    except NotAMat:
        if path.lower().endswith(".txt"):
            return AuditedFile(path, None, skipped=OTHER)
        raise


def _audit_json(path: str) -> AuditedFile:
    try:
        text, document = read_checkable(path)
    except Unreadable as error:
        if error.cause in _SKIPPED_CAUSES:
            return AuditedFile(path, None, skipped=_SKIPPED_CAUSES[error.cause])
        if error.cause in _FOREIGN_CAUSES and not path.lower().endswith(_OUR_NAMES):
            return AuditedFile(path, None, skipped=OTHER)
        raise
    if is_round(document):
        return AuditedFile(path, None, skipped=ROUND)
    if is_journal(document):  # Its dice are not pairs of six-sided ones, so it is only verified.
        del document  # A journal is parsed again, and may be large.
        report = report_on_journal(text, path, Anchors())
        return AuditedFile(path, report.verdict, report.lines[1].in_language("en") if report.verdict else "")
    if not is_record(document):
        return AuditedFile(path, Verdict.VERIFIED, games=(game_in_proof(document),))
    record = load_record(document, path)
    try:
        kind, state = replay(record, path)
    except NewerRecord as error:
        from ..verification.newer import report_on_newer  # It brings in the whole client.

        return AuditedFile(path, report_on_newer(record, error).verdict, str(error))
    gap, games = kind.gap(state), tuple(games_in_log(kind, state))
    return AuditedFile(path, Verdict.INCOMPLETE if gap else Verdict.VERIFIED, gap.message if gap else "", games)
