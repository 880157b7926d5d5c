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
    PER_HOLDER,
    RELATIONS,
    STALL_MS,
    Batch,
    ClockReading,
    Grant,
    Outcome,
    RemoteSeat,
    Rows,
    Stored,
    StoreFailed,
)
from .postgres_connection import TIMEOUT_SECONDS, open_pool, reporting
from .schemas import POSTGRES, pending

_PROCESS_DIGITS = 16  # A node's names all begin with the same so many.
_IDS_IN_A_NOTICE = 200  # A payload has at most 8,000 bytes.
_ALIVE_MS = STALL_MS + 1000
_ROWS_AT_A_TIME = 500
_MIGRATION_LOCK = int.from_bytes(b"fairdice")


def notifying(topic: str, table_ids: str) -> str:
    """SQL that tells each other node which of those logs it follows. This node's name is $1."""
    return f"""
        SELECT count(pg_notify('fairdice_' || process, '{topic} ' || ids)) FROM (
            SELECT process, string_agg(table_id, ' ') AS ids FROM (
                SELECT left(node, {_PROCESS_DIGITS}) AS process, table_id, row_number() OVER () AS place
                FROM followers WHERE table_id = ANY ({table_ids}) AND NOT starts_with(node, left($1, {_PROCESS_DIGITS}))
            ) followed GROUP BY process, place / {_IDS_IN_A_NOTICE}
        ) notices
    """


_ALIVE = "alive_until > now()"
_WALL_CLOCK = "(extract(epoch FROM clock_timestamp()) * 1000)::bigint"
# $1, $2: this node's name and the time. $3-5: appends. $6-11, $22: each log's attachments. $12-14: grants.
# $15-17: proofs. $18-20: counts. $21, $23: the name and time of this node's last heartbeat, which must still be there.
_COMMIT = f"""
    WITH intact AS MATERIALIZED (
        SELECT $23::bigint = 0 OR EXISTS (SELECT FROM nodes WHERE node = $21 AND at >= $23)
    ), locked AS MATERIALIZED (
        SELECT table_id, take_overs FROM open_tables WHERE table_id = ANY ($6) ORDER BY 1 FOR UPDATE
    ), unaware AS (
        SELECT table_id FROM locked JOIN unnest($6::text[], $22::integer[]) AS k (table_id, known) USING (table_id)
        WHERE take_overs > known
    ), won AS (
        INSERT INTO segments SELECT * FROM unnest($3::text[], $4::integer[], $5::bytea[]) AS s (table_id, first, events)
        WHERE table_id NOT IN (SELECT table_id FROM unaware) AND (TABLE intact) ORDER BY 1
        ON CONFLICT DO NOTHING RETURNING table_id
    ), attached AS (
        SELECT * FROM unnest($6::text[], $7::integer[], $8::bigint[], $9::boolean[], $10::bytea[], $11::bytea[])
            AS d (table_id, first, wake_at, over, opener, sealed)
        WHERE table_id IN (SELECT table_id FROM won)
    ), opened AS (
        INSERT INTO open_tables (table_id, wake_at, opener)
        SELECT table_id, wake_at, opener FROM attached WHERE NOT over
        ON CONFLICT (table_id) DO UPDATE SET wake_at = excluded.wake_at
    ), closed AS (
        DELETE FROM open_tables WHERE table_id = ANY (ARRAY(SELECT table_id FROM attached WHERE over))
    ), forgotten AS (
        DELETE FROM secrets WHERE table_id = ANY (ARRAY(SELECT table_id FROM attached WHERE over))
    ), kept AS (
        INSERT INTO secrets SELECT table_id, first, sealed FROM attached WHERE sealed IS NOT NULL
    ), issued AS (
        INSERT INTO passes SELECT * FROM unnest($12::bytea[], $13::text[], $14::integer[]) AS p (digest, table_id, seat)
        WHERE table_id IN (SELECT table_id FROM won) OR (table_id <> ALL ($3) AND (TABLE intact)) ORDER BY 1
    ), proved AS (
        INSERT INTO proofs SELECT game_id, proof FROM unnest($15::text[], $16::text[], $17::bytea[])
            AS p (table_id, game_id, proof)
        WHERE table_id IN (SELECT table_id FROM won)
    ), counted AS (
        INSERT INTO counters SELECT name, sum(value) FROM unnest($18::text[], $19::text[], $20::bigint[])
            AS c (table_id, name, value)
        WHERE table_id IN (SELECT table_id FROM won) GROUP BY name ORDER BY name
        ON CONFLICT (name) DO UPDATE SET value = counters.value + excluded.value
    ), beaten AS (
        INSERT INTO nodes SELECT $1, $2, now() + interval '{_ALIVE_MS} milliseconds' WHERE (TABLE intact)
        ON CONFLICT (node) DO UPDATE SET at = greatest(nodes.at, excluded.at), alive_until = excluded.alive_until
    )
    SELECT (SELECT count(*) FROM locked), -- First, so that every commit takes its locks in one order.
        ARRAY(SELECT table_id FROM won), (TABLE intact), ({notifying("events", "ARRAY(SELECT table_id FROM won)")}),
        {_WALL_CLOCK}, (SELECT coalesce(max(at), 0) FROM nodes)
"""
_NOTE_OUTAGE = f"""
    INSERT INTO outages SELECT max(at), $1::bigint FROM nodes HAVING max(at) < $1::bigint - {STALL_MS}
    ON CONFLICT (since) DO UPDATE SET until = greatest(outages.until, excluded.until)
"""
# A living node's clock has run on since its heartbeat, which was stored `_ALIVE_MS` before `alive_until`.
_READ_CLOCK = f"""
    SELECT {_WALL_CLOCK}, coalesce(max(at + CASE
        WHEN alive_until BETWEEN now() AND now() + interval '{_ALIVE_MS} milliseconds'
        THEN {_ALIVE_MS} - (extract(epoch FROM alive_until - now()) * 1000)::bigint ELSE 0 END), 0)
    FROM nodes
"""
_READ = f"""
    SELECT w.table_id, found.events,
        ARRAY(SELECT sealed FROM secrets s WHERE s.table_id = w.table_id AND s.first >= w.first ORDER BY s.first),
        (SELECT ordered FROM open_tables o WHERE o.table_id = w.table_id),
        ARRAY(SELECT seat % {PER_HOLDER} FROM passes p WHERE p.table_id = w.table_id AND seat >= {PER_HOLDER})
    FROM unnest($1::text[], $2::integer[]) AS w (table_id, first), LATERAL (
        SELECT string_agg(events, E'\\n'::bytea ORDER BY s.first) AS events
        FROM segments s WHERE s.table_id = w.table_id AND s.first >= w.first
    ) found
    WHERE found.events IS NOT NULL
"""


class PostgresStore:
    shared = True

    def __init__(self, url: str, pool: asyncpg.Pool[Any]) -> None:
        self.url = url
        self.node = secrets.token_hex(_PROCESS_DIGITS // 2)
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

    async def commit(self, batch: Batch) -> Outcome:
        resumed, name = batch.at - self._heartbeat > STALL_MS, self.node
        if resumed:
            await self.query(_NOTE_OUTAGE, batch.at)
            name = f"{self.node[:_PROCESS_DIGITS]} {batch.at}"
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
        rows = await self.query(_READ, list(firsts), list(firsts.values()))
        return {
            table_id: Stored(events.split(b"\n"), sealed, ordered is not None, bool(ordered), tuple(take_overs))
            for table_id, events, sealed, ordered, take_overs in rows
        }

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
        return ClockReading(*(await self.query(_READ_CLOCK))[0])

    async def rewind_clock(self) -> bool:
        with reporting():
            async with self._pool.acquire() as db, db.transaction():
                await db.execute("LOCK nodes")
                in_use = f"SELECT FROM open_tables WHERE {HAS_A_DEADLINE} UNION SELECT FROM nodes WHERE {_ALIVE}"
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
                if stored != before or await db.fetch(f"SELECT FROM nodes WHERE {_ALIVE}"):
                    return False
                await db.execute("DELETE FROM house")
                await db.executemany("INSERT INTO house VALUES ($1, $2)", list(after.items()))
        return True

    async def dump(self) -> AsyncIterator[Rows]:
        with reporting():
            async with self._pool.acquire() as db, db.transaction(isolation="repeatable_read", readonly=True):
                yield "heartbeat", [(await db.fetchval("SELECT coalesce(max(at), 0) FROM nodes"),)]
                for name, names in RELATIONS.items():
                    cursor = await db.cursor(f"SELECT {', '.join(names)} FROM {name}")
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
        (row,) = await self.query(
            _COMMIT,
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
        )
        return row


def columns(count: int, rows: list[Any]) -> list[Any]:
    return list(zip(*rows, strict=True)) or [()] * count


async def _migrate(db: Any, visiting: bool) -> None:
    await db.execute("SELECT pg_advisory_xact_lock($1)", _MIGRATION_LOCK)
    is_ours = await db.fetchval("SELECT to_regclass('fairdice.version')")
    version = await db.fetchval("SELECT version FROM version") if is_ours else 0
    if migrations := pending(version, POSTGRES, visiting=visiting):
        await db.execute(f"{migrations} UPDATE version SET version = {max(POSTGRES)}")
