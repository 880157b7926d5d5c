"""Sends stored events to listeners that are behind, as fast as each reads them, so a slow reader costs no memory."""

from bisect import bisect
from functools import partial
from itertools import accumulate

from fairdice_protocol.log.errors import Code

from ..pacer import Pacer
from .room import Listener, Room
from .tags import time_of

_EVENTS_AT_A_TIME = 256
_BYTES_AT_A_TIME = 64 << 10


class Backlogs:
    def __init__(self, pacer: Pacer) -> None:
        self._pacer = pacer
        self._queued: set[Listener] = set()

    def send_to_all(self, room: Room) -> None:
        for listener in room.listeners:
            if listener.seat is None:  # There may be a thousand.
                self.send_soon(listener)
            else:
                self.send(listener)

    def send(self, listener: Listener) -> None:
        """One part now, and the rest in turn with other work."""
        room, peer = listener.room, listener.peer
        log, length = room.events_for(listener)
        if not (listener.is_attached and peer.writable and listener.cursor < length):
            return
        part = log[listener.cursor : min(listener.cursor + _EVENTS_AT_A_TIME, length)]
        if sum(map(len, part)) > _BYTES_AT_A_TIME:
            del part[1 + bisect(list(accumulate(map(len, part))), _BYTES_AT_A_TIME) :]
        if (is_newer := room.kind.state.is_newer) and not peer.notices and any(map(is_newer, part)):
            # Every later client asks for notices, and stops at an event that it does not know without accusing.
            peer.dismiss(Code.UNSUPPORTED_VERSION, f"this {room.kind.name} uses a newer feature; upgrade fairdice")
            return
        listener.cursor += len(part)
        if listener.wants_tags and room.dealer:
            part.append(room.tagger.notice(room.id, listener.cursor, time_of(part[-1])))
        peer.send_encoded(part)
        if listener.cursor < length:
            self.send_soon(listener)

    def send_soon(self, listener: Listener) -> None:
        if listener.peer.writable and listener not in self._queued:
            self._queued.add(listener)
            self._pacer.soon(partial(self._take_turn, listener))

    def send_tag(self, room: Room, now: int) -> None:
        """For events that went without one."""
        tag = room.next_tag(now)
        for listener in room.listeners:
            if listener.wants_tags and listener.peer.writable and listener.cursor == room.stored:
                listener.peer.send_encoded([tag])

    def _take_turn(self, listener: Listener) -> None:
        self._queued.discard(listener)
        self.send(listener)
