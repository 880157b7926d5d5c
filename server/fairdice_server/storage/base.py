"""What the house asks of a database."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

# A table's id, the number of the first new event (which is the head that the writer expects), and the events.
Append = tuple[str, int, list[bytes]]


class Pass(NamedTuple):
    """What a token or an invitation is good for. Only its hash is stored."""

    table_id: str
    seat: int


@dataclass(slots=True)
class Batch:
    """All that one transaction writes."""

    at: int = 0  # Doubles as a heartbeat: the house was serving at this time.
    appends: list[Append] = field(default_factory=list)
    secrets: dict[str, bytes] = field(default_factory=dict)  # Encrypted, by table. Every open table has some.
    closed: list[str] = field(default_factory=list)
    passes: dict[bytes, Pass] = field(default_factory=dict)
    proofs: dict[str, bytes] = field(default_factory=dict)
    counters: Counter[str] = field(default_factory=Counter)  # To be added to the stored ones.


class StoreFailed(Exception):
    """The database cannot be written or read just now."""


class Store(Protocol):
    async def commit(self, batch: Batch) -> None:
        """Durable on return. After `StoreFailed` it is safe to commit the same batch again."""

    async def read_log(self, table_id: str) -> list[bytes]: ...

    async def read_pass(self, digest: bytes) -> Pass | None: ...

    async def read_proof(self, game_id: str) -> bytes | None: ...

    async def read_counters(self) -> dict[str, int]: ...

    async def open_tables(self) -> dict[str, bytes]:
        """Each open table's encrypted secrets."""

    async def last_heartbeat(self) -> int: ...

    async def key_fingerprint(self) -> str | None: ...

    async def set_key_fingerprint(self, fingerprint: str) -> None: ...

    async def close(self) -> None: ...
