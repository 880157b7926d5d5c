"""The report on a record whose kind of log has no report of its own."""

from fairdice_protocol import kinds
from fairdice_protocol.log.errors import RuleError
from fairdice_protocol.log.record import Record
from fairdice_protocol.log.state import LogState
from fairdice_protocol.verdict import Verdict

from ..files import Unreadable
from .logs import incomplete_log, invalid_log
from .report import Anchors, Report, Sentence, anchors_used
from .witness_files import continue_witness, hold_against


def report_on_log(record: Record, state: LogState, anchors: Anchors) -> Report:
    if anchors.seal or anchors.beacon_key:
        raise Unreadable("invalid_arguments", "flag_does_not_apply")
    kind = kinds.kind_of(state.log.events[0])
    reply = {"kind": kind.name, "tableId": state.id, "houseKey": state.house_key, "events": record.length}
    report = Report(Verdict.VERIFIED, reply, Sentence("log_verified", kind=kind.name, count=record.length))
    report.proved = [Sentence("log_follows_its_rules")]
    anchors_used(report).extend(["houseKey"] * bool(anchors.house_key))
    report.anchors += [Sentence("anchor_house_key")] * bool(anchors.house_key)
    try:
        checkers, compared = hold_against(anchors.witnesses, kind, record, state, report)
        gaps = [continue_witness(checker, record) for checker in checkers]
    except RuleError as error:
        return invalid_log(error)
    if gap := next(filter(None, gaps), None) or kind.gap(state):
        return incomplete_log(gap)
    if not checkers:
        report.unproved += [Sentence("unproved_key", key=state.house_key)] * (not anchors.house_key)
        report.unproved.append(Sentence("unproved_assertion"))
    if not compared and len({checker.seat for checker in checkers}) < len(state.people):
        report.unproved.append(Sentence("unproved_same_log"))
    return report
