"""Stored before sent: gathers what the tables decided, commits it in one transaction, and only then lets it out."""

import asyncio
import logging
import time
from collections.abc import Callable

from fairdice_protocol.table.dealer import Dealer
from fairdice_protocol.table.state import CLOSED
from fairdice_protocol.table.wire import encode

from .counters import counts_of
from .frames import text_frames
from .keys import Keys
from .room import Room
from .storage.base import Batch, Pass, Store, StoreFailed

logger = logging.getLogger(__name__)

# Commits are spaced out so that tables can share one. With few tables there is nobody to wait for.
_SPACING_PER_TABLE = 20e-6
_MAX_SPACING = 0.003
_RETRY_SECONDS = 0.25


def wall_clock() -> int:
    return time.time_ns() // 1_000_000


class Ledger:
    def __init__(self, store: Store, keys: Keys, rooms: dict[str, Room], on_recovery: Callable[[], None]) -> None:
        self.failing = False  # The store is refusing a batch. Nothing new may be decided until it takes it.
        self.committed_at = 0
        self.unstored_passes: dict[bytes, Pass] = {}
        self._store = store
        self._keys = keys
        self._rooms = rooms
        self._on_recovery = on_recovery
        self._changed: dict[Room, None] = {}
        self._callbacks: list[Callable[[], None]] = []
        self._heartbeat_due = False
        self._work = asyncio.Event()

    def changed(self, room: Room) -> None:
        if not self._changed:
            self._work.set()
        self._changed[room] = None

    def after_commit(self, callback: Callable[[], None]) -> None:
        """Runs once all that has been decided so far is durable and published."""
        self._callbacks.append(callback)
        self._work.set()

    def heartbeat(self) -> None:
        self._heartbeat_due = True
        self._work.set()

    async def flush(self) -> None:
        flushed = asyncio.Event()
        self.after_commit(flushed.set)
        await flushed.wait()

    async def run(self) -> None:
        while True:
            await self._work.wait()
            self._work.clear()
            began = time.monotonic()
            rooms, self._changed = self._changed, {}
            callbacks, self._callbacks = self._callbacks, []
            if rooms or self._heartbeat_due:
                await self._store_and_publish(rooms)
            for callback in callbacks:
                callback()
            spacing = min(_MAX_SPACING, _SPACING_PER_TABLE * len(self._rooms))
            if (pause := began + spacing - time.monotonic()) > 0.001:
                await asyncio.sleep(pause)

    async def _store_and_publish(self, rooms: dict[Room, None]) -> None:
        self._heartbeat_due = False
        batch = Batch(wall_clock(), passes=dict(self.unstored_passes))
        for room in rooms:
            batch.appends.append((room.id, room.stored, room.log.events[room.stored :]))
            dealer = room.dealer
            if dealer is not None and dealer.revision != room.stored_revision:
                self._add_other_rows(batch, room, dealer)
        await self._commit(batch)
        self.committed_at = batch.at
        for digest in batch.passes:
            del self.unstored_passes[digest]
        framed = [text_frames(events) for _, _, events in batch.appends]
        for room, (_, first, events), frames in zip(rooms, batch.appends, framed, strict=True):
            room.publish(first, len(events), frames)
        for table_id in batch.closed:
            self._rooms.pop(table_id).dealer = None

    def _add_other_rows(self, batch: Batch, room: Room, dealer: Dealer) -> None:
        """Secrets, proofs and counters go in the same transaction as the events that they belong to."""
        room.stored_revision = dealer.revision
        for game in dealer.table.games[room.proved :]:
            if game.seal and game.number > room.sealed:
                room.sealed = game.number
                batch.counters["sealed"] += 1
            if game.ended:
                room.proved += 1
                if proof := game.proof():
                    batch.proofs[game.id] = encode(proof)
                    batch.counters.update(counts_of(game))
        if dealer.table.phase is CLOSED:
            batch.closed.append(room.id)
        else:
            batch.secrets[room.id] = self._keys.encrypt(room.id, dealer.secrets)

    async def _commit(self, batch: Batch) -> None:
        """Keeps trying the same batch, so that a roll decided before the disk filled up is the roll made after."""
        while True:
            try:
                await self._store.commit(batch)
                break
            except StoreFailed as error:
                if not self.failing:
                    logger.error(
                        "cannot write to the database (%s); tables and their clocks wait until it works", error
                    )
                self.failing = True
                await asyncio.sleep(_RETRY_SECONDS)
        if self.failing:
            logger.warning("the database can be written again")
            self.failing = False
            self._on_recovery()
