"""Stored before sent: gathers what the rooms decided, commits it in one transaction, and only then lets it out."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Collection
from typing import TYPE_CHECKING

from .details import details_of
from .network.frames import text_frames
from .room import Room
from .storage.base import STALL_MS, Batch, Outcome, Pass, StoreFailed

if TYPE_CHECKING:
    from .house import House


logger = logging.getLogger(__name__)

# Commits are spaced out so that tables can share one. With few at play there is nobody to wait for.
_SPACING_PER_TABLE = 20e-6
_MAX_SPACING = 0.003
_AT_PLAY_SECONDS = 0.5
_RETRY_SECONDS = 0.25


class Ledger:
    def __init__(self, house: House) -> None:
        self.failing = False  # The store is refusing a batch. Nothing new may be decided until it takes it.
        self.committed_at = 0  # All time lost before this has been given back.
        self.fresh_until = 0  # After this, a decision must wait for a commit to show whether time was lost.
        self.unstored_passes: dict[bytes, Pass] = {}
        self._house = house
        self._store = house.store
        self._changed: dict[Room, None] = {}
        self._stale: dict[Room, None] = {}
        self._callbacks: list[Callable[[], None]] = []
        self._after_rest: list[Callable[[], None]] | None = None  # None unless it is resting between commits.
        self._heartbeat_due = False
        self._work = asyncio.Event()

    def changed(self, room: Room) -> None:
        if not self._changed:
            self._work.set()
        self._changed[room] = None

    def issue(self, room: Room, digest: bytes, seat: int) -> None:
        self.unstored_passes[digest] = room.passes[digest] = Pass(room.id, seat)
        self.changed(room)

    def refresh(self, room: Room) -> None:
        """Looks for events that other nodes have stored."""
        if self._store.shared and room.dealer:
            self._stale[room] = None
            self._work.set()

    def after_commit(self, callback: Callable[[], None]) -> None:
        """Runs once all that has been decided so far is durable and published, or has been thrown away."""
        self._callbacks.append(callback)
        self._work.set()

    def before_next_commit(self, work: Callable[[], None]) -> None:
        """No answer can leave before that commit, so work that waits for it is done in bulk and is no later for it."""
        if self._after_rest is None:
            asyncio.get_running_loop().call_soon(work)
        else:
            self._after_rest.append(work)

    def confirm(self, room: Room, then: Callable[[], None] | None, otherwise: Callable[[], None]) -> None:
        """After the commit: `otherwise` if another node got in first, so that the decision must be made again."""
        epoch = room.epoch
        self.after_commit(lambda: otherwise() if room.epoch != epoch else then() if then else None)

    def heartbeat(self) -> None:
        self._heartbeat_due = True
        self._work.set()

    async def flush(self) -> None:
        flushed = asyncio.Event()
        self.after_commit(flushed.set)
        await flushed.wait()

    async def bring_up_to_date(self, room: Room) -> None:
        """Waits for whatever other nodes have stored."""
        if self._store.shared and room.dealer:
            self.refresh(room)
            await self.flush()

    async def begin(self) -> None:
        """The first commit. It raises `StoreFailed`, where later ones wait."""
        batch = Batch(self._house.clock())
        await self._store.commit(batch)
        self._house.give_time_back(await self._store.outages())
        self.committed_at, self.fresh_until = batch.at, batch.at + STALL_MS

    async def run(self) -> None:
        at_play, were_at_play, counted_at = set[Room](), 0, 0.0
        while True:
            await self._work.wait()
            self._work.clear()
            began = time.monotonic()
            rooms, self._changed = self._changed, {}
            stale, self._stale = self._stale, {}
            callbacks, self._callbacks = self._callbacks, []
            if rooms or self._heartbeat_due:
                await self._store_and_publish(rooms)
            if stale:
                await self._catch_up(stale)
            for callback in callbacks:
                try:
                    callback()
                except Exception:  # One connection's trouble must not stop every table.
                    logger.exception("an internal error, while answering a connection")
            at_play.update(rooms)
            if began > counted_at + _AT_PLAY_SECONDS:
                at_play, were_at_play, counted_at = set(), len(at_play), began
            spacing = min(_MAX_SPACING, _SPACING_PER_TABLE * max(len(at_play), were_at_play))
            if (pause := began + spacing - time.monotonic()) > 0.001:
                await self._rest(pause)

    async def _rest(self, seconds: float) -> None:
        self._after_rest = waiting = list[Callable[[], None]]()
        try:
            await asyncio.sleep(seconds)
        finally:
            self._after_rest = None
        for work in waiting:
            work()

    async def _store_and_publish(self, rooms: Collection[Room]) -> None:
        self._heartbeat_due = False
        house, shared, batch, appended = self._house, self._store.shared, Batch(), []
        for room in rooms:
            dealer, events = room.dealer, room.log.events[room.stored :]
            if events:
                batch.appends.append((room.id, room.stored, events))
                appended.append(room)
            if shared or room.passes or room.sleepy or (dealer and dealer.revision != room.stored_revision):
                batch.details[room.id] = details_of(room, events, house.keys, shared=shared)
        began = time.monotonic()
        lost, resumed = await self._insist(lambda: self._commit(batch))
        house.metrics.committed(batch, len(lost), time.monotonic() - began)
        framed = [text_frames(events) for _, _, events in batch.appends]
        for room, (_, first, events), frames in zip(appended, batch.appends, framed, strict=True):
            if room.id not in lost:
                room.publish(first, len(events), frames)
        if lost:
            await self._reload([room for room in rooms if room.id in lost])
        for table_id, details in batch.details.items():
            self._forget(details.passes)
            if details.over and table_id not in lost:
                house.retire(table_id)
        if resumed:
            house.give_time_back(await self._insist(self._store.outages))
        self.committed_at, self.fresh_until = batch.at, batch.at + STALL_MS

    async def _commit(self, batch: Batch) -> Outcome:
        batch.at = self._house.clock()
        return await self._store.commit(batch)

    async def _catch_up(self, rooms: Collection[Room]) -> None:
        found = await self._insist(lambda: self._store.read({room.id: room.stored for room in rooms}))
        behind = [room for room in rooms if room.id in found and room.dealer]
        overtaken = [room for room in behind if len(room.log.events) > room.stored]
        for room in behind:
            if len(room.log.events) == room.stored:
                self._house.extend(room, found[room.id])
        if overtaken:
            await self._reload(overtaken)

    async def _reload(self, rooms: Collection[Room]) -> None:
        found = await self._insist(lambda: self._store.read({room.id: 0 for room in rooms}))
        for room in rooms:
            self._forget(room.passes)
            room.passes = {}
            self._changed.pop(room, None)
            self._house.rebuild(room, found.get(room.id))

    def _forget(self, passes: Collection[bytes]) -> None:
        for digest in passes:
            self.unstored_passes.pop(digest, None)

    async def _insist[T](self, work: Callable[[], Awaitable[T]]) -> T:
        """Keeps trying, so that a roll decided before the disk filled up is the roll made after."""
        while True:
            try:
                result = await work()
                break
            except StoreFailed as error:
                if not self.failing:
                    logger.error("cannot write to the database (%s); tables and their clocks wait for it", error)
                self.failing, self.fresh_until = True, 0
                await asyncio.sleep(_RETRY_SECONDS)
        if self.failing:
            logger.warning("the database can be written again")
            self.failing = False
        return result
