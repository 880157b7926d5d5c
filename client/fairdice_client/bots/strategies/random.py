"""The weakest opponent: any legal play, no doubles, and every double taken."""

from collections.abc import Mapping
from random import Random

from fairdice_protocol.backgammon.board import Board
from fairdice_protocol.backgammon.match import Match
from fairdice_protocol.backgammon.plays import Play

from .base import Strategy


class RandomStrategy(Strategy):
    def __init__(self, seed: int | None = None) -> None:
        self._random = Random(seed)

    def reseed(self, seed: int) -> None:
        self._random.seed(seed)

    def choose_play(self, match: Match, seat: int, plays: Mapping[Board, Play]) -> Play:
        return self._random.choice(list(plays.values()))
