"""Finds out from a client's tag that the database has lost events, and ends the logs whose dice may be known."""

import logging
from itertools import batched

from ..metrics import Metrics
from ..storage.base import Store
from .pending import Pending
from .registry import Rooms
from .room import Room
from .tags import time_of

logger = logging.getLogger(__name__)

_READ_AT_A_TIME = 50


class Rollbacks:
    def __init__(self, store: Store, pending: Pending, rooms: Rooms, metrics: Metrics) -> None:
        self._store = store
        self._pending = pending
        self._rooms = rooms
        self._metrics = metrics
        self._handled_until = 0  # Every log that began by this time has been ended.

    async def check(self, room: Room, tag: str) -> None:
        """A false tag, or one for events that the log has, changes nothing."""
        reach = room.tagger.check(room.id, tag)
        if reach is None:
            return
        if reach.length > room.stored:
            await self._pending.bring_up_to_date(room)
        if self._rooms.in_memory(room.id) is not room:  # It was set aside meanwhile, and shows nothing.
            return
        if reach.length <= room.stored and time_of(room.log.events[reach.length - 1]) == reach.at:
            return
        if _began_by(room.log.events[0], reach.at):  # A ticket may have opened a new table with a lost one's id.
            self._rooms.end(room)
        if reach.at > self._handled_until:
            if not self._handled_until:
                why = "a client has proved that the database lost events; the tables that were open then are ended"
                logger.error(why, extra={"table": room.id})
                self._metrics.rollbacks.inc()
            before, self._handled_until = self._handled_until, reach.at
            try:
                await self._end_all_begun_by(reach.at)
            except BaseException:
                self._handled_until = before
                raise

    async def _end_all_begun_by(self, at: int) -> None:
        """Other logs may have lost events too. Later ones are spared, so an old tag is no way out of a new match."""
        for ids in batched(await self._store.open_tables(), _READ_AT_A_TIME, strict=False):
            found = await self._store.read(dict.fromkeys(ids, 0))
            doomed = [key for key, log in found.items() if not log.ordered and _began_by(log.events[0], at)]
            await self._store.order_ended(doomed)
            for room in filter(None, map(self._rooms.live.get, doomed)):
                self._rooms.end(room)


def _began_by(first_event: bytes, at: int) -> bool:
    try:
        return time_of(first_event) <= at
    except ValueError:  # The log is damaged, and will be set aside when it is loaded.
        return False
