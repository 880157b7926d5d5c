"""The rooms that are in memory: opening a log, loading one from the store, and letting one go."""

import asyncio
import logging
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import batched
from weakref import WeakValueDictionary

import msgspec

from fairdice_protocol.kinds import kind_for, kind_of
from fairdice_protocol.log.digest import Log, heading_of
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.kind import HousePolicy
from fairdice_protocol.site import Listing, milliseconds

from ..metrics import Metrics
from ..pacer import Pacer
from ..storage.base import Store, Stored
from ..storage.batching import BatchedReader
from ..storage.committer import Committer
from ..storage.keys import Keys
from . import start
from .backlog import Backlogs
from .fair_time import FairTime
from .pending import Pending
from .room import Dealer, OpenRoom, Room
from .tags import Tagger

logger = logging.getLogger(__name__)

LONG_LOG = 2048  # Events. From here on, a dealer works ahead on the log's ending.
_REPLAYED_AT_A_TIME = 128
_DAMAGED = Code.UNAVAILABLE, "this table is damaged in the house's database"


class Archived(RuleError):
    """Not `unknown_table`, for which a client that saw the log would accuse the house."""

    def __init__(self) -> None:
        super().__init__(Code.TABLE_CLOSED, "this table has closed, and the house's operator has archived its record")


class Rooms:
    def __init__(
        self,
        store: Store,
        keys: Keys,
        committer: Committer,
        pending: Pending,
        fair_time: FairTime,
        backlogs: Backlogs,
        pacer: Pacer,
        metrics: Metrics,
        policy: HousePolicy,
        open_room: OpenRoom,
    ) -> None:
        self.live: dict[str, Room] = {}  # Those that have a dealer.
        self.damaged: set[str] = set()
        self.newly_damaged: set[str] = set()  # Not yet marked to end.
        self._closed: WeakValueDictionary[str, Room] = WeakValueDictionary()  # Kept while someone is reading.
        self._loading: dict[str, asyncio.Task[Room]] = {}
        self._reader = BatchedReader[str, Stored](lambda ids: store.read(dict.fromkeys(ids, 0)))
        self._pruned = BatchedReader[str, bool](store.read_pruned)
        self._taggers = {public: Tagger(keys.tag_key(public)) for public in keys.by_public}
        self._keys = keys
        self._policy = policy
        self._committer = committer
        self._pending = pending
        self._fair_time = fair_time
        self._backlogs = backlogs
        self._pacer = pacer
        self._metrics = metrics
        self._open_room = open_room

    def check_settings(self, settings: object) -> None:
        kind_for(settings).check_settings(settings, self._policy)

    def open(self, settings: object, table_id: str = "") -> tuple[Room, Dealer]:
        self.check_settings(settings)
        kind, key, now = kind_for(settings), self._keys.current, self._committer.decision_time()

        def begin_log(settings: object) -> Dealer:
            return kind.open(settings, key, secrets.token_bytes, now, table_id, self._policy)

        room = self._open_room(kind, settings, key, begin_log)
        room.tagger, room.used_at, self.live[room.id] = self._taggers[key.public], now, room
        self._pending.changed(room)
        assert room.dealer is not None
        return room, room.dealer

    def in_memory(self, table_id: str) -> Room | None:
        return self.live.get(table_id) or self._closed.get(table_id)

    async def get(self, table_id: str) -> Room:
        while (room := self.in_memory(table_id)) is None:
            if table_id in self.damaged:
                raise RuleError(*_DAMAGED)
            if table_id not in self._loading:
                self._loading[table_id] = asyncio.create_task(self._load(table_id))
            loaded = await asyncio.shield(self._loading[table_id])  # noqa: F841  # Keeps a closed room in memory.
        room.used_at, room.is_leaving = self._committer.now(), False
        return room

    def end(self, room: Room) -> None:
        """On the operator's behalf, with no score. Every game and round in it is revealed."""
        if room.dealer and room.dealer.state.deadline is not None:
            with self.containing(room):
                room.dealer.halt("operator", self._committer.now())
                self._pending.changed(room)
                logger.info("ending a table", extra={"table": room.id})

    @contextmanager
    def containing(self, room: Room) -> Iterator[None]:
        """An exception in the block sets that room aside, and goes no further."""
        try:
            yield
        except Exception as error:
            self.set_aside(room, error)

    def extend(self, room: Room, stored: Stored) -> None:
        """Follows what another node has decided."""
        assert room.dealer is not None
        try:
            for data in stored.events:
                room.dealer.state.read(data)
            room.dealer.secrets = room.dealer.secrets | self._keys.decrypt(room.id, stored.secrets)
        except Exception as error:
            self.set_aside(room, error)
            return
        room.learn_of(stored.take_overs)
        start.follow(room, stored.events)
        room.stored = len(room.log.events)
        self._backlogs.send_to_all(room)
        if not stored.is_open:
            self.retire(room.id)

    async def rebuild(self, room: Room, stored: Stored | None) -> None:
        """Throws away what was decided here, since another node got in first."""
        if stored is None or len(stored.events) < room.stored:
            self.drop(room)
            return
        try:
            fresh = await self._replay(stored)
        except Exception as error:
            self.set_aside(room, error)
            return
        self._pending.discard(room)
        self.live.pop(room.id, None)
        room.kind, room.key, room.log, room.dealer = fresh.kind, fresh.key, fresh.log, fresh.dealer
        self._take_up(room, stored)

    def retire(self, table_id: str) -> None:
        """The log's last event is stored."""
        if room := self.live.pop(table_id, None):
            if room.dealer and (failure := room.dealer.state.failure):
                logger.error("a table has closed whose referee raised an error or is missing", exc_info=failure)
            room.dealer = None
            self._closed[table_id] = room

    def evict(self, room: Room) -> None:
        """Lets an idle room leave memory, once the store knows when it must be woken."""
        room.is_leaving = True
        self._pending.changed(room)
        self._committer.after_commit(partial(self._let_go, room, len(room.log.events)))

    def drop(self, room: Room, why: str = "the house must read this table again; connect again") -> None:
        """Forgets the room, with all that was not stored, and sends its listeners away."""
        self._pending.discard(room)
        if self.live.get(room.id) is room:
            del self.live[room.id]
        room.dealer = None
        for listener in room.listeners:
            listener.peer.dismiss(Code.UNAVAILABLE, why)

    def set_aside(self, room: Room, error: Exception) -> None:
        """One log's trouble must not stop the others. It is refused until the next start, which ends it."""
        self._report_damage(room.id, error)
        self.drop(room, _DAMAGED[1])

    def stop(self) -> None:
        for task in self._loading.values():
            task.cancel()

    async def _load(self, table_id: str) -> Room:
        try:
            stored = await self._reader.get(table_id)
            if stored is None and await self._pruned.get(table_id):
                raise Archived
            try:
                room = stored and await self._replay(stored)
            except Exception as error:
                self._report_damage(table_id, error)
                raise RuleError(*_DAMAGED) from None
        finally:
            del self._loading[table_id]
        if opened_meanwhile := self.in_memory(table_id):
            return opened_meanwhile
        if stored is None or room is None:
            raise RuleError(Code.UNKNOWN_TABLE, "this house has no such table")
        if room.id != table_id:
            self._report_damage(table_id, ValueError("its first event is another log's"))
            raise RuleError(*_DAMAGED)
        if stored.attended and room.dealer and self._fair_time.outages:
            for seat in range(len(room.dealer.state.people)):
                self._fair_time.cut_off(room, seat, self._fair_time.outages[-1][0])
        self._take_up(room, stored)
        if room.dealer and not self._pending.shared:
            self._pending.changed(room)  # So that the store knows it to be in memory, should this server die.
        return room

    async def _replay(self, stored: Stored) -> Room:
        """Takes a log up where it stopped, with the same dice."""
        first, *rest = stored.events
        heading, kind = heading_of(first), kind_of(first)
        key = self._keys.by_public[heading.house_key]
        if not stored.is_open:
            return Room(heading.id, kind, key, Log(stored.events), None)
        state = kind.state(first, audit=False)
        dealer = kind.dealer(state, key, secrets.token_bytes, self._keys.decrypt(heading.id, stored.secrets))

        def read(events: tuple[bytes, ...]) -> None:
            for data in events:
                state.read(data)
            if len(rest) >= LONG_LOG:
                dealer.work_ahead()

        for part in batched(rest, _REPLAYED_AT_A_TIME, strict=False):
            await self._pacer.run(partial(read, part))
        return Room(heading.id, kind, key, state.log, dealer)

    def _take_up(self, room: Room, stored: Stored) -> None:
        room.tagger, room.stored_revision = self._taggers[room.key.public], -1
        room.learn_of(stored.take_overs)
        room.stored = len(stored.events)
        room.listing = listing = msgspec.json.decode(stored.listing, type=Listing) if stored.listing else None
        room.start_by = milliseconds(listing.start_by) if listing and listing.start_by and room.dealer else 0
        start.follow(room, stored.events)
        (self.live if room.dealer else self._closed)[room.id] = room
        self._backlogs.send_to_all(room)
        if stored.ordered:
            self.end(room)
        with self.containing(room):
            self._fair_time.give_back(room, 0)  # Outages only. Cut-off seats are settled when a clock is read.

    def _let_go(self, room: Room, length: int) -> None:
        if room.is_leaving and len(room.log.events) == length and self.live.get(room.id) is room:
            del self.live[room.id]
        elif room.dealer:
            room.is_leaving, room.stored_revision = False, -1
            self._pending.changed(room)  # It stays, so the store must be told that it is awake.

    def _report_damage(self, table_id: str, error: Exception) -> None:
        if table_id not in self.damaged:
            self.damaged.add(table_id)
            self.newly_damaged.add(table_id)
            self._metrics.set_aside.inc()
            logger.error("a table is damaged, and is set aside: %r", error, extra={"table": table_id})
