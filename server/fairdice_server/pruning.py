"""Moves old logs out of the database, into files that `fairdice verify` reads. The server may be running."""

import gzip
import os
import tempfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from fairdice_protocol.kinds import kind_of
from fairdice_protocol.log.errors import RuleError
from fairdice_protocol.log.record import Record
from fairdice_protocol.log.state import LogState
from fairdice_protocol.site import moment
from fairdice_protocol.table.state import Table

from .config import CannotStart, wall_clock
from .rooms.tags import time_of
from .storage.base import Store, Stored
from .storage.keys import Keys, sync_folder
from .storage.sites import SiteStore

_DAY_MS = 24 * 3600 * 1000


@dataclass
class Pruned:
    count: int = 0
    archive_bytes: int = 0
    damaged: list[str] = field(default_factory=list)  # These stay in the database.


async def prune(store: Store, key_file: Path, archive: Path, days: int) -> Pruned:
    """A log is deleted only once it has been checked and its file is durable, so it is safe to stop at any moment."""
    keys, pruned = await Keys.check_against(key_file, store), Pruned()
    closed_by = max(wall_clock(), (await store.read_clock()).latest) - days * _DAY_MS
    unreported = {table_id for table_id, _ in await SiteStore(store).unreported()}
    async for table_ids in store.closed_logs():
        logs = await store.read({table_id: 0 for table_id in table_ids if table_id not in unreported})
        states, folders = [], set[Path]()
        for table_id, stored in logs.items():
            try:
                state = _state_if_old(table_id, stored, closed_by)
            except RuleError, ValueError:
                pruned.damaged.append(table_id)
                continue
            if state:
                path = archive / f"{moment(state.now):%Y-%m}" / f"{table_id}.record.json.gz"
                _save(Record.of(stored.events, (), keys.successions), path)
                pruned.archive_bytes += path.stat().st_size
                states.append(state)
                folders.update((path.parent, archive, archive.parent))
        if states:
            for folder in folders:
                sync_folder(folder)
            games = [game.id for state in states if isinstance(state, Table) for game in state.games]
            await store.prune([state.id for state in states], games)
            pruned.count += len(states)
    return pruned


def _state_if_old(table_id: str, stored: Stored, closed_by: int) -> LogState | None:
    if stored.is_open or time_of(stored.events[-1]) > closed_by:
        return None
    state = kind_of(stored.events[0]).state.replay(stored.events)
    if state.id != table_id:
        raise ValueError("its first event is another log's")
    return state if state.over else None  # It may have closed only since this command came to the database.


def _save(record: Record, path: Path) -> None:
    path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.parent.mkdir(exist_ok=True)
    if path.exists():  # From a run that was cut short, or from before a restore.
        if _events_in(path) != record.events:
            raise CannotStart(f"{path} exists, and is not the database's record; move it, or give another --to")
        return
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".", delete_on_close=False) as draft:
        draft.write(gzip.compress(record.to_json(), mtime=0))
        draft.flush()
        os.fsync(draft.fileno())
        draft.close()
        os.replace(draft.name, path)


def _events_in(path: Path) -> list[str] | None:
    try:
        return msgspec.json.decode(gzip.decompress(path.read_bytes()), type=Record).events
    except gzip.BadGzipFile, EOFError, zlib.error, ValueError:
        return None
