"""Holds the house to what this client knows and the log cannot show: what it agreed to, sent and saw before.

The shared state machine checks all the rest. There is no I/O here: a live connection, a restarted process and
`fairdice verify --witness` each feed the same witness entries through `take`, and reach the same conclusion.
"""

from dataclasses import dataclass

from fairdice_protocol.table import commands, events
from fairdice_protocol.table.commands import AnyCommand, resulted_in
from fairdice_protocol.table.errors import Code, RuleError
from fairdice_protocol.table.guidance import guidance
from fairdice_protocol.table.messages import Guidance, Guide, Hello, Resume, Watch, Welcome
from fairdice_protocol.table.record import Gap, Record, check_receipt, find_gap, unanswered
from fairdice_protocol.table.schemes.base import Ask
from fairdice_protocol.table.signing import Receipt, same_house, successors
from fairdice_protocol.table.state import Table
from fairdice_protocol.table.wire import type_name

from .errors import WitnessError
from .witness import Drew, Entry, Intended, Saw, Sent


@dataclass(slots=True)
class Intent:
    """A command that was sent for the present step."""

    command: AnyCommand
    result: events.Event | None = None
    refusal: Exception | None = None


class Checker:
    def __init__(self, intended: Intended) -> None:
        self.intended = intended
        self.table: Table | None = None
        self.welcome: Welcome | None = None  # The first one, which fixes the table and the seat.
        self.seat: int | None = None
        self.hellos: list[Hello] = []
        self.receipts: list[Receipt] = []
        self.secrets: dict[int, bytes] = {}
        self.intents: list[Intent] = []
        self.link_out: Ask | None = None  # The roll for which this seat's link has left the device.
        self.caught: RuleError | None = None  # The cheat with which a recalled witness ends.
        self._promised_length = 0
        self._contribution_out = False
        self._rejected: list[bytes] = []

    @classmethod
    def recall(cls, intended: Intended, entries: list[Entry]) -> "Checker":
        """Goes through a saved witness. A client stops at a cheat, so a fault before the last line is damage."""
        checker = cls(intended)
        for number, entry in enumerate(entries, 2):
            try:
                if isinstance(entry, Sent) and checker.table is None:
                    raise WitnessError(f"line {number} is out of place")
                checker.take(entry)
            except RuleError as error:
                if entry is not entries[-1] and error.code is not Code.FALSE_GUIDANCE:
                    raise WitnessError(f"it is damaged: line {number} does not follow from those before it") from None
                checker.caught = error
                break
        return checker

    @property
    def secret_is_out(self) -> bool:
        """Whether this seat has sent a link or a contribution, and has seen no dice come of it."""
        return self.link_out is not None or self._contribution_out

    @property
    def seen(self) -> list[bytes]:
        return self.table.log.events if self.table else []

    @property
    def unwitnessed(self) -> int:
        """How many events came before this device took the seat over. It cannot tell whether those were forged."""
        return self.welcome.length if self.welcome and isinstance(self.intended.opening, Resume) else 0

    def take(self, entry: Entry) -> None:
        """Raises `RuleError` if the entry shows the house to be dishonest."""
        match entry:
            case Saw():
                self._saw(entry.event.encode())
            case Sent():
                self._sent(entry.command)
            case Drew():
                self.secrets[entry.game] = bytes.fromhex(entry.secret)
            case Hello():
                self.hellos.append(entry)
            case Welcome():
                self._welcomed(entry)
            case Receipt():
                self._given_receipt(entry)
            case Guidance():
                self._guided(entry)

    def gap(self) -> Gap | None:
        """Why the verdict is only "incomplete", if it is. The log may not show a secret that the house dropped."""
        if self.table is None:
            return Gap(Code.TABLE_UNFINISHED, "no table was opened")
        if self.table.closed and self.seat is not None and self.secret_is_out:
            return unanswered(self.table.game, self.seat)
        return find_gap(self.table)

    def record(self) -> Record:
        """All that the house has said, with nothing secret in it. After a catch, it ends with the false event."""
        successions = self.hellos[-1].successions if self.hellos else ()
        return Record.of(self.seen + self._rejected, self.receipts, successions)

    def _welcomed(self, welcome: Welcome) -> None:
        first = self.welcome = self.welcome or welcome
        self.seat = first.seat
        if welcome.table_id != (self.intended.table_id or first.table_id):
            raise RuleError(Code.LOG_FORKED, "the house has put this client at another table")
        watching = isinstance(self.intended.opening, Watch)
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
        if self.table is None:
            raise RuleError(Code.OUT_OF_ORDER, "a receipt came before any event")
        self.receipts.append(receipt)
        check_receipt(self.table, receipt)

    def _guided(self, told: Guidance) -> None:
        """A browser has no rules, and takes the legal plays on trust. Its witness lets them be checked afterwards."""
        if self.table is None or self.seat is None:
            raise RuleError(Code.OUT_OF_ORDER, "guidance came before any event")
        if set(told.runs) != set(guidance(self.table, self.seat, Guide(told.step, told.moves)).runs):
            raise RuleError(Code.FALSE_GUIDANCE, f"the house misreported this seat's legal plays at step {told.step}")

    def _sent(self, command: AnyCommand) -> None:
        assert self.table is not None
        self.intents.append(Intent(command))
        if isinstance(command, commands.Contribute):
            self._contribution_out = True
        elif isinstance(command, commands.Link):
            self.link_out = self.table.ask
        elif isinstance(command, commands.Roll) and command.link:
            self.link_out = Ask(self.seat, command.kind)

    def _saw(self, data: bytes) -> None:
        try:
            if self.table is None:
                self.table = self._agreed(Table(data))
            else:
                self._follow(self.table, events.decode_event(data), data)
        except RuleError as error:
            error.event_number = len(self.seen)
            self._rejected.append(data)
            raise

    def _agreed(self, table: Table) -> Table:
        intended = self.intended
        if self.welcome is None or not self.hellos or table.id != self.welcome.table_id:
            raise RuleError(Code.OUT_OF_ORDER, "the log is not that of the table that was announced")
        first_key, successions = self.hellos[0].house_key, self.hellos[-1].successions
        if intended.table_key or isinstance(intended.opening, (Watch, Resume)):
            known = intended.table_key in (None, table.house_key) and same_house(
                first_key, table.house_key, successions
            )
        else:
            known = table.house_key in successors(first_key, successions)  # A new table never gets a retired key.
        if not known:
            raise RuleError(Code.WRONG_HOUSE_KEY, "the table is signed with a key that is not this house's")
        if intended.scheme not in (None, table.settings.scheme):
            message = f"the table has {table.settings.scheme} dice, but {intended.scheme} dice were agreed"
            raise RuleError(Code.SCHEME_CHANGED, message)
        if intended.settings not in (None, table.settings.digest()):
            raise RuleError(Code.SETTINGS_CHANGED, "the table's settings are not those that were agreed")
        return table

    def _follow(self, table: Table, event: events.Event, data: bytes) -> None:
        if isinstance(event, events.Seated):
            self._check_seating(event)
        answered = self._intents_answered_by(event)
        if self.link_out:
            self._check_nothing_intervenes(table, event, self.link_out)
        if isinstance(event, events.Closed):
            self._check_length(event.n + 2)  # Only its signature follows.
        table.apply(event, data)
        for intent in answered:
            intent.result = event
        if self.intents and self.intents[0].command.step != table.step:
            self.intents = []
        if isinstance(event, (events.Rolled, events.Mixed)):
            self.link_out, self._contribution_out = None, False

    def _check_seating(self, event: events.Seated) -> None:
        own = event.seat == self.seat
        expected = self.intended.player_id if own else self.intended.opponent_id
        if expected not in (None, event.player_id) or (not own and event.player_id == self.intended.player_id):
            raise RuleError(Code.SEATS_SWAPPED, f"seat {event.seat} has gone to the wrong player")

    def _check_nothing_intervenes(self, table: Table, event: events.Event, promised: Ask) -> None:
        """With this link the house can know the dice. So only that roll may follow, or the end of the whole table."""
        if (
            isinstance(event, (events.Acted, events.Started))
            or (isinstance(event, events.Stopped) and not table.referee.check_stop())
            or (isinstance(event, (events.Asked, events.Rolled)) and (event.seat, event.kind) != promised)
        ):
            message = f"the house had this seat's link for a roll, and logged '{type_name(event)}' instead"
            raise RuleError(Code.LINK_MISUSED, message)

    def _intents_answered_by(self, event: events.Event) -> list[Intent]:
        seat = self.seat
        if seat is None:
            return []
        answered = [intent for intent in self.intents if resulted_in(seat, intent.command, event)]
        is_decision = isinstance(event, events.SeatEvent) or (isinstance(event, events.Rolled) and not event.links)
        if not answered and is_decision and getattr(event, "seat") == seat and event.n >= self.unwitnessed:  # noqa: B009
            message = f"the log says that this seat {type_name(event)}, and this device sent no such thing"
            raise RuleError(Code.FORGED_DECISION, message)
        return answered
