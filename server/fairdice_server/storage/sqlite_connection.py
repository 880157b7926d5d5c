"""A connection to an SQLite file, and statements with many rows."""

import asyncio
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import batched, chain
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import Any

from .base import StoreFailed
from .schemas import SQLITE, pending

ROWS_AT_A_TIME = 500

_APPLICATION_ID = int.from_bytes(b"dice")

type Statement = tuple[str, Sequence[Any]]
type _Job = tuple[asyncio.Future[Any], Callable[..., Any], tuple[Any, ...]]


class Connection:
    """A connection, with the one thread that uses it once it is prepared."""

    def __init__(self, path: Path, timeout: float) -> None:
        self.db = sqlite3.connect(path, timeout=timeout, autocommit=True, check_same_thread=False)
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._thread = Thread(target=self._work, name="fairdice-sqlite", daemon=True)
        self._thread.start()

    def call[T, *A](self, work: Callable[[*A], T], *arguments: *A) -> asyncio.Future[T]:
        """`run_in_executor` would do, but costs as much again as a small commit."""
        result: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._jobs.put((result, work, arguments))
        return result

    async def query(self, sql: str, *parameters: object) -> list[Any]:
        return await self.call(self.rows, [(sql, parameters)])

    def rows(self, statements: Iterable[Statement]) -> list[Any]:
        return [row for statement in statements for row in self.db.execute(*statement).fetchall()]

    def write(self, statements: list[Statement]) -> None:
        """All of them or none."""
        self.roll_back()  # A visitor's snapshot cannot be written to.
        try:
            self.rows(statements if len(statements) == 1 else [("BEGIN", ()), *statements, ("COMMIT", ())])
        finally:
            self.roll_back()

    def roll_back(self) -> None:
        if self.db.in_transaction:
            self.db.execute("ROLLBACK")

    def close(self) -> None:
        self._jobs.put(None)
        self._thread.join()
        self.db.close()

    def _work(self) -> None:
        for result, work, arguments in iter(self._jobs.get, None):
            try:
                value, error = work(*arguments), None
            except Exception as raised:
                value, error = None, StoreFailed(str(raised)) if isinstance(raised, sqlite3.Error) else raised
            with suppress(RuntimeError):  # The loop has closed.
                result.get_loop().call_soon_threadsafe(_finish, result, value, error)


def _finish(result: asyncio.Future[Any], value: object, error: Exception | None) -> None:
    if result.cancelled():
        return
    if error:
        result.set_exception(error)
    else:
        result.set_result(value)


def for_rows(sql: str, rows: Iterable[Sequence[Any]]) -> Iterator[Statement]:
    """The statement with all those rows in place of its `{}`, or several if they are many, or none."""
    for some in batched(rows, ROWS_AT_A_TIME, strict=False):
        marks = f"({','.join('?' * len(some[0]))})"
        yield sql.format(",".join([marks] * len(some))), list(chain.from_iterable(some))


def prepare(db: sqlite3.Connection, visiting: bool) -> bool:
    """Migrates the file. A visitor may not, and gets False if the file is an older release's."""
    application, version = (db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version"))
    if application != _APPLICATION_ID and (version or db.execute("SELECT 1 FROM sqlite_master").fetchone()):
        raise sqlite3.DatabaseError("it is not a fairdice database")
    migrations = pending(version, SQLITE, visiting=visiting and not version)
    db.execute("PRAGMA synchronous = FULL")
    if visiting:
        # Migrations so far only add tables, so empty stand-ins let a visitor copy the file before it is upgraded.
        db.executescript(f"{migrations.replace('CREATE TABLE', 'CREATE TEMP TABLE')} BEGIN;")
        return not migrations
    if not version:
        db.execute("PRAGMA auto_vacuum = INCREMENTAL")  # So that pruning can shrink the file. It cannot be set later.
    db.execute("PRAGMA journal_mode = WAL")
    # Some builds overwrite deleted rows, which doubles the journal's writes. No row holds a secret in the clear.
    db.execute("PRAGMA secure_delete = FAST")
    if migrations:
        stamps = f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {max(SQLITE)};"
        db.executescript(f"BEGIN; {migrations} {stamps} COMMIT;")
    return True
