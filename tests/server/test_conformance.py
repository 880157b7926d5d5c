import itertools
import random

import pytest

from fairdice_protocol.referee import IllegalMove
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


def test_sound_referees_pass():
    check_referee(Pig, 20)
    check_referee(yacht()[0], tables=2)


@pytest.mark.parametrize(
    ("referee", "fault"),
    [
        *((one, "replay differs") for one in (Lucky, Numbered)),
        *((one, "impure") for one in (Sharing, Peeking, Hasty)),
        *((one, "raises") for one in (Trusting, Crashing)),
        *((one, "dead end") for one in (Stuck, Endless)),
        (Crowded, "bad state"),
    ],
)
def test_each_kind_of_fault_is_found(referee, fault):
    with pytest.raises(Nonconforming) as found:
        check_referee(referee)
    assert found.value.fault == fault
