"""From text to a tree, within the limits. Nothing is rolled here, so a refusal costs no work."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import Any

from .errors import Invalid, Unsupported
from .syntax import COMPARISONS, Call, Dice, Modifier, Negation, Node, Operation, Pool, Test

MAX_LENGTH = 256
MAX_INSTRUCTIONS = 10
MAX_NUMBER = 1_000_000_000
MAX_NESTING = 32
MAX_DICE = 100
MAX_SIDES = 1000

_FUNCTIONS = ("floor", "ceil", "round", "abs", "min", "max")
_SHORTHANDS = {"k": "kh", "d": "dl", "s": "sa"}
_KINDS = {
    **dict.fromkeys(("r", "ro"), "reroll"),
    **dict.fromkeys(("!", "!!", "!p", "!!p"), "explosion"),
    **dict.fromkeys(("kh", "kl", "dh", "dl", "k", "d", "adv", "dis"), "selection"),
    **dict.fromkeys((*COMPARISONS, "c"), "success"),
    **dict.fromkeys(("s", "sa", "sd"), "sort"),
    "min": "minimum",
    "max": "maximum",
    "f": "failure",
    "cs": "high_mark",
    "cf": "low_mark",
}
_LONGEST_FIRST = sorted({*_FUNCTIONS, *_KINDS, "df"}, key=len, reverse=True)
_TOKEN = re.compile(rf"[0-9]+|{'|'.join(_LONGEST_FIRST)}|\S", re.ASCII | re.IGNORECASE)


@lru_cache(maxsize=1024)
def parse(text: str, *, portable: bool = False) -> Pool:
    """With `portable`, avoids the one canonical form that tilttek/dice 0.3.0 cannot read back, `3d6!c[>=5]`."""
    if len(text) > MAX_LENGTH:
        raise Invalid(f"an expression has at most {MAX_LENGTH} characters")
    return _Parser(text, portable).pool()


class _Parser:
    def __init__(self, text: str, portable: bool) -> None:
        found = [
            (match[0].lower() if match[0].isascii() else "?", match.start() + 1) for match in _TOKEN.finditer(text)
        ]
        self._tokens = [("", len(text) + 1), *reversed(found)]
        self._portable = portable
        self._depth = 0
        self._dice = 0
        # Held back until the end, because text that is outside the grammar is unsupported, whatever else is wrong.
        self._first_fault: Invalid | None = None

    def pool(self) -> Pool:
        instructions = [self._sum()]
        while self._accept(",", ";"):
            self._require(len(instructions) < MAX_INSTRUCTIONS, f"there are at most {MAX_INSTRUCTIONS} instructions")
            instructions.append(self._sum())
        if self._next:
            raise self._unexpected("an operator, a modifier or the end")
        if self._first_fault:
            raise self._first_fault
        return Pool(tuple(instructions))

    def _sum(self) -> Node:
        node = self._product()
        while operator := self._accept("+", "-"):
            node = Operation(operator, node, self._product())
        return node

    def _product(self) -> Node:
        node = self._unary()
        while operator := self._accept("*", "/", "%"):
            node = Operation(operator, node, self._unary())
        return node

    def _unary(self) -> Node:
        if self._accept("-"):
            with self._nested():
                return Negation(self._unary())
        node = self._atom()
        return Operation("^", node, self._unary()) if self._accept("^") else node

    def _atom(self) -> Node:
        if function := self._accept(*_FUNCTIONS):
            with self._parenthesised():
                arguments = [self._sum()]
                while self._accept(","):
                    arguments.append(self._sum())
                several = function in ("min", "max")
                self._require(
                    (len(arguments) > 1) == several, f"{function} takes {'two or more' if several else 'one'}"
                )
            return Call(function, tuple(arguments))
        if self._next == "(":
            with self._parenthesised():
                return self._sum()
        count = 1 if self._next in ("d", "df") else self._number("a number, dice or a parenthesis")
        return self._dice_set(count) if self._next in ("d", "df") else count

    def _dice_set(self, count: int) -> Dice:
        position = self._position
        if self._accept("df"):
            blanks = self._number() if self._accept(".") else 2
            self._require(blanks in (1, 2), "Fudge dice are dF, dF.1 or dF.2", position)
            dice = Dice(count, "F.1" if blanks == 1 else "F")
        else:
            self._accept("d")
            sides = 100 if self._accept("%") else self._number("the number of sides")
            self._require(1 <= sides <= MAX_SIDES, f"a die has 1 to {MAX_SIDES} sides", position)
            dice = Dice(count, min(sides, MAX_SIDES))
        while kind := _KINDS.get(self._next):
            self._require(getattr(dice, kind) is None, f"these dice already have a {kind.replace('_', ' ')}")
            if self._next in ("adv", "dis"):
                self._require(dice.count == 1, f"{self._next} applies to one die")
                dice = replace(dice, count=2)
            dice = replace(dice, **dict[str, Any]({kind: self._modifier(kind)}))
        self._dice += dice.count
        self._require(self._dice <= MAX_DICE, f"an expression rolls at most {MAX_DICE} dice", position)
        for reason in _contradictions(dice):
            self._require(False, reason, position)
        if self._portable and dice.explosion and dice.success_follows_bare_explosion and not self._first_fault:
            return replace(dice, explosion=dice.explosion._replace(test=Test("=", dice.faces[-1])))
        return dice

    def _modifier(self, kind: str) -> Modifier:
        if self._next in COMPARISONS:
            return Modifier("c", self._test())
        symbol = self._tokens.pop()[0]
        symbol = _SHORTHANDS.get(symbol, symbol)
        if symbol in ("adv", "dis"):
            return Modifier("kh" if symbol == "adv" else "kl", number=1)
        if kind == "success":
            self._expect("[")
            test = self._test() if self._next in COMPARISONS else Test("=", self._signed())
            self._expect("]")
            return Modifier(symbol, test)
        if kind in ("selection", "minimum", "maximum"):
            return Modifier(symbol, number=self._number() if kind == "selection" else self._signed())
        if kind == "sort":
            return Modifier(symbol)
        has_test = kind in ("reroll", "failure") or self._next in COMPARISONS or self._next.isdigit()
        modifier = Modifier(symbol, self._test() if has_test else None)
        if kind == "explosion" and self._next == "(":
            with self._parenthesised():
                return modifier._replace(number=self._number())
        return modifier

    def _test(self) -> Test:
        comparison = self._accept(*COMPARISONS)
        return Test(comparison, self._signed()) if comparison else Test("=", self._number("a number or a comparison"))

    def _signed(self) -> int:
        return -self._number() if self._accept("-") else self._number()

    def _number(self, wanted: str = "a number") -> int:
        if not self._next.isdigit():
            raise self._unexpected(wanted)
        self._require(int(self._next) <= MAX_NUMBER, f"a number is at most {MAX_NUMBER:,}")
        return int(self._tokens.pop()[0])

    @property
    def _next(self) -> str:
        return self._tokens[-1][0]

    @property
    def _position(self) -> int:
        return self._tokens[-1][1]

    def _accept(self, *symbols: str) -> str:
        return self._tokens.pop()[0] if self._next in symbols else ""

    def _expect(self, symbol: str) -> None:
        if not self._accept(symbol):
            raise self._unexpected(f"'{symbol}'")

    @contextmanager
    def _nested(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise Invalid(f"parentheses and minus signs nest at most {MAX_NESTING} deep", self._position)
        yield
        self._depth -= 1

    @contextmanager
    def _parenthesised(self) -> Iterator[None]:
        self._expect("(")
        with self._nested():
            yield
        self._expect(")")

    def _require(self, condition: bool, reason: str, position: int | None = None) -> None:
        if not condition and self._first_fault is None:
            self._first_fault = Invalid(reason, position or self._position)

    def _unexpected(self, wanted: str) -> Unsupported:
        return Unsupported(f"expected {wanted}", self._position)


def _contradictions(dice: Dice) -> Iterator[str]:
    def always(test: Test | None) -> bool:
        ends = (*dice.faces[:1], *dice.faces[-1:])  # What matches both ends matches all between.
        return all(map(test.matches, ends)) if test else len(dice.faces) == 1

    if dice.count == 0:
        yield "a set has at least one die"
    if dice.selection:
        symbol, _, number = dice.selection
        if not number or number > dice.count - symbol.startswith("d"):
            yield "a selection names at least one die, no more than there are, and leaves one"
    if dice.reroll and dice.reroll.symbol == "r" and always(dice.reroll.test):
        yield "every face would be rerolled"
    if dice.explosion and (dice.explosion.number == 0 or (not dice.explosion.number and always(dice.explosion.test))):
        yield "an explosion needs a face that stops it, or a cap of at least 1"
    if dice.failure and not dice.success:
        yield "failures are counted only beside successes"
    if dice.minimum and dice.maximum and (dice.minimum.number or 0) > (dice.maximum.number or 0):
        yield "the lower bound is above the upper bound"
