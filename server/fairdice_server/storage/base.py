"""What the house and its operator ask of a database."""

from collections import Counter
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from ..roles import HOST, SPECTATOR, Role, Seat

STALL_MS = 2000  # A node that has not committed for this long was not serving.
NEVER = 2**62  # The waking time of a closed scene that withholds a roll. It keeps its secrets, but needs no ending.
HAS_A_DEADLINE = f"coalesce(wake_at, 0) < {NEVER}"
# Open logs, with and without counting those that have no deadline, less any that the operator has ordered ended.
COUNT_UNORDERED = f"SELECT count(*) FILTER (WHERE {HAS_A_DEADLINE}), count(*) FROM open_tables WHERE ordered = 0"
PER_HOLDER = 100  # In `passes.seat`, added for each token that held the seat before.
_UNSEATED = {SPECTATOR: -1, HOST: -2}  # Also in that column.
LOGS_AT_A_TIME = 20  # Of those that are pruned in one transaction.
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
    "listings": ("table_id", "issuer", "player0", "player1", "at", "document"),
    "results": ("position", "table_id", "issuer", "player0", "player1", "at", "document"),
    "webhooks": ("id", "body", "due_at", "tries"),
    "pruned": ("table_id",),
}


class Grant(NamedTuple):
    """The place that a token or an invitation gives. It is stored in `passes`, under the secret's hash."""

    table_id: str
    role: Role

    @classmethod
    def from_row(cls, table_id: str, code: int) -> Grant:
        if code < 0:
            return cls(table_id, HOST if code == _UNSEATED[HOST] else SPECTATOR)
        return cls(table_id, Seat(code % PER_HOLDER, code // PER_HOLDER))

    def as_row(self) -> tuple[str, int]:
        role = self.role
        code = role.number + PER_HOLDER * role.earlier_holders if isinstance(role, Seat) else _UNSEATED[role]
        return self.table_id, code


class SiteRow(NamedTuple):
    """In `listings`, an open table's listing. In `results`, a closed one's summary. The other texts are UUIDs."""

    table_id: str
    issuer: str
    player0: str
    player1: str
    at: int
    document: bytes


class Report(NamedTuple):
    """What a site is to learn of one of its tables. A result takes the place of the table's listing."""

    listing: SiteRow | None = None
    result: SiteRow | None = None
    webhook: tuple[str, bytes] | None = None  # Its id and its body.


@dataclass(slots=True)
class Attachments:
    """All that is stored with one log's append, or not at all."""

    first: int
    wake_at: int | None  # When the log needs attention. None while the only node has it in memory.
    over: bool
    opener: bytes | None = None  # A keyed hash of the address that opened it.
    secrets: bytes | None = None  # Encrypted. They are deleted once the log is over.
    grants: dict[bytes, Grant] = field(default_factory=dict)
    proofs: dict[str, bytes] = field(default_factory=dict)
    counters: Counter[str] = field(default_factory=Counter)  # To be added to the stored ones.
    take_overs: int = 0  # How many the writer knows of. If a shared store has more, the append is lost.
    report: Report | None = None


@dataclass(slots=True)
class Batch:
    """All that one transaction writes."""

    at: int = 0  # Doubles as a heartbeat: the house was serving at this time.
    appends: list[Append] = field(default_factory=list)
    attachments: dict[str, Attachments] = field(default_factory=dict)  # Every log's first append has some.


class ClockReading(NamedTuple):
    """What a database knows of the time."""

    reference: int | None = None  # The database server's wall clock. None if it is this machine's.
    latest: int = 0  # The latest heartbeat of any node, by the house's clock.


class RemoteSeat(NamedTuple):
    """A seat whose last known connection is at another node, or was at this one before it stalled."""

    precedence: int  # Of two connections for one seat, the higher has it.
    heard_at: int  # That node's latest heartbeat.
    stopped: bool  # That node has shut down.


class Outcome(NamedTuple):
    lost: Collection[str]  # The logs whose head or grants another node got to first. Nothing of theirs was written.
    resumed: bool  # This commit ends a silence, so `outages` may have grown.
    clock: ClockReading = ClockReading()
    rolled_back: bool = False  # The database has lost earlier commits. Nothing was written.


class Stored(NamedTuple):
    """A log from some event onwards, as of one moment."""

    events: list[bytes]
    secrets: list[bytes]
    is_open: bool
    ordered: bool  # The operator wants it ended.
    take_overs: tuple[int, ...] = ()  # From a shared store: a seat for each time that one was taken over, ever.
    attended: bool = False  # From SQLite: it was in memory when the last server stopped, so players were at it.
    listing: bytes | None = None  # Of a site's open table, if the log was read from its start.


class StoreFailed(Exception):
    """The database cannot be written or read just now."""


class Store(Protocol):
    shared: bool  # Other nodes may be writing too.

    async def commit(self, batch: Batch) -> Outcome:
        """Durable on return. After `StoreFailed` it is safe to commit the same batch again."""

    async def read(self, firsts: Mapping[str, int]) -> dict[str, Stored]:
        """Each of those logs that has events from that number on."""

    async def query(self, sql: str, *parameters: object) -> list[Any]:
        """Reads with SQL that both kinds of database understand. Its parameters are $1, $2 and so on."""

    async def change(self, sql: str, *parameters: object) -> list[Any]:
        """The same, for one statement that writes."""

    async def read_pruned(self, table_ids: Collection[str]) -> dict[str, bool]:
        """True for each of those logs that has been archived."""

    async def read_grants(self, digests: Collection[bytes]) -> dict[bytes, Grant]: ...

    async def remote_seats(self, table_ids: Collection[str]) -> dict[str, dict[int, RemoteSeat]]: ...

    async def read_clock(self) -> ClockReading: ...

    async def rewind_clock(self) -> bool:
        """Forgets all heartbeats and outages, unless a log has a deadline or another node is serving."""

    async def read_proof(self, game_id: str) -> bytes | None: ...

    async def read_counters(self) -> dict[str, int]: ...

    async def due(self, now: int) -> dict[str, bool]:
        """The open logs that need attention, each with whether the operator wants it ended."""

    async def open_tables(self) -> list[str]: ...

    async def count_opened_by(self, opener: bytes) -> tuple[int, int]:
        """Those that have a deadline, and all. Any that the operator has ordered ended are left out."""

    async def order_ended(self, table_ids: Collection[str]) -> None: ...

    def closed_logs(self) -> AsyncIterator[list[str]]:
        """The ids of the logs that are not open, a few at a time. Some may turn out to be open or archived."""

    async def prune(self, table_ids: Collection[str], game_ids: Collection[str]) -> None:
        """Deletes those closed logs and those games' proofs. The logs' ids stay used."""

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


async def closed_logs_in_segments(store: Store) -> AsyncIterator[list[str]]:
    sql = f"""
        SELECT table_id FROM segments s WHERE first = 0 AND table_id > $1
        AND NOT EXISTS (SELECT 1 FROM open_tables o WHERE o.table_id = s.table_id) ORDER BY 1 LIMIT {LOGS_AT_A_TIME}
    """
    table_ids = [""]
    while table_ids := [table_id for (table_id,) in await store.query(sql, table_ids[-1])]:
        yield table_ids
