"""The default store: one SQLite file with one writer.

Indexing an event by its table costs about as much as the rest of a roll. So a commit adds a single row to an
append-only journal, whatever number of tables it touches, and now and then the journal is moved, in bulk, into
`segments`, which is indexed. Queries run on the event loop: requests that arrive during a flush form the next batch.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from ..config import CannotStart
from .base import Append, Batch, Pass, StoreFailed

SCHEMA_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"dice")
_JOURNAL_LIMIT = 20_000  # Rows and appends together. It bounds both start-up time and the pause for indexing.
_SCHEMA = f"""
    BEGIN;
    CREATE TABLE journal (id INTEGER PRIMARY KEY, at INTEGER NOT NULL, appends BLOB NOT NULL);
    CREATE TABLE segments (
        table_id TEXT NOT NULL, first INTEGER NOT NULL, events BLOB NOT NULL, PRIMARY KEY (table_id, first)
    );
    CREATE TABLE open_tables (table_id TEXT PRIMARY KEY, secrets BLOB NOT NULL) WITHOUT ROWID;
    CREATE TABLE passes (digest BLOB PRIMARY KEY, table_id TEXT NOT NULL, seat INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE proofs (game_id TEXT PRIMARY KEY, proof BLOB NOT NULL);
    CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE house (key_fingerprint TEXT NOT NULL);
    PRAGMA application_id = {_APPLICATION_ID};
    PRAGMA user_version = {SCHEMA_VERSION};
    COMMIT;
"""

_pack = msgspec.msgpack.Encoder().encode
_unpack = msgspec.msgpack.Decoder(list[Append]).decode


class SqliteStore:
    def __init__(self, path: Path) -> None:
        self._lock = FileLock(f"{path.resolve()}.lock", thread_local=False)
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise CannotStart(f"another server is already using {path}") from None
        self._unindexed: dict[str, tuple[int, list[bytes]]] = {}  # The journal, by table: first number and events.
        self._journal_size = 0
        self._last_row = 0
        try:
            self._db = _connect(path)
            for row, appends in self._db.execute("SELECT id, appends FROM journal ORDER BY id"):
                self._last_row = row
                self._remember(_unpack(appends))
        except sqlite3.Error as error:
            self._lock.release()
            raise CannotStart(f"cannot use {path}: {error}") from None

    async def commit(self, batch: Batch) -> None:
        if self._journal_size > _JOURNAL_LIMIT:
            self._index_journal()
        with self._transaction() as db:
            # REPLACE makes a retry safe when a commit reported a failure but reached the disk.
            db.execute("REPLACE INTO journal VALUES (?, ?, ?)", (self._last_row + 1, batch.at, _pack(batch.appends)))
            if batch.secrets or batch.closed:
                db.executemany("REPLACE INTO open_tables VALUES (?, ?)", batch.secrets.items())
                db.executemany("DELETE FROM open_tables WHERE table_id = ?", zip(batch.closed))
            if batch.passes:
                db.executemany("REPLACE INTO passes VALUES (?, ?, ?)", ((k, *v) for k, v in batch.passes.items()))
            if batch.proofs:
                db.executemany("REPLACE INTO proofs VALUES (?, ?)", batch.proofs.items())
            if batch.counters:
                add = (
                    "INSERT INTO counters VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = value + excluded.value"
                )
                db.executemany(add, batch.counters.items())
        self._last_row += 1
        self._remember(batch.appends)

    async def read_log(self, table_id: str) -> list[bytes]:
        log: list[bytes] = []
        for (events,) in self._query("SELECT events FROM segments WHERE table_id = ? ORDER BY first", table_id):
            log += events.split(b"\n")
        first, recent = self._unindexed.get(table_id, (len(log), []))
        return log[:first] + recent

    async def read_pass(self, digest: bytes) -> Pass | None:
        rows = self._query("SELECT table_id, seat FROM passes WHERE digest = ?", digest)
        return Pass(*rows[0]) if rows else None

    async def read_proof(self, game_id: str) -> bytes | None:
        rows = self._query("SELECT proof FROM proofs WHERE game_id = ?", game_id)
        return rows[0][0] if rows else None

    async def read_counters(self) -> dict[str, int]:
        return dict(self._query("SELECT name, value FROM counters"))

    async def open_tables(self) -> dict[str, bytes]:
        return dict(self._query("SELECT table_id, secrets FROM open_tables"))

    async def last_heartbeat(self) -> int:
        return int(self._query("SELECT coalesce(max(at), 0) FROM journal")[0][0])

    async def key_fingerprint(self) -> str | None:
        rows = self._query("SELECT key_fingerprint FROM house")
        return rows[0][0] if rows else None

    async def set_key_fingerprint(self, fingerprint: str) -> None:
        with self._transaction() as db:
            db.execute("INSERT INTO house VALUES (?)", (fingerprint,))

    async def close(self) -> None:
        self._db.close()
        self._lock.release()

    def _remember(self, appends: list[Append]) -> None:
        unindexed = self._unindexed
        for table_id, first, events in appends:
            if table_id in unindexed:
                unindexed[table_id][1].extend(events)
            else:
                unindexed[table_id] = first, [*events]
        self._journal_size += 1 + len(appends)

    def _index_journal(self) -> None:
        segments = ((table_id, first, b"\n".join(events)) for table_id, (first, events) in self._unindexed.items())
        with self._transaction() as db:
            db.executemany("REPLACE INTO segments VALUES (?, ?, ?)", segments)
            # The last row stays, emptied, for its heartbeat.
            db.execute("DELETE FROM journal WHERE id < ?", (self._last_row,))
            db.execute("UPDATE journal SET appends = ?", (_pack([]),))
        self._unindexed.clear()
        self._journal_size = 0

    def _query(self, sql: str, *parameters: object) -> list[Any]:
        try:
            return self._db.execute(sql, parameters).fetchall()
        except sqlite3.Error as error:
            raise StoreFailed(str(error)) from error

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._db:
                yield self._db
        except sqlite3.Error as error:
            raise StoreFailed(str(error)) from error


def _connect(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=0.1)
    try:
        application, version = (
            db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version")
        )
        is_new = db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0] == 0
        if not is_new and application != _APPLICATION_ID:
            raise sqlite3.DatabaseError("it is not a fairdice database")
        if not is_new and version != SCHEMA_VERSION:
            raise sqlite3.DatabaseError(f"its schema is version {version}, and this release knows {SCHEMA_VERSION}")
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = FULL")
        # Some builds overwrite deleted rows, which doubles the journal's writes. No row holds a secret in the clear.
        db.execute("PRAGMA secure_delete = FAST")
        if is_new:
            db.executescript(_SCHEMA)
    except sqlite3.Error:
        db.close()
        raise
    return db
