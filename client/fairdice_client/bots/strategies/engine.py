"""Plays as the engine advises. Under rules that the engine does not know, it judges the game as backgammon."""

from collections.abc import Mapping

from fairdice_protocol.backgammon.board import Board
from fairdice_protocol.backgammon.match import Match
from fairdice_protocol.backgammon.plays import Play

from ...engine.base import Engine
from ...engine.judging import cube_equities, rank, weigh_double
from ...engine.loading import shared_engine
from ...engine.stakes import Stakes
from .base import Strategy

_ROUNDING = 0.001


class EngineStrategy(Strategy):
    def __init__(self, plies: int = 1, engine: Engine | None = None) -> None:
        self._plies = plies
        self._engine = engine or shared_engine()

    def choose_play(self, match: Match, seat: int, plays: Mapping[Board, Play]) -> Play:
        return plays[rank(self._engine, plays, Stakes.of(match, seat), self._plies)[0].after]

    def double(self, match: Match, seat: int) -> bool:
        stakes = Stakes.of(match, seat)
        if stakes.away[1] == 1:  # After the Crawford game, the trailer has nothing to lose.
            return True
        equities = weigh_double(self._engine, match.board(seat), stakes, self._plies)
        return equities.double > equities.no_double - _ROUNDING

    def take(self, match: Match, seat: int) -> bool:
        doubler = 1 - seat
        stakes = Stakes.of(match, doubler)
        return cube_equities(self._engine, match.board(doubler), stakes, self._plies).take <= 1
