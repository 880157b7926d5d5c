"""Those who wait for an opponent. Nothing of this is stored: a client that reconnects simply asks again."""

import time
from collections.abc import Callable, Collection
from typing import NamedTuple

from fairdice_protocol.log.errors import Code
from fairdice_protocol.messages import Offered, Player, Waiting
from fairdice_protocol.table.settings import Settings

from ..roles import Seat
from ..rooms.pending import Pending
from ..rooms.registry import Rooms
from .visitor import Visitor


class Waiter(NamedTuple):
    since: int
    digest: bytes  # Of the token.
    terms: str  # The settings' hash, or the id of the table that a rematch follows.
    player: Player
    seat: int | None  # A rematch keeps each player's seat.


class _Local(NamedTuple):
    """A waiter at this node."""

    waiter: Waiter
    visitor: Visitor
    settings: Settings
    opener: bytes | None


class Queue:
    def __init__(self, rooms: Rooms, pending: Pending) -> None:
        self.on_change: Callable[[], None] = lambda: None
        self._rooms = rooms
        self._pending = pending
        self._lines: dict[str, dict[Visitor, _Local]] = {}
        self._waiters: dict[Visitor, Waiter] = {}
        self._by_token: dict[bytes, Visitor] = {}
        self._remote_offers: set[tuple[str, int]] = set()  # Of a rematch: the table and the seat.

    @property
    def waiters(self) -> list[Waiter]:
        return list(self._waiters.values())

    def displace(self, digest: bytes) -> None:
        """A token holds one place, whatever its new claim is for."""
        if older := self._by_token.get(digest):
            older.peer.dismiss(Code.REPLACED, "a newer connection has taken this place in the queue")

    def join(self, visitor: Visitor, waiter: Waiter, settings: Settings, opener: bytes | None) -> None:
        local, line = _Local(waiter, visitor, settings, opener), self._lines.get(waiter.terms, {})
        if visitor.peer.gone:
            return
        if other := next((other for other in line.values() if _suits(waiter, other.waiter)), None):
            self._pair(local, other.waiter, other.visitor)
            return
        assert settings.timing is not None
        self._lines.setdefault(waiter.terms, {})[visitor] = local
        self._waiters[visitor], self._by_token[waiter.digest] = waiter, visitor
        visitor.dismiss_at(time.monotonic() + settings.timing.join_ms / 1000, (Code.NO_OPPONENT, "nobody came in time"))
        visitor.peer.send(Waiting())
        self._changed(waiter)

    def withdraw(self, visitor: Visitor) -> None:
        if waiter := self._waiters.pop(visitor, None):
            del self._by_token[waiter.digest], self._lines[waiter.terms][visitor]
            if not self._lines[waiter.terms]:
                del self._lines[waiter.terms]
            self._changed(waiter)

    def meet(self, remote: list[Waiter], seated: Collection[bytes]) -> None:
        """Pairs with other nodes' waiters. The newer of two does it, and a token's grant can be stored only once."""
        lines: dict[str, list[Waiter]] = {}
        for waiter in sorted(remote, key=lambda waiter: waiter.since):
            if not any(waiter.digest in taken for taken in (seated, self._by_token, self._pending.grants)):
                lines.setdefault(waiter.terms, []).append(waiter)
        for local in [local for line in self._lines.values() for local in line.values()]:
            ours, line = local.waiter, lines.get(local.waiter.terms, [])
            if ours.digest in seated:
                self.withdraw(local.visitor)
                local.visitor.open_again()
            elif other := next((one for one in line if one[:2] < ours[:2] and _suits(ours, one)), None):
                line.remove(other)
                self._pair(local, other, None)
        before, self._remote_offers = self._remote_offers, {(w.terms, w.seat) for w in remote if w.seat is not None}
        for table_id, _ in before ^ self._remote_offers:
            self.announce_offers(table_id)

    def offers(self, table_id: str) -> Offered:
        here = {local.waiter.seat for local in self._lines.get(table_id, {}).values()}
        first, second = (seat in here or (table_id, seat) in self._remote_offers for seat in (0, 1))
        return Offered((first, second))

    def announce_offers(self, table_id: str) -> None:
        if room := self._rooms.in_memory(table_id):
            for listener in room.listeners:
                if listener.seat is not None and "rematch" in listener.peer.notices:
                    listener.peer.send(self.offers(table_id))

    def _changed(self, waiter: Waiter) -> None:
        self.on_change()
        if waiter.seat is not None:
            self.announce_offers(waiter.terms)

    def _pair(self, local: _Local, other: Waiter, other_visitor: Visitor | None) -> None:
        room, dealer = self._rooms.open(local.settings)
        room.opener = local.opener
        both = [(other, other_visitor), (local.waiter, local.visitor)]
        for waiter, visitor in reversed(both) if local.waiter.seat == 0 else both:
            seat = Seat(dealer.seat(waiter.player.id, waiter.player.name, dealer.state.now))
            self._pending.grant(room, waiter.digest, seat)
            if visitor:
                self.withdraw(visitor)
                visitor.enter(room, seat)


def _suits(one: Waiter, other: Waiter) -> bool:
    return one.player.id != other.player.id and one.digest != other.digest
