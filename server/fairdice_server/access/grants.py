"""Looks up what a token, an invitation or a ticket's table is good for. Only the hash of a secret is stored."""

from hashlib import sha256
from typing import Literal

from ..rooms.pending import Pending
from ..storage.base import Grant, Store
from ..storage.batching import BatchedReader
from ..storage.committer import Committer

# "ticketed" marks a log that a ticket opened, "terms" what that ticket said, and "holder" each holder of a seat.
Purpose = Literal["token", "invitation", "ticketed", "terms", "holder"]


def digest_of(purpose: Purpose, secret: str) -> bytes:
    """The purpose keeps an invitation from passing for a token."""
    return sha256(f"{purpose} {secret}".encode()).digest()


def holder_digest(table_id: str, seat: int, earlier_holders: int) -> bytes:
    return digest_of("holder", f"{table_id} {seat} {earlier_holders}")


class Grants:
    def __init__(self, store: Store, committer: Committer, pending: Pending) -> None:
        self._reader = BatchedReader[bytes, Grant](store.read_grants)
        self._committer = committer
        self._pending = pending

    async def find(self, digest: bytes) -> Grant | None:
        if self._pending.shared and digest in self._pending.grants:
            await self._committer.flush()  # It may yet be lost to another node, and nothing may be built on it then.
        return self._pending.grants.get(digest) or await self._reader.get(digest)
