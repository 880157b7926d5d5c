"""Rolls a parsed expression. The result is JSON whose keys, and their order, are part of the format."""

from collections.abc import Callable, Iterator
from operator import itemgetter
from typing import Any

from .arithmetic import DEFAULT_ROUNDING, ROUNDINGS, calculate, within_64_bits
from .errors import Invalid, RollFailed
from .syntax import Call, Dice, Modifier, Negation, Node, Operation, Pool

Json = dict[str, Any]
Draw = Callable[[int, int], int]

MAX_EXTRA_DICE = 100  # Of explosions, and again of rerolls, in a whole expression.

_ROUNDING_INSIDE = {"floor": "NegativeInfinity", "ceil": "PositiveInfinity", "round": "HalfAwayFromZero"}
_value = itemgetter("value")


def roll(pool: Pool, draw: Draw, rounding: str = DEFAULT_ROUNDING) -> list[Json]:
    """One item for each instruction, with its `total` and, in `detail`, every die."""
    if rounding not in ROUNDINGS:
        raise Invalid(f"the rounding is one of {', '.join(ROUNDINGS)}")
    roller, items = _Roller(draw), []
    for instruction in pool.instructions:
        detail = roller.evaluate(instruction, rounding)
        total = detail["value"]
        items.append(
            {"expression": str(instruction), "total": total, "output": total, "merged_into": None, "detail": detail}
        )
    return items


class _Roller:
    def __init__(self, draw: Draw) -> None:
        self._draw = draw
        self._extra = {"reroll": 0, "explosion": 0}

    def evaluate(self, node: Node, rounding: str) -> Json:
        match node:
            case Dice():
                return self._dice_set(node)
            case Operation(operator=operator):
                left, right = self.evaluate(node.left, rounding), self.evaluate(node.right, rounding)
                value = within_64_bits(calculate(operator, left["value"], right["value"], rounding))
                return {"type": "operation", "operator": operator, "value": value, "left": left, "right": right}
            case Negation():
                operand = self.evaluate(node.operand, rounding)
                return {"type": "negation", "value": within_64_bits(-operand["value"]), "operand": operand}
            case Call(function=function):
                arguments = [self.evaluate(one, _ROUNDING_INSIDE.get(function, rounding)) for one in node.arguments]
                value = (min if function == "min" else max)(map(_value, arguments))
                value = within_64_bits(abs(value) if function == "abs" else value)
                return {"type": "function", "function": function, "value": value, "arguments": arguments}
        return {"type": "constant", "value": node}

    def _dice_set(self, dice: Dice) -> Json:
        records = [record for _ in range(dice.count) for record in self._one_die(dice)]
        standing = [record for record in records if not record["rerolled"]]
        for bound, pick in ((dice.minimum, max), (dice.maximum, min)):
            if bound and bound.number is not None:
                for record in standing:
                    record["value"] = pick(record["value"], bound.number)
        if dice.selection:
            symbol, _, size = dice.selection
            ranked = sorted(standing, key=_value, reverse=symbol[1] == "h")  # Stable: of equals, the earlier is first.
            for record in ranked[size:] if symbol[0] == "k" else ranked[:size]:
                record["kept"] = False
        value = _worth(dice, [record for record in standing if record["kept"]])
        if dice.high_mark or dice.low_mark:
            _mark(dice, standing)
        if dice.sort:
            records.sort(key=_value, reverse=dice.sort.symbol == "sd")
        cap = dice.explosion and dice.explosion.number
        parts = {"explosion-limit": {"type": "constant", "value": cap}} if cap else []
        head = {"type": "dice", "notation": dice.notation, "value": value, "numeric": True}
        return {**head, "dice": records, "groups": [], "parts": parts, "notices": []}

    def _one_die(self, dice: Dice) -> Iterator[Json]:
        face, origin = self._face(dice), "initial"
        while dice.reroll and _matches(dice.reroll, face) and (dice.reroll.symbol == "r" or origin == "initial"):
            yield _record(face, origin) | {"kept": False, "rerolled": True}
            face, origin = self._extra_face(dice, "reroll"), "reroll"
        record, explosion, explosions = _record(face, origin), dice.explosion, 0
        while explosion and explosions != explosion.number and _matches(explosion, face, dice.faces[-1]):
            explosions += 1
            face = self._extra_face(dice, "explosion")
            amount = face - explosion.symbol.endswith("p")
            record["exploded"] = True
            if explosion.symbol.startswith("!!"):
                record["rolls"].append(amount)
                record["value"] += amount
            else:
                yield record
                record = _record(amount, "explosion")
        yield record

    def _face(self, dice: Dice) -> int:
        if isinstance(dice.sides, int):
            return self._draw(1, dice.sides)
        return self._draw(-1, 1) if dice.sides == "F" else {1: -1, 6: 1}.get(self._draw(1, 6), 0)

    def _extra_face(self, dice: Dice, cause: str) -> int:
        self._extra[cause] += 1
        if self._extra[cause] > MAX_EXTRA_DICE:
            raise RollFailed(f"it needs more than {MAX_EXTRA_DICE} {cause}s")
        return self._face(dice)


def _record(face: int, origin: str) -> Json:
    return {
        "value": face, "face": None, "origin": origin, "kept": True, "rerolled": False, "exploded": False,
        "success": None, "failure": False, "critical": None, "look": None, "rolls": [face],
    }  # fmt: skip


def _matches(modifier: Modifier | None, face: int, default: int | None = None) -> bool:
    return modifier is not None and (modifier.test.matches(face) if modifier.test else face == default)


def _worth(dice: Dice, kept: list[Json]) -> int:
    if not dice.success:
        return sum(map(_value, kept))
    for record in kept:
        record["success"] = _matches(dice.success, record["value"])
        record["failure"] = not record["success"] and _matches(dice.failure, record["value"])
    return sum(record["success"] - record["failure"] for record in kept)


def _mark(dice: Dice, records: list[Json]) -> None:
    for record in records:
        if _matches(dice.high_mark, sum(record["rolls"]), dice.faces[-1]):
            record["critical"] = "critical-success"
        elif _matches(dice.low_mark, sum(record["rolls"]), dice.faces[0]):
            record["critical"] = "critical-failure"
