"""Why a match file fails: the text is at fault, or a player is."""

from collections.abc import Sequence


class MatError(Exception):
    def __init__(self, line: int, reason: str) -> None:
        super().__init__(f"line {line}: {reason}")
        self.line = line
        self.reason = reason


class UnreadableMat(MatError):
    """The text is no match file, or it is cut or garbled."""


class NotAMat(UnreadableMat):
    """Nothing in the text says that it is meant as a match file."""


class IllegalInMat(MatError):
    """The first action in a file that the rules forbid. `later` holds the others that could be found."""

    def __init__(self, line: int, reason: str, later: Sequence[IllegalInMat] = ()) -> None:
        super().__init__(line, reason)
        self.later = tuple(later)
