"""Which dice a roll holds: a list with each die's number of sides, also written like `3d6+1d20`."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from operator import le

Sides = tuple[int, ...]
Faces = tuple[int, ...]

TWO_D6: Sides = (6, 6)  # `sides_of` gives this very object for these dice, so that the usual roll is told by identity.
MOST_DICE = 100  # In one roll.
FEWEST_SIDES, MOST_SIDES = 2, 256

_GROUP = re.compile(r"\s*([0-9]{0,9})[dD]([0-9]{1,9})\s*")
_HOW_MANY = f"a roll has 1 to {MOST_DICE} dice"


def sides_of(dice: str | Sequence[int]) -> Sides:
    """From `"2d6+1d20"` or `[6, 6, 20]`. `ValueError` says what is wrong."""
    sides = _parse(dice) if isinstance(dice, str) else tuple(dice)
    if not 1 <= len(sides) <= MOST_DICE:
        raise ValueError(_HOW_MANY)
    if not all(type(die) is int and FEWEST_SIDES <= die <= MOST_SIDES for die in sides):
        raise ValueError(f"a die has {FEWEST_SIDES} to {MOST_SIDES} sides")
    return TWO_D6 if sides == TWO_D6 else sides


def written(sides: Sides) -> str:
    return "+".join(f"{len(list(run))}d{die}" for die, run in groupby(sides))


def are_among(sides: Sides, most: Sides) -> bool:
    return Counter(sides) <= Counter(most)


def are_faces_of(faces: Faces, sides: Sides) -> bool:
    return len(faces) == len(sides) and min(faces) >= 1 and all(map(le, faces, sides))  # noqa: B912


def _parse(text: str) -> Sides:
    sides: Sides = ()
    for part in text.split("+", MOST_DICE):
        if not (group := _GROUP.fullmatch(part)):
            raise ValueError("dice are written like 5d6 or 3d6+1d20")
        if not 1 <= (count := int(group[1] or 1)) <= MOST_DICE - len(sides):
            raise ValueError(_HOW_MANY)
        sides += (int(group[2]),) * count
    return sides
