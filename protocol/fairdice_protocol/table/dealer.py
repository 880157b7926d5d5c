"""The half of the state machine that decides: a command, the time and fresh randomness give events.

Only the house runs it. It proposes each event to the table, which applies or refuses it, so no rule lives here.
"""

from typing import Literal
from uuid import UUID

from ..dice.rolls import Kind
from . import events
from .commands import Command, Link, Roll, as_event
from .errors import Code, RuleError
from .schemes.base import Randomness, Secrets
from .settings import Settings
from .signing import HouseKey
from .state import CLOSED, CLOSING, ENDING, PLAYING, PREPARING, SEATING, SIGNING, STARTING, Table
from .wire import encode


class Dealer:
    """Each method appends to `table.log` until the table is at rest, or raises `RuleError` having changed nothing."""

    __slots__ = ("_key", "_random", "revision", "secrets", "table")

    def __init__(self, table: Table, key: HouseKey, random: Randomness, secrets: Secrets) -> None:
        self.table = table
        self.secrets = secrets  # Whoever stores new events must store these with them.
        self.revision = 0  # Rises with anything other than plain play: a new secret, a seal, an ending.
        self._key = key
        self._random = random

    @classmethod
    def open(cls, settings: Settings, key: HouseKey, random: Randomness, now: int) -> "Dealer":
        opened = events.Opened(0, now, _new_id(random), key.public, settings)
        return cls(Table(encode(opened), audit=False), key, random, {})

    def seat(self, player_id: str, name: str, now: int) -> int:
        seat = len(self.table.players)
        self._append(events.Seated(*self._stamp(now), seat, player_id, name))
        return seat

    def decide(self, seat: int, command: Command, now: int) -> None:
        table = self.table
        if command.step != table.step or command.game != len(table.games):
            raise RuleError(Code.STALE, f"the table is at game {len(table.games)}, step {table.step}")
        n, at = self._stamp(now)
        event: events.Event
        if table.phase is PREPARING and seat in table.waiting:
            event = table.game.scheme.decide(seat, command, self.secrets, n, at)
            self.revision += 1
        elif type(command) is Roll and table.phase is PLAYING and not (command.link or table.game.scheme.needs_links):
            event = self._deal(n, at, seat, command.kind, None)
        elif type(command) is Link and table.ask and table.waiting == (seat,):
            event = self._deal(n, at, *table.ask, command.link)
        else:
            event = as_event(seat, command, n, at)
        self._append(event)

    def halt(self, cause: Literal["deadline", "operator"], now: int) -> None:
        self._append(events.Halted(*self._stamp(now), cause))

    def pause(self, since: int, now: int) -> bool:
        """Gives back the time in which the house was not serving. False if this table lost none."""
        since = max(since, self.table.clock.now)
        if since < now:
            self._append(events.Paused(*self._stamp(now), since))
        return since < now

    def _deal(self, n: int, at: int, seat: int | None, kind: Kind, link: str | None) -> events.Rolled:
        game = self.table.game
        index = len(game.rolls)
        dice, links = game.scheme.deal(self.secrets, index, link)
        return events.Rolled(n, at, seat, self.table.step, index, kind, dice, links)

    def _append(self, event: events.Event) -> None:
        table = self.table
        table.apply(event, encode(event))
        while not table.waiting and table.phase not in (SEATING, CLOSED):
            event = self._owed(len(table.log.events), event.at)
            table.apply(event, encode(event))

    def _owed(self, n: int, at: int) -> events.Event:
        table = self.table
        self.revision += 1
        if table.phase is STARTING:
            self.secrets = {"house": self._random(32)}
            return events.Started(n, at, len(table.games) + 1, _new_id(self._random))
        if table.phase is PREPARING:
            return table.game.scheme.prepare(self.secrets, n, at)
        if table.phase is ENDING:
            return table.expected_ended(n, at, table.game.scheme.seed_to_reveal(self.secrets))
        if table.phase is CLOSING:
            self.secrets = {}
            return table.expected_closed(n, at)
        if table.phase is SIGNING:
            return events.Signed(n, at, self._key.receipt(table.id, n, table.log.digest(n)).signature)
        assert table.ask is not None
        return self._deal(n, at, *table.ask, None)

    def _stamp(self, now: int) -> tuple[int, int]:
        """The next event's number and time. A log's time never runs backwards, though a machine's clock may."""
        latest = self.table.clock.now
        return len(self.table.log.events), now if now > latest else latest


def _new_id(random: Randomness) -> str:
    return str(UUID(bytes=random(16), version=4))
