"""Keeps a node in step with the others that share its database. Polling finds everything; notices only hurry it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from ..storage.base import StoreFailed
from ..storage.cluster_store import ClusterStore, Place
from ..storage.committer import Committer
from .attendance import Attendance
from .pending import Pending
from .room import Room

_POLL_SECONDS = 1.0
_SWEEP_SECONDS = 60.0
_ROOMS_IN_A_POLL = 400  # Commits wait for a poll, so many rooms are polled in parts, spread over the interval.
_MOST_PARTS = 25
_GATHER_SECONDS = 0.02


class Cluster:
    def __init__(
        self,
        store: ClusterStore,
        committer: Committer,
        pending: Pending,
        attendance: Attendance,
        live: dict[str, Room],
    ) -> None:
        self._store = store
        self._committer = committer
        self._pending = pending
        self._attendance = attendance
        self._live = live
        self._node = store.node
        self._followed: dict[str, Room] = {}  # The rooms with listeners here, as other nodes have been told.
        self._untold: dict[Room, set[int]] = {}  # Where someone has come or gone, with the seats concerned.
        self._unasked: set[Room] = set()  # Where seats may have been taken or left at other nodes.
        self._lobby_is_stale = False
        self._work = asyncio.Event()

    def note_change(self, room: Room, seat: int | None) -> None:
        self._untold.setdefault(room, set()).update(() if seat is None else (seat,))
        self._work.set()

    def look_up_soon(self, room: Room) -> None:
        self._unasked.add(room)
        self._pending.mark_stale(room)
        self._work.set()

    def share_lobby_soon(self) -> None:
        self._lobby_is_stale = True
        self._work.set()

    async def run(self, share_lobby: Callable[[], Awaitable[None]]) -> None:
        parts: list[list[str]] = []
        poll_at, sweep_at, interval = 0.0, 0.0, _POLL_SECONDS
        try:
            while True:
                self._work.clear()
                now = time.monotonic()
                if now >= poll_at:
                    if not parts:
                        parts, self._lobby_is_stale = self._parts(), True
                        interval = _POLL_SECONDS / len(parts)
                        with suppress(StoreFailed):
                            await self._store.listen(self._hear)
                    poll_at, part = now + interval, parts.pop()
                    self._hear("events", part)
                    self._hear("seats", part)
                with suppress(StoreFailed):  # The committer reports a database that is away.
                    await self._tell()
                    await self._ask()
                    if self._lobby_is_stale:
                        self._lobby_is_stale = False
                        await share_lobby()
                    if now >= sweep_at and self._committer.is_fresh:
                        sweep_at = now + _SWEEP_SECONDS
                        await self._store.sweep(self._committer.now())
                await asyncio.sleep(_GATHER_SECONDS)
                with suppress(TimeoutError):
                    async with asyncio.timeout(poll_at - time.monotonic()):
                        await self._work.wait()
        finally:
            self._store.close()

    def _parts(self) -> list[list[str]]:
        ids = list(self._live.keys() | self._followed.keys())
        count = min(len(ids) // _ROOMS_IN_A_POLL + 1, _MOST_PARTS)
        return [ids[first::count] for first in range(count)]

    def _hear(self, topic: str, table_ids: list[str]) -> None:
        if topic == "events":
            for room in filter(None, map(self._live.get, table_ids)):
                self._pending.mark_stale(room)
            return
        self._lobby_is_stale |= topic == "lobby"
        self._unasked.update(filter(None, map(self._followed.get, table_ids)))
        self._work.set()

    async def _tell(self) -> None:
        if not self._committer.is_fresh:  # Seats that left during a stall must stay on record under the old name.
            return
        if self._node != self._store.node:
            self._node = self._store.node
            self._untold = {room: set() for room in self._followed.values()} | self._untold
        untold, self._untold = self._untold, {}
        seats: dict[Place, int | None] = {}
        for room, numbers in untold.items():
            for seat in numbers:
                listener = room.seats.get(seat)
                if listener is None or listener.is_confirmed:
                    seats[room.id, seat] = listener.precedence if listener else None
        followed = {room.id: False for room in untold if self._followed.get(room.id) is room}
        followed |= {room.id: True for room in untold if room.listeners}
        try:
            if followed or seats:
                await self._store.tell(followed, seats)
        except StoreFailed:
            for room, numbers in untold.items():
                self._untold.setdefault(room, set()).update(numbers)
            raise
        for room in untold:
            if not followed.get(room.id, True):
                self._followed.pop(room.id, None)
            elif room.listeners and self._followed.get(room.id) is not room:
                self._followed[room.id] = room
                self.look_up_soon(room)  # For what happened before other nodes knew to tell this one.

    async def _ask(self) -> None:
        rooms, self._unasked = self._unasked, set()
        await self._attendance.look_up_all(rooms)
        for room in rooms:
            for seat, remote in room.remote_seats.items():
                # One that is not yet welcomed may be losing a race for the seat, and will then be told the true reason.
                listener = room.seats.get(seat)
                if listener and listener in room.listeners and listener.precedence < remote.precedence:
                    listener.give_way()
