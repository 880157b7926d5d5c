"""The interface that each engine fills.

An equity is what a position is worth to one side, where winning a single game at the cube's present value is 1 and
losing one is -1. One ply is the network's own judgement, and each further ply looks one roll ahead: GNU Backgammon
calls these 0-ply, 1-ply and so on.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from operator import sub
from typing import NamedTuple

from fairdice_protocol.backgammon.board import BAR, FACING, Board
from fairdice_protocol.backgammon.rules import BackgammonRules

from .stakes import LONGEST_MATCH, Stakes

MAX_PLIES = 4

_USUAL_CUBE_LIMIT = 64  # Engines know no limit, but one this high is hardly ever reached.


class EngineError(Exception):
    """There is no engine, or it has stopped, or it has no figures to give."""


class NoFigures(EngineError):
    """The engine works, but it does not know these rules, or nothing was played."""


class Chances(NamedTuple):
    """With no cube. A win includes the gammons, and a gammon the backgammons."""

    win: float
    win_gammon: float
    win_backgammon: float
    lose_gammon: float
    lose_backgammon: float

    def equity(self, *, triple: bool) -> float:
        backgammons = self.win_backgammon - self.lose_backgammon
        return 2 * self.win - 1 + self.win_gammon - self.lose_gammon + backgammons * triple


class Engine(ABC):
    """Each board is seen by the side that is about to roll, and so are the stakes. Threads may share an engine."""

    name: str
    timeout: float = 600  # Seconds to wait for one evaluation, where the engine is another process.

    @abstractmethod
    def cubeless(self, boards: Sequence[Board], plies: int) -> list[Chances]: ...

    @abstractmethod
    def cubeful(self, boards: Sequence[Board], stakes: Stakes, plies: int) -> list[float]:
        """With the best cube action, though at one ply it may leave out a double made at once.

        It is never asked about money play with a frozen cube.
        """

    @abstractmethod
    def match_chances(self, stakes: Stakes) -> tuple[float, float]:
        """The chance to win the match after losing a single game at these stakes, and after winning one."""

    def close(self) -> None:
        """Releases whatever the engine holds."""

    def check_rules(self, rules: BackgammonRules) -> None:
        """Raises `NoFigures` unless its figures hold under these rules. It can play under any."""
        length = rules.match_length
        unknown = {
            "hypergammon": rules.variant == "hypergammon",
            "tavla's way of starting a game": rules.opening_reroll or rules.winner_starts,
            "play in which a backgammon counts 2": not rules.triple,
            "play without hit-and-run": not rules.home_hit_and_run,
            "forced bearing off": rules.forced_bearoff,
            "matches without the cube": length > 1 and not rules.cube,
            "matches without the Crawford rule": length > 1 and not rules.crawford,
            f"a cube limit of {rules.cube_limit}": rules.cube and rules.cube_limit < (length or _USUAL_CUBE_LIMIT),
            f"matches of over {LONGEST_MATCH} points": length > LONGEST_MATCH,
        }
        if what := next((what for what, applies in unknown.items() if applies), None):
            raise NoFigures(f"{self.name} does not know {what}, so it gives no figures for these rules")


def signed_points(board: Board) -> list[int]:
    """The opponent's bar, the points with the opponent's checkers negative, and the mover's bar."""
    return [board[-1], *map(sub, board[1:BAR], board[FACING - 1 : FACING - BAR : -1], strict=False), board[BAR]]
