"""Reads the modifiers that follow a set of dice, and the tests in them."""

import re
from collections.abc import Callable

from .conditions import COMPARISONS, Between, Comparison, Joined, Remainder, Test, plain
from .errors import Unsupported
from .limits import MAX_NUMBER
from .syntax import EACH_DIE, Modifier, Modifiers, Node
from .tokens import Tokens

_CORE_KINDS = {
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
_KINDS = _CORE_KINDS | {
    "u": "unique", "uo": "unique", "a": "explosion", "t": "alike", "t[": "transform", "f[": "filter",
    "o": "occurrences", "g": "groups", "look": "look",
}  # fmt: skip
_SHORTHANDS = {"k": "kh", "d": "dl", "s": "sa"}
_LOOK = re.compile(r"\s*(?:([0-9]+)\s*:\s*)?([a-z][a-z0-9-]*)\s*", re.ASCII)
_LONGEST_LOOK = 32


class ModifierReader:
    """`read_cap` reads an explosion's cap, which may be any expression in parentheses."""

    def __init__(self, tokens: Tokens, read_cap: Callable[[], Node]) -> None:
        self._tokens = tokens
        self._read_cap = read_cap

    def read(self) -> tuple[Modifiers, bool]:
        """The modifiers, and whether `adv` or `dis` is among them."""
        tokens, found, has_edge = self._tokens, dict[str, Modifier](), False
        while kind := _KINDS.get(symbol := self._next_symbol()):
            tokens.require(kind not in found, "modifier_twice")
            tokens.is_core &= symbol in _CORE_KINDS
            has_edge |= symbol in ("adv", "dis")
            if symbol in COMPARISONS:
                found[kind] = Modifier("c[", self._comparison())
            else:
                tokens.take()
                found[kind] = self._modifier(kind, _SHORTHANDS.get(symbol, symbol))
        return Modifiers(**found), has_edge

    def between(self, low: int, start: int) -> Between:
        """The rest of `low..high`."""
        self._tokens.expect(".")
        self._tokens.expect(".")
        high = self._tokens.signed()
        self._tokens.require(low <= high, "range_backwards", self._tokens.since(start))
        return Between(low, high)

    def _next_symbol(self) -> str:
        symbol = self._tokens.next
        return f"{symbol}[" if symbol in ("t", "f") and self._tokens.after_next == "[" else symbol

    def _modifier(self, kind: str, symbol: str) -> Modifier:
        tokens = self._tokens
        match kind:
            case "selection" if symbol in ("adv", "dis"):
                return Modifier("kh" if symbol == "adv" else "kl", number=1)
            case "selection" | "groups":
                return Modifier(symbol, number=tokens.number())
            case "minimum" | "maximum":
                return Modifier(symbol, number=tokens.signed())
            case "reroll" | "failure":
                return Modifier(symbol, self._threshold())
            case "explosion" if symbol == "a":
                return Modifier("!!", self._threshold(), cap=1)
            case "explosion":
                test = self._optional_threshold()
                return Modifier(symbol, test, cap=self._read_cap() if tokens.next == "(" else None)
            case "high_mark" | "low_mark":
                return Modifier(symbol, self._optional_threshold())
            case "success" | "filter":
                tokens.expect("[")
                scope, test = self._scope(), self._test()
                tokens.expect("]")
                return Modifier(f"{symbol[0]}[", test, scope=scope)
            case "occurrences":
                width = tokens.number() if tokens.next.isdigit() else 2
                return Modifier(symbol, self._threshold() if tokens.next == "[" else None, width)
            case "transform":
                return Modifier(symbol, items=self._transformations())
            case "look":
                return Modifier(symbol, items=self._looks())
        return Modifier(symbol)

    def _transformations(self) -> tuple[Modifier, ...]:
        tokens, items = self._tokens, list[Modifier]()
        tokens.expect("[")
        while not items or tokens.accept(","):
            start, scope, test = tokens.start, self._scope(), self._test()
            tokens.require(scope in EACH_DIE, "transform_scope", tokens.since(start))
            tokens.expect(":")
            items.append(Modifier("", test, tokens.signed(), scope))
        tokens.expect("]")
        return tuple(items)

    def _looks(self) -> tuple[Modifier, ...]:
        """A look's names are words, so its brackets and all between them are one token."""
        tokens, start = self._tokens, self._tokens.start
        if len(tokens.next) < 2 or not tokens.next.endswith("]"):
            raise tokens.unexpected("bad_look")
        matches = [_LOOK.fullmatch(item) for item in tokens.take().strip()[1:-1].split(",")]
        items = tuple(Modifier(match[2], number=int(match[1]) if match[1] else None) for match in matches if match)
        if len(items) < len(matches):
            raise Unsupported("bad_look", tokens.since(start))
        are_counted = all(item.number for item in items[:-1]) and items[-1].number != 0
        are_short = all(len(item.symbol) <= _LONGEST_LOOK and (item.number or 0) <= MAX_NUMBER for item in items)
        tokens.require(are_counted and are_short, "bad_look", tokens.since(start))
        return items

    def _optional_threshold(self) -> Test | None:
        symbol = self._tokens.next
        return self._threshold() if symbol in (*COMPARISONS, "[") or symbol.isdigit() else None

    def _threshold(self) -> Test:
        """A face, a comparison, or any test in brackets."""
        tokens = self._tokens
        if not tokens.accept("["):
            return self._comparison() if tokens.next in COMPARISONS else Comparison("=", tokens.number("expected_test"))
        tokens.is_core = False
        test = self._test()
        tokens.expect("]")
        return test

    def _scope(self) -> str:
        scope = self._tokens.accept("die:", "all:", "any:", "total:").removesuffix(":")
        self._tokens.is_core &= not scope
        return scope

    def _test(self) -> Test:
        test = self._conjunction()
        while sign := self._tokens.accept("|", "^"):
            test = Joined(sign, test, self._conjunction())
        self._tokens.is_core &= plain(test) is not None
        return test

    def _conjunction(self) -> Test:
        test = self._simple_test()
        while self._tokens.accept("&"):
            test = Joined("&", test, self._simple_test())
        return test

    def _simple_test(self) -> Test:
        tokens, start = self._tokens, self._tokens.start
        if tokens.next == "(":
            tokens.is_core = False
            with tokens.between("(", ")"):
                return self._test()
        if tokens.accept("%"):
            divisor = tokens.number()
            tokens.require(divisor, "zero_divisor", tokens.since(start))
            return Remainder(divisor or 1, self._comparison())
        if tokens.next in (*COMPARISONS, "!"):
            return self._comparison()
        value = tokens.signed()
        return self.between(value, start) if tokens.next == "." else Comparison("=", value)

    def _comparison(self) -> Comparison:
        tokens = self._tokens
        if tokens.accept("!"):  # Not one symbol, since `3d6!=5` explodes on a 5.
            tokens.expect("=")
            return Comparison("!=", tokens.signed())
        if tokens.next not in COMPARISONS:
            raise tokens.unexpected("expected_test")
        return Comparison(tokens.take(), tokens.signed())
