"""Turns a connection's opening message into a seat, a place in the queue, or a spectator's view.

Openings are handled side by side. Where two could clash they take locks, always in this order: the token, then the
address that opens a table or the table that is entered.
"""

import asyncio
import logging
import time
from functools import partial

from fairdice_protocol import messages
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.requests import Claim, Opening

from ..config import Config
from ..roles import SPECTATOR
from ..rooms.attendance import Attendance
from ..rooms.commands import Commands
from ..rooms.room import Peer
from ..storage.base import StoreFailed
from ..storage.committer import Committer
from .addresses import Caller
from .grants import digest_of
from .guests import Guests
from .holders import Holders
from .locks import Locks
from .pairing import Queue
from .reading import Reading
from .visitor import Visitor

logger = logging.getLogger(__name__)


class Admission:
    def __init__(
        self,
        config: Config,
        committer: Committer,
        attendance: Attendance,
        commands: Commands,
        reading: Reading,
        queue: Queue,
        holders: Holders,
        guests: Guests,
    ) -> None:
        self._config = config
        self._committer = committer
        self._attendance = attendance
        self._commands = commands
        self._reading = reading
        self._queue = queue
        self._holders = holders
        self._guests = guests
        self._token_locks = Locks()
        self._tasks: set[asyncio.Task[None]] = set()

    def greet(self, peer: Peer, caller: Caller) -> Visitor:
        visitor = Visitor(peer, caller, self._committer.now(), self._attendance, self._start)
        visitor.dismiss_at(time.monotonic() + self._config.greeting_timeout)
        return visitor

    def see_off(self, visitor: Visitor) -> None:
        self._queue.withdraw(visitor)
        visitor.leave_room()

    def stop(self) -> None:
        for task in self._tasks:
            task.cancel()

    def _start(self, visitor: Visitor) -> None:
        assert visitor.opening is not None
        task = asyncio.create_task(self._attempt(visitor, visitor.opening))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _attempt(self, visitor: Visitor, opening: Opening) -> None:
        before = visitor.deadline
        visitor.dismiss_at(None)  # The time that this takes is the house's.
        try:
            await self._committer.recover_from_stall()
            await self._admit(visitor, opening)
        except RuleError as error:
            visitor.opening = None
            visitor.was_refused = True
            visitor.dismiss_at(before or time.monotonic() + self._config.greeting_timeout)
            self._commands.reply(visitor.peer, messages.Error(error.code, error.message))
        except Exception as error:
            if not isinstance(error, StoreFailed):
                logger.exception("an internal error, while admitting a connection")
            visitor.peer.dismiss(Code.UNAVAILABLE, "the house cannot read its database just now; try again shortly")

    async def _admit(self, visitor: Visitor, opening: Opening) -> None:
        if isinstance(opening, messages.Watch):
            room = await self._reading.as_spectator(visitor.caller, opening.table_id, None, opening.seen)
            visitor.enter(room, SPECTATOR, opening.seen)
            return
        assert isinstance(opening, Claim)
        token = digest_of("token", opening.token)
        self._guests.check_computer(opening)
        async with self._token_locks[token]:  # Or two copies of one message could both find their token new.
            if visitor.peer.gone:
                return
            self._queue.displace(token)
            if await self._holders.resume(visitor, opening):
                self._guests.call_computer(visitor, opening)
                if visitor.listener and not visitor.listener.room.dealer:
                    self._committer.after_commit(partial(self._queue.announce_offers, visitor.listener.room.id))
            elif isinstance(opening, messages.Resume):
                await self._holders.take_over(visitor, opening)
            elif isinstance(opening, messages.Enter):
                await self._holders.admit_bearer(visitor, opening)
            else:
                await self._guests.admit(visitor, opening)
