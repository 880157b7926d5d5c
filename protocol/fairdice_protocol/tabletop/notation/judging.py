"""Applies the modifiers that draw nothing to dice that have fallen."""

from collections.abc import Callable
from itertools import chain, repeat
from operator import itemgetter

from .arithmetic import within_64_bits
from .conditions import size_of
from .grouping import MOST_SEARCHED, Groups, of_one_value, reaching
from .results import Json, counting
from .syntax import EACH_DIE, Modifier, Modifiers

_COMPARISONS_A_STEP = 20

_value = itemgetter("value")


def judge(
    records: list[Json], modifiers: Modifiers, ends: tuple[int, int], spend: Callable[[int], None]
) -> tuple[int, Groups, list[str]]:
    """Changes the records, and gives the set's value, groups and notices. `ends` are its lowest and highest face."""
    if not modifiers.given:
        return within_64_bits(sum(map(_value, records))), [], []
    tests = sum(size_of(one.test) for modifier in modifiers.given for one in (modifier, *modifier.items))
    spend(len(records) * tests // _COMPARISONS_A_STEP)
    standing = [record for record in records if not record["rerolled"]]
    _adjust(standing, modifiers)
    _drop(standing, modifiers)
    worth = _worth(counting(standing), modifiers, spend)
    for record in standing if modifiers.high_mark or modifiers.low_mark else ():
        if matches(modifiers.high_mark, sum(record["rolls"]), ends[1]):
            record["critical"] = "critical-success"
        elif matches(modifiers.low_mark, sum(record["rolls"]), ends[0]):
            record["critical"] = "critical-failure"
    if modifiers.look:
        looks = chain.from_iterable(repeat(item.symbol, item.number or len(records)) for item in modifiers.look.items)
        for record, look in zip(records, looks, strict=False):
            record["look"] = look
    if modifiers.sort:
        records.sort(key=_value, reverse=modifiers.sort.symbol == "sd")
    return worth


def matches(modifier: Modifier | None, face: int, default: int | None = None) -> bool:
    return modifier is not None and (modifier.test.matches(face) if modifier.test else face == default)


def _adjust(records: list[Json], modifiers: Modifiers) -> None:
    for bound, pick in ((modifiers.minimum, max), (modifiers.maximum, min)):
        if bound and bound.number is not None:
            for record in records:
                record["value"] = pick(record["value"], bound.number)
    if transform := modifiers.transform:
        for record in records:
            record["value"] = next((item.number for item in transform.items if _holds(item, record)), record["value"])


def _drop(records: list[Json], modifiers: Modifiers) -> None:
    if sieve := modifiers.filter:
        together = sieve.scope not in EACH_DIE and _holds_together(sieve, records)
        for record in records:
            record["kept"] = _holds(sieve, record) if sieve.scope in EACH_DIE else together
    if selection := modifiers.selection:
        symbol, size = selection.symbol, selection.number
        ranked = sorted(counting(records), key=_value, reverse=symbol[1] == "h")  # Of equals, the earlier is first.
        for record in ranked[size:] if symbol[0] == "k" else ranked[:size]:
            record["kept"] = False


def _worth(kept: list[Json], modifiers: Modifiers, spend: Callable[[int], None]) -> tuple[int, Groups, list[str]]:
    values, success = list(map(_value, kept)), modifiers.success
    if success and success.scope not in EACH_DIE:
        return int(_holds_together(success, kept)), [], []
    if success:
        for record in kept:
            record["success"] = _holds(success, record)
            record["failure"] = not record["success"] and matches(modifiers.failure, record["value"])
        return sum(record["success"] - record["failure"] for record in kept), [], []
    if (occurrences := modifiers.occurrences) and occurrences.number:
        groups = of_one_value(values, occurrences.number, occurrences.test)
        return len(groups), groups, []
    if modifiers.groups and modifiers.groups.number:
        groups = reaching(values, modifiers.groups.number, spend)
        return len(groups), groups, ["greedy-groups"] * (len(values) > MOST_SEARCHED)
    return within_64_bits(sum(values)), [], []


def _holds(condition: Modifier, record: Json) -> bool:
    return matches(condition, sum(record["rolls"]) if condition.scope == "die" else record["value"])


def _holds_together(condition: Modifier, records: list[Json]) -> bool:
    if condition.scope == "total":
        return matches(condition, within_64_bits(sum(map(_value, records))))
    return (all if condition.scope == "all" else any)(matches(condition, record["value"]) for record in records)
