"""An expression as a tree. `str` of any node is its canonical form."""

import operator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

COMPARISONS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}

_RANKS = {"+": 1, "-": 1, "*": 2, "/": 2, "%": 2, "^": 4}
_NEGATION, _ATOM = 3, 5


class Test(NamedTuple):
    comparison: str
    value: int

    def matches(self, face: int) -> bool:
        return bool(COMPARISONS[self.comparison](face, self.value))

    def __str__(self) -> str:
        return str(self.value) if self.comparison == "=" and self.value >= 0 else f"{self.comparison}{self.value}"


class Modifier(NamedTuple):
    """`number` is a bound, a selection's size or an explosion's cap."""

    symbol: str
    test: Test | None = None
    number: int | None = None

    def __str__(self) -> str:
        number = "" if self.number is None else f"({self.number})" if self.symbol[0] == "!" else self.number
        return f"{self.symbol}{self.test or ''}{number}"


@dataclass(frozen=True)
class Dice:
    """`sides` is a number, "F" or "F.1". The modifiers are in canonical order."""

    count: int
    sides: int | str
    reroll: Modifier | None = None
    explosion: Modifier | None = None
    minimum: Modifier | None = None
    maximum: Modifier | None = None
    selection: Modifier | None = None
    success: Modifier | None = None
    failure: Modifier | None = None
    high_mark: Modifier | None = None
    low_mark: Modifier | None = None
    sort: Modifier | None = None

    @property
    def faces(self) -> range:
        return range(1, self.sides + 1) if isinstance(self.sides, int) else range(-1, 2)

    @property
    def success_follows_bare_explosion(self) -> bool:
        """Written plainly, the success would then be read as the explosion's test."""
        bare = self.explosion is not None and self.explosion[1:] == (None, None)
        return bare and self.success is not None and not (self.minimum or self.maximum or self.selection)

    @cached_property
    def notation(self) -> str:
        success = ""
        if self.success and self.success.test:
            comparison, value = self.success.test
            bracketed = f"c[{comparison.removeprefix('=')}{value}]"
            success = bracketed if self.success_follows_bare_explosion else f"{comparison}{value}"
        before = self.reroll, self.explosion, self.minimum, self.maximum, self.selection
        after = self.failure, self.high_mark, self.low_mark, self.sort
        return f"{self.count}d{self.sides}" + "".join(str(part) for part in (*before, success, *after) if part)

    def __str__(self) -> str:
        return self.notation


class Negation(NamedTuple):
    operand: Node

    def __str__(self) -> str:
        return f"-{_wrapped(self.operand, _NEGATION)}"


class Operation(NamedTuple):
    operator: str
    left: Node
    right: Node

    def __str__(self) -> str:
        rank = _RANKS[self.operator]
        left, right = (_ATOM, _NEGATION) if self.operator == "^" else (rank, rank + 1)
        return f"{_wrapped(self.left, left)}{self.operator}{_wrapped(self.right, right)}"


class Call(NamedTuple):
    function: str
    arguments: tuple[Node, ...]

    def __str__(self) -> str:
        return f"{self.function}({', '.join(map(str, self.arguments))})"


Node = int | Dice | Negation | Operation | Call


class Pool(NamedTuple):
    instructions: tuple[Node, ...]

    def __str__(self) -> str:
        return ", ".join(map(str, self.instructions))


def _wrapped(node: Node, lowest_bare_rank: int) -> str:
    rank = _RANKS[node.operator] if isinstance(node, Operation) else _NEGATION if isinstance(node, Negation) else _ATOM
    return str(node) if rank >= lowest_bare_rank else f"({node})"
