"""Sealed dice: one hidden seed and two contributions fix every roll. Seal and rolls are TavlArena's encoding v1."""

from hashlib import sha256

from .rolls import Roller
from .seal import GameTerms

ANY_DICE_FORMAT = "fairdice-sealed/2"


def seal(terms: GameTerms, seed: bytes) -> bytes:
    return sha256(b"".join((b"tavlarena-dice-commit-v1", *terms, seed))).digest()


def pledge(seal: bytes, seat: int, contribution: bytes) -> bytes:
    """Binds a seat to its contribution before it can learn the other's. The seat number defeats an echo."""
    return sha256(b"fairdice-pledge-v1" + seal + bytes([seat]) + contribution).digest()


def roller(game_id: bytes, seed: bytes, contribution0: bytes, contribution1: bytes) -> Roller:
    return Roller(seed, b"tavlarena-dice-roll-v1" + game_id + contribution0 + contribution1)
