"""The open tables and scenes: opening them, finding them, keeping their time and letting them leave memory."""

import asyncio
import logging
import secrets
from bisect import bisect_right
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from operator import itemgetter
from weakref import WeakValueDictionary

from cryptography.exceptions import InvalidTag

from fairdice_protocol.log.dealer import LogDealer
from fairdice_protocol.log.digest import Log, heading_of
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.state import LogState
from fairdice_protocol.scene.dealer import SceneDealer
from fairdice_protocol.scene.settings import SceneSettings
from fairdice_protocol.scene.state import Scene
from fairdice_protocol.table.dealer import Dealer
from fairdice_protocol.table.settings import Settings
from fairdice_protocol.table.state import Table
from fairdice_protocol.tabletop.drand import trusting

from .beacons import Relays
from .config import Config
from .drawing import Drawer
from .keys import Keys
from .ledger import Ledger
from .metrics import Metrics
from .room import Room
from .storage.base import Store, Stored, StoreFailed

logger = logging.getLogger(__name__)

_HEARTBEAT_MS = 500
_WAKING_SECONDS = 0.5


class House:
    def __init__(self, config: Config, store: Store, keys: Keys) -> None:
        self.config = config
        self.clock = config.clock
        self.store = store
        self.keys = keys
        self.rooms: dict[str, Room] = {}
        self.ledger = Ledger(self)
        self.metrics = Metrics()
        self.drawer = Drawer(Relays(config.relays))
        self.on_seating: Callable[[Room, int | None], None] = lambda room, seat: None
        self._chains = trusting(config.beacon_key)
        self._followed: WeakValueDictionary[str, Room] = WeakValueDictionary()  # Over, but someone is reading.
        self._outages: list[tuple[int, int]] = []
        self._damaged: set[str] = set()

    def now(self) -> int:
        """The time for a new decision. Refuses while the store could not record one."""
        if self.ledger.failing:
            raise RuleError(Code.UNAVAILABLE, "the house cannot store anything just now; try again shortly")
        return self.clock()

    async def come_round(self) -> None:
        """After a stall, waits until the clocks have been given the lost time."""
        if self.now() > self.ledger.fresh_until:
            self.ledger.heartbeat()
            await self.ledger.flush()

    def check_terms(self, settings: Settings | SceneSettings) -> None:
        most = self.config.limits.chain_links
        if isinstance(settings, Settings) and settings.scheme == "blind" and settings.max_rolls > most:
            raise RuleError(Code.TOO_LARGE, f"at this house a blind game has a maxRolls of at most {most}")

    def open(self, settings: Settings | SceneSettings, table_id: str = "") -> tuple[Room, LogDealer[LogState]]:
        self.check_terms(settings)
        key, now = self.keys.current, self.now()
        dealer: LogDealer[LogState]
        if isinstance(settings, Settings):
            dealer = Dealer.open(settings, key, secrets.token_bytes, now, table_id)
        else:
            dealer = SceneDealer.found(
                settings, self._chains[settings.chain].key, key, secrets.token_bytes, now, table_id
            )
        room = self.rooms[dealer.state.id] = Room(dealer.state.id, key, dealer.state.log, dealer, 0)
        room.used_at = now
        self.ledger.changed(room)
        return room, dealer

    def in_memory(self, table_id: str) -> Room | None:
        return self.rooms.get(table_id) or self._followed.get(table_id)

    async def room(self, table_id: str) -> Room:
        room = self.in_memory(table_id)
        if room is None:
            stored = (await self.store.read({table_id: 0})).get(table_id)
            room = self.in_memory(table_id)  # Another caller may have been quicker.
        if room is None:
            if stored is None:
                raise RuleError(Code.UNKNOWN_TABLE, "this house has no such table")
            room = Room(table_id, self.keys.current, Log(), None, 0)
            self._restore(room, stored)
        room.used_at = self.clock()
        return room

    def end(self, room: Room) -> None:
        """On the operator's behalf. Every game and round in it is revealed."""
        if room.dealer and room.dealer.state.deadline is not None:
            room.dealer.halt("operator", self.clock())
            self.ledger.changed(room)
            logger.info("ending a table", extra={"table": room.id})

    # For the ledger.

    def extend(self, room: Room, stored: Stored) -> None:
        """Follows what another node has decided."""
        assert room.dealer is not None
        for data in stored.events:
            room.dealer.state.read(data)
        room.dealer.secrets = room.dealer.secrets | self.keys.decrypt(room.id, stored.secrets)
        room.learn_of(stored.take_overs)
        room.adopt(len(room.log.events))
        if not stored.is_open:
            self.retire(room.id)

    def rebuild(self, room: Room, stored: Stored | None) -> None:
        """Throws away what was decided here, since another node got in first."""
        room.epoch += 1
        self.rooms.pop(room.id, None)
        room.dealer = None
        if stored:
            self._restore(room, stored)

    def retire(self, table_id: str) -> None:
        if room := self.rooms.pop(table_id, None):
            room.dealer = None
            self._followed[table_id] = room

    def give_time_back(self, outages: list[tuple[int, int]]) -> None:
        self._outages = outages
        for room in self.rooms.values():
            self._pause(room)

    # Time.

    def tick(self) -> None:
        """Ends what has run out of time and draws what has its beacon, whether or not anyone is connected."""
        ledger, now = self.ledger, self.clock()
        if now - ledger.committed_at >= _HEARTBEAT_MS or now < ledger.committed_at:
            ledger.heartbeat()
        if now > ledger.fresh_until:
            return
        idle_before = now - 1000 * self.config.linger
        for room in self.rooms.values():
            dealer = room.dealer
            assert dealer is not None
            deadline = dealer.state.deadline
            if deadline is not None and deadline <= now:
                if deadline <= ledger.committed_at:
                    dealer.halt("deadline", now)
                ledger.changed(room)
            elif type(dealer) is SceneDealer and dealer.state.awaited_beacon:
                if self.drawer.attend(dealer, now):
                    ledger.changed(room)
            elif room.used_at < idle_before and not (room.sessions or room.seats or room.sleepy):
                room.sleepy = True
                ledger.changed(room)
                ledger.after_commit(partial(self._let_go, room, room.used_at, len(room.log.events)))
        self.drawer.forget_old_answers()

    async def keep_waking(self) -> None:
        """Brings back the stored logs that need attention: for a deadline, a beacon or the operator's order."""
        while True:
            with suppress(StoreFailed):  # The ledger reports a database that is away.
                for table_id, ordered in (await self.store.due(self.clock())).items():
                    if table_id not in self._damaged and (ordered or table_id not in self.rooms):
                        await self._wake(table_id, ordered)
            await asyncio.sleep(_WAKING_SECONDS)

    async def _wake(self, table_id: str, ordered: bool) -> None:
        with suppress(RuleError):
            await self.come_round()
            room = await self.room(table_id)
            if ordered:
                self.end(room)
            self.ledger.changed(room)
        await asyncio.sleep(0)

    def _let_go(self, room: Room, used_at: int, length: int) -> None:
        room.sleepy, room.stored_revision = False, -1  # If it stays, its next change must say that it is awake.
        if (room.used_at, len(room.log.events)) == (used_at, length) and self.rooms.get(room.id) is room:
            del self.rooms[room.id]

    def _restore(self, room: Room, stored: Stored) -> None:
        """Takes a log up where it stopped, with the same dice."""
        try:
            heading = heading_of(stored.events[0])
            room.key = self.keys.by_public[heading.house_key]
            if stored.is_open:
                rest = room.key, secrets.token_bytes, self.keys.decrypt(room.id, stored.secrets)
                if heading.is_scene:
                    room.dealer = SceneDealer(Scene.replay(stored.events, audit=False), *rest)
                else:
                    room.dealer = Dealer(Table.replay(stored.events, audit=False), *rest)
        except (KeyError, RuleError, InvalidTag) as error:
            if room.id not in self._damaged:
                logger.error("a table is damaged in the database: %r", error, extra={"table": room.id})
            self._damaged.add(room.id)
            raise RuleError(Code.UNAVAILABLE, "this table is damaged in the house's database") from None
        room.log = room.dealer.state.log if room.dealer else Log(stored.events)
        room.stored_revision = -1
        room.learn_of(stored.take_overs)
        room.adopt(len(stored.events))
        (self.rooms if room.dealer else self._followed)[room.id] = room
        if stored.ordered:
            self.end(room)
        self._pause(room)

    def _pause(self, room: Room) -> None:
        if dealer := room.dealer:
            for since, until in self._outages[bisect_right(self._outages, dealer.state.now, key=itemgetter(1)) :]:
                if dealer.pause(since, until):
                    self.ledger.changed(room)
