"""An expression as a tree. `str` of any node is its canonical form."""

from functools import cached_property

from msgspec import Struct
from msgspec.structs import astuple

from .conditions import Between, Test, plain

EACH_DIE = ("", "die")  # The other scopes, `all`, `any` and `total`, judge a set's dice together.

_RANKS = {"+": 1, "-": 1, "*": 2, "/": 2, "%": 2, "^": 4}
_NEGATION, _ATOM = 3, 5


class Modifier(Struct, frozen=True):
    """`number` is a bound, a size, a sum or a new value. The `items` of `t[…]` and `look[…]` are modifiers too."""

    symbol: str
    test: Test | None = None
    number: int | None = None
    scope: str = ""
    cap: Node | None = None
    items: tuple[Modifier, ...] = ()

    @property
    def condition(self) -> str:
        return f"{self.scope}:{self.test}" if self.scope else str(self.test)

    def __str__(self) -> str:
        match self.symbol:
            case "c[" | "f[":
                return f"{self.symbol}{self.condition}]"
            case "t[":
                return f"t[{','.join(f'{item.condition}:{item.number}' for item in self.items)}]"
            case "look":
                return f"look[{','.join(f'{i.number}:{i.symbol}' if i.number else i.symbol for i in self.items)}]"
        number, cap = "" if self.number is None else self.number, "" if self.cap is None else f"({self.cap})"
        if (test := plain(self.test)) and self.symbol != "o":
            return f"{self.symbol}{'=' * (test.sign == '=' and test.value < 0)}{test}{cap}"
        return f"{self.symbol}{number}{f'[{self.test}]' if self.test else ''}{cap}"


class Modifiers(Struct, frozen=True, dict=True):
    """In the order in which they apply, which is the canonical order too."""

    reroll: Modifier | None = None
    unique: Modifier | None = None
    explosion: Modifier | None = None
    alike: Modifier | None = None
    minimum: Modifier | None = None
    maximum: Modifier | None = None
    transform: Modifier | None = None
    filter: Modifier | None = None
    selection: Modifier | None = None
    success: Modifier | None = None
    failure: Modifier | None = None
    occurrences: Modifier | None = None
    groups: Modifier | None = None
    high_mark: Modifier | None = None
    low_mark: Modifier | None = None
    look: Modifier | None = None
    sort: Modifier | None = None

    @cached_property
    def given(self) -> list[Modifier]:
        return [modifier for modifier in astuple(self) if modifier]

    @property
    def success_follows_bare_explosion(self) -> bool:
        """Written plainly, the success would then be read as the explosion's test."""
        explosion, success = self.explosion, self.success
        if not explosion or explosion.test or explosion.cap is not None or not success or success.scope:
            return False
        return plain(success.test) is not None and self.given[self.given.index(explosion) + 1] is success

    @cached_property
    def notation(self) -> str:
        return "".join(map(self._written, self.given))

    def _written(self, modifier: Modifier) -> str:
        test = plain(modifier.test) if modifier is self.success and not modifier.scope else None
        return f"{test.sign}{test.value}" if test and not self.success_follows_bare_explosion else str(modifier)


class Computed(Struct, frozen=True):
    """A count or a number of sides that is rolled first."""

    node: Node

    def __str__(self) -> str:
        return f"({self.node})"


class Dice(Struct, frozen=True):
    """`sides` is text for Fudge dice: "F" or "F.1"."""

    count: int | Computed
    sides: int | str | Between | Computed
    modifiers: Modifiers

    @property
    def faces(self) -> range:
        """Empty while the sides are still to be rolled."""
        if isinstance(self.sides, int):
            return range(1, self.sides + 1)
        if isinstance(self.sides, Between):
            return range(self.sides.low, self.sides.high + 1)
        return range(-1, 2) if isinstance(self.sides, str) else range(0)

    @property
    def head(self) -> str:
        return f"{self.count}d[{self.sides}]" if isinstance(self.sides, Between) else f"{self.count}d{self.sides}"

    def __str__(self) -> str:
        return self.head + self.modifiers.notation


class Values(Struct, frozen=True):
    """`[10,25]`: numbers, judged as dice."""

    values: tuple[int, ...]
    modifiers: Modifiers

    def __str__(self) -> str:
        return f"[{','.join(map(str, self.values))}]{self.modifiers.notation}"


class Group(Struct, frozen=True):
    """`{4d6, 2d10}`: totals, judged as dice."""

    members: tuple[Node, ...]
    modifiers: Modifiers

    def __str__(self) -> str:
        return f"{{{', '.join(map(str, self.members))}}}{self.modifiers.notation}"


class EarlierDice(Struct, frozen=True):
    """The dice of those instructions, judged again. With no instruction, `@`: those of the set just before."""

    instructions: tuple[int, ...]
    merges: bool
    modifiers: Modifiers

    def __str__(self) -> str:
        numbers = ",".join(map(str, self.instructions))
        head = f"m[{numbers}]" if self.merges else f"b[{numbers}]" if len(self.instructions) > 1 else f"@{numbers}"
        return head + self.modifiers.notation


class Reference(Struct, frozen=True):
    """`$1` is an earlier instruction's result, and `$1[0]` the first item of that."""

    instruction: int
    index: int | None

    def __str__(self) -> str:
        return f"${self.instruction}" + ("" if self.index is None else f"[{self.index}]")


class Negation(Struct, frozen=True):
    operand: Node

    def __str__(self) -> str:
        return f"-{_wrapped(self.operand, _NEGATION)}"


class Operation(Struct, frozen=True):
    operator: str
    left: Node
    right: Node

    def __str__(self) -> str:
        rank = _RANKS[self.operator]
        left, right = (_ATOM, _NEGATION) if self.operator == "^" else (rank, rank + 1)
        return f"{_wrapped(self.left, left)}{self.operator}{_wrapped(self.right, right)}"


class Call(Struct, frozen=True):
    function: str
    arguments: tuple[Node, ...]

    def __str__(self) -> str:
        return f"{self.function}({', '.join(map(str, self.arguments))})"


DiceLike = Dice | Values | Group | EarlierDice
type Node = int | DiceLike | Reference | Negation | Operation | Call


class Pool(Struct, frozen=True):
    """`sets` has every set of dice in it. `is_core` says whether the text kept to what release 0.1 reads."""

    instructions: tuple[Node, ...]
    sets: tuple[DiceLike, ...]
    is_core: bool

    def __str__(self) -> str:
        return ", ".join(map(str, self.instructions))


def _wrapped(node: Node, lowest_bare_rank: int) -> str:
    rank = _RANKS[node.operator] if isinstance(node, Operation) else _NEGATION if isinstance(node, Negation) else _ATOM
    return str(node) if rank >= lowest_bare_rank else f"({node})"
