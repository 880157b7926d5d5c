"""What an operator does to a house's database, from outside the server."""

import asyncio
import os
import shutil
import tempfile
import time
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from fairdice_protocol.kinds import kind_of
from fairdice_protocol.log.errors import RuleError
from fairdice_protocol.log.state import LogState

from .config import CannotStart
from .storage.base import MOVED, Rows, Store, StoreFailed
from .storage.keys import Keys
from .storage.opening import open_store, sqlite_path


@asynccontextmanager
async def opened(data: Path, url: str | None, *, visiting: bool) -> AsyncIterator[Store]:
    store = await open_store(data, url, visiting=visiting)
    try:
        yield store
    finally:
        await store.close()


async def open_logs(store: Store) -> AsyncIterator[tuple[str, LogState | None]]:
    """Each open table and scene, or None where its log is damaged."""
    for table_id in await store.open_tables():
        if stored := (await store.read({table_id: 0})).get(table_id):
            try:
                yield table_id, kind_of(stored.events[0]).state.replay(stored.events, audit=False)
            except RuleError:
                yield table_id, None


async def end(store: Store, table_ids: Collection[str], patience: float) -> set[str]:
    """Leaves the order for a server, and gives the logs in which none has carried it out within the patience."""
    await store.order_ended(table_ids)
    give_up_at = time.monotonic() + patience
    while (left := (await store.due(0)).keys() & table_ids) and time.monotonic() < give_up_at:
        await asyncio.sleep(0.1)
    return left


async def back_up(data: Path, url: str | None, path: Path, *, even_if_moved: bool = False) -> int:
    """Writes an SQLite file, from either back end. Gives the number of logs that were open."""
    if path.exists() or not path.parent.is_dir():
        raise CannotStart(f"{path} exists already" if path.exists() else f"there is no folder {path.parent}")
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        async with (
            opened(data, url, visiting=True) as store,
            opened(data, f"sqlite:///{draft}", visiting=False) as copy,
        ):
            if not even_if_moved and MOVED in await store.settings():  # Or a timer would go on copying the old file.
                raise CannotStart("this house was moved to PostgreSQL; name its database with --database")
            await copy.load(_with_every_table_ordered_ended(_without_the_mark(store.dump())))
            count = len(await copy.open_tables())
        draft.chmod(0o600)
        os.replace(draft, path)
    return count


async def restore(path: Path, data: Path, keys: Path, url: str | None) -> int:
    """Gives the number of logs that were open. A server ends each before anyone can play at it."""
    with _working_copy(path) as draft:  # An older schema is migrated in the copy alone.
        async with opened(data, f"sqlite:///{draft}", visiting=False) as backup:
            if not await backup.settings():
                raise CannotStart(f"{path} is not a backup of a house")
            await Keys.check_against(keys, backup)
            async with opened(data, url, visiting=False) as store:
                await _check_empty(store)
                await store.load(_with_every_table_ordered_ended(backup.dump()))
                return len(await store.open_tables())


async def move(data: Path, keys: Path, source_url: str | None, url: str) -> int:
    """Open tables go on in the new database, so the old one is marked never to serve again."""
    path = sqlite_path(data, source_url)
    if path is None or not path.is_file() or sqlite_path(data, url):
        raise CannotStart("a move is from an SQLite file that exists, to postgresql://...")
    async with opened(data, source_url, visiting=False) as source, opened(data, url, visiting=False) as store:
        settings = await source.settings()
        await Keys.check_against(keys, source)
        await _check_empty(store)
        marked = settings | {MOVED: "yes"}
        await source.change_settings(settings, marked)  # First, so that no crash leaves two that can serve.
        try:
            await store.load(_without_the_mark(source.dump()))
        except StoreFailed:
            if not await store.settings():
                await source.change_settings(marked, settings)
            raise
        return len(await store.open_tables())


@contextmanager
def _working_copy(path: Path) -> Iterator[Path]:
    """A complaint about the copy names the original."""
    with tempfile.TemporaryDirectory() as folder:
        draft = shutil.copyfile(path, Path(folder, path.name))
        try:
            yield draft
        except CannotStart as error:
            raise CannotStart(str(error).replace(str(draft), str(path))) from None


async def _check_empty(store: Store) -> None:
    if await store.settings():
        raise CannotStart("the database to be written is in use by a house; give an empty one")


async def _without_the_mark(dump: AsyncIterator[Rows]) -> AsyncIterator[Rows]:
    async for name, rows in dump:
        yield name, [row for row in rows if row[0] != MOVED] if name == "house" else rows


async def _with_every_table_ordered_ended(dump: AsyncIterator[Rows]) -> AsyncIterator[Rows]:
    """Play has gone on since a copy was made, so the next dice of its open tables may be known."""
    async for name, rows in dump:
        yield name, [(key, wake_at, 1, opener) for key, wake_at, _, opener in rows] if name == "open_tables" else rows
