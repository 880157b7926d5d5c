"""What the heuristic bot notices in a position. A set of points is a bit mask: bit `p` is point `p`."""

from functools import cache
from math import sqrt, tanh

from fairdice_protocol.backgammon.board import BAR, HOME, Board

_POINTS = (1 << BAR) - 2
_HOME = (1 << HOME + 1) - 2
_NEAR_HALF = (1 << 13) - 1
_ON_BAR = 1 << BAR
_ROLLS = [(high, low) for high in range(2, 7) for low in range(1, high)]
# Tables that turn checker counts into the digits of a mask.
_OCCUPIED = b"0" + b"1" * 255
_MADE = b"00" + b"1" * 254
_BEYOND_THREE = bytes(max(count - 3, 0) for count in range(256))


def in_contact(board: Board) -> bool:
    return board.rearmost + board.flip().rearmost > BAR


def features(board: Board) -> list[float]:
    """For the side that has just played, with the opponent on roll: the race, then `_side` for each of them."""
    other = board.flip()
    mine, theirs = board.pips, other.pips
    lead = (theirs - mine) / sqrt(mine + theirs)
    return [1, lead, tanh(lead), *_side(board, other), *_side(other, board)]


def _side(board: Board, other: Board) -> tuple[float, ...]:
    counts = board.mine
    made = int(counts[::-1].translate(_MADE), 2) & _POINTS
    occupied = int(counts[::-1].translate(_OCCUPIED), 2) & ~1
    # The opponent's checkers, in this side's numbering.
    blocked = int(board.theirs.translate(_MADE), 2) & _POINTS
    targets = int(board.theirs.translate(_OCCUPIED), 2) & _POINTS & ~blocked
    home = (made & _HOME).bit_count()
    strength = home * home / 36
    their_last = BAR - other.rearmost
    ahead = made >> their_last + 1
    prime = _best_prime(ahead & 0xFFF)
    blots = occupied & ~made & _POINTS
    hits, deep_hits = _hitting_chances(occupied, counts[BAR], _POINTS & ~blocked, targets)
    their_back = sum(other[19 : BAR + 1])
    return (
        hits,
        deep_hits,
        hits * strength,
        hits * other.borne_off / 15,
        targets.bit_count() * strength,
        min(other[BAR], 3),
        min(other[BAR], 2) * strength,
        home,
        strength,
        made >> 5 & 1,
        made >> 4 & 1,
        (made >> 7 & 7).bit_count(),
        prime * prime / 36,
        (ahead & 63).bit_count() ** 2 / 36,
        prime * prime / 36 * min(their_back, 3),
        made >> 19 != 0,
        made & (1 << 18 | 1 << 20 | 1 << 21) != 0,
        min(sum(counts[19:]), 4),
        board.rearmost / BAR,
        counts[1] + counts[2],
        sum(counts[1:].translate(_BEYOND_THREE)),
        sum(counts[4:12]) * (their_back > 0),
        blots.bit_count(),
        (blots & _HOME).bit_count(),
        (made >> 10).bit_count(),
        board.borne_off,
    )


def _hitting_chances(occupied: int, on_bar: int, free: int, targets: int) -> tuple[float, float]:
    """The share of rolls that hit a blot, and of those that hit one which has come at least half way round."""
    if not targets:
        return 0, 0
    first = [(_ON_BAR if on_bar else occupied) >> die & free for die in range(7)]
    others = occupied & _POINTS
    hits = deep_hits = 0
    for high, low in _ROLLS:
        by_high, by_low = first[high], first[low]
        reach = by_high | by_low
        if on_bar < 2:
            reach |= (by_high and (by_high | others) >> low) | (by_low and (by_low | others) >> high)
        if blots := reach & targets:
            hits += 2
            deep_hits += 2 * (blots > _NEAR_HALF)
    for die in range(1, 7):
        if reach := first[die]:
            for _ in range(4 - (on_bar or 1)):
                reach |= (reach | others) >> die & free
            if blots := reach & targets:
                hits += 1
                deep_hits += blots > _NEAR_HALF
    return hits / 36, deep_hits / 36


@cache
def _best_prime(points: int) -> int:
    """The most that are made of any six in a row, among twelve points."""
    return max((points >> start & 63).bit_count() for start in range(7))
