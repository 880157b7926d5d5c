"""The half of a log's state machine that applies events. The house, every client and the verifier all run it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol, Self

from .digest import Log
from .envelope import Event, Paused, Signed
from .errors import Code, RuleError
from .requests import LogCommand
from .signing import Receipt
from .wire import encode

_FARTHEST_RESULT = 64  # Events to look through for a command's result, which bounds the cost of a refusal.
_HEAD_BYTES = 120  # An event's type, number, time, seat and step come within so many.


class Person(Protocol):
    @property
    def player_id(self) -> str: ...

    @property
    def name(self) -> str: ...


class LogState(ABC):
    """A signed log, and the state that follows from it alone. A refused event changes nothing."""

    __slots__ = ("house_key", "id", "log", "receipts")

    id: str
    house_key: str
    log: Log
    receipts: list[Receipt]
    waiting: tuple[int, ...] = ()  # The seats whose clocks are running.
    size = 0  # Of the log, in bytes. Only a kind whose events can be large keeps count.
    is_newer: Callable[[bytes], bool] | None = None  # Whether the first release would misread an event.

    @abstractmethod
    def __init__(self, opening: bytes, *, audit: bool = True) -> None:
        """With `audit` off, dice and signatures are taken on trust: for the house, which made them."""

    @classmethod
    def replay(cls, log: Iterable[bytes], *, audit: bool = True) -> Self:
        lines = iter(log)
        machine = cls(next(lines, b""), audit=audit)
        for data in lines:
            machine.read(data)
        return machine

    @property
    @abstractmethod
    def now(self) -> int:
        """The time of the latest event."""

    @property
    @abstractmethod
    def deadline(self) -> int | None:
        """When the present wait runs out, by the house's clock. None unless a wait has begun."""

    @property
    @abstractmethod
    def over(self) -> bool:
        """No event can follow."""

    @property
    def finished(self) -> bool:
        """Play has ended and the log is signed, so its record may be handed out."""
        return self.over

    @property
    def failure(self) -> Exception | None:
        """What a plug-in's code raised while it kept this log's rules."""
        return None

    @property
    @abstractmethod
    def people(self) -> Sequence[Person]:
        """Who is seated, in seat order."""

    @property
    @abstractmethod
    def has_vacancy(self) -> bool:
        """Whether the log's invitation may still be used."""

    @property
    @abstractmethod
    def description(self) -> str:
        """A few words for an operator's list, such as "sealed backgammon"."""

    @staticmethod
    @abstractmethod
    def decode(data: bytes) -> Event: ...

    @abstractmethod
    def apply(self, event: Event, data: bytes) -> None: ...

    @staticmethod
    @abstractmethod
    def resulted_in(seat: int | None, command: Any, event: Event) -> bool:
        """Whether the event is the log's account of that seat's command.

        The house uses it to recognise a repeat, and a client to recognise a decision forged in its name.
        """

    @classmethod
    def result_of(cls, log: list[bytes], seat: int | None, command: LogCommand) -> Event | None:
        """The event that an earlier copy of this command gave, if it came soon after the command's step."""
        step = b'"step":%d' % command.step
        for data in log[command.step + 1 : command.step + 1 + _FARTHEST_RESULT]:
            is_candidate = step in data[:_HEAD_BYTES] or data.startswith(b'{"type":"halted"')
            if is_candidate and cls.resulted_in(seat, command, event := cls.decode(data)):
                return event
        return None

    def read(self, data: bytes) -> Event:
        """Decodes and applies the next line of a log."""
        try:
            event = self.decode(data)
            self.apply(event, data)
        except RuleError as error:
            error.event_number = len(self.log.events)
            raise
        return event

    def _check_spelling(self, event: Event, data: bytes) -> None:
        # A newline would let two different logs share a digest. Nothing signs a signature, so it has one spelling.
        if b"\n" in data or (type(event) is Signed and data != encode(event)):
            raise RuleError(Code.MALFORMED_EVENT, "the event is not spelled as the protocol requires")

    def _check_pause(self, event: Paused) -> None:
        if not self.now <= event.since <= event.at:
            raise RuleError(Code.OUT_OF_ORDER, "a pause must lie between the previous event and this one")

    def _check_signature(self, event: Signed) -> None:
        receipt = Receipt(self.id, self.house_key, event.n, self.log.digest(event.n), event.signature)
        if event.at != self.now or not receipt.holds():
            raise RuleError(Code.BAD_SIGNATURE, "the house's signature does not cover this log")
        self.receipts.append(receipt)
