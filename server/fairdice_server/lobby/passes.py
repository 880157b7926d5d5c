"""Tokens, invitations and tickets' claims are all kept as passes: a hash, and the place that it is good for."""

from hashlib import sha256
from typing import Literal, NamedTuple

from ..house import House
from ..storage.base import Pass

# A pass's seat, for those who have none.
SPECTATOR = -1
HOST = -2

# "ticketed" marks a log that a ticket opened, "terms" what that ticket said, and "holder" each holder of a seat.
Purpose = Literal["token", "invitation", "ticketed", "terms", "holder"]


class Place(NamedTuple):
    table_id: str
    seat: int
    earlier_holders: int = 0


def digest_of(purpose: Purpose, secret: str) -> bytes:
    """The purpose keeps an invitation from passing for a token."""
    return sha256(f"{purpose} {secret}".encode()).digest()


async def find(house: House, purpose: Purpose, secret: str) -> Pass | None:
    digest = digest_of(purpose, secret)
    if house.store.shared and digest in house.ledger.unstored_passes:
        await house.ledger.flush()  # It may yet be lost to another node, and nothing may be built on it then.
    return house.ledger.unstored_passes.get(digest) or await house.store.read_pass(digest)
