"""The default store: one SQLite file, with one thread that writes and one that reads.

Indexing an event by its table costs about as much as the rest of a roll. So a commit adds a single row to an
append-only journal, whatever number of tables it touches, and now and then the journal is moved, in bulk, into
`segments`, which is indexed.

A thread must win the GIL back after every statement, so a commit has few statements, each with many rows.
"""

import sqlite3
from collections.abc import AsyncIterator, Collection, Iterator, Mapping
from contextlib import ExitStack
from itertools import batched
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from ..config import CannotStart
from .base import (
    COUNT_UNORDERED,
    HAS_A_DEADLINE,
    LOGS_AT_A_TIME,
    RELATIONS,
    STALL_MS,
    Append,
    Batch,
    ClockReading,
    Grant,
    Outcome,
    RemoteSeat,
    Rows,
    Stored,
    closed_logs_in_segments,
)
from .sqlite_attachments import attaching
from .sqlite_connection import ROWS_AT_A_TIME, Connection, Statement, for_rows, prepare

_JOURNAL_LIMIT = 20_000  # Rows and events together. It bounds both start-up time and the pause for indexing.
_PAGES_AT_A_TIME = 2000  # Given back to the file system, while the server waits to write.

_pack = msgspec.msgpack.Encoder().encode
_unpack = msgspec.msgpack.Decoder(list[Append]).decode


class SqliteStore:
    shared = False

    def __init__(self, path: Path, *, visiting: bool = False) -> None:
        """A visitor sees the logs as they were when it came, until it writes."""
        self._unindexed: dict[str, tuple[int, list[bytes]]] = {}  # The journal, by table: first number and events.
        self._journal_size = self._last_row = self._heartbeat = 0
        self._serving = False
        if visiting and not path.is_file():
            raise CannotStart(f"there is no database {path}")
        with ExitStack() as stack:
            try:
                if not visiting:
                    stack.enter_context(FileLock(f"{path.resolve()}.lock", thread_local=False, blocking=False))
                self._writer = self._reader = Connection(path, 10 if visiting else 0.5)
                stack.callback(self._writer.close)
                self._is_migrated = prepare(self._writer.db, visiting)
                journal = self._writer.db.execute("SELECT id, at, appends FROM journal ORDER BY id")
                for self._last_row, self._heartbeat, appends in journal:
                    self._remember(_unpack(appends))
                if not visiting:
                    self._reader = Connection(path, 0.5)
                    stack.callback(self._reader.close)
            except Timeout:
                raise CannotStart(f"another server is already using {path}") from None
            except (sqlite3.Error, OSError, msgspec.DecodeError) as error:
                raise CannotStart(f"cannot use {path}: {error}") from None
            self._stack = stack.pop_all()

    async def commit(self, batch: Batch) -> Outcome:
        indexing = self._journal_size > _JOURNAL_LIMIT
        resumed = not self._serving or batch.at - self._heartbeat > STALL_MS
        # REPLACE makes a retry safe when a commit reported a failure but reached the disk.
        row = self._last_row + 1, batch.at, _pack(batch.appends)
        statements: list[Statement] = [("REPLACE INTO journal VALUES (?, ?, ?)", row)]
        if indexing:
            index = "REPLACE INTO segments SELECT * FROM (VALUES {}) WHERE column1 NOT IN pruned"
            statements += for_rows(index, self._journal_as_segments())
            statements.append(("DELETE FROM journal WHERE id <= ?", (self._last_row,)))
        if not self._serving:  # What the last server had in memory, this one must look at.
            statements.append(("UPDATE open_tables SET wake_at = 0 WHERE wake_at IS NULL", ()))
        if resumed and 0 < self._heartbeat < batch.at:
            statements.append(("REPLACE INTO outages VALUES (?, ?)", (self._heartbeat, batch.at)))
        if batch.attachments:
            statements += attaching(batch.attachments, batch.at)
        await self._writer.call(self._writer.write, statements)
        if indexing:
            self._unindexed, self._journal_size = {}, 0
        self._last_row += 1
        self._heartbeat, self._serving = batch.at, True
        self._remember(batch.appends)
        return Outcome((), resumed)

    async def read(self, firsts: Mapping[str, int]) -> dict[str, Stored]:
        # Taken first: if the journal is indexed meanwhile, these events are found twice rather than not at all.
        recent = {key: (found[0], found[1].copy()) for key in firsts if (found := self._unindexed.get(key))}
        return await self._reader.call(self._read, firsts, recent)

    async def query(self, sql: str, *parameters: object) -> list[Any]:
        return await self._reader.query(sql.replace("$", "?"), *parameters)

    async def change(self, sql: str, *parameters: object) -> list[Any]:
        return await self._writer.query(sql.replace("$", "?"), *parameters)

    async def read_pruned(self, table_ids: Collection[str]) -> dict[str, bool]:
        statements = for_rows("SELECT table_id, 1 FROM pruned WHERE table_id IN (VALUES {})", zip(table_ids))
        return dict(await self._reader.call(self._reader.rows, statements))

    async def read_grants(self, digests: Collection[bytes]) -> dict[bytes, Grant]:
        statements = for_rows("SELECT digest, table_id, seat FROM passes WHERE digest IN (VALUES {})", zip(digests))
        return {row[0]: Grant.from_row(*row[1:]) for row in await self._reader.call(self._reader.rows, statements)}

    async def remote_seats(self, table_ids: Collection[str]) -> dict[str, dict[int, RemoteSeat]]:
        return {}

    async def read_clock(self) -> ClockReading:
        return ClockReading(None, self._heartbeat)

    async def rewind_clock(self) -> bool:
        if await self._reader.query(f"SELECT 1 FROM open_tables WHERE {HAS_A_DEADLINE} LIMIT 1"):
            return False
        statements: list[Statement] = [("DELETE FROM outages", ()), ("UPDATE journal SET at = 0", ())]
        await self._writer.call(self._writer.write, statements)
        self._heartbeat = 0
        return True

    async def read_proof(self, game_id: str) -> bytes | None:
        rows = await self._reader.query("SELECT proof FROM proofs WHERE game_id = ?", game_id)
        return rows[0][0] if rows else None

    async def read_counters(self) -> dict[str, int]:
        return dict(await self._reader.query("SELECT name, value FROM counters"))

    async def due(self, now: int) -> dict[str, bool]:
        waking = "SELECT table_id, 0 FROM open_tables WHERE wake_at <= ?"
        ordered = f"SELECT table_id, 1 FROM open_tables WHERE ordered = 1 AND {HAS_A_DEADLINE}"
        return {key: bool(flag) for key, flag in await self._reader.query(f"{waking} UNION ALL {ordered}", now)}

    async def open_tables(self) -> list[str]:
        return [table_id for (table_id,) in await self._reader.query("SELECT table_id FROM open_tables")]

    async def count_opened_by(self, opener: bytes) -> tuple[int, int]:
        ((in_play, in_all),) = await self._reader.query(f"{COUNT_UNORDERED} AND opener = ?", opener)
        return in_play, in_all

    async def order_ended(self, table_ids: Collection[str]) -> None:
        statements = for_rows("UPDATE open_tables SET ordered = 1 WHERE table_id IN (VALUES {})", zip(table_ids))
        await self._writer.call(self._writer.write, list(statements))

    async def closed_logs(self) -> AsyncIterator[list[str]]:
        if not self._is_migrated:
            raise CannotStart("the database is an older release's; start the server once to bring it up to date")
        async for table_ids in closed_logs_in_segments(self):
            yield table_ids
        recent = [key for key, (first, _) in self._unindexed.items() if first == 0]
        for some in batched(recent, LOGS_AT_A_TIME, strict=False):
            yield list(some)

    async def prune(self, table_ids: Collection[str], game_ids: Collection[str]) -> None:
        statements = [
            *for_rows("INSERT OR IGNORE INTO pruned VALUES {}", zip(table_ids)),
            *for_rows("DELETE FROM segments WHERE table_id IN (VALUES {})", zip(table_ids)),
            *for_rows("DELETE FROM proofs WHERE game_id IN (VALUES {})", zip(game_ids)),
        ]
        await self._writer.call(self._writer.write, statements)
        shrink = f"PRAGMA incremental_vacuum({_PAGES_AT_A_TIME}); PRAGMA wal_checkpoint(PASSIVE)"
        await self._writer.call(self._writer.db.executescript, shrink)

    async def outages(self) -> list[tuple[int, int]]:
        return (await self._reader.query("SELECT since, until FROM outages ORDER BY since DESC LIMIT 1000"))[::-1]

    async def settings(self) -> dict[str, str]:
        return dict(await self._reader.query("SELECT name, value FROM house"))

    async def change_settings(self, before: Mapping[str, str], after: Mapping[str, str]) -> bool:
        if await self.settings() != before:
            return False
        statements = [("DELETE FROM house", ()), *for_rows("INSERT INTO house (name, value) VALUES {}", after.items())]
        await self._writer.call(self._writer.write, statements)
        return True

    async def dump(self) -> AsyncIterator[Rows]:
        yield "heartbeat", [(self._heartbeat,)]
        pruned = await self.read_pruned(self._unindexed)
        yield "segments", [segment for segment in self._journal_as_segments() if segment[0] not in pruned]
        for name, columns in RELATIONS.items():
            cursor = await self._reader.call(self._reader.db.execute, f"SELECT {', '.join(columns)} FROM {name}")
            while rows := await self._reader.call(cursor.fetchmany, ROWS_AT_A_TIME):
                yield name, rows

    async def load(self, dump: AsyncIterator[Rows]) -> None:
        writer = self._writer
        try:
            await writer.query("BEGIN")
            async for name, rows in dump:
                if name == "heartbeat":
                    self._last_row, self._heartbeat = self._last_row + 1, rows[0][0]
                    await writer.query("INSERT INTO journal VALUES (?, ?, ?)", self._last_row, rows[0][0], _pack([]))
                else:
                    insert = f"INSERT INTO {name} ({', '.join(RELATIONS[name])}) VALUES {{}}"
                    await writer.call(writer.rows, for_rows(insert, rows))
            await writer.query("COMMIT")
        finally:
            await writer.call(writer.roll_back)

    async def close(self) -> None:
        self._stack.close()

    def _read(self, firsts: Mapping[str, int], recent: dict[str, tuple[int, list[bytes]]]) -> dict[str, Stored]:
        def select(columns: str, relation: str, order: str = "table_id, first") -> list[Any]:
            sql = f"SELECT table_id, {columns} FROM {relation} WHERE table_id IN (VALUES {{}}) ORDER BY {order}"
            return self._reader.rows(for_rows(sql, zip(firsts)))

        logs: dict[str, list[bytes]] = {key: [] for key in firsts}
        secrets: dict[str, list[bytes]] = {key: [] for key in firsts}
        for key, events in select("CAST(events AS BLOB)", "segments"):
            logs[key] += events.split(b"\n")
        for key, (indexed, events) in recent.items():
            logs[key][indexed : indexed + len(events)] = events
        for key, first, sealed in select("first, sealed", "secrets"):
            secrets[key] += [sealed] * (first >= firsts[key])
        states = {key: state for key, *state in select("ordered, coalesce(wake_at, 0) = 0", "open_tables", "1")}
        listings = dict(select("document", "listings", "1"))
        pruned = dict(select("1", "pruned", "1"))  # Last, since a log may be pruned while it is being read.
        found = {}
        for key, first in firsts.items():
            if (events := logs[key][first:]) and key not in pruned:
                ordered, attended = map(bool, states.get(key, (False, False)))
                found[key] = Stored(events, secrets[key], key in states, ordered, (), attended, listings.get(key))
        return found

    def _remember(self, appends: list[Append]) -> None:
        unindexed, size = self._unindexed, 1
        for table_id, first, events in appends:
            size += len(events)
            if table_id in unindexed:
                unindexed[table_id][1].extend(events)
            else:
                unindexed[table_id] = first, [*events]
        self._journal_size += size

    def _journal_as_segments(self) -> Iterator[tuple[str, int, bytes]]:
        return ((table_id, first, b"\n".join(events)) for table_id, (first, events) in self._unindexed.items())
