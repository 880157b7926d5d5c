"""Turns a connection's opening message into a seat, a place in the queue, or a spectator's view."""

import asyncio
import sys
from functools import partial
from itertools import zip_longest
from typing import TYPE_CHECKING

from fairdice_protocol import messages
from fairdice_protocol.log.dealer import LogDealer
from fairdice_protocol.log.digest import heading_of
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.state import LogState
from fairdice_protocol.messages import Player
from fairdice_protocol.scene.dealer import SceneDealer
from fairdice_protocol.table.dealer import Dealer
from fairdice_protocol.table.invitation import Invitation, invitation_for
from fairdice_protocol.table.state import SEATING, Table
from fairdice_protocol.tickets import Ticket

from ..house import House
from ..network.gate import Caller, Reading
from ..room import Room
from ..storage.base import PER_HOLDER
from .passes import HOST, SPECTATOR, Place, digest_of, find
from .queue import Queue, Waiter
from .tickets import TicketChecker

if TYPE_CHECKING:
    from ..network.session import Session

SEEN_ALL = sys.maxsize  # For a caller who will be sent none of the log.

_CLOSED_SCENES_FOR_A_TABLE = 10  # One that withholds a roll keeps its secrets, and has no deadline to end it.
_MOST_HOLDERS = 50  # Of one seat, one after another.
_FEW_EVENTS, _FEW_BYTES = 256, 32 << 10  # A seat that has missed no more may reconnect even while in debt.
_NO_SEAT = "no seat belongs to that token"


class Lobby:
    def __init__(self, house: House) -> None:
        self.queue = Queue(house)
        self._house = house
        self._config = house.config
        self._tickets = TicketChecker(house.config.ticket_secret, house.config.ticket_key_files)
        self._one_at_a_time = asyncio.Lock()  # So that two copies of one message cannot both find their token new.

    async def admit(self, session: Session, opening: messages.Opening) -> None:
        async with self._one_at_a_time:
            await self._house.come_round()
            if session.gone:
                return
            if isinstance(opening, messages.Watch):
                room = await self.room_to_read(session.caller, opening.table_id, None, opening.seen)
                session.enter(room, SPECTATOR, opening.seen)
                return
            assert isinstance(opening, messages.Claim)
            wants_computer = isinstance(opening, messages.Create) and opening.computer
            if wants_computer and self._config.call_computer is None and self._config.admits_guests:
                raise RuleError(Code.NOT_ALLOWED, "this house has no computer opponent")
            self.queue.displace(digest_of("token", opening.token))
            if held := await self._place_of(opening.token):
                reading = session.caller.viewing if held.seat == SPECTATOR else session.caller.playing
                returning = held.seat != SPECTATOR and opening.seen > 0
                room = await self._room_for(reading, held.table_id, opening.seen, lenient=returning)
                session.enter(room, held.seat, opening.seen, held.earlier_holders)
            elif opening.seen:
                raise RuleError(Code.UNKNOWN_TOKEN, _NO_SEAT)
            elif isinstance(opening, messages.Resume):
                await self._take_over(session, opening)
            elif isinstance(opening, messages.Enter):
                await self._admit_bearer(session, opening)
            else:
                self._check_guests()
                await self._seat_guest(session, opening)
            if wants_computer:
                await self._invite_computer(opening.token)

    async def room_to_read(self, caller: Caller, table_id: str, ticket: str | None, seen: int = 0) -> Room:
        """A site's table ids can be guessed, so its tables are shown only to the bearers of its tickets."""
        if ticket is not None and self._config.takes_tickets and self._tickets.check(ticket).table_id == table_id:
            return await self._room_for(caller.viewing, table_id, seen)
        self._check_guests()
        room = await self._room_for(caller.viewing, table_id, seen)  # First, or a ticket could open it meanwhile.
        if await find(self._house, "ticketed", table_id):
            raise RuleError(Code.TICKET_REQUIRED, "this table is shown only with a ticket from its site")
        return room

    async def _room_for(self, reading: Reading, table_id: str, seen: int = 0, *, lenient: bool = False) -> Room:
        """Charges for the whole log if it has to be read from the store, and otherwise for what is to be sent."""
        if self._house.in_memory(table_id):
            room = await self._house.room(table_id)
            events, few = room.log.events, _FEW_EVENTS if lenient else 0
            if len(events) - seen > few:  # Before the sum, so that a refusal costs nothing.
                reading.check()
            if (size := sum(map(len, events[seen:]))) > _FEW_BYTES:
                reading.check()
            reading.spend(size)
            return room
        async with reading.turn:
            reading.check()
            room = await self._house.room(table_id)
            reading.spend(sum(map(len, room.log.events)))
        return room

    async def _place_of(self, token: str) -> Place | None:
        held = await find(self._house, "token", token)
        if held is None or held.seat < 0:
            return held and Place(*held)
        earlier, seat = divmod(held.seat, PER_HOLDER)
        if await find(self._house, "holder", f"{held.table_id} {seat} {earlier + 1}"):
            raise RuleError(Code.REPLACED, "another device has taken this seat over")
        return Place(held.table_id, seat, earlier)

    async def _take_over(self, session: Session, opening: messages.Resume) -> None:
        """The old token must end. Its device would see decisions that it did not send, and take them for forged."""
        held = await self._place_of(opening.previous) if opening.previous else None
        if held is None or held.seat < 0:
            raise RuleError(Code.UNKNOWN_TOKEN, _NO_SEAT)
        if await find(self._house, "ticketed", held.table_id):  # Or a stolen token could lock the owner out.
            raise RuleError(Code.TICKET_REQUIRED, "a seat at this table is taken over only with a ticket")
        room = await self._room_for(session.caller.playing, held.table_id)
        self._hand_over(room, session, opening.token, held.seat, held.earlier_holders + 1)

    def _hand_over(self, room: Room, session: Session, token: str, seat: int, earlier_holders: int) -> None:
        if earlier_holders >= _MOST_HOLDERS:
            raise RuleError(Code.SEAT_TAKEN, f"a seat may have at most {_MOST_HOLDERS} holders, one after another")
        if seat >= 0:
            self._house.ledger.issue(room, digest_of("holder", f"{room.id} {seat} {earlier_holders}"), seat)
        self._house.ledger.issue(room, digest_of("token", token), seat + PER_HOLDER * earlier_holders)
        session.enter(room, seat, 0, earlier_holders)

    def _check_guests(self) -> None:
        if not self._config.admits_guests:
            raise RuleError(Code.TICKET_REQUIRED, "this house admits only the bearers of a site's tickets")

    # Guests.

    async def _seat_guest(self, session: Session, claim: messages.Claim) -> None:
        token = digest_of("token", claim.token)
        match claim:
            case messages.Create() | messages.Found():
                opener = await self._opener(session, of_a_scene=isinstance(claim, messages.Found))
                room, dealer = self._house.open(claim.settings)
                room.opener = opener
                self._seat(room, dealer, session, token, claim.player)
                self._house.ledger.issue(room, digest_of("invitation", invitation_for(claim.token)), 1)
            case messages.Join():
                self._seat(*await self._invited_to(session.caller, claim.invitation), session, token, claim.player)
            case messages.Match():
                self._house.check_terms(claim.settings)
                waiter = Waiter(session.since, token, claim.settings.digest(), claim.player, None)
                self.queue.apply(session, waiter, claim.settings, await self._opener(session))
            case messages.Rematch():
                table, seat = await self._closed_table_of(session.caller, claim.previous)
                player = Player(table.players[seat].player_id, table.players[seat].name)
                waiter = Waiter(session.since, token, table.id, player, seat)
                self.queue.apply(session, waiter, table.settings, await self._opener(session))

    async def _opener(self, session: Session, *, of_a_scene: bool = False) -> bytes | None:
        """Refuses an address that has too many tables open."""
        most = session.caller.open_tables
        if most is None:
            return None
        opener = self._house.keys.disguise(session.caller.address)
        unstored = {grant.table_id for grant in self._house.ledger.unstored_passes.values()}
        rooms = [room for table_id in unstored if (room := self._house.rooms.get(table_id))]
        pending = sum(room.opener == opener and not room.stored for room in rooms)
        in_play, in_all = await self._house.store.count_opened_by(opener)
        if of_a_scene and in_all - in_play >= (most_closed := _CLOSED_SCENES_FOR_A_TABLE * most):
            raise RuleError(Code.TOO_MANY_TABLES, f"one address may withhold rolls in {most_closed} closed scenes")
        if pending + in_play >= most:
            raise RuleError(Code.TOO_MANY_TABLES, f"one address may have {most} tables open; finish or leave some")
        return opener

    def _seat(self, room: Room, dealer: LogDealer[LogState], session: Session, token: bytes, player: Player) -> None:
        seat = dealer.seat(player.id, player.name, self._house.now())
        self._house.ledger.issue(room, token, seat)
        session.enter(room, seat, 0)

    async def _invite_computer(self, token: str) -> None:
        """Again on each reconnection until it has sat down, since a crash may have lost the first call."""
        held, call = await find(self._house, "token", token), self._config.call_computer
        room = self._house.rooms.get(held.table_id) if held else None
        if call and room and isinstance(room.dealer, Dealer) and room.dealer.state.phase is SEATING:
            self._house.ledger.confirm(room, partial(call, Invitation.to(room.dealer.state, token)), lambda: None)

    async def _invited_to(self, caller: Caller, invitation: str) -> tuple[Room, LogDealer[LogState]]:
        invited = await find(self._house, "invitation", invitation)
        if invited is None:
            raise RuleError(Code.UNKNOWN_INVITATION, "this house did not issue that invitation")
        room = await self._room_for(caller.playing, invited.table_id)
        dealer = room.dealer
        if isinstance(dealer, SceneDealer) or (isinstance(dealer, Dealer) and dealer.state.phase is SEATING):
            return room, dealer
        if (table := _seating_of(room)) and len(table.players) == 2:
            raise RuleError(Code.INVITATION_USED, "that invitation has been used; ask for a new one")
        raise RuleError(Code.TABLE_CLOSED, "that invitation has expired or was withdrawn; ask for a new one")

    async def _closed_table_of(self, caller: Caller, token: str) -> tuple[Table, int]:
        held = await self._place_of(token)
        if held is None or held.seat < 0:
            raise RuleError(Code.UNKNOWN_TOKEN, "no seat belongs to the previous token")
        room = await self._room_for(caller.playing, held.table_id, SEEN_ALL)
        await self._house.ledger.bring_up_to_date(room)  # Another node may have closed it.
        if room.dealer is not None or (table := _seating_of(room)) is None:
            raise RuleError(Code.TABLE_OPEN, "a rematch follows a table that has closed")
        return table, held.seat

    # The bearers of tickets.

    async def _admit_bearer(self, session: Session, opening: messages.Enter) -> None:
        house, ticket = self._house, self._tickets.check(opening.ticket)
        terms = " ".join([ticket.table_id, ticket.terms.digest(), *ticket.player_ids])
        reading = session.caller.viewing if ticket.role == "spectator" else session.caller.playing
        try:
            room = await self._room_for(reading, ticket.table_id)
        except RuleError as error:
            if error.code is not Code.UNKNOWN_TABLE:
                raise
            room, holders = self._open_for(ticket, terms), 0
        else:
            if not await find(house, "terms", terms):
                raise RuleError(Code.TICKET_DISAGREES, "that table exists with other settings or other players")
            holders = 0
            while ticket.seat is not None and await find(house, "holder", f"{room.id} {ticket.seat} {holders}"):
                holders += 1
            if house.rooms.get(room.id, room) is not room or not (room.dealer or room.stored):
                return session.open_again()  # Meanwhile its creation lost to another node's.
        if holders and not opening.take_over:
            raise RuleError(Code.SEAT_TAKEN, "another device holds this seat; resume there, or take it over")
        seat = HOST if ticket.role == "host" else SPECTATOR if ticket.seat is None else ticket.seat
        return self._hand_over(room, session, opening.token, seat, holders)

    def _open_for(self, ticket: Ticket, terms: str) -> Room:
        room, dealer = self._house.open(ticket.terms, ticket.table_id)
        for player_id, name in zip_longest(ticket.player_ids, ticket.names, fillvalue=""):
            dealer.seat(player_id, name, dealer.state.now)
        self._house.ledger.issue(room, digest_of("ticketed", room.id), SPECTATOR)
        self._house.ledger.issue(room, digest_of("terms", terms), SPECTATOR)
        return room


def _seating_of(room: Room) -> Table | None:
    """None for a scene."""
    return None if heading_of(room.log.events[0]).is_scene else Table.as_seated(iter(room.log.events))
