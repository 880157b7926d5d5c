"""From notation to a tree, within the limits. Nothing is rolled here, so a refusal costs no work."""

from functools import lru_cache

from msgspec.structs import replace

from .conditions import Between, Comparison
from .contradictions import contradictions
from .errors import Invalid
from .limits import MAX_DICE, MAX_INSTRUCTIONS, MAX_LENGTH, MAX_REPETITIONS
from .modifiers import ModifierReader
from .syntax import (
    Call,
    Computed,
    Dice,
    DiceLike,
    EarlierDice,
    Group,
    Modifiers,
    Negation,
    Node,
    Operation,
    Pool,
    Reference,
    Values,
)
from .tokens import Tokens

_FUNCTIONS = ("floor", "ceil", "round", "abs", "min", "max", "repeat")


@lru_cache(maxsize=1024)
def parse(text: str, *, portable: bool = False) -> Pool:
    """With `portable`, avoids the one canonical form that tilttek/dice 0.3.0 cannot read back, `3d6!c[>=5]`."""
    if len(text) > MAX_LENGTH:
        raise Invalid("too_long", most=MAX_LENGTH)
    return _Parser(text, portable).pool()


class _Parser:
    def __init__(self, text: str, portable: bool) -> None:
        self._tokens = Tokens(text)
        self._modifiers = ModifierReader(self._tokens, self._cap)
        self._portable = portable
        self._instructions: list[Node] = []
        self._sets: list[DiceLike] = []
        self._merged: set[int] = set()
        self._follows_a_set = False  # Whether `@` has dice to judge.
        self._dice = 0  # As far as the written counts show.

    def pool(self) -> Pool:
        tokens = self._tokens
        self._instructions.append(self._sum())
        while tokens.accept(",", ";"):
            tokens.require(len(self._instructions) < MAX_INSTRUCTIONS, "too_many_instructions", most=MAX_INSTRUCTIONS)
            self._follows_a_set = False
            self._instructions.append(self._sum())
        if tokens.next:
            raise tokens.unexpected("expected_operator")
        if tokens.first_fault:
            raise tokens.first_fault
        return Pool(tuple(self._instructions), tuple(self._sets), tokens.is_core)

    # Arithmetic.

    def _sum(self) -> Node:
        node = self._product()
        while operator := self._tokens.accept("+", "-"):
            node = Operation(operator, self._numeric(node), self._numeric(self._product()))
        return node

    def _product(self) -> Node:
        node = self._unary()
        while operator := self._tokens.accept("*", "/", "%"):
            node = Operation(operator, self._numeric(node), self._numeric(self._unary()))
        return node

    def _unary(self) -> Node:
        if self._tokens.accept("-"):
            with self._tokens.nested():
                return Negation(self._numeric(self._unary()))
        node = self._atom()
        return Operation("^", self._numeric(node), self._numeric(self._unary())) if self._tokens.accept("^") else node

    def _numeric(self, node: Node) -> Node:
        if isinstance(node, Call) and node.function == "repeat":
            self._tokens.require(False, "list_as_number", self._tokens.since(0))
        return node

    def _atom(self) -> Node:
        tokens, start = self._tokens, self._tokens.start
        if tokens.next in _FUNCTIONS:
            return self._call(tokens.take(), start)
        if tokens.next[:1] in ("[", "{", "@", "$") or (tokens.next in ("b", "m") and tokens.after_next == "["):
            tokens.is_core = False
            return self._reference() if tokens.next[0] == "$" else self._unrolled_set(start)
        if tokens.next == "(":
            node = self._parenthesised()
            return self._dice_set(self._computed(node), start) if tokens.next in ("d", "df") else node
        count = 1 if tokens.next in ("d", "df") else tokens.number("expected_dice")
        return self._dice_set(count, start) if tokens.next in ("d", "df") else count

    def _parenthesised(self) -> Node:
        with self._tokens.between("(", ")"):
            return self._sum()

    def _call(self, function: str, start: int) -> Call:
        tokens, dice_before = self._tokens, self._dice
        with tokens.between("(", ")"):
            arguments = [self._sum()]
            dice_in_first = self._dice - dice_before
            while tokens.accept(","):
                arguments.append(self._numeric(self._sum()))
        span, times = tokens.since(start), arguments[-1]
        if function == "repeat":
            tokens.is_core = False
            tokens.require(len(arguments) == 2, "repeat_arguments", span)
            if isinstance(times, int):
                tokens.require(1 <= times <= MAX_REPETITIONS, "bad_repetitions", span, most=MAX_REPETITIONS)
                self._count(dice_in_first * (times - 1), start)
        else:
            self._numeric(arguments[0])
            several = function in ("min", "max")
            code = "several_arguments" if several else "one_argument"
            tokens.require((len(arguments) > 1) == several, code, span, function=function)
        return Call(function, tuple(arguments))

    # Dice that are rolled.

    def _dice_set(self, count: int | Computed, start: int) -> Dice:
        sides = self._sides(start)
        modifiers, has_edge = self._modifiers.read()
        if has_edge:
            self._tokens.require(count == 1, "edge_needs_one", self._tokens.since(start))
        dice = Dice(2 if has_edge else count, sides, modifiers)
        self._count(dice.count if isinstance(dice.count, int) else 0, start)
        if self._portable and modifiers.explosion and modifiers.success_follows_bare_explosion and dice.faces:
            explosion = replace(modifiers.explosion, test=Comparison("=", dice.faces[-1]))
            dice = replace(dice, modifiers=replace(modifiers, explosion=explosion))
        return self._checked(dice, start)

    def _sides(self, start: int) -> int | str | Between | Computed:
        tokens = self._tokens
        if tokens.take() == "df":
            blanks = tokens.number() if tokens.accept(".") else 2
            tokens.require(blanks in (1, 2), "bad_fudge", tokens.since(start))
            return "F.1" if blanks == 1 else "F"
        if tokens.next == "(":
            return self._computed(self._parenthesised())
        if tokens.accept("["):
            tokens.is_core = False
            faces = self._modifiers.between(tokens.signed(), start)
            tokens.expect("]")
            return faces
        return 100 if tokens.accept("%") else tokens.number("expected_sides")

    def _computed(self, node: Node) -> int | Computed:
        self._tokens.is_core = False
        return node if isinstance(node, int) else Computed(self._numeric(node))

    def _cap(self) -> Node:
        self._tokens.is_core &= self._tokens.after_next.isdigit()
        cap = self._numeric(self._parenthesised())
        self._tokens.is_core &= isinstance(cap, int)
        return cap

    # Numbers that are judged as dice.

    def _unrolled_set(self, start: int) -> DiceLike:
        tokens = self._tokens
        if tokens.next == "{":
            members = self._group_members()
            return self._checked(Group(members, self._unrolled_modifiers(start)), start)
        if tokens.next == "[":
            values = self._listed()
            self._count(len(values), start)
            return self._checked(Values(values, self._unrolled_modifiers(start)), start)
        symbol = tokens.take()
        numbers = self._listed() if symbol in ("b", "m") else (int(symbol[1:]),) if symbol[1:] else ()
        tokens.require(numbers or self._follows_a_set, "no_dice_before", tokens.since(start))
        are_free = len(set(numbers)) == len(numbers) and self._merged.isdisjoint(numbers)
        tokens.require(are_free, "dice_taken", tokens.since(start))
        self._require_earlier(numbers, start)
        self._merged.update(numbers if symbol == "m" else ())
        return self._checked(EarlierDice(numbers, symbol == "m", self._unrolled_modifiers(start)), start)

    def _group_members(self) -> tuple[Node, ...]:
        members: list[Node] = []
        with self._tokens.between("{", "}"):
            while not members or self._tokens.accept(","):
                self._follows_a_set = False
                members.append(self._numeric(self._sum()))
        return tuple(members)

    def _listed(self) -> tuple[int, ...]:
        self._tokens.expect("[")
        values = [self._tokens.signed()]
        while self._tokens.accept(","):
            values.append(self._tokens.signed())
        self._tokens.expect("]")
        return tuple(values)

    def _unrolled_modifiers(self, start: int) -> Modifiers:
        modifiers, has_edge = self._modifiers.read()
        self._tokens.require(not has_edge, "edge_needs_one", self._tokens.since(start))
        return modifiers

    def _reference(self) -> Reference:
        tokens, start = self._tokens, self._tokens.start
        if not tokens.next[1:].isdigit():
            raise tokens.unexpected("expected_dice")
        instruction, index = int(tokens.take()[1:]), None
        self._require_earlier((instruction,), start)
        if tokens.accept("["):
            index = tokens.number()
            tokens.expect("]")
        return Reference(instruction, index)

    def _require_earlier(self, numbers: tuple[int, ...], start: int) -> None:
        are_earlier = all(1 <= number <= len(self._instructions) for number in numbers)
        self._tokens.require(are_earlier, "not_earlier", self._tokens.since(start))

    def _count(self, dice: int, start: int) -> None:
        self._dice += dice
        self._tokens.require(self._dice <= MAX_DICE, "too_many_dice", self._tokens.since(start), most=MAX_DICE)

    def _checked[T: DiceLike](self, dice: T, start: int) -> T:
        if code := next(contradictions(dice), None):
            self._tokens.require(False, code, self._tokens.since(start))
        self._sets.append(dice)
        self._follows_a_set = True
        return dice
