"""The computer's strategy at each level, which thinks less rather than keep a table waiting or lose on time."""

import logging
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from threading import Lock

from fairdice_client.bots.strategies.base import Strategy
from fairdice_client.bots.strategies.engine import EngineStrategy
from fairdice_client.bots.strategies.heuristic import HeuristicStrategy
from fairdice_client.bots.strategies.levels import BEST_PLIES, ENGINE_LEVELS, STRATEGIES
from fairdice_client.engine.base import EngineError
from fairdice_client.engine.loading import engine_name, open_engine, shared_engine
from fairdice_protocol.backgammon.board import Board
from fairdice_protocol.backgammon.levels import Level
from fairdice_protocol.backgammon.match import Match
from fairdice_protocol.backgammon.plays import Play

logger = logging.getLogger(__name__)

_LONGEST_THOUGHT = 3.0
_LONGEST_GLANCE = 3.0  # An engine this slow at one ply has hung, and every table is waiting for it.
_SHARE_OF_TIME = 0.1  # Of what is on the clock. A turn has two decisions, and a roll and a play to send.


class Thinker:
    """Thinks deeply about one position at a time, so it takes at most one core however many tables there are."""

    def __init__(self, strategy: Strategy) -> None:
        self._strategy = strategy
        self._busy = Lock()
        self._thread = ThreadPoolExecutor(1)

    def ask[T](self, question: Callable[[Strategy], T], seconds: float) -> T:
        """Raises `TimeoutError`, which it does at once if it is busy."""
        if not self._busy.acquire(blocking=False):
            raise TimeoutError
        return self._thread.submit(self._think, question).result(seconds)

    def _think[T](self, question: Callable[[Strategy], T]) -> T:
        try:
            return question(self._strategy)
        finally:
            self._busy.release()


class Paced(Strategy):
    """Takes the thinker's answer if that comes in time, and otherwise the quick strategy's."""

    def __init__(self, quick: Strategy, thinker: Thinker | None, seconds_left: Callable[[], float]) -> None:
        self._quick, self._thinker, self._seconds_left = quick, thinker, seconds_left

    def choose_play(self, match: Match, seat: int, plays: Mapping[Board, Play]) -> Play:
        return self._decide(lambda strategy: strategy.choose_play(match, seat, plays))

    def double(self, match: Match, seat: int) -> bool:
        return self._decide(lambda strategy: strategy.double(match, seat))

    def take(self, match: Match, seat: int) -> bool:
        return self._decide(lambda strategy: strategy.take(match, seat))

    def _decide[T](self, question: Callable[[Strategy], T]) -> T:
        try:
            if self._thinker:
                with suppress(TimeoutError):
                    return self._thinker.ask(question, min(self._seconds_left() * _SHARE_OF_TIME, _LONGEST_THOUGHT))
            return question(self._quick)
        except EngineError as error:
            logger.warning("the computer makes one decision without its engine: %s", error)
            return question(HeuristicStrategy())


def paced(level: Level, seconds_left: Callable[[], float]) -> Strategy:
    try:
        with _loading:
            if level in ENGINE_LEVELS:
                shared_engine().timeout = _LONGEST_GLANCE
            if level == "master":
                return Paced(EngineStrategy(), _thinker(), seconds_left)
            return Paced(STRATEGIES[level](), None, seconds_left)
    except EngineError as error:  # The engine has been removed since the match began.
        logger.warning("the computer plays on without its engine: %s", error)
        return HeuristicStrategy()


_loading = Lock()  # Or each of a crowd of new tables would load an engine, and get a thinker of its own.


@cache
def _thinker() -> Thinker:
    """It has its own engine, since GNU Backgammon answers one question at a time."""
    return Thinker(EngineStrategy(BEST_PLIES, open_engine(engine_name())))
