"""The open tables: opening them, finding them, recovering them and keeping their time."""

import secrets
from weakref import WeakValueDictionary

from cryptography.exceptions import InvalidTag

from fairdice_protocol.table.dealer import Dealer
from fairdice_protocol.table.errors import Code, RuleError
from fairdice_protocol.table.log import Log
from fairdice_protocol.table.settings import Settings
from fairdice_protocol.table.state import CLOSED, Table

from .config import CannotStart
from .keys import Keys
from .ledger import Ledger, wall_clock
from .room import Room
from .storage.base import Store

_HEARTBEAT_MS = 500
_STALL_MS = 2000  # A longer gap between ticks means that the process or its machine was suspended.


class House:
    def __init__(self, store: Store, keys: Keys) -> None:
        self.store = store
        self.keys = keys
        self.rooms: dict[str, Room] = {}
        self.ledger = Ledger(store, keys, self.rooms, on_recovery=self._give_time_back)
        self._followed: WeakValueDictionary[str, Room] = WeakValueDictionary()  # Closed, but someone is reading.
        self._awake_at = wall_clock()

    async def recover(self) -> None:
        """Takes up every open table where it stopped, with the same dice."""
        for table_id, stored_secrets in (await self.store.open_tables()).items():
            try:
                table = Table.replay(await self.store.read_log(table_id), audit=False)
                key = self.keys.by_public[table.house_key]
                dealer = Dealer(table, key, secrets.token_bytes, self.keys.decrypt(table_id, stored_secrets))
            except KeyError:
                raise CannotStart(f"table {table_id} is open under a signing key that the key file lacks") from None
            except (RuleError, InvalidTag) as error:
                raise CannotStart(f"table {table_id} is damaged in the database: {error!r}") from None
            room = self.rooms[table_id] = Room(table_id, key, table.log, dealer, len(table.log.events))
            room.sealed = sum(game.seal is not None for game in table.games)
            room.proved = sum(game.ended is not None for game in table.games)
        self._awake_at = await self.store.last_heartbeat()
        self._give_time_back()

    def now(self) -> int:
        """The time for a new decision. Refuses while the store could not record one."""
        if self.ledger.failing:
            raise RuleError(Code.UNAVAILABLE, "the house cannot store anything just now; try again shortly")
        now = wall_clock()
        if now - self._awake_at > _STALL_MS:
            self._give_time_back()
        return now

    def open_table(self, settings: Settings) -> tuple[Room, Dealer]:
        dealer = Dealer.open(settings, self.keys.current, secrets.token_bytes, self.now())
        room = self.rooms[dealer.table.id] = Room(dealer.table.id, self.keys.current, dealer.table.log, dealer, 0)
        self.ledger.changed(room)
        return room, dealer

    async def room(self, table_id: str) -> Room:
        room = self.rooms.get(table_id) or self._followed.get(table_id)
        if room is None:
            events = await self.store.read_log(table_id)
            key = self.keys.by_public.get(Table(events[0]).house_key) if events else None
            if key is None:
                raise RuleError(Code.UNKNOWN_TABLE, "this house has no such table")
            room = self._followed[table_id] = Room(table_id, key, Log(events), None, len(events))
        return room

    def tick(self) -> None:
        """Ends the tables whose deadline has passed, whether or not anyone is connected."""
        if self.ledger.failing:
            return
        self._awake_at = now = self.now()
        for room in self.rooms.values():
            dealer = room.dealer
            if dealer is not None and (deadline := dealer.table.deadline) is not None and deadline <= now:
                dealer.halt("deadline", now)
                self.ledger.changed(room)
        if self.rooms and now - self.ledger.committed_at >= _HEARTBEAT_MS:
            self.ledger.heartbeat()

    def _give_time_back(self) -> None:
        since, self._awake_at = self._awake_at, wall_clock()
        for room in self.rooms.values():
            dealer = room.dealer
            if dealer is not None and dealer.table.phase is not CLOSED and dealer.pause(since, self._awake_at):
                self.ledger.changed(room)
