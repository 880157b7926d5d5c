"""A mean and its 95% interval, for a run of fixed length and for one that stops as soon as it is clear."""

from math import cos, log, pi, sin, sqrt
from typing import NamedTuple

ERROR_RATE = 0.05
FEWEST_TO_STOP = 30

_SEQUENTIAL_RATE = ERROR_RATE / 2  # The other half allows for lopsided results.
_MOST_DEGREES = 1000  # Beyond this, Student's t hardly changes.


class Estimate(NamedTuple):
    mean: float
    margin: float  # Half the interval's width.

    @property
    def interval(self) -> tuple[float, float]:
        return self.mean - self.margin, self.mean + self.margin

    @property
    def is_clear(self) -> bool:
        return abs(self.mean) > self.margin


class Sample:
    def __init__(self) -> None:
        self.count = 0
        self._sum = self._squares = self._early_squares = 0.0

    def add(self, value: float) -> None:
        self.count += 1
        self._sum += value
        self._squares += value * value
        if self.count <= FEWEST_TO_STOP:
            self._early_squares = self._squares

    @property
    def variance(self) -> float:
        return max(self._squares - self._sum**2 / self.count, 0) / (self.count - 1)

    def fixed(self) -> Estimate:
        """Student's interval, for a count that was chosen beforehand. It needs two values."""
        return Estimate(self._sum / self.count, _t_quantile(self.count - 1) * sqrt(self.variance / self.count))

    def sequential(self) -> Estimate:
        """An interval that may be looked at after every value from `FEWEST_TO_STOP` on.

        It is Robbins's normal mixture, with the sum of squares for the variance. If a value and its negative are
        equally likely, as between equal bots, it ever leaves out zero with a probability of at most
        `_SEQUENTIAL_RATE`, however heavy the tails (de la Peña's inequality). The early squares only set its scale,
        and hold no signs.
        """
        prior = self._early_squares or 1
        spread = self._squares + prior
        return Estimate(self._sum / self.count, sqrt(spread * log(spread / prior / _SEQUENTIAL_RATE**2)) / self.count)


def _t_quantile(degrees: int) -> float:
    degrees = min(degrees, _MOST_DEGREES)
    low, high = 0.0, pi / 2
    for _ in range(50):
        angle = (low + high) / 2
        low, high = (angle, high) if _t_within(angle, degrees) < 1 - ERROR_RATE else (low, angle)
    return sqrt(degrees) * sin(low) / cos(low)


def _t_within(angle: float, degrees: int) -> float:
    """The probability that |t| is below sqrt(degrees) tan(angle), by its finite series."""
    is_odd = degrees % 2
    term, total = cos(angle) if is_odd else 1, 0.0
    for power in range(is_odd, degrees - 1, 2):
        total += term
        term *= cos(angle) ** 2 * (power + 1) / (power + 2)
    return (angle + sin(angle) * total) * 2 / pi if is_odd else sin(angle) * total
