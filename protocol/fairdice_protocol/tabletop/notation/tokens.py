"""An expression's symbols, read one at a time, with the place of each."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from .errors import Invalid, Unsupported
from .limits import MAX_NESTING, MAX_NUMBER

type Span = tuple[int, int]

# The parts of tilttek's language that are left out, each as it begins.
_LEFT_OUT = {
    "custom_dice": r"d\{",
    "text_lists": r"l[un]*\[",
    "quoted_text": r'"',
    "conditionals": r"i\s*\[",
    "switches": r"s\s*(?:\^\s*)?\[",
    "macros": r"\$[a-z]",
}
WORDS = "repeat|floor|round|ceil|look|abs|min|max|adv|dis|!!p|!!|!p|<=|>=|ro|kh|kl|dh|dl|df|cs|cf|sa|sd"
_TOKEN = re.compile(
    "|".join(f"(?P<{feature}>{start})" for feature, start in _LEFT_OUT.items())
    + r"|(?<=look)\s*\[[^\]]*\]|[@$]?[0-9]+|(?:die|all|any|total):"
    + rf"|uo(?!\s*[0-9\[])|{WORDS}|\S",  # In `uo3`, the `o` counts occurrences.
    re.ASCII | re.IGNORECASE,
)


class Tokens:
    def __init__(self, text: str) -> None:
        self._matches = list(_TOKEN.finditer(text))
        self._symbols = [*(match[0].lower() if match[0].isascii() else "?" for match in self._matches), ""]
        self._spans = [*(match.span() for match in self._matches), (len(text), len(text))]
        self._at = 0
        self._depth = 0
        self.next = self._symbols[0]
        self.is_core = True
        # Held back until the end, because text that is outside the grammar is unsupported, whatever else is wrong.
        self.first_fault: Invalid | None = None

    @property
    def after_next(self) -> str:
        return self._symbols[self._at + 1] if self.next else ""

    @property
    def start(self) -> int:
        """Of the next symbol."""
        return self._spans[self._at][0]

    def since(self, start: int) -> Span:
        return start, self._spans[self._at - 1][1]

    def take(self) -> str:
        self._at += 1
        taken, self.next = self.next, self._symbols[self._at]
        return taken

    def accept(self, *symbols: str) -> str:
        return self.take() if self.next in symbols else ""

    def expect(self, symbol: str) -> None:
        if not self.accept(symbol):
            raise self.unexpected("expected_symbol", symbol=symbol)

    def number(self, otherwise: str = "expected_number") -> int:
        if not self.next.isdigit():
            raise self.unexpected(otherwise)
        self.require(int(self.next) <= MAX_NUMBER, "number_too_large", most=MAX_NUMBER)
        return min(int(self.take()), MAX_NUMBER)  # The parse goes on, and a range's length must stay measurable.

    def signed(self) -> int:
        return -self.number() if self.accept("-") else self.number()

    @contextmanager
    def nested(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise Invalid("too_deep", self._spans[self._at], most=MAX_NESTING)
        yield
        self._depth -= 1

    @contextmanager
    def between(self, opening: str, closing: str) -> Iterator[None]:
        self.expect(opening)
        with self.nested():
            yield
        self.expect(closing)

    def require(self, condition: object, code: str, span: Span | None = None, **facts: object) -> None:
        """Without a span, the fault is in the next symbol."""
        if not condition and self.first_fault is None:
            self.first_fault = Invalid(code, span or self._spans[self._at], **facts)

    def unexpected(self, code: str, **facts: object) -> Unsupported:
        feature = self._matches[self._at].lastgroup if self.next else None
        return Unsupported(feature or code, self._spans[self._at], **facts)
