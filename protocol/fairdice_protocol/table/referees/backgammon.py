"""Puts a backgammon match behind the referee interface."""

from ...backgammon.match import Match
from ...backgammon.rules import BackgammonRules, IllegalAction
from ...dice.rolls import Dice, Kind
from ...log.errors import Code, RuleError
from .. import actions
from .base import NO_SCORE, Outcome, Referee


class Backgammon(Referee):
    knows_when_to_roll = True

    def __init__(self, rules: BackgammonRules) -> None:
        self.match = Match(rules)

    def start_game(self) -> None:
        self.match.start_game()
        self.turn_number += 1
        self._describe()

    def next_kind(self) -> Kind:
        return self.match.next_kind()

    def check_roll(self, kind: Kind) -> None:
        if not self.roll_due:
            raise RuleError(Code.ILLEGAL_ACTION, "no roll is due")
        if kind != self.next_kind():
            raise RuleError(Code.ILLEGAL_ACTION, f"the roll that is due is of the kind '{self.next_kind()}'")

    def rolled(self, dice: Dice) -> None:
        if self.opening_due:
            self.turn_number += 1
        self.match.roll(dice)
        self._describe()

    def act(self, seat: int, action: actions.Action) -> None:
        try:
            self._act(seat, action)
        except IllegalAction as error:
            raise RuleError(Code.ILLEGAL_ACTION, str(error)) from None
        self._describe()

    def check_stop(self) -> bool:
        raise RuleError(Code.NOT_ALLOWED, "a refereed game ends by play, by resignation or by leaving the table")

    def cut_short(self, loser: int | None) -> Outcome:
        match = self.match
        if loser is None:
            outcome = NO_SCORE
        elif match.rules.match_length:
            outcome = Outcome(1 - loser, match.rules.match_length - match.score[1 - loser])
        else:
            outcome = Outcome(1 - loser, match.most_at_stake())
        match.end_game(*outcome)
        self._describe()
        return outcome

    def _act(self, seat: int, action: actions.Action) -> None:
        match action:
            case actions.Play():
                self.match.play(seat, action.moves)
                self.turn_number += 1
            case actions.Double():
                self.match.double(seat)
            case actions.Take():
                self.match.take(seat)
            case actions.Drop():
                self.match.drop(seat)
            case actions.Beaver():
                self.match.beaver(seat)
            case actions.Resign():
                self.match.resign(seat, action.level)
            case actions.Accept():
                self.match.accept(seat)
            case actions.Decline():
                self.match.decline(seat)

    def _describe(self) -> None:
        match = self.match
        self.score = match.score
        self.over = match.over
        self.actors = () if match.actor is None else (match.actor,)
        self.opening_due = match.phase == "opening"
        self.roll_due = match.phase in ("opening", "reroll", "roll")
        self.outcome = match.result and Outcome(match.result.winner, match.result.points)
