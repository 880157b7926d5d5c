"""The referee of a table that has none: it knows only whose turn it is to roll."""

from ...dice.rolls import Dice, Kind
from ...log.errors import Code, RuleError
from ..actions import Action
from ..settings import DiceRules
from .base import NO_SCORE, Outcome, Referee


class DiceOnly(Referee):
    knows_when_to_roll = False

    def __init__(self, rules: DiceRules) -> None:
        self._games_left = rules.games
        self._alternate = rules.turns == "alternate"
        self.roll_due = True

    def start_game(self) -> None:
        self._games_left -= 1
        self.turn_number += 1
        self.actors = (0,) if self._alternate else (0, 1)

    def next_kind(self) -> Kind:
        return "turn"

    def check_roll(self, kind: Kind) -> None:
        """The kind is the application's business."""

    def rolled(self, dice: Dice) -> None:
        self.turn_number += 1
        if self._alternate:
            self.actors = (0,) if self.actors[0] else (1,)

    def act(self, seat: int, action: Action) -> None:
        raise RuleError(Code.NOT_ALLOWED, "a dice-only table has no plays, cube or resignations")

    def check_stop(self) -> bool:
        return not self._games_left

    def cut_short(self, loser: int | None) -> Outcome:
        self.over = not self._games_left
        return NO_SCORE if loser is None else Outcome(1 - loser, 0)
