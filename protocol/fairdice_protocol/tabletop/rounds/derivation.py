"""The derivation `fnv1a-mulberry32-v1`. Its generators are not cryptographic: the format prescribes them."""

from collections.abc import Iterable
from hashlib import sha256

_MASK = 2**32 - 1


def digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()


def key_for(secret: str, holder: str) -> str:
    """`holder` is a hero's id, or "main"."""
    return digest(f"{secret}:{holder}")


def commitment_to(d20s: Iterable[int], salt: str) -> str:
    return digest("|".join([*map(str, d20s), salt]))


def seed_text(round_id: str, party: str, number: int, randomness: str | None, main: str | None) -> str:
    return ":".join(part for part in (round_id, party, str(number), randomness, main) if part)


def d20_stream(seed: str, hero: str, key: str) -> Stream:
    return Stream(f"{seed}:d20:{hero}:{key}")


class Stream:
    def __init__(self, text: str) -> None:
        self.state = 2166136261
        for byte in text.encode("ascii"):
            self.state = (self.state ^ byte) * 16777619 & _MASK

    def output(self) -> int:
        self.state = word = self.state + 0x6D2B79F5 & _MASK
        word = (word ^ word >> 15) * (word | 1) & _MASK
        word ^= word + (word ^ word >> 7) * (word | 61) & _MASK
        return word ^ word >> 14

    def die(self, sides: int) -> int:
        return (self.output() * sides >> 32) + 1
