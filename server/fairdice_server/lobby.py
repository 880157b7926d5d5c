"""Turns a connection's opening message into a seat, a place in the queue, or a spectator's view."""

import asyncio
from collections.abc import Callable
from functools import partial
from hashlib import sha256
from typing import TYPE_CHECKING, NamedTuple

from fairdice_protocol.table import messages
from fairdice_protocol.table.dealer import Dealer
from fairdice_protocol.table.errors import Code, RuleError
from fairdice_protocol.table.invitation import Invitation, invitation_for
from fairdice_protocol.table.messages import Player
from fairdice_protocol.table.settings import Settings
from fairdice_protocol.table.state import SEATING, Table

from .house import House
from .room import Room
from .storage.base import Pass

if TYPE_CHECKING:
    from .session import Session


class _Applicant(NamedTuple):
    session: "Session"
    token: str
    player: Player
    seat: int | None = None  # A rematch keeps each player's seat.


class Lobby:
    def __init__(self, house: House, call_computer: Callable[[Invitation], None] | None) -> None:
        self._house = house
        self._call_computer = call_computer
        # The queues are not stored: a client that reconnects simply asks again.
        self._queues: dict[bytes, list[_Applicant]] = {}
        self._queued: dict[Session, bytes] = {}
        self._one_at_a_time = asyncio.Lock()  # So that two copies of one message cannot both find their token new.

    async def admit(self, session: "Session", opening: messages.Opening) -> None:
        async with self._one_at_a_time:
            self._house.now()
            if isinstance(opening, messages.Watch):
                session.enter(await self._house.room(opening.table_id), None, opening.seen)
                return
            assert isinstance(opening, messages.Claim)
            wants_computer = isinstance(opening, messages.Create) and opening.computer
            if wants_computer and self._call_computer is None:
                raise RuleError(Code.NOT_ALLOWED, "this house has no computer opponent")
            if held := await self._find("token", opening.token):
                session.enter(await self._house.room(held.table_id), held.seat, opening.seen)
            elif opening.seen:
                raise RuleError(Code.UNKNOWN_TOKEN, "no seat belongs to that token")
            else:
                await self._seat_newcomer(session, opening)
            if wants_computer:
                await self._invite_computer(opening.token)

    def withdraw(self, session: "Session") -> None:
        if (terms := self._queued.pop(session, None)) is not None:
            self._queues[terms] = [waiter for waiter in self._queues[terms] if waiter.session is not session]
            if not self._queues[terms]:
                del self._queues[terms]

    async def _seat_newcomer(self, session: "Session", claim: messages.Claim) -> None:
        match claim:
            case messages.Create():
                room, dealer = self._house.open_table(claim.settings)
                self._seat(room, dealer, _Applicant(session, claim.token, claim.player))
                self._issue("invitation", invitation_for(claim.token), Pass(room.id, 1))
            case messages.Join():
                room, dealer = await self._invited_to(claim.invitation)
                self._seat(room, dealer, _Applicant(session, claim.token, claim.player))
            case messages.Match():
                self._pair(_Applicant(session, claim.token, claim.player), claim.settings.canonical(), claim.settings)
            case messages.Rematch():
                table, seat = await self._closed_table_of(claim.previous)
                player = Player(table.players[seat].player_id, table.players[seat].name)
                self._pair(_Applicant(session, claim.token, player, seat), table.id.encode(), table.settings)
            case _:
                raise RuleError(Code.UNKNOWN_TOKEN, "no seat belongs to that token")

    async def _invite_computer(self, token: str) -> None:
        """Again on each reconnection until it has sat down, since a crash may have lost the first call."""
        held = await self._find("token", token)
        room = held and self._house.rooms.get(held.table_id)
        if self._call_computer and room and room.dealer and room.dealer.table.phase is SEATING:
            self._house.ledger.after_commit(partial(self._call_computer, Invitation.to(room.dealer.table, token)))

    async def _invited_to(self, invitation: str) -> tuple[Room, Dealer]:
        invited = await self._find("invitation", invitation)
        if invited is None:
            raise RuleError(Code.UNKNOWN_INVITATION, "this house did not issue that invitation")
        room = await self._house.room(invited.table_id)
        if room.dealer is not None and room.dealer.table.phase is SEATING:
            return room, room.dealer
        if len(Table.as_seated(iter(room.log.events)).players) == 2:
            raise RuleError(Code.INVITATION_USED, "that invitation has been used; ask for a new one")
        raise RuleError(Code.TABLE_CLOSED, "that invitation has expired or was withdrawn; ask for a new one")

    async def _closed_table_of(self, token: str) -> tuple[Table, int]:
        held = await self._find("token", token)
        if held is None:
            raise RuleError(Code.UNKNOWN_TOKEN, "no seat belongs to the previous token")
        room = await self._house.room(held.table_id)
        if room.dealer is not None:
            raise RuleError(Code.TABLE_OPEN, "a rematch follows a table that has closed")
        return Table.as_seated(iter(room.log.events)), held.seat

    def _pair(self, applicant: _Applicant, terms: bytes, settings: Settings) -> None:
        for older in self._queues.get(terms, []):
            if older.token == applicant.token:
                older.session.dismiss(Code.REPLACED, "a newer connection has taken this place in the queue")
        others = (waiter for waiter in self._queues.get(terms, []) if waiter.player.id != applicant.player.id)
        if (waiter := next(others, None)) is not None:
            room, dealer = self._house.open_table(settings)
            self.withdraw(waiter.session)
            for one in (applicant, waiter) if applicant.seat == 0 else (waiter, applicant):
                self._seat(room, dealer, one)
        elif not applicant.session.gone:
            assert settings.timing is not None
            self._queues.setdefault(terms, []).append(applicant)
            self._queued[applicant.session] = terms
            applicant.session.wait_for_opponent(settings.timing.join_ms / 1000)

    def _seat(self, room: Room, dealer: Dealer, applicant: _Applicant) -> None:
        seat = dealer.seat(applicant.player.id, applicant.player.name, self._house.now())
        self._house.ledger.changed(room)
        self._issue("token", applicant.token, Pass(room.id, seat))
        applicant.session.enter(room, seat, 0)

    def _issue(self, purpose: str, secret: str, grant: Pass) -> None:
        self._house.ledger.unstored_passes[_digest(purpose, secret)] = grant

    async def _find(self, purpose: str, secret: str) -> Pass | None:
        digest = _digest(purpose, secret)
        return self._house.ledger.unstored_passes.get(digest) or await self._house.store.read_pass(digest)


def _digest(purpose: str, secret: str) -> bytes:
    """The purpose keeps an invitation from passing for a token."""
    return sha256(f"{purpose} {secret}".encode()).digest()
