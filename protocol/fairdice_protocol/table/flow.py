"""Where a table stands and what is due next: its phase, the seats that are awaited, and how a game ends.

    opened, seated, seated
    for each game:  started, the scheme's set-up (with sealed, signed), rolls and decisions, ended, signed
    the last game ends with:  ended, closed, signed

Between commands a table is at rest: `waiting` names the seats whose clocks run. While `waiting` is empty, the house
owes the next event and nothing else may happen.
"""

from enum import Enum, auto
from typing import Any, NamedTuple

from ..backgammon.rules import BackgammonRules
from ..dice.rolls import Kind
from ..dice.sides import TWO_D6, Sides
from ..log.digest import Log
from ..log.envelope import Event
from ..log.errors import Code, RuleError
from ..log.signing import Receipt
from ..log.state import LogState
from ..log.wire import Reason
from . import events
from .clock import Clock
from .game import Game
from .referees.base import NO_SCORE, Outcome
from .referees.lookup import game_name, referee_for
from .referees.supervised import Supervised
from .schemes.base import Ask
from .settings import DiceRules
from .standings import Standings


class Phase(Enum):
    SEATING = auto()  # The second seat is empty.
    STARTING = auto()  # The house owes `started`.
    PREPARING = auto()  # The scheme gathers what it needs before the first roll.
    RULING = auto()  # The house owes a plug-in's first ruling, which fixes the stakes before any dice can be known.
    PLAYING = auto()
    ENDING = auto()  # The house owes `ended`.
    CLOSING = auto()  # The house owes `closed`.
    SIGNING = auto()  # The house owes `signed`.
    CLOSED = auto()


# Looking a member up on an enum is slow enough to show in a roll's cost.
SEATING, STARTING, PREPARING, RULING, PLAYING, ENDING, CLOSING, SIGNING, CLOSED = Phase


class Ending(NamedTuple):
    """Why the game, or the table, is ending."""

    reason: Reason
    seat: int | None
    outcome: Outcome
    closes_table: bool


class Flow(LogState):
    """The base of `Table`, which checks each event before it moves this on."""

    __slots__ = (
        "_after_signing", "_join_deadline", "ask", "clock", "closed", "ending", "game", "games", "hosted", "phase",
        "players", "referee", "settings", "standings", "step", "waiting",
    )  # fmt: skip

    game: Game  # The latest one. It exists once both seats are taken.

    def __init__(self, opened: events.Opened, opening: bytes, *, audit: bool) -> None:
        settings = opened.settings
        assert settings.timing is not None
        self.id = opened.table_id
        self.house_key = opened.house_key
        self.settings = settings
        self.log = Log([opening])
        self.players: list[events.Seated] = []
        self.games: list[Game] = []
        self.referee = referee_for(settings.rules, audit=audit)
        self.standings = Standings(by_points=isinstance(settings.rules, BackgammonRules))
        self.hosted = isinstance(settings.rules, DiceRules) and settings.rules.turns == "host"
        self.clock = Clock(settings.timing, opened.at)
        self.phase = SEATING
        self.step = 0  # The number of the event that began the present wait.
        self.waiting: tuple[int, ...] = ()
        self.ask: Ask | None = None  # A roll that is fixed in the log but not yet made.
        self.ending: Ending | None = None
        self.closed: events.Closed | None = None
        self.receipts: list[Receipt] = []
        self._join_deadline = opened.at + settings.timing.join_ms
        self._after_signing = CLOSED

    @property
    def roll_count(self) -> int:
        return sum(len(game.rolls) for game in self.games)

    @property
    def score(self) -> tuple[int, int]:
        return self.standings.score

    @property
    def is_last_game(self) -> bool:
        """By the rules' number of games. A referee may end the table sooner."""
        return len(self.games) == self.settings.rules.games

    @property
    def plugin(self) -> Any:
        """The plug-in's own referee, as of the latest event. Do not change it. If it is None, `failure` says why."""
        return self.referee.plugin if isinstance(self.referee, Supervised) else None

    @property
    def failure(self) -> Exception | None:
        return self.referee.error if isinstance(self.referee, Supervised) else None

    @property
    def now(self) -> int:
        return self.clock.now

    @property
    def over(self) -> bool:
        return self.phase is CLOSED

    @property
    def people(self) -> list[events.Seated]:
        return self.players

    @property
    def has_vacancy(self) -> bool:
        return self.phase is SEATING

    @property
    def description(self) -> str:
        return f"{self.settings.scheme} {game_name(self.settings.rules)}"

    @property
    def deadline(self) -> int | None:
        if self.waiting:
            return self.clock.deadline(self.waiting)
        return self._join_deadline if self.phase is SEATING else None

    def check_ask(self, seat: int | None, kind: Kind, sides: Sides = TWO_D6, private: bool = False) -> None:
        """Refuses unless that seat may ask for that roll now."""
        if (seat is not None if self.hosted else seat not in self.waiting) or self.ask or self.phase is not PLAYING:
            why = "only the host rolls here" if self.hosted else f"it is not seat {seat}'s turn to roll"
            raise RuleError(Code.OUT_OF_TURN, why)
        if private and self.game.scheme.needs_links:
            raise RuleError(Code.NOT_ALLOWED, "only sealed dice can be private")
        self.referee.check_roll(kind, sides, private)

    def expected_ended(self, n: int, at: int, seed: str | None) -> events.Ended:
        assert self.ending is not None
        reason, seat, outcome, _ = self.ending
        return events.Ended(n, at, reason, seat, outcome.winner, outcome.points, self.score, seed)

    def expected_closed(self, n: int, at: int) -> events.Closed:
        assert self.ending is not None
        reason, seat, outcome, _ = self.ending
        if reason in ("left", "timeout"):
            winner = outcome.winner
        else:
            winner = None if reason in ("abandoned", "aborted", "failed") else self.standings.leader
        return events.Closed(n, at, reason, seat, winner)

    def _begin_step(self, event: Event) -> None:
        self.step = event.n
        self._find_who_is_awaited()

    def _find_who_is_awaited(self) -> None:
        scheme, referee = self.game.scheme, self.referee
        if self.ask or not scheme.ready:
            self.waiting = scheme.owing
            return
        self.phase = PLAYING
        if (outcome := referee.outcome) is not None:
            self._await_ending(Ending(outcome.reason, None, outcome, outcome.last or self.is_last_game))
        elif referee.roll_due and len(self.game.rolls) >= self.game.limit:
            self._cut_short("limit", None)
        elif referee.actors or not referee.roll_due:
            self.waiting = referee.actors  # If there are none, the house owes a ruling.
        else:
            self.ask = Ask(None, "opening", referee.roll_due)
            scheme.begin_roll()
            self.waiting = scheme.owing

    def _end(self, event: Event, reason: Reason, seat: int | None) -> None:
        self.step = event.n
        if self.phase is SEATING:
            self.ending = Ending(reason, seat, NO_SCORE, True)
            self.phase = CLOSING
        else:
            self._cut_short(reason, seat)

    def _cut_short(self, reason: Reason, seat: int | None) -> None:
        plays_on = reason in ("stopped", "limit")
        outcome = NO_SCORE if plays_on or seat is None else Outcome.won(1 - seat, self.referee.stake(1 - seat))
        self.referee.cut_short(outcome)
        self._await_ending(Ending(reason, seat, outcome, not plays_on or self.is_last_game))

    def _await_ending(self, ending: Ending) -> None:
        self.standings.add(ending.outcome, ending.reason)
        self.ending = ending
        self.phase = ENDING
        self.waiting = ()
        self.ask = None

    def _owe_signature(self, then: Phase) -> None:
        self.phase, self._after_signing = SIGNING, then
        self.waiting = ()
