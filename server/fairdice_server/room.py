"""A table in memory, with the connections that follow it."""

from typing import TYPE_CHECKING

from fairdice_protocol.table.dealer import Dealer
from fairdice_protocol.table.log import Log
from fairdice_protocol.table.messages import Presence
from fairdice_protocol.table.signing import HouseKey, Receipt

if TYPE_CHECKING:
    from .session import Session


class Room:
    __slots__ = (
        "__weakref__",
        "dealer",
        "id",
        "key",
        "log",
        "proved",
        "sealed",
        "seats",
        "sessions",
        "stored",
        "stored_revision",
    )

    def __init__(self, table_id: str, key: HouseKey, log: Log, dealer: Dealer | None, stored: int) -> None:
        self.id = table_id
        self.key = key
        self.log = log
        self.dealer = dealer  # None once the table's closing is stored.
        self.stored = stored  # How many events are durable. No other event may leave this process.
        self.stored_revision = -1
        self.sealed = 0  # How many games have been counted as sealed.
        self.proved = 0  # How many have had their proofs stored.
        self.sessions: list[Session] = []
        self.seats: list[Session | None] = [None, None]

    def publish(self, first: int, count: int, frames: bytes) -> None:
        """Sends newly stored events, framed once for everyone. A session that lags catches up by itself."""
        self.stored = end = first + count
        for session in self.sessions:
            if session.cursor == first and session.writable:
                session.cursor = end
                session.write(frames)

    def receipt(self, count: int) -> Receipt:
        count = min(count, self.stored)
        return self.key.receipt(self.id, count, self.log.digest(count))

    def presence(self) -> Presence:
        return Presence((self.seats[0] is not None, self.seats[1] is not None))

    def announce_presence(self) -> None:
        for session in self.sessions:
            session.send(self.presence())
