"""Who may read a log, and what reading it counts against their address."""

import sys

from fairdice_protocol.log.errors import Code, RuleError

from ..config import Config
from ..rooms.registry import Rooms
from ..rooms.room import Room
from .addresses import Caller, DownloadAllowance
from .grants import Grants, digest_of
from .listings import Listings
from .tickets import TicketChecker

SEEN_ALL = sys.maxsize  # For a caller who will be sent none of the log.

_FEW_EVENTS, _FEW_BYTES = 256, 32 << 10  # A seat that has missed no more may reconnect even while in debt.


class Reading:
    def __init__(
        self, config: Config, rooms: Rooms, grants: Grants, tickets: TicketChecker, listings: Listings
    ) -> None:
        self._config = config
        self._rooms = rooms
        self._grants = grants
        self._tickets = tickets
        self._listings = listings

    def check_guests(self) -> None:
        if not self._config.admits_guests:
            raise RuleError(Code.TICKET_REQUIRED, "this house admits only the bearers of a site's tickets")

    async def as_spectator(self, caller: Caller, table_id: str, ticket: str | None, seen: int = 0) -> Room:
        """A site's table ids can be guessed, so its tables are shown only to the bearers of its tickets."""
        claims = self._tickets.check(ticket) if ticket is not None and self._config.takes_tickets else None
        if claims and claims.table_id == table_id:
            await self._listings.check_issuer(claims)
            return await self.load_and_charge(caller.viewing, table_id, seen)
        self.check_guests()
        room = await self.load_and_charge(caller.viewing, table_id, seen)  # First, or a ticket could open it meanwhile.
        if await self._grants.find(digest_of("ticketed", table_id)):
            raise RuleError(Code.TICKET_REQUIRED, "this table is shown only with a ticket from its site")
        return room

    async def load_and_charge(
        self, downloads: DownloadAllowance, table_id: str, seen: int = 0, *, lenient: bool = False
    ) -> Room:
        """Charges for the whole log if it has to be read from the store, and otherwise for what is to be sent."""
        if self._rooms.in_memory(table_id):
            room = await self._rooms.get(table_id)
            if len(room.log.events) - seen > (_FEW_EVENTS if lenient else 0):  # Before the sum: a refusal is free.
                downloads.check()
            if (size := room.log.size_from(seen)) > _FEW_BYTES:
                downloads.check()
            downloads.spend(size)
            return room
        async with downloads.turn:
            downloads.check()
            room = await self._rooms.get(table_id)
            downloads.spend(room.log.size_from(0))
        return room
