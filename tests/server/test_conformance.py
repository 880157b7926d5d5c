import itertools
import random

import pytest

from fairdice_protocol.referee import IllegalMove, Outcome
from fairdice_server.testing.conformance import Nonconforming, check_referee
from tests.support.referees import Crashing, Pig, yacht

_calls = itertools.count()


class Lucky(Pig):
    chance = random.Random(1)

    def rolled(self, dice):
        super().rolled(dice)
        self.run += self.chance.randrange(2)


class Numbered(Pig):
    def start_game(self):
        super().start_game()
        self.number = next(_calls)


class Sharing(Pig):
    seen = []  # noqa: RUF012

    def rolled(self, dice):
        self.seen.append(dice)
        super().rolled(dice)


class Peeking(Pig):
    def legal_moves(self, seat):
        self.banked[seat] += 1
        return super().legal_moves(seat)


class Hasty(Pig):
    def check_move(self, seat, move):
        if move != "hold":
            self.run = -1
            raise IllegalMove("only hold")


class Trusting(Pig):
    def check_move(self, seat, move):
        if move.lower() != "hold":
            raise IllegalMove("only hold")


class Stuck(Pig):
    def moved(self, seat, move):
        self.run, self.roll_due = 0, None


class Endless(Pig):
    def moved(self, seat, move):
        self.run = 0


class Crowded(Pig):
    def moved(self, seat, move):
        self.actors = (0, 1, 2)


class Fussy(Pig):
    def check_roll(self, kind, sides, private):
        raise IllegalMove("never")


class Sore(Pig):
    def cut_short(self, outcome):
        raise KeyError("a bug")


def test_sound_referees_pass():
    check_referee(Pig, 20)
    check_referee(yacht()[0], tables=2)


@pytest.mark.parametrize(
    ("referee", "fault"),
    [
        *((one, "replay differs") for one in (Lucky, Numbered)),
        *((one, "impure") for one in (Sharing, Peeking, Hasty)),
        *((one, "raises") for one in (Trusting, Crashing, Sore)),
        *((one, "dead end") for one in (Stuck, Endless)),
        *((one, "bad state") for one in (Crowded, Fussy)),
    ],
)
def test_each_kind_of_fault_is_found(referee, fault):
    with pytest.raises(Nonconforming) as found:
        check_referee(referee)
    assert found.value.fault == fault


def setting(**attributes):
    return type("Mistaken", (Pig,), {"moved": lambda self, seat, move: vars(self).update(attributes)})


@pytest.mark.parametrize(
    ("referee", "advice"),
    [
        *((setting(outcome=one), "`outcome` must be") for one in (0, 1, (1, (3, 0)), Outcome(1, 30), Outcome(True))),
        (setting(actors=1), "`actors` must be"),
        (setting(roll_due=6), "`roll_due` must be"),
        (type("Half", (Pig,), {"stake": lambda self, winner: 0.5}), "`stake` must"),
        (type("Dotted", (Pig,), {"version": "1.0"}), "`version` must be"),
        (type("Word", (Pig,), {"legal_moves": lambda self, seat: "hold"}), "`legal_moves` must"),
        ("pig", "subclass of Referee"),
    ],
)
def test_a_usual_mistake_is_named(referee, advice):
    with pytest.raises(Nonconforming, match=advice):
        check_referee(referee)
