"""Why an expression gives no result."""

from .sentences import say


class NotationError(ValueError):
    """`code` names the cause. `span` is the slice of the text that is at fault, and `position` its start, from 1."""

    def __init__(self, code: str, span: tuple[int, int] | None = None, **facts: object) -> None:
        super().__init__(code)
        self.code = code
        self.span = span
        self.facts = facts
        self.suggestion: str | None = None  # A whole text that would be understood.

    @property
    def position(self) -> int | None:
        return self.span[0] + 1 if self.span else None

    def reason(self, language: str = "en") -> str:
        return say(self.code, language, **self.facts)

    def __str__(self) -> str:
        place = f", at character {self.position}" if self.span else ""
        return f"{self.reason()}{place}" + (f". Did you mean {self.suggestion}?" if self.suggestion else "")


class Unsupported(NotationError):
    """Outside what this package rolls. It may be valid for tilttek, so a verifier cannot call it forged."""


class Invalid(NotationError):
    """Within the grammar, but past a limit or at odds with itself."""


class RollFailed(NotationError):
    """These dice led to a zero divisor, an overflow, or too many dice."""
