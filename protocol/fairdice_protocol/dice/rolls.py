"""From a keyed HMAC to two unbiased dice. Both schemes roll this way, and differ only in key and prefix."""

from struct import Struct
from typing import Literal

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.hmac import HMAC

Dice = tuple[int, int]
Kind = Literal["opening", "reroll", "turn", "discard"]

KINDS: tuple[Kind, ...] = ("opening", "reroll", "turn", "discard")
MAX_ROLLS = 100_000
MAX_COUNTER = 2**32 - 1

# 252 is the largest multiple of six that fits a byte: keeping 252 to 255 would favour the faces 1 to 4.
_REJECTED = bytes(range(252, 256))
_FACES = bytes(byte % 6 + 1 for byte in range(256))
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

    def roll(self, index: int) -> Dice:
        faces = self.block(index, 0).translate(_FACES, _REJECTED)
        block = 0
        while len(faces) < 2:
            if block == MAX_COUNTER:
                raise OverflowError("the block counter never wraps")
            block += 1
            faces += self.block(index, block).translate(_FACES, _REJECTED)
        return faces[0], faces[1]
