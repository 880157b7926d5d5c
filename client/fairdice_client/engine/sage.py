"""bgsage as the engine. This module can be imported only where the extra `engine` is installed.

It calls bgsage's compiled core, since its Python analyser starts threads for every play and reads the networks from
disk for every cube decision.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import bgbot_cpp
from bgsage.weights import bearoff_db_path, default_weights

from fairdice_protocol.backgammon.board import Board

from .base import Chances, Engine, EngineError, signed_points
from .stakes import PLAIN_MONEY, Stakes

_OWNERS = {
    "centre": bgbot_cpp.CubeOwner.CENTERED,
    "mine": bgbot_cpp.CubeOwner.PLAYER,
    "theirs": bgbot_cpp.CubeOwner.OPPONENT,
}
_FILTER = 5, 0.08  # bgsage's default, which must be given to reach the arguments after it.
_THREADS = 1


class Sage(Engine):
    name = "bgsage"

    def __init__(self) -> None:
        weights, bearoff = default_weights(), bgbot_cpp.BearoffDB()
        networks = bgbot_cpp.create_strategy(
            weights.strategy_type, weights.weight_paths_list, weights.hidden_sizes_list
        )
        if not bearoff.load(bearoff_db_path()):
            raise EngineError("bgsage cannot read its bearoff database; install it again")
        self._evaluator = bgbot_cpp.BearoffStrategy(networks, bearoff)

    def cubeless(self, boards: Sequence[Board], plies: int) -> list[Chances]:
        return [Chances(*found["probs"]) for found in self._evaluate(boards, PLAIN_MONEY, plies)]

    def cubeful(self, boards: Sequence[Board], stakes: Stakes, plies: int) -> list[float]:
        return [found["equity"] for found in self._evaluate(boards, stakes, plies)]

    def match_chances(self, stakes: Stakes) -> tuple[float, float]:
        lost, won = (bgbot_cpp.eq2mwc(equity, *stakes.away, stakes.cube, stakes.frozen) for equity in (-1, 1))
        return lost, won

    def _evaluate(self, boards: Sequence[Board], stakes: Stakes, plies: int) -> Iterator[dict[str, Any]]:
        # By position, since keywords take it longer than the evaluation does. `frozen` is its Crawford flag.
        search = _OWNERS[stakes.owner], self._evaluator, plies, *_FILTER, _THREADS
        terms = stakes.cube, *stakes.away, stakes.frozen, stakes.jacoby, stakes.beaver
        return (bgbot_cpp.cubeful_probs_and_equity_nply(signed_points(board), *search, *terms) for board in boards)
