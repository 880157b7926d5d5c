"""Whether a run of dice is unusual. Every test is exact or conservative, so none cries wolf on a short run."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

SIXTH = 1 / 6
TESTS_PER_SAMPLE = 8  # Six faces, the doubles and their longest streak.


class Measure(NamedTuple):
    seen: int
    expected: float
    p_value: float  # The chance of a count at least this far out, already multiplied by the number of tests.


class Measures(NamedTuple):
    faces: tuple[Measure, ...]
    doubles: Measure
    streak: Measure

    @property
    def p_value(self) -> float:
        return min(measure.p_value for measure in (*self.faces, self.doubles, self.streak))


class DieMeasure(NamedTuple):
    sides: int
    thrown: int
    face: int  # The one whose count is the least likely.
    measure: Measure


def measure(faces: bytes, doubles: bytes, samples: int, other_tests: int = 0) -> Measures:
    """`faces` has each die; `doubles` has 1 or 0 for each roll, in order; `samples` is how many are being judged."""
    tests = TESTS_PER_SAMPLE * samples + other_tests

    def count(seen: int, trials: int) -> Measure:
        return Measure(seen, trials * SIXTH, min(1.0, tests * binomial_p_value(seen, trials)))

    longest = max(map(len, doubles.split(b"\0")))
    streak = Measure(longest, _expected_streak(len(doubles)), min(1.0, tests * _streaks(longest, len(doubles))))
    by_face = tuple(count(faces.count(face), len(faces)) for face in range(1, 7))
    return Measures(by_face, count(doubles.count(1), len(doubles)), streak)


def measure_die(counts: Sequence[int], tests: int) -> DieMeasure:
    """One test of a die of any size, from how often each face came up. It judges the least likely count."""
    sides, thrown = len(counts), sum(counts)
    p_value, seen = min((binomial_p_value(seen, thrown, 1 / sides), -seen) for seen in (min(counts), max(counts)))
    rarest = Measure(-seen, thrown / sides, min(1.0, tests * sides * p_value))
    return DieMeasure(sides, thrown, counts.index(-seen) + 1, rarest)


@lru_cache(maxsize=1 << 16)
def binomial_p_value(seen: int, trials: int, chance: float = SIXTH) -> float:
    """Two-sided: twice the exact tail on the side that was seen."""
    if seen < trials * chance:
        seen, chance = trials - seen, 1 - chance
    ways = math.lgamma(trials + 1) - math.lgamma(seen + 1) - math.lgamma(trials - seen + 1)
    term = math.exp(ways + seen * math.log(chance) + (trials - seen) * math.log(1 - chance))
    tail = 0.0
    while term > tail * 1e-12:
        tail += term
        term *= (trials - seen) / (seen + 1) * chance / (1 - chance)
        seen += 1
    return min(1.0, 2 * tail)


def wilson_interval(wins: int, games: int, z: float = 1.96) -> Sequence[float]:
    """The 95% interval for a rate. Unlike the normal one, it stays sensible near 0 and 1."""
    centre = (wins + z * z / 2) / (games + z * z)
    spread = z * math.sqrt(wins * (games - wins) / games + z * z / 4) / (games + z * z)
    return max(0.0, centre - spread), min(1.0, centre + spread)


def _streaks(length: int, rolls: int) -> float:
    """The expected number of streaks at least this long, which bounds the chance of there being one."""
    return SIXTH**length * (1 + (rolls - length) * (1 - SIXTH))


@lru_cache(maxsize=1 << 12)
def _expected_streak(rolls: int) -> float:
    return sum(1 - math.exp(-_streaks(length, rolls)) for length in range(1, min(rolls, 20) + 1))
