"""Holds the house to what this client knows and the log cannot show: what it agreed to, sent and saw before.

The shared state machine checks all the rest. There is no I/O here: a live connection, a restarted process and
`fairdice verify --witness` each feed the same witness entries through `take`, and reach the same conclusion.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from fairdice_protocol.log.envelope import Event, Halted
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.record import Gap, Record, check_receipt
from fairdice_protocol.log.signing import Receipt, same_house, successors
from fairdice_protocol.log.state import LogState
from fairdice_protocol.log.wire import type_name
from fairdice_protocol.messages import Enter, Error, Hello, Resume, Watch, Welcome
from fairdice_protocol.scene.commands import SceneCommand
from fairdice_protocol.table.events import Rolled

from .errors import Refused, WitnessError
from .witness import Entry, Intended, Order, Saw, Sent


@dataclass(slots=True)
class Intent:
    """A command that was sent for the present step."""

    command: Order
    result: Event | None = None
    refusal: Exception | None = None


class LogChecker[M: LogState](ABC):
    """What is the same for a table and for a scene."""

    of_scenes = False

    def __init__(self, intended: Intended) -> None:
        self.intended = intended
        self.state: M | None = None
        self.welcome: Welcome | None = None  # The first one, which fixes the table and the seat.
        self.seat: int | None = None
        self.hellos: list[Hello] = []
        self.receipts: list[Receipt] = []
        self.intents: list[Intent] = []
        self.caught: RuleError | None = None  # The cheat with which a recalled witness ends.
        self._promised_length = 0
        self.rejected: list[bytes] = []  # The false event, and any that came after it.

    @classmethod
    def recall(cls, intended: Intended, entries: Iterable[Entry]) -> Self:
        """Goes through a saved witness. A client stops at a cheat, so a fault before the last line is damage."""
        checker, remaining = cls(intended), iter(entries)
        for number, entry in enumerate(remaining, 2):
            try:
                if isinstance(entry, Sent) and not checker.could_have_sent(entry.command):
                    raise WitnessError(f"line {number} is out of place")
                checker.take(entry)
            except RuleError as error:
                if error.code is not Code.FALSE_GUIDANCE and next(remaining, None) is not None:
                    raise WitnessError(f"it is damaged: line {number} does not follow from those before it") from None
                checker.caught = error
                break
        return checker

    @property
    def seen(self) -> list[bytes]:
        return self.state.log.events if self.state else []

    @property
    def unwitnessed(self) -> int:
        """How many events came before this device took the seat over. It cannot tell whether those were forged."""
        opening = self.intended.opening
        took_over = isinstance(opening, Resume) or (isinstance(opening, Enter) and opening.take_over)
        return self.welcome.length if self.welcome and took_over else 0

    @property
    @abstractmethod
    def step(self) -> int:
        """What this client's next command answers."""

    def could_have_sent(self, command: Order) -> bool:
        return self.state is not None and isinstance(command, SceneCommand) == self.of_scenes

    def take(self, entry: Entry) -> None:
        """Raises `RuleError` if the entry shows the house to be dishonest."""
        match entry:
            case Saw():
                self._saw(entry.event.encode())
            case Sent():
                self.intents.append(Intent(entry.command))
            case Error():
                self.refused(entry)
            case Hello():
                self.hellos.append(entry)
            case Welcome():
                self._welcomed(entry)
            case Receipt():
                self._given_receipt(entry)

    @abstractmethod
    def gap(self) -> Gap | None:
        """Why the verdict is only "incomplete", if it is."""

    def refused(self, error: Error) -> None:
        """The house answers in order, so a refusal belongs to the oldest command that has no answer."""
        intent = next((intent for intent in self.intents if not intent.result and not intent.refusal), None)
        if intent and intent.command.step == error.step:
            intent.refusal = Refused(error.code, error.message)

    def record(self) -> Record:
        """All that the house has said, with nothing secret in it. After a catch, the false event is there too."""
        successions = self.hellos[-1].successions if self.hellos else ()
        return Record.of(self.seen + self.rejected, self.receipts, successions)

    def _welcomed(self, welcome: Welcome) -> None:
        first = self.welcome = self.welcome or welcome
        self.seat = first.seat
        if welcome.table_id != (self.intended.table_id or first.table_id):
            raise RuleError(Code.LOG_FORKED, "the house has put this client at another table")
        opening = self.intended.opening
        watching = isinstance(opening, Watch) or (isinstance(opening, Enter) and self.intended.seat is None)
        if welcome.seat != first.seat or (self.seat is None) != watching or self.intended.seat not in (None, self.seat):
            raise RuleError(Code.SEATS_SWAPPED, "the house has put this client in another seat")
        if welcome.receipt:
            self._given_receipt(welcome.receipt)
        self._check_length(welcome.length)
        if self.seen and (welcome.receipt is None or welcome.receipt.count != len(self.seen)):
            raise RuleError(Code.LOG_FORKED, "the house will not vouch for the events that it had shown")

    def _check_length(self, length: int) -> None:
        if length < (known := max(len(self.seen), self._promised_length)):
            raise RuleError(Code.LOG_REWOUND, f"the house's log has {length} events, but it had {known}")
        self._promised_length = length

    def _given_receipt(self, receipt: Receipt) -> None:
        if self.state is None:
            raise RuleError(Code.OUT_OF_ORDER, "a receipt came before any event")
        self.receipts.append(receipt)
        check_receipt(self.state, receipt)

    def _saw(self, data: bytes) -> None:
        try:
            if self.state is None:
                self.state = self._begin(data)
            else:
                self._follow(self.state, self.state.decode(data), data)
        except RuleError as error:
            error.event_number = len(self.seen)
            self.rejected.append(data)
            raise

    @abstractmethod
    def _begin(self, data: bytes) -> M:
        """The state that the first event gives, if that is what was agreed."""

    @abstractmethod
    def _follow(self, state: M, event: Event, data: bytes) -> None: ...

    def _check_origin(self, state: M) -> None:
        intended = self.intended
        if self.welcome is None or not self.hellos or state.id != self.welcome.table_id:
            raise RuleError(Code.OUT_OF_ORDER, "the log is not that of the table that was announced")
        first_key, successions = self.hellos[0].house_key, self.hellos[-1].successions
        if intended.table_key or isinstance(intended.opening, (Watch, Resume, Enter)):
            is_named = intended.table_key in (None, state.house_key)
            known = is_named and same_house(first_key, state.house_key, successions)
        else:
            known = state.house_key in successors(first_key, successions)  # A new table never gets a retired key.
        if not known:
            raise RuleError(Code.WRONG_HOUSE_KEY, "the table is signed with a key that is not this house's")

    def _check_settings(self, digest: str) -> None:
        if self.intended.settings not in (None, digest):
            raise RuleError(Code.SETTINGS_CHANGED, "the settings are not those that were agreed")

    def _check_seating(self, seat: int, player_id: str) -> None:
        intended, own = self.intended, seat == self.seat
        expected = intended.player_id if own else intended.opponent_id
        if intended.players:
            expected = intended.players[seat] if seat < len(intended.players) else ""
        if expected not in (None, player_id) or (not own and player_id == intended.player_id):
            raise RuleError(Code.SEATS_SWAPPED, f"seat {seat} has gone to the wrong player")

    def _intents_answered_by(self, state: M, event: Event, *, is_in_our_name: bool) -> list[Intent]:
        if not is_in_our_name and not isinstance(event, (Rolled, Halted)):
            return []
        answered = [intent for intent in self.intents if state.resulted_in(self.seat, intent.command, event)]
        if is_in_our_name and not answered and event.n >= self.unwitnessed:
            message = f"the log says that this seat {type_name(event)}, and this device sent no such thing"
            raise RuleError(Code.FORGED_DECISION, message)
        return answered

    def _settle(self, answered: list[Intent], event: Event) -> None:
        for intent in answered:
            intent.result = event
        if self.intents and self.intents[0].command.step != self.step:
            self.intents = []
