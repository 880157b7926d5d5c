"""Admits those whose place is fixed already: by a token, by a token that they take over from, or by a ticket."""

from functools import partial

from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.requests import Claim
from fairdice_protocol.messages import Enter, Resume
from fairdice_protocol.table.kind import TABLE
from fairdice_protocol.table.state import Table
from fairdice_protocol.tickets import Ticket

from ..roles import HOST, SPECTATOR, Role, Seat
from ..rooms.attendance import Attendance
from ..rooms.pending import Pending
from ..rooms.registry import Rooms
from ..rooms.rollback import Rollbacks
from ..rooms.room import Room
from .grants import Grants, digest_of, holder_digest
from .listings import Listings
from .locks import Locks
from .reading import Reading
from .tickets import TicketChecker
from .visitor import Visitor

_MOST_HOLDERS = 50  # Of one seat, one after another.
_NO_SEAT = Code.UNKNOWN_TOKEN, "no seat belongs to that token"


class Holders:
    def __init__(
        self,
        rooms: Rooms,
        pending: Pending,
        attendance: Attendance,
        rollbacks: Rollbacks,
        grants: Grants,
        reading: Reading,
        tickets: TicketChecker,
        listings: Listings,
    ) -> None:
        self._rooms = rooms
        self._pending = pending
        self._attendance = attendance
        self._rollbacks = rollbacks
        self._grants = grants
        self._reading = reading
        self._tickets = tickets
        self._listings = listings
        self._table_locks = Locks()

    async def resume(self, visitor: Visitor, claim: Claim) -> bool:
        """False if the token is new."""
        grant = await self._grants.find(digest_of("token", claim.token))
        if grant is None:
            if claim.seen:
                raise RuleError(*_NO_SEAT)
            return False
        table_id, role = grant
        downloads = visitor.caller.viewing if role is SPECTATOR else visitor.caller.playing
        returning = role is not SPECTATOR and claim.seen > 0
        async with self._table_locks[table_id, role.number if isinstance(role, Seat) else visitor]:
            await self._check_still_holds(table_id, role)
            room = await self._reading.load_and_charge(downloads, table_id, claim.seen, lenient=returning)
            if claim.tag:
                await self._rollbacks.check(room, claim.tag)
            await self._attendance.look_up(room)
            visitor.enter(room, role, claim.seen)
        return True

    async def seat_of(self, token: str | None) -> tuple[str, Seat]:
        """The table and the seat that a token holds now."""
        grant = await self._grants.find(digest_of("token", token)) if token else None
        if grant is None or not isinstance(grant.role, Seat):
            raise RuleError(*_NO_SEAT)
        await self._check_still_holds(*grant)
        return grant.table_id, grant.role

    async def take_over(self, visitor: Visitor, opening: Resume) -> None:
        """The old token must end. Its device would see decisions that it did not send, and take them for forged."""
        table_id, seat = await self.seat_of(opening.previous)
        if await self._grants.find(digest_of("ticketed", table_id)):  # Or a stolen token could lock the owner out.
            raise RuleError(Code.TICKET_REQUIRED, "a seat at this table is taken over only with a ticket")
        async with self._table_locks[table_id, seat.number]:
            await self._check_still_holds(table_id, seat)
            room = await self._reading.load_and_charge(visitor.caller.playing, table_id)
            await self._hand_over(visitor, room, opening.token, Seat(seat.number, seat.earlier_holders + 1))

    async def admit_bearer(self, visitor: Visitor, opening: Enter) -> None:
        ticket = self._tickets.check(opening.ticket)
        downloads = visitor.caller.viewing if ticket.role == "spectator" else visitor.caller.playing
        room, _ = await self._listings.room_of(ticket, partial(self._reading.load_and_charge, downloads))
        if (seat := ticket.seat if ticket.players else _seat_by_the_log(ticket, room)) is None:
            await self._hand_over(visitor, room, opening.token, HOST if ticket.role == "host" else SPECTATOR)
            return
        async with self._table_locks[room.id, seat]:
            holders = 0
            while await self._grants.find(holder_digest(room.id, seat, holders)):
                holders += 1
            if holders and not opening.take_over:
                raise RuleError(Code.SEAT_TAKEN, "another device holds this seat; resume there, or take it over")
            if holders and _needs_its_device(room, seat):
                raise RuleError(Code.SECRET_ELSEWHERE, "this game needs a secret on the device that holds the seat")
            await self._hand_over(visitor, room, opening.token, Seat(seat, holders))

    async def _check_still_holds(self, table_id: str, role: Role) -> None:
        if isinstance(role, Seat) and await self._grants.find(
            holder_digest(table_id, role.number, role.earlier_holders + 1)
        ):
            raise RuleError(Code.REPLACED, "another device has taken this seat over")

    async def _hand_over(self, visitor: Visitor, room: Room, token: str, role: Role) -> None:
        if isinstance(role, Seat) and role.earlier_holders >= _MOST_HOLDERS:
            raise RuleError(Code.SEAT_TAKEN, f"a seat may have at most {_MOST_HOLDERS} holders, one after another")
        await self._attendance.look_up(room)
        if self._rooms.in_memory(room.id) is room:  # Otherwise entering it starts the opening again.
            if isinstance(role, Seat):
                self._pending.grant(room, holder_digest(room.id, *role), Seat(role.number))
            self._pending.grant(room, digest_of("token", token), role)
        visitor.enter(room, role)


def _needs_its_device(room: Room, seat: int) -> bool:
    """Whether the seat has bound itself to a secret that it has yet to give. On another device it could only lose."""
    table = room.dealer and room.dealer.state
    if not isinstance(table, Table) or not table.games or table.game.ended:
        return False
    scheme = table.game.scheme
    has_given_all = not scheme.needs_links and (scheme.ready or seat in scheme.given)
    return not (scheme.awaits_first_secret(seat) or has_given_all)


def _seat_by_the_log(ticket: Ticket, room: Room) -> int | None:
    """For a ticket without `players`."""
    if room.kind is not TABLE:
        raise RuleError(Code.BAD_TICKET, "a ticket for a scene needs `scene` and `players`")
    table = Table.as_seated(iter(room.log.events))
    ids = [player.player_id for player in table.players]
    if ticket.role == "host" and not table.hosted:
        raise RuleError(Code.TICKET_DISAGREES, "that table has no host")
    if ticket.player_id and ticket.player_id not in ids:
        raise RuleError(Code.TICKET_DISAGREES, "the ticket's `sub` is not one of that table's players")
    return ids.index(ticket.player_id) if ticket.player_id else None
