"""What `--witness` names, for any kind of log: a client's witness, or its own copy of the record."""

from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from fairdice_client.checking.base import LogChecker
from fairdice_client.checking.lookup import checker_for
from fairdice_client.errors import WitnessError
from fairdice_client.witness import Saw, WitnessLines
from fairdice_protocol.kinds import AnyKind
from fairdice_protocol.log.digest import Heading
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.record import Gap, Record, compare_records, signed_length, signed_statements, vouches_for
from fairdice_protocol.log.state import LogState

from ..files import Unreadable, is_record, is_witness, parse_json, read_text
from .logs import invalid_log, load_record, replay
from .report import Report, Sentence, anchors_used


def hold_against(
    paths: tuple[str, ...], kind: AnyKind, record: Record, state: LogState, report: Report
) -> tuple[list[Any], bool]:
    """Compares the other records. Gives the witnesses' checkers, and whether a record covers the whole log."""
    checkers, compared = [], False
    for path in paths:
        anchor = load_anchor(path, kind)
        raise_if_caught(anchor, state.id)
        _require_same_log(anchor, state, path)
        if not isinstance(anchor, Record):
            checkers.append(anchor)
        elif statements := signed_statements(anchor):
            compare_records(record, anchor)
            compared = compared or vouches_for(statements, record)
        else:
            raise Unreadable("invalid_arguments", "bad_witness", path=path, detail="the house signed none of it")
        note_anchor(report, anchor, path)
    return checkers, compared


def hold_known_part_against(paths: tuple[str, ...], record: Record, known: int) -> list[LogChecker[Any]]:
    """For a record of which only so many events can be read. Gives the witnesses' checkers."""
    heading, checkers = record.opening(), []
    for path in paths:
        anchor = _read_anchor(path)
        raise_if_caught(anchor, heading.id)
        if not isinstance(anchor, Record):
            _require_same_log(anchor, heading, path)
            continue_witness(anchor, replace(record, events=record.events[: max(known, len(anchor.seen))]))
            checkers.append(anchor)
        elif signed_length(anchor):
            _require_same_log(anchor, heading, path)
            compare_records(record, anchor)
    return checkers


def raise_if_caught(anchor: LogChecker[Any] | Record, table_id: object) -> None:
    """A cheat that a client caught at another table says nothing about this one."""
    if isinstance(anchor, LogChecker) and anchor.caught and anchor.welcome and anchor.welcome.table_id == table_id:
        raise anchor.caught


def report_from_witness(paths: tuple[str, ...], record: Record) -> Report | None:
    """For a record that fails in itself. If it is a client's evidence, that client's witness names the cheat best."""
    for path in paths:
        with suppress(Unreadable):
            anchor = _read_anchor(path)
            if not isinstance(anchor, Record) and anchor.caught:
                received = anchor.record().events
                # A house that is caught before its first event leaves evidence with no events.
                if record.events[: len(received) or None] == received:
                    return invalid_log(anchor.caught, record)
    return None


def load_anchor(path: str, kind: AnyKind) -> LogChecker[Any] | Record:
    """A record, or a checker that has been through a witness. Either must be of that kind of log."""
    anchor = _read_anchor(path)
    with suppress(RuleError):
        if anchor.opening().type == kind.first_event if isinstance(anchor, Record) else anchor.kind is kind:
            return anchor
    raise Unreadable("invalid_arguments", "other_table", path=path)


def state_in(anchor: LogChecker[Any] | Record, path: str) -> Any:
    """None for a witness that saw no event."""
    return replay(anchor, path)[1] if isinstance(anchor, Record) else anchor.state


def _read_anchor(path: str) -> LogChecker[Any] | Record:
    text = read_text(path)
    try:
        if not is_witness(text):
            if is_record(document := parse_json(text, path)):
                return load_record(document, path)
            raise WitnessError("it is neither a witness nor a record")
        lines = WitnessLines(text.encode())
        del text
        return checker_for(lines.agreement, lines)
    except (WitnessError, RuleError) as error:
        raise Unreadable("invalid_arguments", "bad_witness", path=path, detail=error) from None


def _require_same_log(anchor: LogChecker[Any] | Record, table: LogState | Heading, path: str) -> None:
    """Anyone can sign a log with this table's id, so a record must have its key too. A witness is trusted."""
    other = anchor.state if isinstance(anchor, LogChecker) else anchor.opening()
    if other is None or other.id != table.id or (isinstance(anchor, Record) and other.house_key != table.house_key):
        raise Unreadable("invalid_arguments", "other_table", path=path)
    if other.house_key != table.house_key:
        raise RuleError(Code.WRONG_HOUSE_KEY, f"the witness saw the key {other.house_key}")


def continue_witness(checker: LogChecker[Any], record: Record) -> Gap | None:
    """Shows the seat the rest of the log, as if it had stayed connected."""
    for n, (seen, recorded) in enumerate(zip(checker.seen, record.lines(), strict=False)):
        if seen != recorded:
            raise RuleError(Code.LOG_FORKED, f"event {n} is not the one that the witness saw")
    try:
        for event in record.events[len(checker.seen) :]:
            checker.take(Saw(event))
    except RuleError as error:
        if error.code is not Code.FORGED_DECISION:
            raise
        # The witness may be an old copy, or the seat may have moved to another device.
        return Gap(Code.DECISION_UNWITNESSED, f"the seat acts at event {error.event_number}, after its witness ends")
    return checker.gap()


def note_anchor(report: Report, anchor: LogChecker[Any] | Record, path: str) -> None:
    if isinstance(anchor, LogChecker):
        anchors_used(report).append("witness")
        report.anchors.append(Sentence("anchor_witness", seat=anchor.seat, path=path))
        if anchor.unwitnessed:
            report.unproved.append(Sentence("unproved_before_takeover", count=anchor.unwitnessed))
    else:
        anchors_used(report).append("record")
        report.anchors.append(Sentence("anchor_record", path=path))
