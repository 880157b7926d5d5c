"""The score of a table, over its games."""

from ..log.wire import Reason
from .referees.base import Outcome


class Standings:
    __slots__ = ("_by_points", "_unsettled", "score", "wins")

    def __init__(self, *, by_points: bool) -> None:
        """Points decide a backgammon match. Elsewhere the lower score may be the better, so games won decide."""
        self._by_points = by_points
        self.score = (0, 0)
        self.wins = [0, 0]
        self._unsettled = 0  # Games that a losing seat may have ended with no score, by itself.

    def add(self, outcome: Outcome, reason: Reason) -> None:
        self._unsettled += reason in ("disputed", "limit")
        self.score = self.score[0] + outcome.score[0], self.score[1] + outcome.score[1]
        if outcome.winner is not None:
            self.wins[outcome.winner] += 1

    @property
    def leader(self) -> int | None:
        """A lead in games counts only if the unsettled games could not undo it."""
        (first, second), doubt = (self.score, 0) if self._by_points else (self.wins, self._unsettled)
        return int(second > first) if abs(second - first) > doubt else None
