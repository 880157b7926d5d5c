"""The computer opponent's levels."""

from collections.abc import Callable, Mapping
from functools import partial

from fairdice_protocol.backgammon.board import Board
from fairdice_protocol.backgammon.levels import Level
from fairdice_protocol.backgammon.match import Match
from fairdice_protocol.backgammon.plays import Play
from fairdice_protocol.backgammon.rules import Variant

from ...engine.loading import has_engine
from .base import Strategy
from .engine import EngineStrategy
from .heuristic import HeuristicStrategy
from .random import RandomStrategy

BEST_PLIES = 3
ENGINE_LEVELS: tuple[Level, ...] = ("advanced", "expert", "master")


class Careless(RandomStrategy):
    """Overlooks each legal play with some probability, and picks well among the rest."""

    def __init__(self, careful: Callable[[], Strategy], overlooks: float) -> None:
        super().__init__()
        self._careful, self._overlooks = careful(), overlooks

    def choose_play(self, match: Match, seat: int, plays: Mapping[Board, Play]) -> Play:
        noticed = {after: play for after, play in plays.items() if self._random.random() >= self._overlooks}
        return self._careful.choose_play(match, seat, noticed or plays)

    def double(self, match: Match, seat: int) -> bool:
        return self._careful.double(match, seat)

    def take(self, match: Match, seat: int) -> bool:
        return self._careful.take(match, seat)


STRATEGIES: dict[Level, Callable[[], Strategy]] = {
    "beginner": partial(Careless, HeuristicStrategy, 0.5),
    "intermediate": HeuristicStrategy,
    "advanced": partial(Careless, EngineStrategy, 0.15),
    "expert": EngineStrategy,
    "master": partial(EngineStrategy, BEST_PLIES),
}


def engine_helps(variant: Variant) -> bool:
    """Its networks take hypergammon for a bearoff, and play it no better than the heuristic."""
    return variant != "hypergammon" and has_engine()


def available_levels(variant: Variant = "backgammon") -> tuple[Level, ...]:
    return tuple(level for level in STRATEGIES if level not in ENGINE_LEVELS or engine_helps(variant))
