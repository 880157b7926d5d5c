"""A log in memory, and the connections that listen to it."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, Protocol

from fairdice_protocol.kinds import AnyKind
from fairdice_protocol.log.dealer import LogDealer
from fairdice_protocol.log.digest import Log
from fairdice_protocol.log.errors import Code
from fairdice_protocol.log.signing import HouseKey, Receipt
from fairdice_protocol.log.state import LogState
from fairdice_protocol.log.wire import Message
from fairdice_protocol.messages import Presence
from fairdice_protocol.site import Listing

from ..roles import Role, Seat
from ..storage.base import NEVER, Grant, RemoteSeat, Report
from .tags import TAG_INTERVAL_MS, Tagger, time_of

type Dealer = LogDealer[LogState]

EMPTY: Mapping[Any, Any] = MappingProxyType({})  # Shared, since most rooms never have anything in their own.
_CLOCK_BITS = 48
_AT_ONCE_BYTES = 128 << 10
_AT_ONCE_LISTENERS = 50


class Peer(Protocol):
    """The sending side of a connection."""

    writable: bool  # False while the other end is not reading, and once it has gone.
    gone: bool
    notices: frozenset[str]  # The optional notices that it asked for.
    write: Callable[[bytes], None]  # Takes frames. It may raise `RuntimeError` if the socket has just closed.

    def send(self, message: Message) -> None: ...

    def send_encoded(self, messages: list[bytes]) -> None: ...

    def dismiss(self, code: Code, message: str) -> None:
        """Sends that error and closes the connection."""


class Listener:
    """One connection's place in a room."""

    __slots__ = (
        "cursor", "is_attached", "is_confirmed", "peer", "precedence", "role", "room", "seat", "wants_tags", "write",
    )  # fmt: skip

    def __init__(self, room: Room, role: Role, peer: Peer, connected_at: int) -> None:
        self.room = room
        self.role = role
        self.seat = role.number if isinstance(role, Seat) else None
        self.peer = peer
        self.write = peer.write if peer.writable else None  # None while the other end is not reading.
        self.cursor = 0  # The number of the next event to send.
        self.is_attached = True
        self.is_confirmed = True  # False after the house has stalled, until it is known to be still there.
        self.wants_tags = "tag" in peer.notices
        # Of two connections for one seat, the later holder's has it, and then the newer.
        self.precedence = ((role.earlier_holders if isinstance(role, Seat) else 0) << _CLOCK_BITS) + connected_at

    def give_way(self) -> None:
        self.peer.dismiss(Code.REPLACED, "a newer connection has taken this seat")


class Room:
    __slots__ = (
        "__weakref__", "cut_off", "dealer", "epoch", "grants", "id", "is_leaving", "key", "kind", "listeners",
        "listing", "log", "looked_up_at", "opener", "remote_seats", "report", "seats", "start_by", "stored",
        "stored_revision", "tag_due_at", "tagged", "tagger", "take_overs", "used_at",
    )  # fmt: skip

    tagger: Tagger

    def __init__(self, table_id: str, kind: AnyKind, key: HouseKey, log: Log, dealer: Dealer | None) -> None:
        self.id = table_id
        self.kind = kind
        self.key = key
        self.log = log
        self.dealer = dealer  # None once the log's last event is stored.
        self.stored = 0  # How many events are durable. No other event may leave this process.
        self.stored_revision = -1
        self.epoch = 0  # Rises when what was decided here and not yet stored is thrown away.
        self.grants: dict[bytes, Grant] = {}  # Issued, and not yet handed to the store.
        self.opener: bytes | None = None  # A keyed hash of the address that opened it.
        self.listeners: list[Listener] = []  # Those that have been welcomed. Replaced, not changed, when one leaves.
        self.seats: dict[int, Listener] = {}
        self.cut_off: Mapping[int, int] = EMPTY  # The seats that a fault has disconnected, each with when it began.
        self.tagged = self.tag_due_at = 0  # The length that the latest tag covers, and when another may be sent.
        self.used_at = 0
        self.is_leaving = False  # About to leave memory.
        self.listing: Listing | None = None  # Of a site's table.
        self.report: Report | None = None  # For its site, and not yet handed to the store.
        self.start_by = 0  # Set while its clocks wait for both players, which they do until this time.
        # As last read from a shared store:
        self.take_overs: tuple[int, ...] = ()
        self.remote_seats: Mapping[int, RemoteSeat] = EMPTY  # Those at other nodes that are serving.
        self.looked_up_at = 0

    @property
    def wake_at(self) -> int:
        """When it needs attention even if nobody is connected."""
        if self.dealer is None:
            return NEVER
        return need.due if (need := self.dealer.need) else max(self.dealer.state.deadline or NEVER, self.start_by)

    @property
    def is_in_play(self) -> bool:
        return self.dealer is not None and not self.dealer.state.finished

    def events_for(self, listener: Listener) -> tuple[list[bytes], int]:
        """The events, and how many of them may be sent."""
        return self.log.events, self.stored

    def receipt(self, listener: Listener, count: int) -> Receipt:
        count = min(count, self.stored)
        return self.key.receipt(self.id, count, self.log.digest(count))

    def next_tag(self, now: int) -> bytes:
        """For all that is stored."""
        self.tagged, self.tag_due_at = self.stored, now + TAG_INTERVAL_MS
        return self.tagger.notice(self.id, self.stored, time_of(self.log.events[self.stored - 1]))

    def publish(self, first: int, frames: bytes, tagged_frames: bytes | None) -> bool:
        """Sends newly stored events, framed once for everyone. False if any listener is left to catch up."""
        reached_all, end = True, self.stored
        if len(frames) > _AT_ONCE_BYTES or len(self.listeners) > _AT_ONCE_LISTENERS:
            return False
        for listener in self.listeners:
            if listener.cursor == first and (write := listener.write):
                listener.cursor = end
                try:  # noqa: SIM105  # Twice a roll, so neither `suppress` nor asking first is cheap enough.
                    write(tagged_frames if tagged_frames and listener.wants_tags else frames)
                except RuntimeError:
                    pass
            else:
                reached_all = False
        return reached_all

    def was_taken_over_from(self, role: Role) -> bool:
        return isinstance(role, Seat) and role.earlier_holders < self.take_overs.count(role.number)

    def learn_of(self, take_overs: tuple[int, ...]) -> None:
        """Call it before sending events that were read with them: an earlier holder would take those for forged."""
        self.take_overs = take_overs
        for listener in list(self.seats.values()):
            if self.was_taken_over_from(listener.role):
                listener.give_way()

    def presence(self) -> Presence:
        present = {*self.seats, *self.remote_seats}
        return Presence(tuple(seat in present for seat in range(1 + max({1, *present}))))

    def announce_presence(self) -> None:
        presence = self.presence()
        for listener in self.listeners:
            listener.peer.send(presence)


type OpenRoom = Callable[[AnyKind, Any, HouseKey, Callable[[Any], Dealer]], Room]


def open_room(kind: AnyKind, settings: object, key: HouseKey, begin_log: Callable[[Any], Dealer]) -> Room:
    """Makes the room of a new log. The dishonest house replaces this function, and nothing else."""
    dealer = begin_log(settings)
    return Room(dealer.state.id, kind, key, dealer.state.log, dealer)
