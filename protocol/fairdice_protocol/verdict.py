"""The four answers that a check can give."""

from enum import IntEnum


class Verdict(IntEnum):
    """Each value is the exit status of `fairdice verify`."""

    VERIFIED = 0
    INVALID = 1
    UNREADABLE = 2  # The file or the flags are at fault, which says nothing about the dice.
    INCOMPLETE = 3  # True so far, but something that mattered cannot be checked.

    def __str__(self) -> str:
        return self.name.lower()
