"""The one interface that a bot's author implements."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from fairdice_protocol.backgammon.board import Board
from fairdice_protocol.backgammon.match import Match
from fairdice_protocol.backgammon.plays import Play

DECISION_SECONDS = 30  # After this long, a bot counts as stalled.


class StrategyError(Exception):
    """A strategy cannot decide, as when the program behind it is missing or has stopped."""


class Strategy(ABC):
    """Subclass this with a constructor that needs no arguments. Read `match`, and never change it."""

    @abstractmethod
    def choose_play(self, match: Match, seat: int, plays: Mapping[Board, Play]) -> Play:
        """One of the values of `plays`, which is never empty. Each key is the position after, as `seat` sees it."""

    def double(self, match: Match, seat: int) -> bool:
        """Asked before a roll, when `seat` may double."""
        return False

    def take(self, match: Match, seat: int) -> bool:
        """Asked when the opponent has doubled. `match.cube` is still the value before the double."""
        return True

    def reseed(self, seed: int) -> None:
        """The arena calls this before each game or match. Seed any generator of your own, and a run repeats."""

    def close(self) -> None:
        """Releases whatever the strategy holds."""
