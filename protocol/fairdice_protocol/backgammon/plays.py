"""Which plays a roll allows.

`_sources` holds the rules for one die, `_fullest_plays` those for a whole roll, and `_restrictions` the optional
ones. Listing and checking share all three. A play is judged by the position that it reaches, so bearing off the last
checker with one die is as good as spending both on it.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache

from ..dice.rolls import Dice
from .board import BAR, FACING, HOME, OFF, Board
from .rules import BackgammonRules, IllegalAction

__all__ = ["Play", "apply_play", "legal_plays"]

Move = tuple[int, int]  # One die's (from, to), in the mover's numbering.
Play = tuple[Move, ...]

_POINTS = range(BAR, OFF, -1)


def dice_to_play(dice: Dice) -> tuple[int, ...]:
    """The higher die first, and four of a double."""
    first, second = dice
    return (first,) * 4 if first == second else (max(dice), min(dice))


def legal_plays(board: Board, dice: Dice, rules: BackgammonRules) -> dict[Board, Play]:
    """One play for each position that the roll can reach, still seen by the mover. Empty if nothing can move."""
    plays = _fullest_plays(board, dice)
    for merit, _ in _restrictions(board, rules):
        plays = _best(plays, merit)
    return plays


def apply_play(board: Board, dice: Dice, play: Play, rules: BackgammonRules) -> Board:
    """The position after `play`, still seen by the mover. Its moves are made in the order given."""
    after, unused = _make_moves(board, dice, play)
    if unused or _may_be_restricted(board, after, rules):
        _compare_with_other_plays(board, dice, play, after, rules)
    return after


def ways_on(board: Board, dice: Dice, made: Play, rules: BackgammonRules) -> list[Play]:
    """Each run of moves by one checker that can follow `made` in a legal play. Empty once the play is whole."""
    goals = legal_plays(board, dice, rules)

    def steps(
        position: Board, unused: tuple[int, ...], points: Iterable[int]
    ) -> Iterator[tuple[Move, Board, tuple[int, ...]]]:
        for die in sorted(set(unused), reverse=True):
            for source in _sources(position, die, points):
                move, rest = (source, max(source - die, OFF)), list(unused)
                rest.remove(_die_for(position, *move, rest))
                yield move, position.moved(*move), tuple(rest)

    @cache
    def can_finish(position: Board, unused: tuple[int, ...]) -> bool:
        return position in goals or any(can_finish(after, rest) for _, after, rest in steps(position, unused, _POINTS))

    def runs(position: Board, unused: tuple[int, ...], points: Iterable[int]) -> Iterator[Play]:
        for move, after, rest in steps(position, unused, points):
            if can_finish(after, rest):
                yield (move,)
                yield from ((move, *run) for run in runs(after, rest, (move[1],) if move[1] else ()))

    position, unused = _make_moves(board, dice, made)
    if made and not can_finish(position, tuple(unused)):
        raise IllegalAction("no legal play begins with those moves")
    return list(dict.fromkeys(runs(position, tuple(unused), _POINTS)))


def _make_moves(board: Board, dice: Dice, moves: Play) -> tuple[Board, list[int]]:
    """The position after the moves, and the dice that they leave."""
    unused = list(dice_to_play(dice))
    if len(moves) > len(unused):
        raise IllegalAction(f"a roll of {dice[0]}-{dice[1]} allows at most {len(unused)} moves")
    for source, target in moves:
        unused.remove(_die_for(board, source, target, unused))
        board = board.moved(source, target)
    return board, unused


def _sources(board: Board, die: int, points: Iterable[int]) -> list[int]:
    """Those of `points` from which `die` can move a checker."""
    if board[BAR]:
        points = (BAR,) if BAR in points else ()
    return [
        point
        for point in points
        if board[point]
        and (board[FACING - point + die] < 2 if point > die else board.rearmost <= (HOME if point == die else point))
    ]


def _fullest_plays(board: Board, dice: Dice) -> dict[Board, Play]:
    """The plays that use the most dice, and the higher die where only one can be used."""
    order = dice_to_play(dice)
    plays, used = _longest(board, order)
    if len(order) == 2:
        others, others_used = _longest(board, order[::-1])
        if others_used > used:
            return others
        if others_used == used == 2:
            return others | plays
    return plays


def _longest(board: Board, order: tuple[int, ...]) -> tuple[dict[Board, Play], int]:
    """Plays the dice in this order for as long as any can be played.

    A move never makes one from a higher point legal, so it is enough to try the moves from the rear forwards.
    """
    plays: dict[Board, Play] = {}
    frontier: Iterable[tuple[Board, Play]] = [(board, ())]
    for used, die in enumerate(order):
        longer = {}
        for before, play in frontier:
            for source in _sources(before, die, range(play[-1][0] if play else BAR, OFF, -1)):
                target = source - die if source > die else OFF
                longer[before.moved(source, target)] = (*play, (source, target))
        if not longer:
            return plays, used
        plays = longer
        frontier = plays.items()
    return plays, len(order)


def _restrictions(board: Board, rules: BackgammonRules) -> Iterator[tuple[Callable[[Board], int], str]]:
    """Each keeps the plays of the highest merit, so it gives way where no play can satisfy it."""
    if rules.forced_bearoff:
        yield (lambda after: after.borne_off), "a die that can bear off must bear off"
    if not rules.home_hit_and_run:
        yield (lambda after: not _hit_and_ran(board, after)), "a checker that hits in your home board may not move on"


def _best(plays: dict[Board, Play], merit: Callable[[Board], int]) -> dict[Board, Play]:
    highest = max(map(merit, plays), default=0)
    return {after: play for after, play in plays.items() if merit(after) == highest}


def _hit_and_ran(board: Board, after: Board) -> bool:
    return any(board.opposing(point) > after.opposing(point) and not after[point] for point in range(1, HOME + 1))


def _may_be_restricted(board: Board, after: Board, rules: BackgammonRules) -> bool:
    # With four checkers still to bring home, no roll bears one off.
    if rules.forced_bearoff and sum(board.mine[HOME + 1 :]) < 4:
        return True
    return not rules.home_hit_and_run and _hit_and_ran(board, after)


def _compare_with_other_plays(board: Board, dice: Dice, play: Play, after: Board, rules: BackgammonRules) -> None:
    plays = _fullest_plays(board, dice)
    if plays and after not in plays:
        needed = len(next(iter(plays.values())))
        if needed == len(play):
            raise IllegalAction(f"only one die can be played, so you must play the higher die, the {max(dice)}")
        if needed == 1:
            raise IllegalAction("you have a legal move and must play it")
        if dice[0] != dice[1]:
            raise IllegalAction("you must use both dice")
        raise IllegalAction(f"you must play the {dice[0]} {needed} times")
    for merit, reason in _restrictions(board, rules):
        plays = _best(plays, merit)
        if plays and after not in plays:
            raise IllegalAction(reason)


def _die_for(board: Board, source: int, target: int, unused: list[int]) -> int:
    if not (OFF < source <= BAR and OFF <= target < BAR):
        raise IllegalAction("a move goes from a point or the bar (25) to a point or off (0)")
    if target >= source:
        raise IllegalAction(f"a checker cannot go from {source} to {target}: it moves towards the 1-point")
    # Of two dice that bear this checker off, the lower is spent: the higher can then do all that the lower could.
    die = min((die for die in unused if max(source - die, OFF) == target), default=0)
    if not die:
        raise IllegalAction(f"no unplayed die moves a checker {source - target} pips")
    if not _sources(board, die, (source,)):
        raise IllegalAction(_obstacle(board, source, target, die))
    return die


def _obstacle(board: Board, source: int, target: int, die: int) -> str:
    """Puts into words why `_sources` refused a move."""
    if not board[source]:
        return "you have no checker on " + ("the bar" if source == BAR else f"point {source}")
    if board[BAR] and source != BAR:
        return "you must enter from the bar first"
    if target != OFF:
        return f"point {target} is blocked"
    if board.rearmost > HOME:
        return "you cannot bear off until all your checkers are in your home board"
    return f"a {die} cannot bear off from point {source} while you have a checker on a higher point"
