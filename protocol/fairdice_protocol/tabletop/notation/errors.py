"""Why an expression gives no result."""


class NotationError(ValueError):
    """`position` counts characters from 1."""

    def __init__(self, reason: str, position: int | None = None) -> None:
        super().__init__(reason if position is None else f"{reason}, at character {position}")
        self.position = position


class Unsupported(NotationError):
    """Outside the core grammar. It may be valid in the full language, so a verifier cannot call it forged."""


class Invalid(NotationError):
    """Within the grammar, but past a limit or at odds with itself."""


class RollFailed(NotationError):
    """These dice led to a zero divisor, an overflow, or too many explosions or rerolls."""
