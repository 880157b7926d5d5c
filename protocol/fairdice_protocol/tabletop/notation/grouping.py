"""Dice gathered into groups: those of one value, or those that reach a sum. Their order is part of the format."""

from collections import Counter
from collections.abc import Callable, Iterator

from .conditions import Test

MOST_SEARCHED = 12  # Of more dice than this, tilttek forms groups in one greedy pass.

type Groups = list[list[int]]
type _Values = tuple[int, ...]


def of_one_value(values: list[int], width: int, height: Test | None) -> Groups:
    """The widest first, and of those the highest."""
    sizes = sorted(((size, value) for value, size in Counter(values).items()), reverse=True)
    return [[value] * size for size, value in sizes if size >= width and (height is None or height.matches(value))]


def reaching(values: list[int], target: int, spend: Callable[[int], None]) -> Groups:
    """`spend` is told of the steps that a search takes."""
    falling = sorted(values, reverse=True)
    if len(falling) > MOST_SEARCHED:
        return _greedy(falling, target)
    known: dict[_Values, Groups] = {}

    def most(left: _Values) -> Groups:
        """Of equally many groups, those without the highest die win, and then those that give it the lowest dice."""
        possible = sum(left) // target
        if not possible or left in known:
            return known.get(left, [])
        best = most(left[1:])
        choices = sorted(_completions(left, target - left[0], 1), reverse=True) if len(best) < possible else []
        spend(len(choices) // 16)
        for places in choices:
            others = most(tuple(value for place, value in enumerate(left) if place and place not in places))
            if len(others) >= len(best):
                best = [[left[0], *(left[place] for place in reversed(places))], *others]
            if len(best) == possible:
                break
        known[left] = best
        return best

    groups = most(tuple(value for value in falling if value > 0))
    spend(len(known) // 2)
    return groups


def _completions(falling: _Values, missing: int, first: int) -> Iterator[tuple[int, ...]]:
    """Each choice of places, last first, whose dice add what is missing with none to spare."""
    if missing <= 0:
        yield ()
    elif sum(falling[first:]) >= missing:
        for place in range(first, len(falling)):
            yield from ((*rest, place) for rest in _completions(falling, missing - falling[place], place + 1))


def _greedy(falling: list[int], target: int) -> Groups:
    """The highest die begins a group. The lowest die that completes it joins it, or else the highest."""
    groups, group = [], list[int]()
    while falling:
        missing = target - sum(group)
        completing = sum(value >= missing for value in falling) if group else 0
        group.append(falling.pop(max(completing - 1, 0)))
        if group[-1] >= missing:
            groups.append(group)
            group = []
    return groups
