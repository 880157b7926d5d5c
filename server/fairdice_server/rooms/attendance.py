"""Who is in a room: letting a connection in, welcoming it, and noting when it leaves."""

from collections.abc import Callable, Collection, Mapping
from functools import partial

from fairdice_protocol.log.errors import Code
from fairdice_protocol.log.wire import Message, encode
from fairdice_protocol.messages import Welcome

from ..roles import SPECTATOR
from ..storage.base import RemoteSeat, Store
from ..storage.batching import BatchedReader
from ..storage.committer import Committer
from .backlog import Backlogs
from .fair_time import FairTime
from .pending import Pending
from .registry import Rooms
from .room import EMPTY, Listener, Peer, Room

_CONFIRMING_MS = 1000  # A socket that closed while the house was stalled is seen to have done so well within this.


class Attendance:
    def __init__(
        self,
        committer: Committer,
        pending: Pending,
        rooms: Rooms,
        fair_time: FairTime,
        backlogs: Backlogs,
        most_spectators: int,
        store: Store,
    ) -> None:
        self.on_change: Callable[[Room, int | None], None] = lambda room, seat: None  # Someone came or went.
        self._committer = committer
        self._pending = pending
        self._rooms = rooms
        self._fair_time = fair_time
        self._backlogs = backlogs
        self._most_spectators = most_spectators
        self._store = store
        self._remote_seats = BatchedReader[str, Mapping[int, RemoteSeat]](store.remote_seats)
        self._confirm_at: int | None = None

    async def look_up(self, room: Room) -> None:
        """Learns where the room's seats last were. A seat that returns needs this, to be given its time back."""
        if self._store.shared and room.dealer:
            asked_at = self._committer.now()
            self._fair_time.note_remote_seats(room, await self._remote_seats.get(room.id) or EMPTY, asked_at)

    async def look_up_all(self, rooms: Collection[Room]) -> None:
        if self._store.shared and rooms:
            asked_at = self._committer.now()
            found = await self._store.remote_seats([room.id for room in rooms])
            for room in rooms:
                self._fair_time.note_remote_seats(room, found.get(room.id, EMPTY), asked_at)

    def attach(self, listener: Listener, seen: int, welcomed: Callable[[], None], retry: Callable[[], None]) -> None:
        """The welcome waits for the commit, since the seat may not be stored yet. If it is lost, `retry` is called."""
        room, seat = listener.room, listener.seat
        if self._rooms.in_memory(room.id) is not room:  # It left memory while the store was being read.
            retry()
            return
        if seat is not None:
            other = room.seats.get(seat)
            if room.was_taken_over_from(listener.role) or (other and other.precedence > listener.precedence):
                listener.give_way()
                return
            room.seats[seat] = listener
            if other:
                other.give_way()
            self._fair_time.returned(room, seat)
            if room.start_by and room.dealer:
                self._fair_time.watch_start(room, room.dealer, self._committer.now())
        self._pending.mark_stale(room)
        self._pending.after_commit(room, partial(self._welcome, listener, seen, welcomed), retry)

    def detach(self, listener: Listener) -> None:
        room, seat = listener.room, listener.seat
        listener.is_attached, room.used_at = False, self._committer.now()
        room.listeners = [other for other in room.listeners if other is not listener]
        if seat is not None and room.seats.get(seat) is listener:
            del room.seats[seat]
            if not self._committer.is_fresh:
                self._fair_time.cut_off(room, seat, self._committer.committed_at)
            room.announce_presence()
            self.on_change(room, seat)
        elif not room.listeners:
            self.on_change(room, None)

    def go_on_sending(self, listener: Listener) -> None:
        """The other end is reading again."""
        listener.write = listener.peer.write
        if listener in listener.room.listeners:
            self._backlogs.send(listener)

    def tell_time(self, peer: Peer, room: Room | None) -> None:
        if "time" in peer.notices:
            peer.send(self._fair_time.time_notice(room))

    async def resume(self, silent_since: int, outages: list[tuple[int, int]]) -> None:
        """After this node has stalled. Its seats count as cut off until they prove to be still connected."""
        self._fair_time.outages = outages
        rooms = list(self._rooms.live.values())
        for room in rooms:
            for seat, listener in room.seats.items():
                listener.is_confirmed = False
                self._fair_time.cut_off(room, seat, silent_since)
        await self._committer.insist(self.look_up_all, rooms)
        now = self._committer.now()
        for room in list(self._rooms.live.values()):
            with self._rooms.containing(room):
                self._fair_time.give_back(room, now)
        self._confirm_at = now + _CONFIRMING_MS

    def confirm_seats(self, now: int) -> None:
        if self._confirm_at is not None and now >= self._confirm_at:
            self._confirm_at = None
            for room in list(self._rooms.live.values()):
                for seat, listener in list(room.seats.items()):
                    if not listener.is_confirmed:
                        listener.is_confirmed = True
                        with self._rooms.containing(room):
                            self._fair_time.returned(room, seat)
                        self.on_change(room, seat)

    def _welcome(self, listener: Listener, seen: int, welcomed: Callable[[], None]) -> None:
        room, peer = listener.room, listener.peer
        if not listener.is_attached:
            return
        if listener.role is SPECTATOR and len(room.listeners) - len(room.seats) >= self._most_spectators:
            peer.dismiss(Code.TOO_MANY_SPECTATORS, f"a table may have {self._most_spectators} spectators")
            return
        welcomed()
        _, length = room.events_for(listener)
        listener.cursor = min(seen, length)
        greeting: list[Message] = [
            Welcome(room.id, listener.seat, length, room.receipt(listener, seen) if seen else None)
        ]
        if "time" in peer.notices:
            greeting.append(self._fair_time.time_notice(room))
        peer.send_encoded([encode(message) for message in (*greeting, room.presence())])
        if listener.seat is not None:
            room.announce_presence()
        if not room.listeners and listener.cursor < length:  # Its backlog brings a tag, and nobody else needs one.
            room.tagged = room.stored
        room.listeners.append(listener)
        self.on_change(room, listener.seat)
        if listener.seat is None:
            self._backlogs.send_soon(listener)
        else:
            self._backlogs.send(listener)
