"""The report on a record with a signed event that this release does not know. Such an event must hide nothing."""

from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.record import Record
from fairdice_protocol.table.kind import TABLE
from fairdice_protocol.table.record import owes_dice
from fairdice_protocol.verdict import Verdict

from .logs import NewerRecord, invalid_log
from .report import Report, Sentence
from .witness_files import hold_known_part_against, report_from_witness


def report_on_newer(record: Record, error: NewerRecord, witnesses: tuple[str, ...] = ()) -> Report:
    try:
        checkers = hold_known_part_against(witnesses, record, error.known)
    except RuleError as fault:
        return report_from_witness(witnesses, record) or invalid_log(fault)
    is_table = record.opening().type == TABLE.first_event
    owed_in_log = is_table and owes_dice(TABLE.state.replay(record.lines()[: error.known], audit=False))
    if not owed_in_log and not any(checker.is_owed_dice for checker in checkers):
        return Report.unreadable(error)
    owed = Sentence("detail", detail="at that event the house still owed dice, or the seed that checks them")
    return Report.failure(Verdict.INCOMPLETE, Code.TABLE_UNFINISHED, Sentence(error.cause, **error.facts), owed)
