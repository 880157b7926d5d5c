"""Between the rooms and the committer: makes each batch, and sends its events once it is durable."""

import asyncio
import logging
from collections.abc import Callable, Collection

from ..metrics import Metrics
from ..storage.base import NEVER, Attachments, Batch, Outcome, Store
from ..storage.committer import Committer
from ..storage.keys import Keys
from .attendance import Attendance
from .backlog import Backlogs
from .pending import Pending
from .registry import LONG_LOG, Rooms
from .room import Room

logger = logging.getLogger(__name__)

_AT_ONCE_BYTES = 128 << 10
_AT_ONCE_LISTENERS = 50


class Publisher:
    def __init__(
        self,
        store: Store,
        keys: Keys,
        committer: Committer,
        pending: Pending,
        rooms: Rooms,
        attendance: Attendance,
        backlogs: Backlogs,
        metrics: Metrics,
        frame: Callable[[list[bytes]], bytes],
    ) -> None:
        self._store = store
        self._keys = keys
        self._committer = committer
        self._pending = pending
        self._rooms = rooms
        self._attendance = attendance
        self._backlogs = backlogs
        self._metrics = metrics
        self._frame = frame
        self._collected: list[Room] = []
        self._appended: list[tuple[Room, int]] = []  # For each of the batch's appends, with its last event's time.

    def collect(self) -> Batch:
        batch, shared, appended = Batch(), self._pending.shared, list[tuple[Room, int]]()
        self._collected, self._appended = list(self._pending.take_changed()), appended
        for room in self._collected:
            dealer, first = room.dealer, room.stored
            events = room.log.events[first:]
            try:
                if shared or room.grants or room.is_leaving or (dealer and dealer.revision != room.stored_revision):
                    batch.attachments[room.id] = self._attachments(room, has_events=bool(events))
                if dealer and events:
                    if first % LONG_LOG + len(events) >= LONG_LOG:
                        dealer.work_ahead()
                    batch.appends.append((room.id, first, events))
                    appended.append((room, dealer.state.now))
            except Exception as error:
                batch.attachments.pop(room.id, None)
                self._rooms.set_aside(room, error)
        return batch

    async def publish(self, batch: Batch, outcome: Outcome) -> None:
        lost, silent_since = outcome.lost, self._committer.committed_at
        if outcome.rolled_back:
            logger.error("the database has lost commits, so every open table is ended: its next dice may be known")
            self._metrics.rollbacks.inc()
            for room in {*self._collected, *self._rooms.live.values()}:
                self._rooms.drop(room)
        else:
            self._send(batch, lost)
            if lost:
                await self._reload([room for room in self._collected if room.id in lost])
        for table_id, attached in batch.attachments.items():
            self._pending.forget_grants(attached.grants)
            if attached.over and table_id not in lost:
                self._rooms.retire(table_id)
        self._collected, self._appended = [], []
        if outcome.resumed and not outcome.rolled_back:
            await self._attendance.resume(silent_since, await self._committer.insist(self._store.outages))

    async def catch_up(self) -> None:
        if not (stale := self._pending.take_stale()):
            return
        found = await self._committer.insist(self._store.read, {room.id: room.stored for room in stale})
        behind = [room for room in stale if room.id in found and room.dealer]
        overtaken = [room for room in behind if len(room.log.events) > room.stored]
        for room in behind:
            if len(room.log.events) == room.stored:
                self._rooms.extend(room, found[room.id])
        if overtaken:
            await self._reload(overtaken)

    def _attachments(self, room: Room, *, has_events: bool) -> Attachments:
        dealer, wake_at = room.dealer, room.wake_at
        over = dealer is None or dealer.state.over
        is_in_memory_only = not (self._pending.shared or room.is_leaving or wake_at == NEVER)
        attached = Attachments(room.stored, None if is_in_memory_only else wake_at, over, room.opener)
        attached.take_overs = len(room.take_overs)
        if dealer and has_events and dealer.revision != room.stored_revision:
            room.stored_revision = dealer.revision
            if not over and (secrets := dealer.new_secrets()):
                attached.secrets = self._keys.encrypt(room.id, secrets)
            attached.proofs, attached.counters = dealer.products(room.stored)
        attached.grants, room.grants = room.grants, {}
        return attached

    def _send(self, batch: Batch, lost: Collection[str]) -> None:
        """Frames everything and then writes everything, which is kinder to the processor's caches."""
        frame, framed = self._frame, []
        for (room, at), (table_id, first, events) in zip(self._appended, batch.appends, strict=True):
            if table_id not in lost and room.dealer:
                room.stored = end = first + len(events)
                frames = frame(events)
                framed.append((room, first, end, frames, frames + frame([room.tagger.notice(table_id, end, at)])))
        for room, first, end, frames, tagged in framed:
            is_small = len(frames) <= _AT_ONCE_BYTES and len(room.listeners) <= _AT_ONCE_LISTENERS
            if not (is_small and room.publish(first, end, frames, tagged)):
                self._backlogs.send_to_all(room)

    async def _reload(self, rooms: Collection[Room]) -> None:
        found = await self._committer.insist(self._store.read, {room.id: 0 for room in rooms})
        await asyncio.gather(*[self._rooms.rebuild(room, found.get(room.id)) for room in rooms])
