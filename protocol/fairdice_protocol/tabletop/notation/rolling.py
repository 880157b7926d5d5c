"""Rolls a parsed expression. The result is JSON whose keys, and their order, are part of the format."""

from .arithmetic import DEFAULT_ROUNDING, ROUNDINGS, calculate, within_64_bits
from .conditions import plain, size_of
from .contradictions import contradictions
from .drawing import Draw, Drawer
from .errors import Invalid, RollFailed, Unsupported
from .judging import judge
from .limits import MAX_DICE, MAX_REPETITIONS, MAX_SIDES, MAX_STEPS
from .results import Json, counting, listed, record_of, sets_in
from .syntax import (
    Call,
    Computed,
    Dice,
    DiceLike,
    EarlierDice,
    Group,
    Negation,
    Node,
    Operation,
    Pool,
    Reference,
    Values,
)

_ROUNDING_INSIDE = {"floor": "NegativeInfinity", "ceil": "PositiveInfinity", "round": "HalfAwayFromZero"}

type _Ends = tuple[int, int]  # A set's lowest and highest face.


def roll(pool: Pool, draw: Draw, rounding: str = DEFAULT_ROUNDING) -> list[Json]:
    """One item for each instruction, with its `total` and, in `detail`, every die."""
    if rounding not in ROUNDINGS:
        raise Invalid("bad_rounding", names=", ".join(ROUNDINGS))
    roller = _Roller(draw)
    for instruction in pool.instructions:
        roller.follow(instruction, rounding)
    items = []
    for number, (instruction, detail) in enumerate(zip(pool.instructions, roller.details, strict=True), 1):
        output, merged_into = _output(detail), roller.merged_into.get(number)
        total = None if merged_into or isinstance(output, list) else output
        head = {"expression": str(instruction), "total": total, "output": output}
        items.append({**head, "merged_into": merged_into, "detail": detail})
    return items


class _Roller:
    def __init__(self, draw: Draw) -> None:
        self.details: list[Json] = []  # Of the instructions so far.
        self.merged_into: dict[int, int] = {}
        self._counting: dict[int, list[Json]] = {}  # The dice that count in each instruction that was asked for.
        self._drawer = Drawer(draw)
        self._latest: tuple[Json, _Ends] | None = None  # The set that `@` judges.
        self._dice = self._repetitions = self._steps = 0

    def follow(self, instruction: Node, rounding: str) -> None:
        self._latest = None
        self.details.append(self._evaluate(instruction, rounding))

    def _evaluate(self, node: Node, rounding: str) -> Json:
        self._spend(1)
        match node:
            case int():
                return {"type": "constant", "value": node}
            case Dice():
                return self._dice_set(node, rounding)
            case Operation(operator=operator):
                left, right = self._evaluate(node.left, rounding), self._evaluate(node.right, rounding)
                value = within_64_bits(calculate(operator, _number(left), _number(right), rounding))
                return {"type": "operation", "operator": operator, "value": value, "left": left, "right": right}
            case Negation():
                operand = self._evaluate(node.operand, rounding)
                return {"type": "negation", "value": within_64_bits(-_number(operand)), "operand": operand}
            case Call():
                return self._repeat(node, rounding) if node.function == "repeat" else self._call(node, rounding)
            case Values():
                self._count(len(node.values))
                return self._judged(node, list(map(record_of, node.values)), {})
            case Group():
                return self._group(node, rounding)
            case EarlierDice():
                return self._earlier_dice(node)
            case Reference():
                return self._reference(node)

    def _call(self, call: Call, rounding: str) -> Json:
        function = call.function
        arguments = [self._evaluate(one, _ROUNDING_INSIDE.get(function, rounding)) for one in call.arguments]
        value = (min if function == "min" else max)(map(_number, arguments))
        value = within_64_bits(abs(value) if function == "abs" else value)
        return {"type": "function", "function": function, "value": value, "arguments": arguments}

    def _repeat(self, call: Call, rounding: str) -> Json:
        repeated, times = call.arguments
        count = self._evaluate(times, rounding)
        self._repetitions += _number(count)
        if _number(count) < 1 or self._repetitions > MAX_REPETITIONS:
            raise RollFailed("bad_repetitions", most=MAX_REPETITIONS)
        parts = [self._evaluate(repeated, rounding) for _ in range(_number(count))]
        items = [item for part in parts for item in listed(_output(part))]
        head = {"type": "list", "items": items, "joined": False, "draws": [], "rolls": []}
        return {**head, "count": None if isinstance(times, int) else count, "parts": parts}

    def _dice_set(self, dice: Dice, rounding: str) -> Json:
        parts: Json = {}
        if isinstance(dice.count, Computed) or isinstance(dice.sides, Computed):
            dice = self._made_definite(dice, parts, rounding)
        explosion, cap = dice.modifiers.explosion, None
        if explosion and explosion.cap is not None:
            parts["explosion-limit"] = self._evaluate(explosion.cap, rounding)
            cap = _number(parts["explosion-limit"])
        assert isinstance(dice.count, int)
        self._count(dice.count)
        faces = dice.faces
        return self._judged(dice, self._drawer.records(dice, dice.count, cap), parts, (faces[0], faces[-1]))

    def _made_definite(self, dice: Dice, parts: Json, rounding: str) -> Dice:
        """Rolls the count and the sides, into `parts`."""
        count, sides, modifiers = dice.count, dice.sides, dice.modifiers
        parts["count"] = self._evaluate(count.node if isinstance(count, Computed) else count, rounding)
        if isinstance(sides, Computed):
            parts["sides"] = self._evaluate(sides.node, rounding)
            sides = min(_number(parts["sides"]), MAX_SIDES + 1)
        definite = Dice(_number(parts["count"]), sides, modifiers)
        tests = [one.test for one in (modifiers.reroll, modifiers.explosion) if one and not plain(one.test)]
        self._spend(len(definite.faces) * sum(map(size_of, tests)) // 20)  # Each face may be tried on them.
        if code := next(contradictions(definite), None):
            raise RollFailed(code)
        return definite

    def _group(self, group: Group, rounding: str) -> Json:
        parts = {}
        for number, member in enumerate(group.members, 1):
            self._latest = None
            parts[f"expression-{number}"] = self._evaluate(member, rounding)
        return self._judged(group, [record_of(_number(part)) for part in parts.values()], parts)

    def _earlier_dice(self, dice: EarlierDice) -> Json:
        if dice.instructions:
            if dice.merges:
                self.merged_into |= dict.fromkeys(dice.instructions, len(self.details) + 1)
            return self._judged(dice, _copies([r for number in dice.instructions for r in self._dice_of(number)]), {})
        if (latest := self._latest) is None:
            raise RollFailed("no_dice_before")
        judged = self._judged(dice, _copies(counting(latest[0]["dice"])), {}, latest[1])
        self._latest = latest  # A second `@` judges the same set.
        return judged

    def _reference(self, reference: Reference) -> Json:
        output, index = _output(self.details[reference.instruction - 1]), reference.index
        self._spend(len(listed(output)))
        if index is not None:
            dice = self._dice_of(reference.instruction)
            if index >= len(output if isinstance(output, list) else dice):
                raise RollFailed("no_such_item")
            output = output[index] if isinstance(output, list) else dice[index]["value"]
        return {"type": "reference", "instruction": reference.instruction, "index": index, "output": output}

    def _dice_of(self, instruction: int) -> list[Json]:
        if instruction not in self._counting:
            sets = sets_in(self.details[instruction - 1])
            self._counting[instruction] = [record for one in sets for record in counting(one["dice"])]
        return self._counting[instruction]

    def _judged(self, dice: DiceLike, records: list[Json], parts: Json, ends: _Ends | None = None) -> Json:
        self._spend(sum(len(record["rolls"]) for record in records))
        if ends is None:
            values = [record["value"] for record in records]
            ends = min(values, default=0), max(values, default=0)
        value, groups, notices = judge(records, dice.modifiers, ends, self._spend)
        head = {"type": "dice", "notation": str(dice), "value": value, "numeric": True}
        judged = {**head, "dice": records, "groups": groups, "parts": parts or [], "notices": notices}
        self._latest = judged, ends
        return judged

    def _count(self, dice: int) -> None:
        self._dice += dice
        if self._dice > MAX_DICE:
            raise RollFailed("too_many_dice", most=MAX_DICE)

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise Unsupported("too_much_work")


def _output(node: Json) -> int | list[int]:
    output: int | list[int] = node[{"list": "items", "reference": "output"}.get(node["type"], "value")]
    return output


def _number(node: Json) -> int:
    if isinstance(output := _output(node), list):
        raise RollFailed("list_as_number")
    return output


def _copies(records: list[Json]) -> list[Json]:
    return [record_of(record["value"]) | {"rolls": list(record["rolls"])} for record in records]
