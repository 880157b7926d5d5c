"""The half of the state machine that decides: a command, the time and fresh randomness give events.

Only the house runs it. It proposes each event to the table, which applies or refuses it, so no rule lives here.
"""

from collections import Counter
from itertools import takewhile

from msgspec.structs import replace

from ..dice.rolls import Kind
from ..dice.sides import TWO_D6, Faces, Sides, sides_of
from ..log.dealer import LogDealer, Products, Randomness, Secrets
from ..log.errors import Code, RuleError
from ..log.requests import COSTLY, LogCommand, Question
from ..log.signing import HouseKey
from ..log.wire import Message, encode, new_id
from . import events
from .commands import Command, Leave, Link, Roll, Show, State, Stop, Tip, as_event
from .flow import CLOSED, CLOSING, ENDING, PLAYING, PREPARING, RULING, SEATING, SIGNING, STARTING
from .game import Game
from .guidance import Guide, guidance
from .looking import Look, Told
from .referees.supervised import Supervised
from .schemes.sealed import SealedScheme
from .settings import Settings
from .state import Table
from .tally import Tally

_LINKS_FOR_A_ROLL = 8  # So many links of a chain cost the house about as much as one roll.


class Dealer(LogDealer[Table]):
    __slots__ = ("_has_plugin", "_tally")

    def __init__(self, state: Table, key: HouseKey, random: Randomness, secrets: Secrets) -> None:
        super().__init__(state, key, random, secrets)
        self._has_plugin = isinstance(state.referee, Supervised)
        self._tally: Tally | None = None  # Of the latest game that was long enough to work ahead on.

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
        if type(command) is not Roll and not isinstance(command, Command):  # The first test is only quicker.
            raise RuleError(Code.NOT_ALLOWED, "that is not a table's command")
        if command.step != table.step or command.game != len(table.games):
            if table.phase is CLOSED:
                raise RuleError(Code.TABLE_CLOSED, "the table has closed")
            raise RuleError(Code.STALE, f"the table is at game {len(table.games)}, step {table.step}")
        n, at = len(table.log.events), now if now > table.clock.now else table.clock.now
        if seat is None:
            event = self._obey_host(command, n, at)
        elif self._has_plugin and self._cannot_judge(command):
            event = events.Halted(n, at, "operator")
        elif table.phase is PREPARING and seat in table.waiting:
            event = table.game.scheme.decide(seat, command, self.secrets, n, at)
            self.revision += 1
        elif type(command) is Roll and table.phase is PLAYING and not (command.link or table.game.scheme.needs_links):
            if command.sides or command.private:
                event = self._deal_as_asked(n, at, seat, command)
            else:
                event = self._deal(n, at, seat, command.kind, table.referee.roll_due or TWO_D6, None)
        elif type(command) is Link and table.ask and table.waiting == (seat,):
            event = self._deal(n, at, *table.ask, command.link)
        elif type(command) is Show and table.games and (roll := table.game.hidden_roll(seat, command.index)):
            event = events.Showed(n, at, seat, command.step, roll.index, self._faces_of(roll))
        else:
            event = as_event(seat, command, n, at, table.referee.roll_due or TWO_D6)
        self._append(event)

    def new_secrets(self) -> Secrets:
        return self.secrets

    def products(self, first: int) -> Products:
        table, products = self.state, Products({}, Counter())
        if sealed := sum(event.startswith(b'{"type":"sealed"') for event in table.log.events[first:]):
            products.counts["sealed"] = sealed
        for game in takewhile(lambda game: not game.ended or game.ended.n >= first, reversed(table.games)):
            if game.ended and game.seal:
                tally = self._tally_of(game)
                products.proofs[game.id] = tally.proof()
                products.counts.update(tally.counts())
        return products

    def work_ahead(self) -> None:
        super().work_ahead()
        if self.state.games:
            game, private = self.state.game, None
            if isinstance(game.scheme, SealedScheme) and not game.ended:
                private = game.scheme.open_private(self.secrets["house"], game.rolls)
            self._tally = self._tally_of(game)
            self._tally.catch_up(private)

    def answer(self, seat: int, question: Question) -> Message | None:
        if isinstance(question, Look):
            return self._tell(seat, question)
        if not isinstance(question, Guide):
            return super().answer(seat, question)
        return guidance(self.state, seat, question) if question.step >= self.state.step else None

    def surcharge(self, command: LogCommand) -> int:
        return COSTLY + (type(command) is Tip) * self.state.settings.max_rolls // _LINKS_FOR_A_ROLL

    def _cannot_judge(self, command: Command) -> bool:
        """A house that has lost its referee ends the table: to log an illegal move would read as cheating."""
        return self.state.plugin is None and self.state.phase is PLAYING and type(command) not in (Leave, Link)

    def _tell(self, seat: int, look: Look) -> Told | None:
        games = self.state.games
        if 0 < look.game <= len(games) and look.index < len(rolls := games[look.game - 1].rolls):
            if rolls[look.index].dice:
                return None
            if rolls[look.index].seat == seat:
                return Told(look.game, look.index, self._faces_of(rolls[look.index]))
        raise RuleError(Code.NOT_ALLOWED, "this seat has no such private roll")

    def _faces_of(self, roll: events.Rolled) -> Faces:
        """Of a roll of the current game."""
        return self.state.game.scheme.deal(self.secrets, roll.index, roll.sides, None)[0]

    def _tally_of(self, game: Game) -> Tally:
        return self._tally if self._tally and self._tally.game is game else Tally(game)

    def _obey_host(self, command: Command, n: int, at: int) -> events.Event:
        if type(command) is Roll and self.state.phase is PLAYING and self.state.hosted:
            return self._deal_as_asked(n, at, None, command)
        if type(command) is State:
            return events.Stated(n, at, None, command.step, command.result)
        if type(command) in (Stop, Leave):
            return events.Halted(n, at, "host" if type(command) is Stop else "operator")
        raise RuleError(Code.OUT_OF_TURN, "a host may roll once the game is sealed and mixed, end it, or leave")

    def _deal_as_asked(self, n: int, at: int, seat: int | None, command: Roll) -> events.Rolled:
        sides = sides_of(command.sides) if command.sides else self.state.referee.roll_due or TWO_D6
        roll = self._deal(n, at, seat, command.kind, sides, None)
        return replace(roll, dice=()) if command.private else roll

    def _deal(self, n: int, at: int, seat: int | None, kind: Kind, sides: Sides, link: str | None) -> events.Rolled:
        table = self.state
        game = table.game
        index = len(game.rolls)
        dice, links = game.scheme.deal(self.secrets, index, sides, link)
        return events.Rolled(n, at, seat, table.step, index, kind, dice, links, sides)

    def _append(self, event: events.Event) -> None:
        table = self.state
        table.apply(event, encode(event))
        while not table.waiting and table.phase not in (SEATING, CLOSED):
            event = self._owed(len(table.log.events), event.at)
            table.apply(event, encode(event))

    def _owed(self, n: int, at: int) -> events.Event:
        table = self.state
        if table.phase in (PLAYING, RULING) and table.ask is None:  # A ruling has no secret or product to store.
            assert isinstance(table.referee, Supervised)
            return table.referee.ruling(n, at)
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
