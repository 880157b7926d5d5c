"""Tests whether a player's rolls came when they mattered more often than fair dice allow.

Before each roll the engine values every roll that could come. A bet on the player's luck that is exactly fair at each
roll stays fair over any number of games, whenever they end and however poor the engine. So the chance that it ever
multiplies its stake by `k` is at most 1 in `k`, which gives a p-value with no approximation.
"""

from collections.abc import Iterable, Sequence
from math import exp, log
from statistics import fmean
from typing import NamedTuple

from fairdice_protocol.backgammon.mat.replay import Step

from ..engine.loading import shared_engine
from ..engine.luck import roll_values
from .steps import as_thrown

# How boldly each bet backs good luck. The second half, in mirror order, backs bad luck.
_BOLDNESS = (16, 4, 2, 1, 0.5, 0.25, 0.1, 0.02)
_BETS = (*_BOLDNESS, *(-boldness for boldness in reversed(_BOLDNESS)))


class Fortune(NamedTuple):
    """One player's, from both players' rolls. Luck is in points for money, and in matches won less matches lost."""

    rolls: int = 0
    luck: float = 0
    variance: float = 0
    winnings: tuple[float, ...] = (0,) * len(_BETS)  # The logarithm of each bet's.

    @classmethod
    def total(cls, parts: Iterable[Fortune]) -> Fortune:
        rolls, luck, variance, winnings = zip(cls(), *parts, strict=True)
        return cls(sum(rolls), sum(luck), sum(variance), tuple(map(sum, zip(*winnings, strict=True))))

    def opponents(self) -> Fortune:
        return self._replace(luck=-self.luck, winnings=self.winnings[::-1])

    @property
    def p_value(self) -> float:
        return exp(min(-_log_mean_exp(self.winnings), 0))


def fortune_in(steps: list[Step]) -> Fortune:
    """Seat 0's."""
    return Fortune.total(
        fortune_of(values[as_thrown(step)], list(values.values()))
        for step in steps
        if step.entry.dice and (values := roll_values(shared_engine(), step.before))
    )


def fortune_of(value: float, possible: list[float]) -> Fortune:
    """Of one roll, among the equally likely ones."""
    winnings = tuple(bet * value - _log_mean_exp([bet * other for other in possible]) for bet in _BETS)
    mean = fmean(possible)
    return Fortune(1, value - mean, fmean((other - mean) ** 2 for other in possible), winnings)


def _log_mean_exp(values: Sequence[float]) -> float:
    most = max(values)
    return most + log(fmean(exp(value - most) for value in values))
