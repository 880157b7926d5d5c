"""Reading and replaying the record of any kind of log, and the report on one that fails."""

from typing import Any

import msgspec

from fairdice_protocol import kinds
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.record import FORMAT, MAX_LINE_BYTES, Gap, Record, replay_record, signed_length
from fairdice_protocol.verdict import Verdict

from ..files import Unreadable
from .report import Report, Sentence


class NewerRecord(Unreadable):
    """The house has signed an event that this release does not know. The `known` events before it obey the rules."""

    def __init__(self, path: str, known: int, event_type: str) -> None:
        super().__init__("unsupported_format", "too_old", path=path, event=known, type=event_type)
        self.known = known


def load_record(document: Any, path: str) -> Record:
    """Raises `RuleError` for a record of the wrong shape."""
    if document["format"] != FORMAT:
        raise Unreadable("unsupported_format", "newer_format", path=path, detail=document["format"])
    try:
        record = msgspec.convert(document, Record, strict=False)  # Numbers count by value, as in a proof.
    except (msgspec.ValidationError, UnicodeError) as error:
        raise RuleError(Code.MALFORMED_EVENT, str(error)) from None
    if max(map(len, record.events), default=0) > MAX_LINE_BYTES:
        raise Unreadable("input_too_large", "event_too_large", path=path, mib=MAX_LINE_BYTES >> 20)
    return record


def replay(record: Record, path: str) -> tuple[kinds.AnyKind, Any]:
    """The log's kind and its checked state. Raises `RuleError` if the log is false in itself."""
    kind = None
    try:
        kind = kinds.kind_of(record.events[0].encode(errors="replace") if record.events else b"")
        return kind, replay_record(record, kind.state)
    except RuleError as error:
        n = error.event_number if kind else 0
        if error.code is Code.MALFORMED_EVENT and n is not None and signed_length(record) > n:
            from fairdice_protocol.messages import unknown_message  # A sound record should not pay for this import.

            if (unknown := unknown_message(record.lines()[n])) and unknown.is_event:
                raise NewerRecord(path, n, unknown.type) from None
        raise


def invalid_log(error: RuleError, record: Record | None = None) -> Report:
    lines = [Sentence(error.code, roll=error.roll_index), Sentence("detail", detail=error.message)]
    report = Report.failure(Verdict.INVALID, error.code, *lines, roll_index=error.roll_index)
    if (n := error.event_number) is not None:
        report.reply["event"] = n
        report.lines.append(Sentence("at_event", event=n))
        if record is not None:
            signed = report.reply["signedByHouse"] = signed_length(record) > n
            key = report.reply["houseKey"] = record.opening().house_key if signed else None
            report.lines.append(Sentence("house_signed" if signed else "house_did_not_sign", key=key))
    return report


def incomplete_log(gap: Gap) -> Report:
    return Report.failure(Verdict.INCOMPLETE, gap.code, Sentence(gap.code), Sentence("detail", detail=gap.message))
