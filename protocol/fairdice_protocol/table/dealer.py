"""The half of the state machine that decides: a command, the time and fresh randomness give events.

Only the house runs it. It proposes each event to the table, which applies or refuses it, so no rule lives here.
"""

from ..dice.rolls import Kind
from ..log.dealer import LogDealer, Randomness, Secrets
from ..log.errors import Code, RuleError
from ..log.signing import HouseKey
from ..log.wire import encode, new_id
from . import events
from .commands import Command, Leave, Link, Roll, Stop, as_event
from .settings import Settings
from .state import CLOSED, CLOSING, ENDING, PLAYING, PREPARING, SEATING, SIGNING, STARTING, Table


class Dealer(LogDealer[Table]):
    __slots__ = ()

    @classmethod
    def open(cls, settings: Settings, key: HouseKey, random: Randomness, now: int, table_id: str = "") -> Dealer:
        opened = events.Opened(0, now, table_id or new_id(random), key.public, settings)
        return cls(Table(encode(opened), audit=False), key, random, {})

    def seat(self, player_id: str, name: str, now: int) -> int:
        seat = len(self.state.players)
        self._append(events.Seated(*self._stamp(now), seat, player_id, name))
        return seat

    def decide(self, seat: int | None, command: Command, now: int) -> None:
        """The seat None is the host's."""
        table = self.state
        if not isinstance(command, Command):
            raise RuleError(Code.NOT_ALLOWED, "that is a scene's command")
        if command.step != table.step or command.game != len(table.games):
            if table.phase is CLOSED:
                raise RuleError(Code.TABLE_CLOSED, "the table has closed")
            raise RuleError(Code.STALE, f"the table is at game {len(table.games)}, step {table.step}")
        n, at = len(table.log.events), now if now > table.clock.now else table.clock.now
        if seat is None:
            event = self._obey_host(command, n, at)
        elif table.phase is PREPARING and seat in table.waiting:
            event = table.game.scheme.decide(seat, command, self.secrets, n, at)
            self.revision += 1
        elif type(command) is Roll and table.phase is PLAYING and not (command.link or table.game.scheme.needs_links):
            event = self._deal(n, at, seat, command.kind, None)
        elif type(command) is Link and table.ask and table.waiting == (seat,):
            event = self._deal(n, at, *table.ask, command.link)
        else:
            event = as_event(seat, command, n, at)
        self._append(event)

    def new_secrets(self) -> Secrets:
        return self.secrets

    def _obey_host(self, command: Command, n: int, at: int) -> events.Event:
        if type(command) is Roll and self.state.phase is PLAYING and self.state.hosted:
            return self._deal(n, at, None, command.kind, None)
        if type(command) in (Stop, Leave):
            return events.Halted(n, at, "host" if type(command) is Stop else "operator")
        raise RuleError(Code.OUT_OF_TURN, "a host may roll once the game is sealed and mixed, stop it, or leave")

    def _deal(self, n: int, at: int, seat: int | None, kind: Kind, link: str | None) -> events.Rolled:
        game = self.state.game
        index = len(game.rolls)
        dice, links = game.scheme.deal(self.secrets, index, link)
        return events.Rolled(n, at, seat, self.state.step, index, kind, dice, links)

    def _append(self, event: events.Event) -> None:
        table = self.state
        table.apply(event, encode(event))
        while not table.waiting and table.phase not in (SEATING, CLOSED):
            event = self._owed(len(table.log.events), event.at)
            table.apply(event, encode(event))

    def _owed(self, n: int, at: int) -> events.Event:
        table = self.state
        self.revision += 1
        if table.phase is STARTING:
            self.secrets = {"house": self._random(32)}
            return events.Started(n, at, len(table.games) + 1, new_id(self._random))
        if table.phase is PREPARING:
            return table.game.scheme.prepare(self.secrets, n, at)
        if table.phase is ENDING:
            return table.expected_ended(n, at, table.game.scheme.seed_to_reveal(self.secrets))
        if table.phase is CLOSING:
            self.secrets = {}
            return table.expected_closed(n, at)
        if table.phase is SIGNING:
            return self._signature(n, at)
        assert table.ask is not None
        return self._deal(n, at, *table.ask, None)
