"""What every seal binds, and its short form for people."""

from typing import NamedTuple

_CROCKFORD = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"


class GameTerms(NamedTuple):
    """The public part of a seal, in the order in which it is hashed."""

    game_id: bytes
    settings_hash: bytes
    seat0_id: bytes
    seat1_id: bytes


def uuid_bytes(text: str) -> bytes:
    return bytes.fromhex(text.replace("-", ""))


def seal_code(seal: bytes) -> str:
    """The first 40 bits, as XXXX-XXXX. Collisions are cheap to find, so software compares whole seals."""
    bits = int.from_bytes(seal[:5])
    code = "".join(_CROCKFORD[bits >> shift & 31] for shift in range(35, -1, -5))
    return f"{code[:4]}-{code[4:]}"
