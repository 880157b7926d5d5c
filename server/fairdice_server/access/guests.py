"""Admits those who have no ticket and no seat yet: they open a log, join one, or wait for an opponent."""

import asyncio
from functools import partial
from itertools import count

from fairdice_protocol.backgammon.levels import Level
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.requests import Claim, Creation, Player
from fairdice_protocol.messages import Create, Join, Match, Rematch, Waiting
from fairdice_protocol.table.invitation import Invitation, invitation_for

from ..config import Config
from ..roles import Seat
from ..rooms.attendance import Attendance
from ..rooms.pending import Pending
from ..rooms.registry import Rooms
from ..rooms.room import Dealer, Room
from ..storage.committer import Committer
from .grants import Grants, digest_of
from .holders import Holders
from .pairing import Queue, Waiter
from .quota import OpenTableQuota
from .reading import SEEN_ALL, Reading
from .visitor import Visitor

_CREATOR_POLL_SECONDS = 0.5


class Guests:
    def __init__(
        self,
        config: Config,
        quota: OpenTableQuota,
        committer: Committer,
        pending: Pending,
        rooms: Rooms,
        attendance: Attendance,
        grants: Grants,
        reading: Reading,
        queue: Queue,
        holders: Holders,
    ) -> None:
        self._config = config
        self._quota = quota
        self._committer = committer
        self._pending = pending
        self._rooms = rooms
        self._attendance = attendance
        self._grants = grants
        self._reading = reading
        self._queue = queue
        self._holders = holders

    async def admit(self, visitor: Visitor, claim: Claim) -> None:
        self._reading.check_guests()
        token = digest_of("token", claim.token)
        match claim:
            case Creation():
                opener = await self._quota.check(visitor.caller, claim.settings)
                room, dealer = self._rooms.open(claim.settings)
                room.opener = opener
                self._seat(visitor, room, dealer, token, claim.player)
                # An invitation's grant names the guest's seat, or the creator's if the creator must be there.
                needed = Seat(0 if isinstance(claim, Create) and claim.when_present else 1)
                self._pending.grant(room, digest_of("invitation", invitation_for(claim.token)), needed)
                self.call_computer(visitor, claim)
            case Join():
                self._seat(visitor, *await self._invited_to(visitor, claim.invitation), token, claim.player)
            case Match():
                self._rooms.check_settings(claim.settings)
                waiter = Waiter(visitor.connected_at, token, claim.settings.digest(), claim.player, None)
                self._queue.join(
                    visitor, waiter, claim.settings, await self._quota.check(visitor.caller, claim.settings)
                )
            case Rematch():
                await self._wait_for_rematch(visitor, token, claim.previous)

    def check_computer(self, claim: Claim) -> None:
        if not ((level := _level_wanted(claim)) and self._config.admits_guests):
            return
        if self._config.call_computer is None:
            raise RuleError(Code.NOT_ALLOWED, "this house has no computer opponent")
        if level not in (levels := self._config.computer_levels):
            raise RuleError(Code.NOT_ALLOWED, f"the levels of this house's computer are {', '.join(levels)}")

    def call_computer(self, visitor: Visitor, claim: Claim) -> None:
        """Again on each reconnection until it has sat down, since a crash may have lost the first call."""
        call, room = self._config.call_computer, visitor.listener.room if visitor.listener else None
        if not (call and room and room.dealer and (level := _level_wanted(claim)) and room.dealer.state.has_vacancy):
            return
        if seating := room.kind.seating(room.log.events):
            self._pending.after_commit(
                room, partial(call, Invitation.of(room.id, room.key.public, seating.settings, claim.token), level)
            )

    def _seat(self, visitor: Visitor, room: Room, dealer: Dealer, token: bytes, player: Player) -> None:
        seat = Seat(dealer.seat(player.id, player.name, self._committer.decision_time()))
        self._pending.grant(room, token, seat)
        visitor.enter(room, seat)

    async def _invited_to(self, visitor: Visitor, invitation: str) -> tuple[Room, Dealer]:
        invited = await self._grants.find(digest_of("invitation", invitation))
        if invited is None:
            raise RuleError(Code.UNKNOWN_INVITATION, "this house did not issue that invitation")
        room = await self._reading.load_and_charge(visitor.caller.playing, invited.table_id)
        if invited.role == Seat(0):
            room = await self._wait_for_creator(visitor, room)
        if room.dealer and room.dealer.state.has_vacancy:
            return room, room.dealer
        if (seating := room.kind.seating(room.log.events)) and len(seating.people) > 1:
            raise RuleError(Code.INVITATION_USED, "that invitation has been used; ask for a new one")
        raise RuleError(Code.TABLE_CLOSED, "that invitation has expired or was withdrawn; ask for a new one")

    async def _wait_for_creator(self, visitor: Visitor, room: Room) -> Room:
        """So that nobody forfeits a match that they never saw begin. It also ends if the invitation does."""
        for attempt in count():
            await self._attendance.look_up(room)
            await self._pending.bring_up_to_date(room)
            is_open = room.dealer and room.dealer.state.has_vacancy
            if visitor.peer.gone:
                raise RuleError(Code.NO_OPPONENT, "the guest has left")
            if not is_open or 0 in room.seats or 0 in room.remote_seats:
                break
            if not attempt:
                visitor.peer.send(Waiting())
            await asyncio.sleep(_CREATOR_POLL_SECONDS)
            room = await self._rooms.get(room.id)
        return await self._rooms.get(room.id)

    async def _wait_for_rematch(self, visitor: Visitor, token: bytes, previous: str) -> None:
        table_id, seat = await self._holders.seat_of(previous)
        room = await self._reading.load_and_charge(visitor.caller.playing, table_id, SEEN_ALL)
        await self._pending.bring_up_to_date(room)  # Another node may have closed it.
        if room.dealer is not None or (seating := room.kind.seating(room.log.events)) is None:
            raise RuleError(Code.TABLE_OPEN, "a rematch follows a table that has closed")
        self._rooms.check_settings(seating.settings)
        person = seating.people[seat.number]
        waiter = Waiter(visitor.connected_at, token, table_id, Player(person.player_id, person.name), seat.number)
        self._queue.join(visitor, waiter, seating.settings, await self._quota.check(visitor.caller, seating.settings))


def _level_wanted(claim: Claim) -> Level | None:
    return claim.level if isinstance(claim, Create) and claim.computer else None
