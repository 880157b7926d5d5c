"""The tests that say which dice a modifier applies to. `str` of one is how it is written between brackets."""

import operator

from msgspec import Struct

COMPARISONS = ("=", "<", "<=", ">", ">=")

_COMPARE = {
    "=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip


class Comparison(Struct, frozen=True):
    sign: str
    value: int

    def matches(self, face: int) -> bool:
        return bool(_COMPARE[self.sign](face, self.value))

    def __str__(self) -> str:
        return f"{self.sign.removeprefix('=')}{self.value}"


class Between(Struct, frozen=True):
    low: int
    high: int

    def matches(self, face: int) -> bool:
        return self.low <= face <= self.high

    def __str__(self) -> str:
        return f"{self.low}..{self.high}"


class Remainder(Struct, frozen=True):
    divisor: int
    comparison: Comparison

    def matches(self, face: int) -> bool:
        return self.comparison.matches(face % self.divisor)

    def __str__(self) -> str:
        return f"%{self.divisor}{self.comparison.sign}{self.comparison.value}"


class Joined(Struct, frozen=True):
    """Both (`&`), either (`|`) or exactly one (`^`). `&` binds tighter."""

    sign: str
    left: Test
    right: Test

    def matches(self, face: int) -> bool:
        left = self.left.matches(face)
        if self.sign == "^":
            return left != self.right.matches(face)
        return (left and self.right.matches(face)) if self.sign == "&" else (left or self.right.matches(face))

    def __str__(self) -> str:
        left = f"({self.left})" if _rank(self.left) < _rank(self) else self.left
        right = f"({self.right})" if _rank(self.right) <= _rank(self) else self.right
        return f"{left}{self.sign}{right}"


type Test = Comparison | Between | Remainder | Joined


def plain(test: Test | None) -> Comparison | None:
    """The test, if it can be written without brackets."""
    return test if isinstance(test, Comparison) and test.sign in COMPARISONS else None


def size_of(test: Test | None) -> int:
    """How many comparisons it makes at most."""
    return size_of(test.left) + size_of(test.right) if isinstance(test, Joined) else int(test is not None)


def matches_all(test: Test, faces: range) -> bool:
    ends = (*faces[:1], *faces[-1:])  # A plain comparison that matches both ends matches all between.
    return all(map(test.matches, ends if plain(test) else faces))


def _rank(test: Test) -> int:
    return (2 if test.sign == "&" else 1) if isinstance(test, Joined) else 3
