"""Small referees for the tests, and the example's."""

import sys

from fairdice_protocol.referee import IllegalMove, Outcome, Referee
from tests.support.needs import ROOT

YACHT = ROOT / "examples/yacht"


def yacht():
    """Imports the example without installing it."""
    sys.path.insert(0, str(YACHT))
    try:
        from fairdice_yacht import bot, referee
    finally:
        sys.path.remove(str(YACHT))
    return referee.Yacht, bot


class Pig(Referee):
    """A d2 says who begins. Roll on or hold, and a 1 loses the turn's points. `options` is the goal."""

    def __init__(self, rules):
        super().__init__(rules)
        if rules.options is not None and type(rules.options) is not int:
            raise IllegalMove("the goal is a number")
        self.goal = rules.options or 15

    def start_game(self):
        self.banked, self.run, self.actors, self.roll_due = [0, 0], 0, (), (2,)

    def rolled(self, dice):
        if not self.actors:
            self.actors, self.roll_due = (dice[0] - 1,), (6,)
        elif dice == (1,):
            self.run, self.actors = 0, (1 - self.actors[0],)
        else:
            self.run += dice[0]

    def legal_moves(self, seat):
        return ["hold"] if self.run else []

    def moved(self, seat, move):
        self.banked[seat] += self.run
        self.run, self.actors = 0, (1 - seat,)
        if self.banked[seat] >= self.goal:
            self.outcome = Outcome(seat, tuple(self.banked))

    def stake(self, winner):
        return self.goal


class Crashing(Pig):
    def moved(self, seat, move):
        raise KeyError("a bug")
