"""What the house and its operator ask of a database."""

from collections import Counter
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

STALL_MS = 2000  # After this long without a commit from any node, the house was not serving.
NEVER = 2**62  # The waking time of a closed scene that withholds a roll. It keeps its secrets, but needs no ending.
HAS_A_DEADLINE = f"coalesce(wake_at, 0) < {NEVER}"
COUNT_UNORDERED = f"SELECT count(*) FILTER (WHERE {HAS_A_DEADLINE}), count(*) FROM open_tables WHERE ordered = 0"
PER_HOLDER = 100  # Added to a token's seat for each device that held the seat before it.
MOVED = "moved"  # The setting that marks a database whose open tables go on in another.

# A log's id, the number of the first new event (which is the head that the writer expects), and the events.
Append = tuple[str, int, list[bytes]]
Rows = tuple[str, Sequence[Sequence[Any]]]  # Some rows of the named relation.

# What both back ends hold, and so what a copy carries, after a first row with the latest heartbeat.
RELATIONS = {
    "house": ("name", "value"),
    "segments": ("table_id", "first", "events"),
    "open_tables": ("table_id", "wake_at", "ordered", "opener"),
    "secrets": ("table_id", "first", "sealed"),
    "passes": ("digest", "table_id", "seat"),
    "proofs": ("game_id", "proof"),
    "counters": ("name", "value"),
    "outages": ("since", "until"),
}


class Pass(NamedTuple):
    """What a token or an invitation is good for. Only its hash is stored."""

    table_id: str
    seat: int


@dataclass(slots=True)
class Details:
    """All that is stored with one log's append, or not at all."""

    first: int
    wake_at: int | None  # When the log needs attention. None while the only node has it in memory.
    over: bool
    opener: bytes | None = None  # A keyed hash of the address that opened it.
    secrets: bytes | None = None  # Encrypted. They are deleted once the log is over.
    passes: dict[bytes, Pass] = field(default_factory=dict)
    proofs: dict[str, bytes] = field(default_factory=dict)
    counters: Counter[str] = field(default_factory=Counter)  # To be added to the stored ones.
    take_overs: int = 0  # How many the writer knows of. If a shared store has more, the append is lost.


@dataclass(slots=True)
class Batch:
    """All that one transaction writes."""

    at: int = 0  # Doubles as a heartbeat: the house was serving at this time.
    appends: list[Append] = field(default_factory=list)
    details: dict[str, Details] = field(default_factory=dict)  # Every log's first append has some.


class Outcome(NamedTuple):
    lost: Collection[str]  # The logs whose head or passes another node got to first. Nothing of theirs was written.
    resumed: bool  # This commit ends a silence, so `outages` may have grown.


class Stored(NamedTuple):
    """A log from some event onwards, as of one moment."""

    events: list[bytes]
    secrets: list[bytes]
    is_open: bool
    ordered: bool  # The operator wants it ended.
    take_overs: tuple[int, ...] = ()  # From a shared store: a seat for each time that one was taken over, ever.


class StoreFailed(Exception):
    """The database cannot be written or read just now."""


class Store(Protocol):
    shared: bool  # Other nodes may be writing too.

    async def commit(self, batch: Batch) -> Outcome:
        """Durable on return. After `StoreFailed` it is safe to commit the same batch again."""

    async def read(self, firsts: Mapping[str, int]) -> dict[str, Stored]:
        """Each of those logs that has events from that number on."""

    async def read_pass(self, digest: bytes) -> Pass | None: ...

    async def read_proof(self, game_id: str) -> bytes | None: ...

    async def read_counters(self) -> dict[str, int]: ...

    async def due(self, now: int) -> dict[str, bool]:
        """The open logs that need attention, each with whether the operator wants it ended."""

    async def open_tables(self) -> list[str]: ...

    async def count_opened_by(self, opener: bytes) -> tuple[int, int]:
        """Those that have a deadline, and all. Any that the operator has ordered ended are left out."""

    async def order_ended(self, table_ids: Collection[str]) -> None: ...

    async def outages(self) -> list[tuple[int, int]]:
        """The latest thousand spans in which no node was serving, oldest first."""

    async def settings(self) -> dict[str, str]: ...

    async def change_settings(self, before: Mapping[str, str], after: Mapping[str, str]) -> bool:
        """False, with nothing changed, unless they were as `before`."""

    def dump(self) -> AsyncIterator[Rows]:
        """Everything, as of one moment."""

    async def load(self, dump: AsyncIterator[Rows]) -> None:
        """All of it or none, into an empty database."""

    async def close(self) -> None: ...
