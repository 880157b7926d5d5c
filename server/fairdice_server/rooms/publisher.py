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
from .reports import Reporter
from .room import Room

logger = logging.getLogger(__name__)


type _Appended = tuple[Room, int, int, bytes]  # With the log's old length, its new length and the events' frames.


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
        reporter: Reporter,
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
        self._reporter = reporter
        self._metrics = metrics
        self._frame = frame
        self._collected: list[Room] = []
        self._appended: list[_Appended] = []
        self._unsent: list[_Appended] = []

    def collect(self) -> Batch:
        batch, shared, appended = Batch(), self._pending.shared, list[_Appended]()
        self._collected, self._appended, frame = list(self._pending.take_changed()), appended, self._frame
        for room in self._collected:
            dealer, first = room.dealer, room.stored
            events = room.log.events[first:]
            try:
                if room.listing:
                    self._reporter.note_new_events(room, room.listing)
                is_revised = dealer and dealer.revision != room.stored_revision
                if shared or is_revised or room.grants or room.report or room.is_leaving:
                    batch.attachments[room.id] = self._attachments(room, has_events=bool(events))
                if dealer and events:
                    if (end := first + len(events)) // LONG_LOG != first // LONG_LOG:
                        dealer.work_ahead()
                    batch.appends.append((room.id, first, events))
                    appended.append((room, first, end, frame(events)))
            except Exception as error:
                batch.attachments.pop(room.id, None)
                self._rooms.set_aside(room, error)
        return batch

    async def settle(self, batch: Batch, outcome: Outcome) -> None:
        lost, silent_since = outcome.lost, self._committer.committed_at
        collected, appended, self._collected, self._appended = self._collected, self._appended, [], []
        if outcome.rolled_back:
            logger.error("the database has lost commits, so every open table is ended: its next dice may be known")
            self._metrics.rollbacks.inc()
            for room in {*collected, *self._rooms.live.values()}:
                self._rooms.drop(room)
            appended = []
        self._unsent = [one for one in appended if one[0].id not in lost] if lost else appended
        for room, _, end, _ in self._unsent:
            room.stored = end
        if lost and not outcome.rolled_back:
            self.send()
            await self._reload([room for room in collected if room.id in lost])
        for table_id, attached in batch.attachments.items():
            self._pending.forget_grants(attached.grants)
            if attached.over and table_id not in lost:
                self._rooms.retire(table_id)
        if outcome.resumed and not outcome.rolled_back:
            await self._attendance.resume(silent_since, await self._committer.insist(self._store.outages))

    def send(self) -> None:
        unsent, self._unsent, now = self._unsent, [], self._committer.committed_at
        for room, first, end, frames in unsent:
            if (is_newer := room.kind.state.is_newer) and any(map(is_newer, room.log.events[first:end])):
                self._backlogs.send_to_all(room)  # Which spares the clients that cannot read them.
                continue
            tagged = None
            if now >= room.tag_due_at and room.listeners:
                tagged = frames + self._frame([room.next_tag(now)])
            if not room.publish(first, frames, tagged):
                self._backlogs.send_to_all(room)

    @property
    def is_behind(self) -> bool:
        return self._pending.has_stale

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
        attached.report, room.report = room.report, None
        return attached

    async def _reload(self, rooms: Collection[Room]) -> None:
        found = await self._committer.insist(self._store.read, {room.id: 0 for room in rooms})
        await asyncio.gather(*[self._rooms.rebuild(room, found.get(room.id)) for room in rooms])
