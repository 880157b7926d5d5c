"""What the house stores when a game is revealed: its proof, and its dice for the public counters."""

from collections import Counter
from operator import attrgetter

import msgspec

from ..log.wire import encode
from .game import Game, listed


class Tally:
    """Goes through a game's rolls a part at a time, so that revealing a long game holds nobody up."""

    __slots__ = ("_done", "_listed", "_rolls", "game")

    def __init__(self, game: Game) -> None:
        self.game = game
        self._done = 0
        self._listed: list[bytes] = []  # Pieces of the proof's list of rolls.
        self._rolls = Counter[tuple[tuple[int, int], str]]()

    def catch_up(self) -> None:
        if rolls := self.game.rolls[self._done :]:
            self._done += len(rolls)
            self._listed.append(encode(listed(rolls))[1:-1])
            self._rolls.update(map(attrgetter("dice", "kind"), rolls))

    def proof(self) -> bytes:
        self.catch_up()
        return encode(self.game.proof(msgspec.Raw(b"[%b]" % b",".join(self._listed))))

    def counts(self) -> Counter[str]:
        """ "Abandoned" games were cut short by a seat or the house. `rolls` and `doubles` leave out opening rolls."""
        assert self.game.ended is not None
        self.catch_up()
        is_abandoned = self.game.ended.reason in ("left", "timeout", "abandoned", "aborted")
        counts = Counter(revealed=1, abandoned=int(is_abandoned))
        for ((first, second), kind), times in self._rolls.items():
            counts[f"face {first}"] += times
            counts[f"face {second}"] += times
            if kind != "opening":
                counts["rolls"] += times
                counts["doubles"] += times * (first == second)
        return counts
