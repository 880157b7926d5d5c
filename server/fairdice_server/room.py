"""A table or a scene in memory, with the connections that follow it."""

from typing import TYPE_CHECKING

from fairdice_protocol.log.dealer import LogDealer
from fairdice_protocol.log.digest import Log
from fairdice_protocol.log.signing import HouseKey, Receipt
from fairdice_protocol.log.state import LogState
from fairdice_protocol.messages import Presence
from fairdice_protocol.scene.dealer import SceneDealer

from .storage.base import NEVER, Pass

if TYPE_CHECKING:
    from .network.session import Session

_AT_ONCE_BYTES = 128 << 10
_NOBODY = frozenset[int]()


class Room:
    __slots__ = (
        "__weakref__", "dealer", "elsewhere", "epoch", "id", "key", "log", "opener", "passes", "seats", "sessions",
        "sleepy", "stored", "stored_revision", "take_overs", "used_at",
    )  # fmt: skip

    def __init__(self, table_id: str, key: HouseKey, log: Log, dealer: LogDealer[LogState] | None, stored: int) -> None:
        self.id = table_id
        self.key = key
        self.log = log
        self.dealer = dealer  # None once the log's last event is stored.
        self.stored = stored  # How many events are durable. No other event may leave this process.
        self.stored_revision = -1
        self.epoch = 0  # Rises when what was decided here and not yet stored is thrown away.
        self.passes: dict[bytes, Pass] = {}  # Issued, and not yet stored.
        self.opener: bytes | None = None
        self.sessions: list[Session] = []
        self.seats: dict[int, Session] = {}
        self.elsewhere = _NOBODY  # The seats that other nodes serve.
        self.take_overs: tuple[int, ...] = ()  # As last read from a shared store.
        self.used_at = 0
        self.sleepy = False  # About to leave memory.

    @property
    def wake_at(self) -> int:
        """When it needs attention even if nobody is connected."""
        dealer = self.dealer
        if isinstance(dealer, SceneDealer) and (number := dealer.state.awaited_beacon):
            return 1000 * dealer.state.chain.due(number)
        return (dealer and dealer.state.deadline) or NEVER

    def publish(self, first: int, count: int, frames: bytes) -> None:
        """Sends newly stored events, framed once for everyone. A session that lags catches up by itself."""
        if len(frames) > _AT_ONCE_BYTES:
            self.adopt(first + count)
            return
        self.stored = end = first + count
        for session in self.sessions:
            if session.cursor == first and session.writable:
                session.cursor = end
                try:  # noqa: SIM105  # Twice a roll, so neither `suppress` nor asking first is cheap enough.
                    session.transport.write(frames)
                except RuntimeError:  # uvloop's word for a socket that has just closed.
                    pass

    def was_taken_over_from(self, session: Session, seat: int) -> bool:
        return session.earlier_holders < self.take_overs.count(seat)

    def learn_of(self, take_overs: tuple[int, ...]) -> None:
        """Before any event that was read with them: an earlier holder would take its successor's for forged."""
        self.take_overs = take_overs
        for seat, session in list(self.seats.items()):
            if self.was_taken_over_from(session, seat):
                session.give_way()

    def adopt(self, stored: int) -> None:
        """Sends newly stored events to each session as fast as it reads them."""
        self.stored = stored
        for session in self.sessions:
            session.catch_up()

    def receipt(self, count: int) -> Receipt:
        count = min(count, self.stored)
        return self.key.receipt(self.id, count, self.log.digest(count))

    def presence(self) -> Presence:
        present = self.elsewhere.union(self.seats)
        return Presence(tuple(seat in present for seat in range(1 + max({1, *present}))))

    def announce_presence(self) -> None:
        presence = self.presence()
        for session in self.sessions:
            session.send(presence)
