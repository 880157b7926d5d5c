"""What the table asks of a referee."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from ...dice.rolls import Dice, Kind
from ..actions import Action


class Outcome(NamedTuple):
    winner: int | None
    points: int


NO_SCORE = Outcome(None, 0)


class Referee(ABC):
    """A method that refuses raises `RuleError` and changes nothing. The attributes describe the present."""

    knows_when_to_roll: bool  # If not, only the application can tell when a blind link may be released.
    score: tuple[int, int] = (0, 0)
    turn_number = 0  # Rises whenever both seats are due a fresh delay.
    actors: tuple[int, ...] = ()  # The seats that may act now.
    roll_due = False
    opening_due = False  # The roll that is due belongs to neither seat.
    outcome: Outcome | None = None  # Set once the rules have ended the game.
    over = False  # No game follows the one that just ended.

    @abstractmethod
    def start_game(self) -> None: ...

    @abstractmethod
    def next_kind(self) -> Kind:
        """The kind of the next roll, unless the roller may name another."""

    @abstractmethod
    def check_roll(self, kind: Kind) -> None:
        """Refuses unless a seat that may act may roll this now."""

    @abstractmethod
    def rolled(self, dice: Dice) -> None: ...

    @abstractmethod
    def act(self, seat: int, action: Action) -> None: ...

    @abstractmethod
    def check_stop(self) -> bool:
        """Refuses unless a seat may simply stop the game. True if no game would follow."""

    @abstractmethod
    def cut_short(self, loser: int | None) -> Outcome:
        """Ends the game from outside the rules: by that seat's forfeit, or with no score."""
