"""The referee of a table that has none: it knows whose turn it is, and what the settings allow."""

from msgspec import UNSET

from ...dice.rolls import Kind
from ...dice.sides import TWO_D6, Faces, Sides, are_among, written
from ...log.errors import Code, RuleError
from ..events import Decision, Moved, Passed, Result, Showed, Stated
from ..settings import DiceRules
from .base import Outcome, Referee


class DiceOnly(Referee):
    rules: DiceRules
    knows_when_to_roll = False

    def __init__(self, rules: DiceRules) -> None:
        super().__init__(rules)
        self._usual = rules.usual_dice
        self._alternate, self._held = rules.turns == "alternate", rules.turns == "held"
        self._stated: Result | None = None  # By one seat, while the other has yet to answer.

    def start_game(self) -> None:
        self.turn_number += 1
        self.actors = (0,) if self._alternate or self._held else (0, 1)
        self.roll_due, self.outcome, self._stated = self._usual, None, None

    def check_roll(self, kind: Kind, sides: Sides, private: bool) -> None:
        """The kind is the application's business."""
        if sides is self.roll_due and not private:
            return
        self._check_in_play()
        if private and not self.rules.private:
            raise RuleError(Code.NOT_ALLOWED, "this table has no private dice")
        if self.rules.dice is UNSET and sides != TWO_D6:
            raise RuleError(Code.NOT_ALLOWED, "every roll at this table is 2d6")
        if self.rules.dice != "any" and not are_among(sides, self._usual):
            raise RuleError(Code.NOT_ALLOWED, f"a roll at this table holds at most {written(self._usual)}")

    def rolled(self, dice: Faces) -> None:
        if self._alternate:
            self.actors = (0,) if self.actors[0] else (1,)
        elif self._held:  # Only a pass renews the delay, or a seat could keep its turn for good.
            return
        self.turn_number += 1

    def decided(self, decision: Decision) -> None:
        match decision:
            case Stated() if self.rules.results:
                self._take_statement(decision)
            case Passed() if self._held:
                self._check_in_play()
                self._hand_over(decision.seat)
            case Moved() if self.rules.moves:
                self._check_in_play()
            case Showed():
                self._check_in_play()
            case _:
                lacking = {Stated: "stated results", Passed: "held turns", Moved: "logged moves"}.get(type(decision))
                raise RuleError(Code.NOT_ALLOWED, f"this table has no {lacking or 'plays, cube or resignations'}")

    def check_stop(self) -> None:
        if self.rules.results:  # Otherwise a seat that is losing would simply stop.
            raise RuleError(Code.NOT_ALLOWED, "at this table a game ends with a stated result, or by leaving")

    def _take_statement(self, statement: Stated) -> None:
        result = statement.result
        if statement.seat is None or result == self._stated:
            self.outcome = Outcome(result.winner, result.score, reason="stated")
        elif self._stated:
            self.outcome = Outcome(None, reason="disputed")
        else:
            self._stated, self.roll_due = result, None
            self._hand_over(statement.seat)

    def _hand_over(self, seat: int) -> None:
        self.actors = (1 - seat,)
        self.turn_number += 1

    def _check_in_play(self) -> None:
        if self._stated:
            raise RuleError(Code.OUT_OF_TURN, "a result has been stated, and only the other seat's may follow")
