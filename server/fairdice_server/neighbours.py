"""Keeps a node in step with the others that share its database. Polling finds everything; notices only hurry it."""

import asyncio
import time
from contextlib import suppress

import msgspec

from .house import House
from .lobby.queue import Queue, Waiter
from .room import Room
from .storage.base import StoreFailed
from .storage.company import Company, Place
from .storage.postgres import PostgresStore

_POLL_SECONDS = 1.0
_ROOMS_IN_A_POLL = 400  # Commits wait for a poll, so many rooms are polled in parts, spread over the interval.
_MOST_PARTS = 25
_GATHER_SECONDS = 0.02

_unpack = msgspec.msgpack.Decoder(list[Waiter]).decode


class Neighbours:
    def __init__(self, house: House, queue: Queue) -> None:
        assert isinstance(house.store, PostgresStore)
        self._company = Company(house.store)
        self._house = house
        self._queue = queue
        self._untold: dict[Place, Room] = {}  # Seats that have been taken or left here.
        self._unasked: set[str] = set()  # Logs whose seats may have been taken or left elsewhere.
        self._told_waiters: list[Waiter] = []
        self._work = asyncio.Event()
        house.on_seating = self._note_seating
        queue.on_change = self._work.set

    async def run(self) -> None:
        parts: list[list[str]] = []
        poll_at, interval = 0.0, _POLL_SECONDS
        try:
            with suppress(StoreFailed):
                await self._company.forget_the_long_dead()
            while True:
                self._work.clear()
                if (now := time.monotonic()) >= poll_at:
                    if not parts:
                        parts = self._parts()
                        interval = _POLL_SECONDS / len(parts)
                        with suppress(StoreFailed):
                            await self._company.listen(self._hear_news, self._hear_company)
                    poll_at, part = now + interval, parts.pop()
                    self._hear_news(part)
                    self._unasked.update(part)
                with suppress(StoreFailed):  # The ledger reports a database that is away.
                    await self._share_presence()
                    await self._share_waiters()
                await asyncio.sleep(_GATHER_SECONDS)
                with suppress(TimeoutError):
                    async with asyncio.timeout(poll_at - time.monotonic()):
                        await self._work.wait()
        finally:
            self._company.close()

    def _parts(self) -> list[list[str]]:
        ids = list(self._house.rooms)
        count = min(len(ids) // _ROOMS_IN_A_POLL + 1, _MOST_PARTS)
        return [ids[first::count] for first in range(count)]

    def _hear_news(self, table_ids: list[str]) -> None:
        for table_id in table_ids:
            if room := self._house.rooms.get(table_id):
                self._house.ledger.refresh(room)

    def _hear_company(self, table_ids: list[str]) -> None:
        self._unasked.update(table_ids)
        self._work.set()

    def _note_seating(self, room: Room, seat: int | None) -> None:
        if seat is not None:
            self._untold[room.id, seat] = room
        self._hear_company([room.id])

    async def _share_presence(self) -> None:
        untold, self._untold = self._untold, {}
        seated = {place: there.precedence for place, room in untold.items() if (there := room.seats.get(place[1]))}
        try:
            if untold:
                await self._company.tell_presence(seated, untold.keys() - seated)
        except StoreFailed:
            self._untold = untold | self._untold
            raise
        rooms = [room for key in self._unasked if (room := self._house.rooms.get(key)) and room.sessions]
        self._unasked.clear()
        found = await self._company.presence([room.id for room in rooms]) if rooms else {}
        for room in rooms:
            elsewhere = found.get(room.id, {})
            if elsewhere.keys() != room.elsewhere:
                room.elsewhere = frozenset(elsewhere)
                room.announce_presence()
            for seat, precedence in elsewhere.items():
                if seat in room.seats and room.seats[seat].precedence < precedence:
                    room.seats[seat].give_way()

    async def _share_waiters(self) -> None:
        ours = self._queue.waiters
        if ours != self._told_waiters:
            await self._company.tell_waiters(msgspec.msgpack.encode(ours))
            self._told_waiters = ours
        if ours:
            theirs = [waiter for waiting in await self._company.waiters() for waiter in _unpack(waiting)]
            seated = await self._company.issued([waiter.digest for waiter in ours + theirs])
            if not self._house.ledger.failing:
                self._queue.meet(theirs, seated)
