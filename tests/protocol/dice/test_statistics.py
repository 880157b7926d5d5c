from fractions import Fraction
from itertools import product
from math import comb

import pytest

from fairdice_protocol.dice.statistics import TESTS_PER_SAMPLE, binomial_p_value, measure, wilson_interval


@pytest.mark.parametrize(("seen", "trials"), [(0, 0), (0, 30), (5, 30), (12, 30), (30, 30), (130, 1000), (210, 1000)])
def test_the_binomial_test_is_twice_the_exact_tail(seen, trials):
    side = range(seen + 1) if seen * 6 < trials else range(seen, trials + 1)
    tail = sum(Fraction(comb(trials, k) * 5 ** (trials - k), 6**trials) for k in side)
    assert binomial_p_value(seen, trials) == pytest.approx(min(1, 2 * tail))


def test_the_chance_of_a_streak_is_never_understated():
    runs = [bytes(run) for run in product((0, 1), repeat=10)]
    for length in range(4, 8):
        exact = sum((1 / 6) ** run.count(1) * (5 / 6) ** run.count(0) for run in runs if b"\1" * length in run)
        streak = measure(b"", (b"\1" * length).ljust(10, b"\0"), samples=1).streak
        assert streak.seen == length
        assert exact * 0.999999 <= streak.p_value / TESTS_PER_SAMPLE <= exact * 1.01


def test_the_wilson_interval():
    assert wilson_interval(50, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    assert wilson_interval(10, 10) == pytest.approx((0.7225, 1), abs=1e-4)
