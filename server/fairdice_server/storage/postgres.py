"""The store that several nodes share.

No node owns a log. An append is a row whose key is the log and the number of its first event, so of two nodes that
decide from the same head only one can store its events. Each commit is one statement, and holds no lock in between.

A take-over adds no event, so it is put in order with the appends by a count in the log's row of `open_tables`.
Each commit locks that row, and a node that has not heard of the take-over stores nothing.
"""

import asyncio
import secrets
from collections.abc import AsyncIterator, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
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
    Outcome,
    Pass,
    Rows,
    Stored,
    StoreFailed,
)
from .schemas import POSTGRES, pending

NEWS = "fairdice_news"  # The channel that names the logs which have grown.

_TIMEOUT_SECONDS = 10
_IDS_IN_A_NOTICE = 200  # A payload has at most 8,000 bytes.
_ROWS_AT_A_TIME = 500
_MIGRATION_LOCK = int.from_bytes(b"fairdice")
_SETTINGS = {"search_path": "fairdice", "synchronous_commit": "on", "application_name": "fairdice", "jit": "off"}
_CONNECTING: dict[str, Any] = {"server_settings": _SETTINGS, "timeout": 3, "command_timeout": _TIMEOUT_SECONDS}

_COMMIT = f"""
    WITH locked AS MATERIALIZED (
        SELECT table_id, take_overs FROM open_tables WHERE table_id = ANY ($6) ORDER BY 1 FOR UPDATE
    ), unaware AS (
        SELECT table_id FROM locked JOIN unnest($6::text[], $22::integer[]) AS k (table_id, known) USING (table_id)
        WHERE take_overs > known
    ), won AS (
        INSERT INTO segments SELECT * FROM unnest($3::text[], $4::integer[], $5::bytea[]) AS s (table_id, first, events)
        WHERE table_id NOT IN (SELECT table_id FROM unaware) ORDER BY 1
        ON CONFLICT DO NOTHING RETURNING table_id
    ), details AS (
        SELECT * FROM unnest($6::text[], $7::integer[], $8::bigint[], $9::boolean[], $10::bytea[], $11::bytea[])
            AS d (table_id, first, wake_at, over, opener, sealed)
        WHERE table_id IN (SELECT table_id FROM won)
    ), opened AS (
        INSERT INTO open_tables (table_id, wake_at, opener) SELECT table_id, wake_at, opener FROM details WHERE NOT over
        ON CONFLICT (table_id) DO UPDATE SET wake_at = excluded.wake_at
    ), closed AS (
        DELETE FROM open_tables WHERE table_id = ANY (ARRAY(SELECT table_id FROM details WHERE over))
    ), forgotten AS (
        DELETE FROM secrets WHERE table_id = ANY (ARRAY(SELECT table_id FROM details WHERE over))
    ), kept AS (
        INSERT INTO secrets SELECT table_id, first, sealed FROM details WHERE sealed IS NOT NULL
    ), issued AS (
        INSERT INTO passes SELECT * FROM unnest($12::bytea[], $13::text[], $14::integer[]) AS p (digest, table_id, seat)
        WHERE table_id IN (SELECT table_id FROM won) OR table_id <> ALL ($3) ORDER BY 1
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
        INSERT INTO nodes VALUES ($1, $2, now() + interval '{STALL_MS + 1000} milliseconds')
        ON CONFLICT (node) DO UPDATE SET at = excluded.at, alive_until = excluded.alive_until
    )
    SELECT (SELECT count(*) FROM locked), -- First, so that every commit takes its locks in one order.
        ARRAY(SELECT table_id FROM won), (SELECT count(pg_notify('{NEWS}', notice)) FROM unnest($21::text[]) notice)
"""
_NOTE_OUTAGE = f"""
    INSERT INTO outages SELECT max(at), $1::bigint FROM nodes HAVING max(at) < $1::bigint - {STALL_MS}
    ON CONFLICT (since) DO UPDATE SET until = greatest(outages.until, excluded.until)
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
        self.node = secrets.token_hex(8)
        self._url = url
        self._pool = pool
        self._heartbeat = 0

    @classmethod
    async def open(cls, url: str, *, visiting: bool = False) -> Self:
        try:
            with reporting():
                pool = await asyncpg.create_pool(url, min_size=1, max_size=4, reset=_leave_as_it_is, **_CONNECTING)
                try:
                    async with pool.acquire() as db, db.transaction():
                        await _migrate(db, visiting)
                except BaseException:
                    pool.terminate()
                    raise
        except StoreFailed as error:
            raise CannotStart(f"cannot use the PostgreSQL database: {error}") from None
        except ValueError:  # Its message may quote a password.
            raise CannotStart("the PostgreSQL URL cannot be read; percent-encode any @, / or : in a password") from None
        return cls(url, pool)

    async def connect(self) -> asyncpg.Connection[Any]:
        """A connection of the caller's own, to listen on."""
        with reporting():
            connection: asyncpg.Connection[Any] = await asyncpg.connect(self._url, **_CONNECTING)
        return connection

    async def query(self, sql: str, *parameters: object) -> list[Any]:
        with reporting():
            async with self._pool.acquire(timeout=_TIMEOUT_SECONDS) as db:
                return await db.fetch(sql, *parameters)

    def notices(self, table_ids: Collection[str]) -> list[str]:
        """Payloads that name those logs, after this node."""
        ids = list(table_ids)
        return [" ".join([self.node, *ids[n : n + _IDS_IN_A_NOTICE]]) for n in range(0, len(ids), _IDS_IN_A_NOTICE)]

    async def commit(self, batch: Batch) -> Outcome:
        resumed = batch.at - self._heartbeat > STALL_MS
        if resumed:
            await self.query(_NOTE_OUTAGE, batch.at)
        owners = {digest: table_id for table_id, one in batch.details.items() for digest in one.passes}
        lost = {key for key, one in batch.details.items() if any(owners[digest] != key for digest in one.passes)}
        while True:
            try:
                lost |= await self._write(batch, lost)
                break
            except StoreFailed as error:
                if not isinstance(error.__cause__, asyncpg.UniqueViolationError):
                    raise
                taken = await self.query("SELECT digest FROM passes WHERE digest = ANY ($1)", list(owners))
                if not (beaten := {owners[digest] for (digest,) in taken} - lost):
                    raise
                lost |= beaten
        self._heartbeat = batch.at
        return Outcome(lost, resumed)

    async def read(self, firsts: Mapping[str, int]) -> dict[str, Stored]:
        rows = await self.query(_READ, list(firsts), list(firsts.values()))
        return {
            table_id: Stored(events.split(b"\n"), sealed, ordered is not None, bool(ordered), tuple(take_overs))
            for table_id, events, sealed, ordered, take_overs in rows
        }

    async def read_pass(self, digest: bytes) -> Pass | None:
        rows = await self.query("SELECT table_id, seat FROM passes WHERE digest = $1", digest)
        return Pass(*rows[0]) if rows else None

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
                if stored != before or await db.fetch("SELECT FROM nodes WHERE alive_until > now()"):
                    return False
                await db.execute("DELETE FROM house")
                await db.executemany("INSERT INTO house VALUES ($1, $2)", list(after.items()))
        return True

    async def dump(self) -> AsyncIterator[Rows]:
        with reporting():
            async with self._pool.acquire() as db, db.transaction(isolation="repeatable_read", readonly=True):
                yield "heartbeat", [(await db.fetchval("SELECT coalesce(max(at), 0) FROM nodes"),)]
                for name, columns in RELATIONS.items():
                    cursor = await db.cursor(f"SELECT {', '.join(columns)} FROM {name}")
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
                await self.query("UPDATE nodes SET alive_until = now() WHERE node = $1", self.node)
                await self._pool.close()
        self._pool.terminate()

    async def _write(self, batch: Batch, left_out: set[str]) -> set[str]:
        """Gives the logs that another node had got to first."""
        appends = [(key, first, b"\n".join(events)) for key, first, events in batch.appends if key not in left_out]
        details = [(key, one) for key, one in batch.details.items() if key not in left_out]
        appended = {key for key, _, _ in appends}
        ((_, won, _),) = await self.query(
            _COMMIT,
            self.node,
            batch.at,
            *_columns(3, appends),
            *_columns(6, [(key, d.first, d.wake_at, d.over, d.opener, d.secrets) for key, d in details]),
            *_columns(3, [(digest, *grant) for _, d in details for digest, grant in d.passes.items()]),
            *_columns(3, [(key, *proof) for key, d in details for proof in d.proofs.items()]),
            *_columns(3, [(key, *count) for key, d in details for count in d.counters.items()]),
            self.notices(appended),
            [d.take_overs for _, d in details],
        )
        return appended.difference(won)


@contextmanager
def reporting() -> Iterator[None]:
    try:
        yield
    except asyncpg.ClientConfigurationError:
        raise
    except (OSError, asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError) as error:
        raise StoreFailed(getattr(error, "message", None) or str(error) or type(error).__name__) from error


def _columns(count: int, rows: list[Any]) -> list[Any]:
    return list(zip(*rows, strict=True)) or [()] * count


async def _leave_as_it_is(connection: object) -> None:
    """Spares a round trip after every query."""


async def _migrate(db: Any, visiting: bool) -> None:
    await db.execute("SELECT pg_advisory_xact_lock($1)", _MIGRATION_LOCK)
    is_ours = await db.fetchval("SELECT to_regclass('fairdice.version')")
    version = await db.fetchval("SELECT version FROM version") if is_ours else 0
    if migrations := pending(version, POSTGRES, visiting=visiting):
        await db.execute(f"{migrations} UPDATE version SET version = {max(POSTGRES)}")
