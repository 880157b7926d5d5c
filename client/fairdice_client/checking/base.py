"""Holds the house to what this client knows and the log cannot show: what it agreed to, sent and saw before.

The shared state machine checks all the rest. There is no I/O here: a live connection, a restarted process and
`fairdice verify --witness` each feed the same witness entries through `take`, and reach the same conclusion.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

from fairdice_protocol import kinds
from fairdice_protocol.log.envelope import Event, Halted, Paused, Signed
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.record import Gap, Record, check_receipt
from fairdice_protocol.log.requests import LogCommand
from fairdice_protocol.log.signing import Receipt, same_house, successors
from fairdice_protocol.log.state import LogState
from fairdice_protocol.log.wire import type_name
from fairdice_protocol.messages import Enter, Error, Hello, Resume, Watch, Welcome, unknown_message

from ..errors import Refused, WitnessError
from ..witness import Agreement, Entry, Saw, Sent


@dataclass(slots=True)
class SentCommand:
    """A command that was sent for the present step."""

    command: LogCommand
    result: Event | None = None
    refusal: Exception | None = None


class LogChecker[M: LogState]:
    """The checks that hold for any kind of log. A kind with more to check has a subclass."""

    _SEATLESS_RESULTS: tuple[type[Event], ...] = (Halted,)  # Events that may answer a command without naming its seat.

    def __init__(self, agreement: Agreement) -> None:
        if (kind := kinds.named(agreement.kind_name)) is None:
            raise WitnessError(f"this release does not know its kind of log, {agreement.kind_name!r}")
        self.kind = kind
        self.agreement = agreement
        self.state: M | None = None
        self.welcome: Welcome | None = None  # The first one, which fixes the table and the seat.
        self.seat: int | None = None
        self.hellos: list[Hello] = []
        self.receipts: list[Receipt] = []
        self.sent: list[SentCommand] = []
        self.caught: RuleError | None = None  # The cheat with which a recalled witness ends.
        self._promised_length = 0
        self._step = 0
        self.rejected: list[bytes] = []  # The false event, and any that came after it.

    @classmethod
    def recall(cls, agreement: Agreement, entries: Iterable[Entry]) -> Self:
        """Goes through a saved witness. A client stops at a cheat, so a fault before the last line is damage."""
        checker, remaining = cls(agreement), iter(entries)
        for number, entry in enumerate(remaining, 2):
            try:
                if isinstance(entry, Sent) and not checker.could_have_sent(entry.command):
                    raise WitnessError(f"line {number} is out of place")
                checker.take(entry)
            except RuleError as error:
                if isinstance(entry, Saw) and (unknown := unknown_message(entry.event.encode())) and unknown.is_event:
                    raise WitnessError(f"this release is too old for the event at line {number}") from None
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
        opening = self.agreement.opening
        took_over = isinstance(opening, Resume) or (isinstance(opening, Enter) and opening.take_over)
        return self.welcome.length if self.welcome and took_over else 0

    @property
    def is_seatless(self) -> bool:
        """Whether this client asked to follow the log without a seat, as a spectator or a host does."""
        opening, seat, player_id = self.agreement.opening, self.agreement.seat, self.agreement.player_id
        return isinstance(opening, Watch) or (isinstance(opening, Enter) and seat is None and player_id is None)

    @property
    def step(self) -> int:
        """The number of the event that this client's next command answers: the latest, pauses and signatures aside."""
        return self._step

    @property
    def is_owed_dice(self) -> bool:
        """Whether stopping here would leave a secret without its dice, or rolls without their seed."""
        return False

    def could_have_sent(self, command: LogCommand) -> bool:
        return self.state is not None and isinstance(command, self.kind.commands)

    def take(self, entry: Entry) -> None:
        """Raises `RuleError` if the entry shows the house to be dishonest."""
        match entry:
            case Saw():
                self._saw(entry.event.encode())
            case Sent():
                self.sent.append(SentCommand(entry.command))
            case Error():
                self.refused(entry)
            case Hello():
                self.hellos.append(entry)
            case Welcome():
                self._welcomed(entry)
            case Receipt():
                self._given_receipt(entry)

    def gap(self) -> Gap | None:
        """Why the verdict is only "incomplete", if it is."""
        if self.state is None:
            return Gap(Code.TABLE_UNFINISHED, f"no {self.kind.name} was opened")
        return self._gap_in(self.state)

    def unanswered(self) -> list[SentCommand]:
        return [one for one in self.sent if not one.result and not one.refusal]

    def refused(self, error: Error) -> None:
        """The house answers in order, so a refusal belongs to the oldest command that has no answer."""
        oldest = next(iter(self.unanswered()), None)
        if oldest and oldest.command.step == error.step:
            oldest.refusal = Refused(error.code, error.message)

    def record(self) -> Record:
        """All that the house has said, with nothing secret in it. After a catch, the false event is there too."""
        successions = self.hellos[-1].successions if self.hellos else ()
        return Record.of(self.seen + self.rejected, self.receipts, successions)

    def _welcomed(self, welcome: Welcome) -> None:
        first = self.welcome = self.welcome or welcome
        self.seat = first.seat
        if welcome.table_id != (self.agreement.table_id or first.table_id):
            raise RuleError(Code.LOG_FORKED, "the house has put this client at another table")
        is_as_asked = (self.seat is None) == self.is_seatless and self.agreement.seat in (None, self.seat)
        if welcome.seat != first.seat or not is_as_asked:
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

    def _gap_in(self, state: M) -> Gap | None:
        return self.kind.gap(state)

    def _begin(self, data: bytes) -> M:
        """The state that the first event gives, if that is what was agreed."""
        state: M = self.kind.state(data)
        self._check_origin(state)
        self._check_settings(state)
        return state

    def _follow(self, state: M, event: Event, data: bytes) -> None:
        """An event with the fields `seat` and `step` is that seat's decision."""
        is_in_our_name = self.seat is not None and getattr(event, "seat", None) == self.seat and hasattr(event, "step")
        answered = self._commands_answered_by(state, event, is_in_our_name=is_in_our_name)
        seated = len(state.people)
        state.apply(event, data)
        try:
            for seat, person in enumerate(state.people[seated:], seated):
                self._check_seating(seat, person.player_id)
        except RuleError:
            state.log.events.pop()  # It goes among the rejected events.
            raise
        if not isinstance(event, (Paused, Signed)):
            self._step = event.n
        self._settle(answered, event)

    def _check_origin(self, state: M) -> None:
        agreement = self.agreement
        if self.welcome is None or not self.hellos or state.id != self.welcome.table_id:
            raise RuleError(Code.OUT_OF_ORDER, "the log is not that of the table that was announced")
        first_key, successions = self.hellos[0].house_key, self.hellos[-1].successions
        if agreement.table_key or isinstance(agreement.opening, (Watch, Resume, Enter)):
            is_named = agreement.table_key in (None, state.house_key)
            known = is_named and same_house(first_key, state.house_key, successions)
        else:
            known = state.house_key in successors(first_key, successions)  # A new table never gets a retired key.
        if not known:
            raise RuleError(Code.WRONG_HOUSE_KEY, "the table is signed with a key that is not this house's")

    def _check_settings(self, state: Any) -> None:
        if self.agreement.settings not in (None, state.settings.digest()):
            raise RuleError(Code.SETTINGS_CHANGED, "the settings are not those that were agreed")

    def _check_seating(self, seat: int, player_id: str) -> None:
        agreement, own = self.agreement, seat == self.seat
        expected = agreement.player_id if own else agreement.opponent_id
        if agreement.players:
            expected = agreement.players[seat] if seat < len(agreement.players) else ""
        if expected not in (None, player_id) or (not own and player_id == agreement.player_id):
            raise RuleError(Code.SEATS_SWAPPED, f"seat {seat} has gone to the wrong player")

    def _commands_answered_by(self, state: M, event: Event, *, is_in_our_name: bool) -> list[SentCommand]:
        if not is_in_our_name and not isinstance(event, self._SEATLESS_RESULTS):
            return []
        answered = [one for one in self.sent if state.resulted_in(self.seat, one.command, event)]
        if is_in_our_name and not answered and event.n >= self.unwitnessed:
            message = f"the log says that this seat {type_name(event)}, and this device sent no such thing"
            raise RuleError(Code.FORGED_DECISION, message)
        return answered

    def _settle(self, answered: list[SentCommand], event: Event) -> None:
        for one in answered:
            one.result = event
        if self.sent and self.sent[0].command.step != self.step:
            self.sent = []
