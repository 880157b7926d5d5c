"""The store that several nodes share.

No node owns a log. An append is a row whose key is the log and the number of its first event, so of two nodes that
decide from the same head only one can store its events. Each commit is one statement, and holds no lock in between.

A take-over adds no event, so it is put in order with the appends by a count in the log's row of `open_tables`.
Each commit locks that row, and a node that has not heard of the take-over stores nothing.

Each commit is also a heartbeat, in the node's row of `nodes`. A node that has stalled takes a new name, so that its
old row goes on showing when it fell silent. A node that finds its last heartbeat missing has found a rollback.
"""

import asyncio
import secrets
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import suppress
from typing import Any, Self

import asyncpg

from ..config import CannotStart
from .base import (
    COUNT_UNORDERED,
    HAS_A_DEADLINE,
    RELATIONS,
    STALL_MS,
    Batch,
    ClockReading,
    Grant,
    Outcome,
    RemoteSeat,
    Report,
    Rows,
    Stored,
    StoreFailed,
    closed_logs_in_segments,
)
from .postgres_connection import TIMEOUT_SECONDS, open_pool, reporting
from .postgres_statements import ALIVE, COMMIT, COMMIT_WITH_REPORTS, NOTE_OUTAGE, PROCESS_DIGITS, READ, READ_CLOCK
from .schemas import POSTGRES, pending

_ROWS_AT_A_TIME = 500
_MIGRATION_LOCK = int.from_bytes(b"fairdice")


class PostgresStore:
    shared = True

    def __init__(self, url: str, pool: asyncpg.Pool[Any]) -> None:
        self.url = url
        self.node = secrets.token_hex(PROCESS_DIGITS // 2)
        self.channel = f"fairdice_{self.node}"  # On which other nodes send this one its notices.
        self._pool = pool
        self._heartbeat = 0  # Stored under the name `node`.

    @classmethod
    async def open(cls, url: str, *, visiting: bool = False) -> Self:
        pool = await open_pool(url)
        try:
            with reporting():
                async with pool.acquire() as db, db.transaction():
                    await _migrate(db, visiting)
        except BaseException as error:
            pool.terminate()
            if isinstance(error, StoreFailed):
                raise CannotStart(f"cannot use the PostgreSQL database: {error}") from None
            raise
        return cls(url, pool)

    async def query(self, sql: str, *parameters: object) -> list[Any]:
        with reporting():
            async with self._pool.acquire(timeout=TIMEOUT_SECONDS) as db:
                return await db.fetch(sql, *parameters)

    change = query

    async def commit(self, batch: Batch) -> Outcome:
        resumed, name = batch.at - self._heartbeat > STALL_MS, self.node
        if resumed:
            await self.query(NOTE_OUTAGE, batch.at)
            name = f"{self.node[:PROCESS_DIGITS]} {batch.at}"
        owners = {digest: table_id for table_id, one in batch.attachments.items() for digest in one.grants}
        lost = {key for key, one in batch.attachments.items() if any(owners[digest] != key for digest in one.grants)}
        while True:
            try:
                _, won, intact, _, *clock = await self._write(name, batch, lost)
                break
            except StoreFailed as error:
                if not isinstance(error.__cause__, asyncpg.UniqueViolationError):
                    raise
                if not (beaten := {owners[digest] for digest in await self.read_grants(owners)} - lost):
                    raise
                lost |= beaten
        if not intact:
            await self.order_ended(await self.open_tables())
            self._heartbeat = 0
            return Outcome(batch.attachments.keys(), resumed, ClockReading(*clock), rolled_back=True)
        self.node, self._heartbeat = name, batch.at
        return Outcome(lost | {key for key, _, _ in batch.appends}.difference(won), resumed, ClockReading(*clock))

    async def read(self, firsts: Mapping[str, int]) -> dict[str, Stored]:
        rows = await self.query(READ, list(firsts), list(firsts.values()))
        return {
            key: Stored(events.split(b"\n"), sealed, ordered is not None, bool(ordered), tuple(seats), listing=listing)
            for key, events, sealed, ordered, seats, listing in rows
        }

    async def read_pruned(self, table_ids: Collection[str]) -> dict[str, bool]:
        return dict(await self.query("SELECT table_id, true FROM pruned WHERE table_id = ANY ($1)", list(table_ids)))

    async def read_grants(self, digests: Collection[bytes]) -> dict[bytes, Grant]:
        rows = await self.query("SELECT digest, table_id, seat FROM passes WHERE digest = ANY ($1)", list(digests))
        return {digest: Grant.from_row(table_id, code) for digest, table_id, code in rows}

    async def remote_seats(self, table_ids: Collection[str]) -> dict[str, dict[int, RemoteSeat]]:
        found: dict[str, dict[int, RemoteSeat]] = {}
        sql = """
            SELECT table_id, seat, precedence, at, alive_until = '-infinity' FROM presence JOIN nodes USING (node)
            WHERE node <> $1 AND table_id = ANY ($2)
        """
        for table_id, seat, *facts in await self.query(sql, self.node, list(table_ids)):
            found.setdefault(table_id, {})[seat] = RemoteSeat(*facts)
        return found

    async def read_clock(self) -> ClockReading:
        return ClockReading(*(await self.query(READ_CLOCK))[0])

    async def rewind_clock(self) -> bool:
        with reporting():
            async with self._pool.acquire() as db, db.transaction():
                await db.execute("LOCK nodes")
                in_use = f"SELECT FROM open_tables WHERE {HAS_A_DEADLINE} UNION SELECT FROM nodes WHERE {ALIVE}"
                if await db.fetch(in_use):
                    return False
                await db.execute("DELETE FROM outages; DELETE FROM presence; DELETE FROM nodes")
        return True

    async def read_proof(self, game_id: str) -> bytes | None:
        rows = await self.query("SELECT proof FROM proofs WHERE game_id = $1", game_id)
        return rows[0][0] if rows else None

    async def read_counters(self) -> dict[str, int]:
        return dict(await self.query("SELECT name, value FROM counters"))

    async def due(self, now: int) -> dict[str, bool]:
        # No index serves this: one on `wake_at` would have to be rewritten for every roll.
        wanted = f"coalesce(wake_at, 0) <= $1 OR (ordered = 1 AND {HAS_A_DEADLINE})"
        sql = f"SELECT table_id, ordered = 1 FROM open_tables WHERE {wanted}"
        return dict(await self.query(sql, now))

    async def open_tables(self) -> list[str]:
        return [table_id for (table_id,) in await self.query("SELECT table_id FROM open_tables")]

    async def count_opened_by(self, opener: bytes) -> tuple[int, int]:
        ((in_play, in_all),) = await self.query(f"{COUNT_UNORDERED} AND opener = $1", opener)
        return in_play, in_all

    async def order_ended(self, table_ids: Collection[str]) -> None:
        locked = "SELECT table_id FROM open_tables WHERE table_id = ANY ($1) ORDER BY 1 FOR UPDATE"  # As commits do.
        await self.query(f"UPDATE open_tables SET ordered = 1 WHERE table_id = ANY (ARRAY({locked}))", list(table_ids))

    def closed_logs(self) -> AsyncIterator[list[str]]:
        return closed_logs_in_segments(self)

    async def prune(self, table_ids: Collection[str], game_ids: Collection[str]) -> None:
        sql = """
            WITH logs AS (DELETE FROM segments WHERE table_id = ANY ($1)),
            games AS (DELETE FROM proofs WHERE game_id = ANY ($2))
            INSERT INTO pruned SELECT unnest($1::text[]) ON CONFLICT DO NOTHING
        """
        await self.query(sql, list(table_ids), list(game_ids))

    async def outages(self) -> list[tuple[int, int]]:
        rows = await self.query("SELECT since, until FROM outages ORDER BY since DESC LIMIT 1000")
        return [(since, until) for since, until in reversed(rows)]

    async def settings(self) -> dict[str, str]:
        return dict(await self.query("SELECT name, value FROM house"))

    async def change_settings(self, before: Mapping[str, str], after: Mapping[str, str]) -> bool:
        """Also false while another node is serving, since that one would go on with the old settings."""
        with reporting():
            async with self._pool.acquire() as db, db.transaction():
                await db.execute("LOCK house")
                stored = {row[0]: row[1] for row in await db.fetch("SELECT name, value FROM house")}
                if stored != before or await db.fetch(f"SELECT FROM nodes WHERE {ALIVE}"):
                    return False
                await db.execute("DELETE FROM house")
                await db.executemany("INSERT INTO house VALUES ($1, $2)", list(after.items()))
        return True

    async def dump(self) -> AsyncIterator[Rows]:
        with reporting():
            async with self._pool.acquire() as db, db.transaction(isolation="repeatable_read", readonly=True):
                yield "heartbeat", [(await db.fetchval("SELECT coalesce(max(at), 0) FROM nodes"),)]
                for name, names in RELATIONS.items():
                    order = "ORDER BY position" * (name == "results")  # Those that have none yet come last.
                    cursor = await db.cursor(f"SELECT {', '.join(names)} FROM {name} {order}")
                    while rows := await cursor.fetch(_ROWS_AT_A_TIME):
                        yield name, [tuple(row) for row in rows]

    async def load(self, dump: AsyncIterator[Rows]) -> None:
        with reporting():
            async with self._pool.acquire() as db, db.transaction():
                async for name, rows in dump:
                    if name != "heartbeat":
                        await db.copy_records_to_table(name, records=rows, columns=RELATIONS[name])
                    elif rows[0][0]:
                        await db.execute("INSERT INTO nodes VALUES ('copied', $1, '-infinity')", rows[0][0])

    async def close(self) -> None:
        with suppress(StoreFailed, TimeoutError):
            async with asyncio.timeout(1):
                await self.query("UPDATE nodes SET alive_until = '-infinity' WHERE node = $1", self.node)
                await self._pool.close()
        self._pool.terminate()

    async def _write(self, name: str, batch: Batch, left_out: set[str]) -> Any:
        appends = [(key, first, b"\n".join(events)) for key, first, events in batch.appends if key not in left_out]
        attached = [(key, one) for key, one in batch.attachments.items() if key not in left_out]
        reports = [(key, one.report) for key, one in attached if one.report]
        (row,) = await self.query(
            COMMIT_WITH_REPORTS if reports else COMMIT,
            name,
            batch.at,
            *columns(3, appends),
            *columns(6, [(key, one.first, one.wake_at, one.over, one.opener, one.secrets) for key, one in attached]),
            *columns(3, [(digest, *grant.as_row()) for _, one in attached for digest, grant in one.grants.items()]),
            *columns(3, [(key, *proof) for key, one in attached for proof in one.proofs.items()]),
            *columns(3, [(key, *count) for key, one in attached for count in one.counters.items()]),
            self.node,
            [one.take_overs for _, one in attached],
            self._heartbeat,
            *(_report_columns(reports) if reports else ()),
        )
        return row


def columns(count: int, rows: list[Any]) -> list[Any]:
    return list(zip(*rows, strict=True)) or [()] * count


def _report_columns(reports: list[tuple[str, Report]]) -> list[Any]:
    return [
        *columns(6, [report.listing for _, report in reports if report.listing]),
        *columns(6, [report.result for _, report in reports if report.result]),
        *columns(3, [(key, *report.webhook) for key, report in reports if report.webhook]),
    ]


async def _migrate(db: Any, visiting: bool) -> None:
    await db.execute("SELECT pg_advisory_xact_lock($1)", _MIGRATION_LOCK)
    is_ours = await db.fetchval("SELECT to_regclass('fairdice.version')")
    version = await db.fetchval("SELECT version FROM version") if is_ours else 0
    if migrations := pending(version, POSTGRES, visiting=visiting):
        await db.execute(f"{migrations} UPDATE version SET version = {max(POSTGRES)}")
