"""The random stream that the format prescribes: PHP's Xoshiro256StarStar and Randomizer::getInt.

It is no cryptographic generator, and need not be: its whole state is an HMAC of a secret seed, for one expression.
"""

import hmac
import struct

_MASK = 2**64 - 1


class Stream:
    __slots__ = ("_state",)

    def __init__(self, state: bytes) -> None:
        self._state: tuple[int, ...] = struct.unpack("<4Q", state)

    @classmethod
    def of(cls, seed: bytes, client_seed: str, nonce: int = 0) -> Stream:
        return cls(hmac.digest(seed, f"{client_seed}\n{nonce}".encode(), "sha256"))

    def output(self) -> int:
        s0, s1, s2, s3 = self._state
        s2 ^= s0
        s3 ^= s1
        self._state = s0 ^ s3, s1 ^ s2, s2 ^ (s1 << 17 & _MASK), _rotated(s3, 45)
        return _rotated(s1 * 5 & _MASK, 7) * 9 & _MASK

    def draw(self, low: int, high: int) -> int:
        count = high - low + 1
        while (candidate := self.output() & 0xFFFFFFFF) >= 2**32 - 2**32 % count:
            pass
        return low + candidate % count


def _rotated(word: int, bits: int) -> int:
    return (word << bits | word >> 64 - bits) & _MASK
