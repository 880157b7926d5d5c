"""A record: a table's or a scene's whole signed log as one file, and how it is checked."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated, Literal, NamedTuple

import msgspec

from .digest import Heading, Log, heading_of
from .envelope import Signed
from .errors import Code, RuleError
from .signing import Receipt, Succession
from .state import LogState
from .wire import Count, Struct, decode

FORMAT: Literal["fairdice-record/1"] = "fairdice-record/1"

# Of an event in a record or a line in a witness: far above any real one, and still cheap to parse whatever it holds.
MAX_LINE_BYTES = 4 << 20

_signed = msgspec.json.Decoder(Signed)


class Record(Struct, frozen=True):
    """Events are kept as strings, so that re-indenting the file cannot change the bytes that were signed.

    `receipts` are those that the holder asked for or was handed, beyond the signatures in the log. In evidence,
    `accusation` is the code with which the holder's client stopped. Nothing checks it: it is the holder's word.
    """

    format: Literal["fairdice-record/1"]
    length: Count
    events: list[str]
    receipts: tuple[Receipt, ...] = ()
    successions: tuple[Succession, ...] = ()
    accusation: str | None = None

    @classmethod
    def of(
        cls, events: list[bytes], receipts: Iterable[Receipt] = (), successions: Iterable[Succession] = ()
    ) -> Record:
        lines = [event.decode(errors="replace") for event in events]
        return cls(FORMAT, len(lines), lines, tuple(receipts), tuple(successions))

    def lines(self) -> list[bytes]:
        return [event.encode(errors="replace") for event in self.events]

    def opening(self) -> Heading:
        return heading_of(self.events[0].encode(errors="replace") if self.events else b"")

    def to_json(self) -> bytes:
        """In ASCII, which no editor or file system will normalise."""
        fields = {name: value for name, value in msgspec.to_builtins(self).items() if value is not None}
        return json.dumps(fields, separators=(",\n", ": ")).encode() + b"\n"


class _LongRecord(Record, frozen=True):
    # No real event is shorter, and millions of short strings would take many times the room of their text.
    events: list[Annotated[str, msgspec.Meta(min_length=48)]]


def long_record_fields(text: str) -> dict[str, object] | None:
    """Decodes with types, so that memory follows what is valid. None from the first thing that no record holds."""
    try:
        return msgspec.structs.asdict(msgspec.json.decode(text, type=_LongRecord))
    except ValueError, RecursionError:
        return None


class Gap(NamedTuple):
    """Why a log with nothing false in it is only "incomplete"."""

    code: Code
    message: str
    seat: int | None = None  # The one whose secret got no dice.


def replay_record[M: LogState](record: Record, kind: type[M]) -> M:
    if record.length != len(record.events):
        message = f"the record has {len(record.events)} events but says that it has {record.length}"
        raise RuleError(Code.OUT_OF_ORDER, message)
    table = kind.replay(record.lines())
    for receipt in record.receipts:
        check_receipt(table, receipt)
    if not all(succession.holds() for succession in record.successions):
        raise RuleError(Code.BAD_SIGNATURE, "a hand-over between house keys is not signed by both")
    return table


def check_receipt(table: LogState, receipt: Receipt) -> None:
    """Refuses unless the house signed the receipt and the table's log begins with what it covers."""
    log = table.log
    if (receipt.table_id, receipt.house_key) != (table.id, table.house_key) or not receipt.holds():
        raise RuleError(Code.BAD_SIGNATURE, "a receipt is not signed by this table's house for this table")
    if receipt.count > len(log.events):
        raise RuleError(Code.LOG_REWOUND, f"the house signed {receipt.count} events, and this log has fewer")
    if not _covers(receipt, log):
        raise RuleError(Code.LOG_FORKED, f"the house signed a different account of the first {receipt.count} events")


def signed_statements(record: Record) -> list[Receipt]:
    """All that the house verifiably signed in a record, whether or not its log obeys the rules."""
    log = Log(record.lines())
    table = record.opening()
    receipts = list(record.receipts)
    for n, data in enumerate(log.events):
        if data.startswith(b'{"type":"signed"'):
            with suppress(RuleError):
                event = decode(_signed, data, Code.MALFORMED_EVENT)
                receipts.append(Receipt(table.id, table.house_key, n, log.digest(n), event.signature))
    return [one for one in receipts if (one.table_id, one.house_key) == (table.id, table.house_key) and one.holds()]


def signed_length(record: Record) -> int:
    """How many of the record's events the house has put its name to. Anyone could have written the rest."""
    with suppress(RuleError):
        return _covered_length(signed_statements(record), Log(record.lines()))
    return 0


def vouches_for(statements: list[Receipt], record: Record) -> bool:
    """Whether one of them covers as many events as the record has. Nothing signs a final signature."""
    ends_signed = bool(record.events) and record.events[-1].startswith('{"type":"signed"')
    return any(statement.count >= len(record.events) - ends_signed for statement in statements)


def compare_records(one: Record, other: Record) -> None:
    """Refuses if the house signed two different accounts. Both must be of one table, under one key."""
    theirs, ours = signed_statements(other), signed_statements(one)
    for record, own, statements in ((one, ours, theirs), (other, theirs, ours)):
        log = Log(record.lines())
        signed = _covered_length(own, log)
        for statement in statements:
            if statement.count <= signed and not _covers(statement, log):
                message = f"the house signed two different accounts of the first {statement.count} events"
                raise RuleError(Code.LOG_FORKED, message)


def _covered_length(statements: list[Receipt], log: Log) -> int:
    return max((one.count for one in statements if _covers(one, log)), default=0)


def _covers(receipt: Receipt, log: Log) -> bool:
    return receipt.count <= len(log.events) and receipt.digest == log.digest(receipt.count)
