"""A position, seen by the side that moves."""

from collections.abc import Mapping
from operator import mul

from .rules import Variant

__all__ = ["BAR", "OFF", "Board"]

OFF = 0
HOME = 6  # The highest point of the home board.
BAR = 25
# The opponent numbers the points from the other end: its checkers on the mover's point `p` are at `FACING - p`.
FACING = 51

_SIDE = 26
_STANDARD = {24: 2, 13: 5, 8: 3, 6: 5}
_LAYOUTS: dict[Variant, dict[int, int]] = {
    "backgammon": _STANDARD,
    "nackgammon": {24: 2, 23: 2, 13: 4, 8: 3, 6: 4},
    "hypergammon": {24: 1, 23: 1, 22: 1},
    "tavla": _STANDARD,
}


class Board(bytes):
    """52 checker counts: the mover's from `OFF` to `BAR`, then the opponent's, each in its owner's numbering.

    So `board[8]` is the number of the mover's checkers on its 8-point. For the other side, `flip` first.
    """

    __slots__ = ()

    @classmethod
    def of(cls, mine: Mapping[int, int], theirs: Mapping[int, int], checkers: int = 15) -> Board:
        """From each side's `{point: count}`, in its own numbering. The rest of its checkers are borne off."""
        cells = []
        for side in (mine, theirs):
            counts = [side.get(point, 0) for point in range(1, _SIDE)]
            cells += [checkers - sum(counts), *counts]
        return cls(cells)

    @classmethod
    def start(cls, variant: Variant) -> Board:
        layout = _LAYOUTS[variant]
        return cls.of(layout, layout, sum(layout.values()))

    def flip(self) -> Board:
        return Board(self[_SIDE:] + self[:_SIDE])

    @property
    def mine(self) -> bytes:
        return self[:_SIDE]

    @property
    def theirs(self) -> bytes:
        return self[_SIDE:]

    def opposing(self, point: int) -> int:
        """The opponent's checkers on the mover's point 1 to 24."""
        return self[FACING - point]

    @property
    def pips(self) -> int:
        return sum(map(mul, self.mine, range(_SIDE), strict=False))

    @property
    def borne_off(self) -> int:
        return self[OFF]

    @property
    def rearmost(self) -> int:
        """The point of the mover's last checker, which is `OFF` once the mover has won."""
        return len(self[:_SIDE].rstrip(b"\0")) - 1

    @property
    def shut_out(self) -> bool:
        """The mover is on the bar against a closed board, so no roll can move."""
        return bool(self[BAR]) and min(self.theirs[1 : HOME + 1]) > 1

    def moved(self, source: int, target: int) -> Board:
        """Moves one checker, and sends a blot that it lands on to the bar. Checks nothing."""
        cells = bytearray(self)
        cells[source] -= 1
        cells[target] += 1
        if target and cells[FACING - target]:
            cells[FACING - target] = 0
            cells[-1] += 1
        return Board(cells)

    def __repr__(self) -> str:
        mine, theirs = ({p: n for p, n in enumerate(side) if p and n} for side in (self.mine, self.theirs))
        return f"Board.of({mine}, {theirs}, {sum(self.mine)})"

    __str__ = __repr__
