"""Puts a backgammon match behind the referee interface."""

from ...backgammon.match import Match
from ...backgammon.rules import BackgammonRules, IllegalAction
from ...dice.rolls import Kind
from ...dice.sides import TWO_D6, Faces
from .. import actions
from ..events import Acted, Decision
from .base import IllegalMove, Outcome, Referee


class Backgammon(Referee):
    def __init__(self, rules: BackgammonRules) -> None:
        super().__init__(rules)
        self.match = Match(rules)

    def start_game(self) -> None:
        self.match.start_game()
        self.turn_number += 1
        self._describe()

    def next_kind(self) -> Kind:
        return self.match.next_kind()

    def rolled(self, dice: Faces) -> None:
        if not self.actors:
            self.turn_number += 1
        self.match.roll((dice[0], dice[1]))
        self._describe()

    def decided(self, decision: Decision) -> None:
        if isinstance(decision, Acted):
            self.act(decision.seat, decision.action)
        else:
            super().decided(decision)

    def act(self, seat: int, action: actions.Action) -> None:
        try:
            self._act(seat, action)
        except IllegalAction as error:
            raise IllegalMove(str(error)) from None
        self._describe()

    def stake(self, winner: int) -> int:
        match = self.match
        return match.rules.match_length - match.score[winner] if match.rules.match_length else match.most_at_stake()

    def cut_short(self, outcome: Outcome) -> None:
        self.match.end_game(outcome.winner, outcome.points)
        self._describe()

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
        self.actors = () if match.actor is None else (match.actor,)
        self.roll_due = TWO_D6 if match.phase in ("opening", "reroll", "roll") else None
        self.outcome = match.result and Outcome.won(match.result.winner, match.result.points, last=match.over)
