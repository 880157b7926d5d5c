"""The score of a table, over its games."""

from .referees.base import Outcome


class Standings:
    __slots__ = ("_by_points", "score", "wins")

    def __init__(self, *, by_points: bool) -> None:
        """Points decide a backgammon match. Elsewhere the lower score may be the better, so games won decide."""
        self._by_points = by_points
        self.score = (0, 0)
        self.wins = [0, 0]

    def add(self, outcome: Outcome) -> None:
        self.score = self.score[0] + outcome.score[0], self.score[1] + outcome.score[1]
        if outcome.winner is not None:
            self.wins[outcome.winner] += 1

    @property
    def leader(self) -> int | None:
        first, second = self.score if self._by_points else self.wins
        return None if first == second else int(second > first)
