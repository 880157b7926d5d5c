"""Opens a site's tables, and knows which site each belongs to."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime
from itertools import zip_longest

import msgspec

from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.site import Listing, Summary, milliseconds, moment
from fairdice_protocol.table.kind import TABLE
from fairdice_protocol.table.state import Table
from fairdice_protocol.tickets import Ticket

from ..config import wall_clock
from ..roles import SPECTATOR
from ..rooms.pending import Pending
from ..rooms.registry import Rooms
from ..rooms.reports import Reporter
from ..rooms.room import Room
from ..storage.base import StoreFailed
from ..storage.sites import SiteStore
from .grants import Grants, digest_of
from .locks import Locks

DISAGREES = Code.TICKET_DISAGREES, "that table exists with other settings or other players"

_SWEEP_SECONDS = 10


class Listings:
    def __init__(self, sites: SiteStore, rooms: Rooms, pending: Pending, grants: Grants, reporter: Reporter) -> None:
        self._sites = sites
        self._rooms = rooms
        self._pending = pending
        self._grants = grants
        self._reporter = reporter
        self._locks = Locks()

    async def find(self, table_id: str) -> Listing | None:
        """A `Summary` if the table's result is stored."""
        if (room := self._rooms.live.get(table_id)) and room.listing:
            return room.listing
        found = await self._sites.find(table_id)
        return None if found is None else msgspec.json.decode(found[0], type=Summary if found[1] else Listing)

    async def check_issuer(self, ticket: Ticket) -> Listing | None:
        """A UUID stands for itself, so one site can name another's table."""
        listing = await self.find(ticket.table_id)
        if listing and listing.issuer != ticket.iss:
            raise RuleError(*DISAGREES)
        return listing

    async def room_of(
        self, ticket: Ticket, load: Callable[[str], Awaitable[Room]], start_by: datetime | None = None
    ) -> tuple[Room, bool]:
        """With whether this call opened it, which a spectator's ticket or one without `players` never does."""
        async with self._locks[ticket.table_id]:
            try:
                room, is_new = await load(ticket.table_id), False
            except RuleError as error:
                if error.code is not Code.UNKNOWN_TABLE:
                    raise
                if ticket.role == "spectator" or not ticket.players:
                    raise RuleError(error.code, "the site has not opened that table, and this ticket cannot") from None
                room, is_new = self._open(ticket, start_by), True
            # Checked for a new one too, since another node may have opened it first.
            if not await self._grants.find(_terms(ticket) if ticket.players else digest_of("ticketed", room.id)):
                raise RuleError(*DISAGREES)
            if not await self.check_issuer(ticket) and ticket.players and room.kind is TABLE:
                await self.report(room, _listing(ticket, None))  # Release 0.1 opened it, and kept no ids.
            return room, is_new

    async def report(self, room: Room, listing: Listing) -> None:
        """For a table whose listing or result was not stored with its events."""
        if room.dealer and isinstance(table := room.dealer.state, Table):
            room.listing, room.report = listing, room.report or self._reporter.listed(table, listing)
        else:
            room.report = self._reporter.closed(await table_of(room), listing)
        self._pending.changed(room)

    async def keep_sweeping(self) -> None:
        while True:
            with suppress(StoreFailed):  # The committer reports a database that is away.
                await self._sites.number_results(wall_clock())  # Or a site's first read could find millions to number.
                for table_id, listing in await self._sites.unreported():
                    with suppress(RuleError):
                        if not (room := await self._rooms.get(table_id)).dealer:
                            await self.report(room, msgspec.json.decode(listing, type=Listing))
            await asyncio.sleep(_SWEEP_SECONDS)

    def _open(self, ticket: Ticket, start_by: datetime | None) -> Room:
        """It seats everyone."""
        room, dealer = self._rooms.open(ticket.terms, ticket.table_id)
        for player_id, name in zip_longest(ticket.player_ids, ticket.names, fillvalue=""):
            dealer.seat(player_id, name, dealer.state.now)
        self._pending.grant(room, digest_of("ticketed", room.id), SPECTATOR)
        self._pending.grant(room, _terms(ticket), SPECTATOR)
        if isinstance(table := dealer.state, Table):
            assert table.settings.timing is not None
            room.start_by = milliseconds(start_by) if start_by else table.now + table.settings.timing.join_ms
            room.listing = _listing(ticket, moment(room.start_by))
            room.report = self._reporter.listed(table, room.listing)
        return room


async def table_of(room: Room) -> Table:
    """The state of a table that has closed."""
    return await asyncio.to_thread(Table.replay, room.log.events, audit=False)


def _terms(ticket: Ticket) -> bytes:
    return digest_of("terms", " ".join([ticket.table_id, ticket.terms.digest(), *ticket.player_ids]))


def _listing(ticket: Ticket, start_by: datetime | None) -> Listing:
    first, second = map(str, ticket.players)
    return Listing(ticket.iss, str(ticket.table), (first, second), start_by)
