"""What happens with nobody asking: time runs out, a beacon comes, an idle room leaves memory, a stored one wakes."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from itertools import batched

from fairdice_protocol.log.errors import RuleError

from ..storage.base import Store, StoreFailed
from ..storage.committer import Committer
from .attendance import Attendance
from .backlog import Backlogs
from .fair_time import FairTime
from .needs import Needs
from .pending import Pending
from .registry import Rooms
from .room import Dealer, Room
from .tags import TAG_INTERVAL_MS

_TICK_SECONDS = 0.25
_WAKING_SECONDS = 0.5
_CHECKED_AT_A_TIME = 500
_WOKEN_AT_A_TIME = 200


class Deadlines:
    def __init__(
        self,
        store: Store,
        committer: Committer,
        pending: Pending,
        rooms: Rooms,
        attendance: Attendance,
        fair_time: FairTime,
        backlogs: Backlogs,
        needs: Needs,
        linger_ms: int,
    ) -> None:
        self.on_overdue: Callable[[Room], None] = lambda room: None  # Its seats' nodes must be heard from first.
        self._store = store
        self._committer = committer
        self._pending = pending
        self._rooms = rooms
        self._attendance = attendance
        self._fair_time = fair_time
        self._backlogs = backlogs
        self._needs = needs
        self._linger_ms = linger_ms

    async def keep_checking(self) -> None:
        committer = self._committer
        try:
            while True:
                await asyncio.sleep(_TICK_SECONDS)
                committer.keep_beating()
                self._needs.forget_old_answers()
                if committer.is_fresh:
                    self._attendance.confirm_seats(committer.now())
                for rooms in batched(list(self._rooms.live.values()), _CHECKED_AT_A_TIME, strict=False):
                    if (now := committer.now()) <= committer.fresh_until:
                        self._check_each(rooms, now)
                    await asyncio.sleep(0)
        finally:
            self._needs.stop()

    async def keep_waking(self) -> None:
        """Loads the stored logs that need attention: for a deadline, a beacon or the operator's order."""
        rooms = self._rooms
        while True:
            with suppress(StoreFailed):  # The committer reports a database that is away.
                if damaged := list(rooms.newly_damaged):  # Their players cannot move, so must not lose on time.
                    await self._store.order_ended(damaged)
                    rooms.newly_damaged.difference_update(damaged)
                due = await self._store.due(self._committer.now())
                wanted = [key for key in due if key not in rooms.damaged and (due[key] or key not in rooms.live)]
                for some in batched(wanted, _WOKEN_AT_A_TIME, strict=False):
                    await asyncio.gather(*[self._wake(table_id, ordered=due[table_id]) for table_id in some])
            await asyncio.sleep(_WAKING_SECONDS)

    def _check_each(self, rooms: tuple[Room, ...], now: int) -> None:
        for room in rooms:
            try:
                if room.dealer and self._rooms.live.get(room.id) is room:
                    self._check(room, room.dealer, now)
            except Exception as error:
                self._rooms.set_aside(room, error)

    def _check(self, room: Room, dealer: Dealer, now: int) -> None:
        if room.tagged < room.stored and now >= dealer.state.now + TAG_INTERVAL_MS:
            self._backlogs.send_tag(room, now)
        if room.start_by:
            self._fair_time.watch_start(room, dealer, now)
        deadline = dealer.state.deadline
        if deadline is not None and deadline <= now and room.start_by <= now:
            self._enforce(room, dealer, now)
        elif dealer.need:
            if self._needs.meet(dealer, now):
                self._pending.changed(room)
        elif room.cut_off:
            self._fair_time.expire(room, now)
        elif room.used_at < now - self._linger_ms and not (room.listeners or room.seats or room.is_leaving):
            self._rooms.evict(room)

    def _enforce(self, room: Room, dealer: Dealer, now: int) -> None:
        self._fair_time.give_back(room, now)
        deadline = dealer.state.deadline or 0
        if deadline <= self._fair_time.served_until(room):
            dealer.halt("deadline", now)
            self._pending.changed(room)
        elif deadline <= now:
            self._committer.heartbeat()
            self.on_overdue(room)

    async def _wake(self, table_id: str, *, ordered: bool) -> None:
        with suppress(RuleError, StoreFailed):
            await self._committer.recover_from_stall()
            room = await self._rooms.get(table_id)
            if ordered:
                self._rooms.end(room)
            self._pending.changed(room)
