from random import Random
from statistics import fmean

import pytest

from fairdice_client.arena import games
from fairdice_client.arena.intervals import FEWEST_TO_STOP, Sample, _t_quantile
from fairdice_client.engine.base import Chances, Engine
from fairdice_client.engine.luck import roll_values
from fairdice_client.review.fortune import Fortune, fortune_of
from fairdice_protocol.backgammon.rules import preset

NO_DIFFERENCE = {
    "normal": lambda random: random.gauss(),
    "a wild cube": lambda random: random.choice((-1, 1)) * 2 ** int(random.expovariate(1)),
    "lopsided": lambda random: 4 if random.random() < 0.2 else -1,
}


@pytest.mark.parametrize(("degrees", "value"), [(1, 12.706), (2, 4.303), (5, 2.571), (30, 2.042), (10**6, 1.962)])
def test_students_quantiles(degrees, value):
    assert _t_quantile(degrees) == pytest.approx(value, abs=0.001)


def stops(draw, most):
    sample = Sample()
    while sample.count < most:
        sample.add(draw())
        if sample.count >= FEWEST_TO_STOP and sample.sequential().is_clear:
            return True
    return False


@pytest.mark.parametrize("name", NO_DIFFERENCE)
@pytest.mark.parametrize(("runs", "most"), [(150, 400), pytest.param(600, 3000, marks=pytest.mark.slow)])
def test_looking_after_every_game_keeps_the_error_rate(name, runs, most):
    random = Random(1)
    assert sum(stops(lambda: NO_DIFFERENCE[name](random), most) for _ in range(runs)) <= 0.05 * runs


def test_a_real_difference_is_found():
    random = Random(1)
    assert all(stops(lambda: random.gauss(0.3), 1000) for _ in range(50))


class Crank(Engine):
    """Its opinions are noise, with a slant."""

    def cubeless(self, boards, plies):
        return [Chances(0.7 + board.pips % 7 / 30, 0, 0, 0, 0) for board in boards]

    cubeful = match_chances = None


@pytest.mark.slow
def test_the_adjustment_is_unbiased_even_with_a_worthless_engine(monkeypatch):
    monkeypatch.setattr(games, "roll_values", lambda _, match: roll_values(Crank(), match))
    monkeypatch.setattr(games, "shared_engine", lambda: None)
    monkeypatch.setattr(games, "_strategy", lambda contest, bot: games.load_strategy(contest.bots[bot])())
    monkeypatch.setattr(games, "_alarm", lambda *_: games.ExitStack())  # pytest-timeout has the timer.
    contest, luck = (
        games.Contest(("heuristic", "random"), preset("hypergammon", 0, games=1, cube=False), 1, True),
        Sample(),
    )
    for number in range(400):
        luck.add(games.play(contest, number).luck)
    assert luck.variance > 0.01 and not luck.fixed().is_clear


def test_the_bets_on_luck_are_fair_and_catch_loaded_dice():
    possible, random = [-0.1] * 30 + [0.2] * 5 + [0.9], Random(1)
    rolls = [fortune_of(value, possible) for value in possible]
    for bet in range(len(Fortune().winnings)):
        assert fmean(2.718281828459045 ** roll.winnings[bet] for roll in rolls) == pytest.approx(1)
    fair = [Fortune.total(random.choices(rolls, k=200)).p_value for _ in range(200)]
    assert sum(p < 0.05 for p in fair) <= 10
    loaded = Fortune.total(max(random.choices(rolls, k=2), key=lambda roll: roll.luck) for _ in range(1000))
    assert loaded.luck > 0 and loaded.p_value < 1e-6 and loaded.opponents().p_value == pytest.approx(loaded.p_value)
