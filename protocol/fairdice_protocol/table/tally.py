"""What the house stores when a game is revealed: its proof, and its dice for the public counters."""

from collections import Counter
from collections.abc import Mapping
from itertools import chain
from operator import attrgetter

import msgspec

from ..dice.sides import TWO_D6, Faces
from ..log.wire import encode
from .events import Rolled
from .game import Game, listed


class Tally:
    """Goes through a game's rolls a part at a time, so that revealing a long game holds nobody up."""

    __slots__ = ("_done", "_faces", "_listed", "_pairs", "_with_sides", "game")

    def __init__(self, game: Game) -> None:
        self.game = game
        self._done = 0
        self._listed: list[bytes] = []  # Pieces of the proof's list of rolls.
        self._pairs = Counter[tuple[Faces, str]]()  # The rolls of 2d6, with their kinds.
        self._faces = Counter[tuple[int, int]]()  # Each die of the other rolls, by sides and face.
        self._with_sides = False

    def catch_up(self, private: Mapping[int, Rolled] | None = None) -> None:
        """Until the game has ended, `private` must have each private roll with its faces."""
        if self._with_sides != self.game.has_other_dice:  # The proof has become one of version 2.
            self._with_sides, self._done, self._listed, self._pairs = True, 0, [], Counter()
        if rolls := self.game.rolls[self._done :]:
            if private:
                rolls = [private.get(roll.index, roll) for roll in rolls]
            self._done += len(rolls)
            self._listed.append(listed(rolls, self._with_sides)[1:-1])
            if self._with_sides:
                others = (zip(roll.sides, roll.dice, strict=True) for roll in rolls if roll.sides != TWO_D6)
                self._faces.update(chain.from_iterable(others))
                rolls = [roll for roll in rolls if roll.sides == TWO_D6]
            self._pairs.update(map(attrgetter("dice", "kind"), rolls))

    def proof(self) -> bytes:
        self.catch_up()
        return encode(self.game.proof(msgspec.Raw(b"[%b]" % b",".join(self._listed))))

    def counts(self) -> Counter[str]:
        """ "Abandoned" games were cut short by a seat or the house. `rolls` and `doubles` count turns of 2d6."""
        assert self.game.ended is not None
        self.catch_up()
        is_abandoned = self.game.ended.reason in ("left", "timeout", "abandoned", "aborted", "failed")
        counts = Counter(revealed=1, abandoned=int(is_abandoned))
        faces = self._faces.copy()
        for ((first, second), kind), times in self._pairs.items():
            faces[6, first] += times
            faces[6, second] += times
            if kind != "opening":
                counts["rolls"] += times
                counts["doubles"] += times * (first == second)
        for (die, face), times in faces.items():
            counts[f"face {face}" if die == 6 else f"d{die} {face}"] = times
        return counts
