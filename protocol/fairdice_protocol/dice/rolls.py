"""From a keyed HMAC to unbiased dice. Both schemes roll this way, and differ only in key and prefix."""

from struct import Struct
from typing import Literal

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.hmac import HMAC

from .sides import TWO_D6, Faces, Sides

Dice = tuple[int, int]
Kind = Literal["opening", "reroll", "turn", "discard"]

KINDS: tuple[Kind, ...] = ("opening", "reroll", "turn", "discard")
MAX_ROLLS = 100_000
MAX_DICE = 1_000_000  # In one game.
MAX_COUNTER = 2**32 - 1

_counters = Struct(">II").pack


class Roller:
    """The dice that one key and one message prefix give, by roll number."""

    __slots__ = ("_keyed",)

    def __init__(self, key: bytes, prefix: bytes) -> None:
        # Copying a keyed HMAC costs a third of keying a new one.
        self._keyed = HMAC(key, SHA256())
        self._keyed.update(prefix)

    def block(self, index: int, block: int) -> bytes:
        mac = self._keyed.copy()
        mac.update(_counters(index, block))
        return mac.finalize()

    def roll(self, index: int, sides: Sides = TWO_D6) -> Faces:
        if sides is TWO_D6:  # What the loop below gives, sooner, unless one of the first two bytes is rejected.
            mac = self._keyed.copy()
            mac.update(_counters(index, 0))
            data = mac.finalize()
            if (first := data[0]) < 252 and (second := data[1]) < 252:
                return first % 6 + 1, second % 6 + 1
        faces, count, die = [], len(sides), sides[0]
        for block in range(MAX_COUNTER + 1):
            for byte in self.block(index, block):
                if byte < 256 - 256 % die:  # The bytes above the last whole multiple would favour the low faces.
                    faces.append(byte % die + 1)
                    if len(faces) == count:
                        return tuple(faces)
                    die = sides[len(faces)]
        raise OverflowError("the block counter never wraps")
