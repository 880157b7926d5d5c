"""The ways in which a set of dice can be at odds with itself, each as an error's code."""

from collections.abc import Iterator

from .conditions import matches_all
from .limits import MAX_SIDES
from .syntax import EACH_DIE, Computed, Dice, DiceLike, Group, Modifiers, Values


def contradictions(dice: DiceLike) -> Iterator[str]:
    """What depends on a count or sides that are rolled first is found only once the dice have them."""
    modifiers = dice.modifiers
    if isinstance(dice, Dice):
        yield from _of_dice(dice)
    elif modifiers.reroll or modifiers.unique or modifiers.explosion or modifiers.alike:
        yield "not_rolled"
    if isinstance(dice, Values | Group):
        yield from _of_selection(modifiers, len(dice.values if isinstance(dice, Values) else dice.members))
    if modifiers.given:
        yield from _of_modifiers(modifiers)


def _of_dice(dice: Dice) -> Iterator[str]:
    modifiers, count, faces = dice.modifiers, dice.count, dice.faces
    if not isinstance(dice.sides, Computed) and not 1 <= len(faces) <= MAX_SIDES:
        yield "bad_sides"
        return
    if isinstance(count, int):
        if count < 1:
            yield "no_dice"
        yield from _of_selection(modifiers, count)
        if modifiers.alike and count < 2:
            yield "alike_needs_two"
        if modifiers.unique and modifiers.unique.symbol == "u" and 0 < len(faces) < count:
            yield "too_few_faces"
    reroll, explosion = modifiers.reroll, modifiers.explosion
    if faces and reroll and reroll.symbol == "r" and reroll.test and matches_all(reroll.test, faces):
        yield "endless_reroll"
    if faces and explosion and explosion.cap is None:  # noqa: SIM102
        if matches_all(explosion.test, faces) if explosion.test else len(faces) == 1:
            yield "endless_explosion"


def _of_selection(modifiers: Modifiers, count: int) -> Iterator[str]:
    if (selection := modifiers.selection) and (selection.number or 0) > count - selection.symbol.startswith("d"):
        yield "bad_selection"


def _of_modifiers(modifiers: Modifiers) -> Iterator[str]:
    minimum, maximum, success = modifiers.minimum, modifiers.maximum, modifiers.success
    if modifiers.selection and modifiers.selection.number == 0:
        yield "bad_selection"
    if modifiers.explosion and modifiers.explosion.cap == 0:
        yield "endless_explosion"
    if modifiers.failure and not (success and success.scope in EACH_DIE):
        yield "failure_alone"
    if minimum and maximum and (minimum.number or 0) > (maximum.number or 0):
        yield "bounds_crossed"
    counts = [count for count in (success, modifiers.occurrences, modifiers.groups) if count]
    if len(counts) > 1:
        yield "counted_twice"
    if any(count.number == 0 for count in counts):
        yield "empty_group"
