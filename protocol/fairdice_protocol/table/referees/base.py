"""What the table asks of a referee: backgammon's, the dice-only table's or a plug-in's."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, ClassVar, NamedTuple

import msgspec

from ...dice.rolls import Kind
from ...dice.sides import Faces, Sides, sides_of, written
from ...log.errors import Code, RuleError
from ...log.wire import Reason, type_name
from ..events import Decision, Moved

_spelled = msgspec.json.Encoder(order="sorted").encode  # Tells `true` from 1, and not a tuple from a list.


class Outcome(NamedTuple):
    """How one game ended."""

    winner: int | None  # None for a draw.
    score: tuple[int, int] = (0, 0)  # Each seat's points in this game.
    last: bool = False  # No game follows, whatever the rules' `games` says.
    reason: Reason = "played"

    @classmethod
    def won(cls, winner: int, points: int, *, last: bool = False) -> Outcome:
        return cls(winner, (0, points) if winner else (points, 0), last)

    @property
    def points(self) -> int:
        return 0 if self.winner is None else self.score[self.winner]


NO_SCORE = Outcome(None)


class IllegalMove(RuleError):
    """A referee refuses a decision. The message tells the player why."""

    def __init__(self, message: str) -> None:
        super().__init__(Code.ILLEGAL_ACTION, message)


class Referee(ABC):
    """The rules of one table. The house, each client and the verifier all run one, so it must be pure.

    Most games need only `start_game`, `rolled`, `legal_moves` and `moved`, which keep `actors`, `roll_due` and
    `outcome` up to date. A method that refuses raises `RuleError`, such as `IllegalMove`, before it changes anything.
    """

    version: ClassVar[int] = 1  # Every seal binds it. Raise it whenever a rule changes.

    actors: tuple[int, ...] = ()  # The seats that may act now. With none, the roll that is due is made by itself.
    roll_due: Sides | None = None  # The dice that an actor may roll now.
    outcome: Outcome | None = None  # Set once the rules have ended the game.

    knows_when_to_roll = True  # If not, only the application can tell when a blind link may be released.
    turn_number = 0  # Rises whenever both seats are due a fresh delay.

    def __init__(self, rules: Any) -> None:
        self.rules = rules

    @abstractmethod
    def start_game(self) -> None: ...

    @abstractmethod
    def rolled(self, dice: Faces) -> None:
        """`dice` is empty for a private roll."""

    def legal_moves(self, seat: int) -> Iterable[Any]:
        """Each move that this actor may make now, as JSON."""
        return ()

    def moved(self, seat: int, move: Any) -> None:
        """Takes a move that `check_move` has allowed."""

    def check_move(self, seat: int, move: Any) -> None:
        """Override it if the legal moves are too many to list. The move may be any JSON at all."""
        if _spelled(move) not in map(_spelled, self.legal_moves(seat)):
            raise IllegalMove("that is not a legal move now")

    def decided(self, decision: Decision) -> None:
        """Takes or refuses an actor's decision. Override it to allow other kinds than moves."""
        if not isinstance(decision, Moved):
            raise RuleError(Code.NOT_ALLOWED, f"this table's rules have no '{type_name(decision)}'")
        self.check_move(decision.seat, decision.move)
        self.moved(decision.seat, decision.move)

    def next_kind(self) -> Kind:
        """The kind of an actor's next roll, unless `check_roll` lets it name another."""
        return "turn"

    def check_roll(self, kind: Kind, sides: Sides, private: bool) -> None:
        """Refuses unless an actor may roll this now."""
        if not self.roll_due:
            raise IllegalMove("no roll is due")
        if kind != self.next_kind():
            raise IllegalMove(f"the roll that is due is of the kind '{self.next_kind()}'")
        if private or (sides != self.roll_due and sides != sides_of(self.roll_due)):  # It may be a list, or text.
            raise IllegalMove(f"the roll that is due is {written(sides_of(self.roll_due))}, in the open")

    def check_stop(self) -> None:
        """Refuses unless a seat may simply stop the game, with no score."""
        raise RuleError(Code.NOT_ALLOWED, "a refereed game ends by play, by resignation or by leaving the table")

    def stake(self, winner: int) -> int:
        """The points that this seat gets if the other forfeits now: the most that it could win."""
        return 0

    def cut_short(self, outcome: Outcome) -> None:
        """The game has ended from outside the rules."""
