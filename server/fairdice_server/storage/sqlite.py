"""The default store: one SQLite file with one writer.

Indexing an event by its table costs about as much as the rest of a roll. So a commit adds a single row to an
append-only journal, whatever number of tables it touches, and now and then the journal is moved, in bulk, into
`segments`, which is indexed. Queries run on the event loop: requests that arrive during a flush form the next batch.
"""

import sqlite3
from collections import Counter
from collections.abc import AsyncIterator, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from ..config import CannotStart
from .base import (
    COUNT_UNORDERED,
    HAS_A_DEADLINE,
    RELATIONS,
    STALL_MS,
    Append,
    Batch,
    Details,
    Outcome,
    Pass,
    Rows,
    Stored,
    StoreFailed,
)
from .schemas import SQLITE, pending

_APPLICATION_ID = int.from_bytes(b"dice")
_JOURNAL_LIMIT = 20_000  # Rows and appends together. It bounds both start-up time and the pause for indexing.
_ROWS_AT_A_TIME = 500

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
                self._db = sqlite3.connect(path, timeout=10 if visiting else 0.5)
                stack.callback(self._db.close)
                _prepare(self._db, visiting)
                journal = self._db.execute("SELECT id, at, appends FROM journal ORDER BY id")
                for self._last_row, self._heartbeat, appends in journal:
                    self._remember(_unpack(appends))
            except Timeout:
                raise CannotStart(f"another server is already using {path}") from None
            except (sqlite3.Error, OSError, msgspec.DecodeError) as error:
                raise CannotStart(f"cannot use {path}: {error}") from None
            self._stack = stack.pop_all()

    async def commit(self, batch: Batch) -> Outcome:
        if self._journal_size > _JOURNAL_LIMIT:
            self._index_journal()
        resumed = not self._serving or batch.at - self._heartbeat > STALL_MS
        with self._transaction() as db:
            # REPLACE makes a retry safe when a commit reported a failure but reached the disk.
            db.execute("REPLACE INTO journal VALUES (?, ?, ?)", (self._last_row + 1, batch.at, _pack(batch.appends)))
            if not self._serving:  # What the last server had in memory, this one must look at.
                db.execute("UPDATE open_tables SET wake_at = 0 WHERE wake_at IS NULL")
            if resumed and 0 < self._heartbeat < batch.at:
                db.execute("REPLACE INTO outages VALUES (?, ?)", (self._heartbeat, batch.at))
            if batch.details:
                _write_details(db, batch.details)
        self._last_row += 1
        self._heartbeat, self._serving = batch.at, True
        self._remember(batch.appends)
        return Outcome((), resumed)

    async def read(self, firsts: Mapping[str, int]) -> dict[str, Stored]:
        found = {table_id: self._read(table_id, first) for table_id, first in firsts.items()}
        return {table_id: stored for table_id, stored in found.items() if stored.events}

    async def read_pass(self, digest: bytes) -> Pass | None:
        rows = self._query("SELECT table_id, seat FROM passes WHERE digest = ?", digest)
        return Pass(*rows[0]) if rows else None

    async def read_proof(self, game_id: str) -> bytes | None:
        rows = self._query("SELECT proof FROM proofs WHERE game_id = ?", game_id)
        return rows[0][0] if rows else None

    async def read_counters(self) -> dict[str, int]:
        return dict(self._query("SELECT name, value FROM counters"))

    async def due(self, now: int) -> dict[str, bool]:
        waking = self._query("SELECT table_id FROM open_tables WHERE wake_at <= ?", now)
        ordered = self._query(f"SELECT table_id FROM open_tables WHERE ordered = 1 AND {HAS_A_DEADLINE}")
        return {table_id: False for (table_id,) in waking} | {table_id: True for (table_id,) in ordered}

    async def open_tables(self) -> list[str]:
        return [table_id for (table_id,) in self._query("SELECT table_id FROM open_tables")]

    async def count_opened_by(self, opener: bytes) -> tuple[int, int]:
        ((in_play, in_all),) = self._query(f"{COUNT_UNORDERED} AND opener = ?", opener)
        return in_play, in_all

    async def order_ended(self, table_ids: Collection[str]) -> None:
        self._db.rollback()  # A visitor's snapshot cannot be written to.
        with self._transaction() as db:
            db.executemany("UPDATE open_tables SET ordered = 1 WHERE table_id = ?", zip(table_ids))

    async def outages(self) -> list[tuple[int, int]]:
        return self._query("SELECT since, until FROM outages ORDER BY since DESC LIMIT 1000")[::-1]

    async def settings(self) -> dict[str, str]:
        return dict(self._query("SELECT name, value FROM house"))

    async def change_settings(self, before: Mapping[str, str], after: Mapping[str, str]) -> bool:
        if await self.settings() != before:
            return False
        with self._transaction() as db:
            db.execute("DELETE FROM house")
            db.executemany("INSERT INTO house (name, value) VALUES (?, ?)", after.items())
        return True

    async def dump(self) -> AsyncIterator[Rows]:
        yield "heartbeat", [(self._heartbeat,)]
        yield "segments", list(self._journal_as_segments())
        for name, columns in RELATIONS.items():
            with _reporting():
                cursor = self._db.execute(f"SELECT {', '.join(columns)} FROM {name}")
                while rows := cursor.fetchmany(_ROWS_AT_A_TIME):
                    yield name, rows

    async def load(self, dump: AsyncIterator[Rows]) -> None:
        with self._transaction() as db:
            async for name, rows in dump:
                if name == "heartbeat":
                    self._last_row, self._heartbeat = self._last_row + 1, rows[0][0]
                    db.execute("INSERT INTO journal VALUES (?, ?, ?)", (self._last_row, self._heartbeat, _pack([])))
                else:
                    columns, marks = ", ".join(RELATIONS[name]), ", ".join("?" for _ in RELATIONS[name])
                    db.executemany(f"INSERT INTO {name} ({columns}) VALUES ({marks})", rows)

    async def close(self) -> None:
        self._stack.close()

    def _read(self, table_id: str, first: int) -> Stored:
        log: list[bytes] = []
        for (events,) in self._query("SELECT events FROM segments WHERE table_id = ? ORDER BY first", table_id):
            log += events.split(b"\n")
        indexed, recent = self._unindexed.get(table_id, (len(log), []))
        state = self._query("SELECT ordered FROM open_tables WHERE table_id = ?", table_id)
        rows = self._query(
            "SELECT sealed FROM secrets WHERE table_id = ? AND first >= ? ORDER BY first", table_id, first
        )
        return Stored((log[:indexed] + recent)[first:], [sealed for (sealed,) in rows], bool(state), state == [(1,)])

    def _remember(self, appends: list[Append]) -> None:
        unindexed = self._unindexed
        for table_id, first, events in appends:
            if table_id in unindexed:
                unindexed[table_id][1].extend(events)
            else:
                unindexed[table_id] = first, [*events]
        self._journal_size += 1 + len(appends)

    def _journal_as_segments(self) -> Iterator[tuple[str, int, bytes]]:
        return ((table_id, first, b"\n".join(events)) for table_id, (first, events) in self._unindexed.items())

    def _index_journal(self) -> None:
        with self._transaction() as db:
            db.executemany("REPLACE INTO segments VALUES (?, ?, ?)", self._journal_as_segments())
            # The last row stays, emptied, for its heartbeat.
            db.execute("DELETE FROM journal WHERE id < ?", (self._last_row,))
            db.execute("UPDATE journal SET appends = ?", (_pack([]),))
        self._unindexed.clear()
        self._journal_size = 0

    def _query(self, sql: str, *parameters: object) -> list[Any]:
        with _reporting():
            return self._db.execute(sql, parameters).fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with _reporting(), self._db:
            yield self._db


@contextmanager
def _reporting() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise StoreFailed(str(error)) from error


def _write_details(db: sqlite3.Connection, details: dict[str, Details]) -> None:
    counters = Counter[str]()
    for table_id, one in details.items():
        if one.over:
            db.execute("DELETE FROM open_tables WHERE table_id = ?", (table_id,))
            db.execute("DELETE FROM secrets WHERE table_id = ?", (table_id,))
        else:
            db.execute(
                "INSERT INTO open_tables (table_id, wake_at, opener) VALUES (?, ?, ?) ON CONFLICT (table_id)"
                " DO UPDATE SET wake_at = excluded.wake_at WHERE wake_at IS NOT excluded.wake_at",
                (table_id, one.wake_at, one.opener),
            )
        if one.secrets:
            db.execute("REPLACE INTO secrets VALUES (?, ?, ?)", (table_id, one.first, one.secrets))
        db.executemany("REPLACE INTO passes VALUES (?, ?, ?)", [(key, *grant) for key, grant in one.passes.items()])
        db.executemany("REPLACE INTO proofs VALUES (?, ?)", one.proofs.items())
        counters.update(one.counters)
    add = "INSERT INTO counters VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = value + excluded.value"
    db.executemany(add, counters.items())


def _prepare(db: sqlite3.Connection, visiting: bool) -> None:
    application, version = (db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version"))
    if application != _APPLICATION_ID and (version or db.execute("SELECT 1 FROM sqlite_master").fetchone()):
        raise sqlite3.DatabaseError("it is not a fairdice database")
    migrations = pending(version, SQLITE, visiting=visiting)
    db.execute("PRAGMA synchronous = FULL")
    if visiting:
        db.execute("BEGIN")
        return
    db.execute("PRAGMA journal_mode = WAL")
    # Some builds overwrite deleted rows, which doubles the journal's writes. No row holds a secret in the clear.
    db.execute("PRAGMA secure_delete = FAST")
    if migrations:
        stamps = f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {max(SQLITE)};"
        db.executescript(f"BEGIN; {migrations} {stamps} COMMIT;")
