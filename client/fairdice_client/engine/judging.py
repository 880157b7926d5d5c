"""Plays, rolls and cube decisions, judged by any engine. Boards and stakes are as the side that decides sees them."""

from collections.abc import Iterable
from itertools import combinations_with_replacement, islice
from typing import NamedTuple

from fairdice_protocol.backgammon.board import Board
from fairdice_protocol.backgammon.plays import legal_plays
from fairdice_protocol.backgammon.rules import BackgammonRules
from fairdice_protocol.dice.rolls import Dice

from .base import Engine
from .stakes import Stakes

ROLLS: list[Dice] = [(high, low) for low, high in combinations_with_replacement(range(1, 7), 2)]

# After each ply, so many plays go on to the next, if they are within so much of the best.
_FILTERS = ((8, 0.16), (4, 0.05), (2, 0.03))
_FAR_FROM_A_DOUBLE = 0.3  # No deeper look makes up this much.
_USUAL_RULES = BackgammonRules()


class Ranked(NamedTuple):
    equity: float
    after: Board


class CubeEquities(NamedTuple):
    """For the side that may double. A drop is worth 1."""

    no_double: float
    take: float
    beaver: float | None = None

    @property
    def double(self) -> float:
        """Against the best answer."""
        return min(self.take, 1, 1 if self.beaver is None else self.beaver)

    @property
    def best(self) -> float:
        return max(self.no_double, self.double)


def after_plays(engine: Engine, afters: Iterable[Board], stakes: Stakes, plies: int) -> list[float]:
    """The mover's equity in each position, with the opponent to roll."""
    boards = [after.flip() for after in afters]
    if stakes.for_money and stakes.frozen:
        return [-chances.equity(triple=stakes.triple) for chances in engine.cubeless(boards, plies)]
    return [-equity for equity in engine.cubeful(boards, stakes.flip(), plies)]


def rank(
    engine: Engine, afters: Iterable[Board], stakes: Stakes, plies: int, keep: Board | None = None
) -> list[Ranked]:
    """The best first, all judged at one depth. It drops poor plays on the way, except `keep`."""
    left = list(afters)
    for depth in range(1, plies + 1):
        equities = after_plays(engine, left, stakes, depth)
        # Where the result is certain all plays are equal, and people expect one that gets on with the game.
        ranked = sorted(map(Ranked, equities, left, strict=True), key=lambda one: (-one.equity, -one.after.borne_off))
        count, margin = _FILTERS[min(depth, len(_FILTERS)) - 1]
        left = [after for equity, after in ranked[:count] if equity > ranked[0].equity - margin]
        if keep is not None and keep not in left:
            left.append(keep)
        if len(left) == 1:
            break
    return ranked


def after_rolls(engine: Engine, board: Board, stakes: Stakes, plies: int = 1) -> dict[Dice, float]:
    """The equity after each of `ROLLS`, played as seems best at one ply."""
    choices = [list(legal_plays(board, dice, _USUAL_RULES)) or [board] for dice in ROLLS]
    equities = iter(after_plays(engine, (after for afters in choices for after in afters), stakes, 1))
    best = [max(zip(islice(equities, len(afters)), afters, strict=True)) for afters in choices]
    if plies > 1:
        values = after_plays(engine, (after for _, after in best), stakes, plies)
    elif (theirs := stakes.flip()).may_double:  # One ply alone overlooks that a bad roll invites a double.
        values = [-cube_equities(engine, after.flip(), theirs, 1).best if after.rearmost else e for e, after in best]
    else:
        values = [equity for equity, _ in best]
    return dict(zip(ROLLS, values, strict=True))


def cube_equities(engine: Engine, board: Board, stakes: Stakes, plies: int) -> CubeEquities:
    """At one ply, `no_double` may be the equity of doubling where that is higher."""
    if plies == 1:
        [no_double] = engine.cubeful([board], stakes, 1)
    else:
        rolls = after_rolls(engine, board, stakes, plies - 1)
        no_double = sum(equity * len(set(dice)) for dice, equity in rolls.items()) / 36
    [taken] = engine.cubeful([board], stakes.doubled(), plies)
    (middle, unit), (middle_after, unit_after) = scale(engine, stakes), scale(engine, stakes.doubled())
    take = (middle_after + unit_after * taken - middle) / unit
    return CubeEquities(no_double, take, 2 * take if stakes.beaver else None)


def weigh_double(engine: Engine, board: Board, stakes: Stakes, plies: int) -> CubeEquities:
    """Like `cube_equities`, but it looks no deeper where a double is plainly too early."""
    glance = cube_equities(engine, board, stakes, 1)
    if plies == 1 or glance.take < glance.no_double - _FAR_FROM_A_DOUBLE:
        return glance
    return cube_equities(engine, board, stakes, plies)


def scale(engine: Engine, stakes: Stakes) -> tuple[float, float]:
    """What an equity of 0 is worth to that side, and what each unit of equity adds.

    Both are on the scale of the result: points in money play, and in a match 1 for winning it and -1 for losing it.
    """
    if stakes.for_money:
        return 0, stakes.cube
    lost, won = engine.match_chances(stakes)
    return won + lost - 1, won - lost
