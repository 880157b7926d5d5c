"""What one connection's messages mean, and what it is owed in return."""

import asyncio
import logging
import time
from collections.abc import Callable
from functools import partial

from fairdice_protocol.table.commands import Command
from fairdice_protocol.table.errors import Code, RuleError
from fairdice_protocol.table.guidance import guidance
from fairdice_protocol.table.messages import Attest, Error, Guide, Opening, Ping, Waiting, Welcome, decode_from_client
from fairdice_protocol.table.state import CLOSED
from fairdice_protocol.table.wire import Message, encode

from .frames import text_frames
from .house import House
from .lobby import Lobby
from .room import Room
from .storage.base import StoreFailed

logger = logging.getLogger(__name__)

_CATCH_UP_EVENTS = 256
_MAX_BACKLOG_BYTES = 1 << 20


class Session:
    __slots__ = (
        "_close", "_house", "_lobby", "_opening", "_room", "_seat", "_transport", "_waits_for",
        "cursor", "gone", "wait_until", "writable",
    )  # fmt: skip

    def __init__(self, house: House, lobby: Lobby, transport: asyncio.Transport, close: Callable[[], None]) -> None:
        self.writable = True
        self.gone = False
        self.cursor = 0  # The number of the next event to send.
        self.wait_until: float | None = None  # The deadline for getting to a table.
        self._waits_for = Code.IDLE
        self._house = house
        self._lobby = lobby
        self._transport = transport
        self._close = close
        self._opening: asyncio.Task[None] | None = None
        self._room: Room | None = None
        self._seat: int | None = None

    def receive(self, data: bytes | bytearray) -> None:
        if self.gone:
            return
        try:
            message = decode_from_client(data)
            if isinstance(message, Command):
                self._command(message)
            elif isinstance(message, Attest):
                self._attest(message.count)
            elif isinstance(message, Guide):
                self._guide(message)
            elif isinstance(message, Ping):
                self.send(self._room.presence() if self._room else Waiting())
            elif isinstance(message, Opening):
                if self._opening is not None:
                    raise RuleError(Code.ALREADY_OPEN, "one connection serves one seat or spectator")
                self._opening = asyncio.create_task(self._open(message))
        except RuleError as error:
            self._reply(Error(error.code, error.message))

    def enter(self, room: Room, seat: int | None, seen: int) -> None:
        """The welcome waits for the commit, because the seat itself may not be stored yet."""
        if self.gone:
            return
        if seat is not None:
            if older := room.seats[seat]:
                room.seats[seat] = None
                older.dismiss(Code.REPLACED, "a newer connection has taken this seat")
            room.seats[seat] = self
        self._room, self._seat, self.wait_until = room, seat, None
        self._house.ledger.after_commit(partial(self._welcome, room, seen))

    def wait_for_opponent(self, seconds: float) -> None:
        self.wait_until, self._waits_for = time.monotonic() + seconds, Code.NO_OPPONENT
        self.send(Waiting())

    def check_deadline(self, now: float) -> None:
        if self.wait_until is not None and now >= self.wait_until:
            reason = "nobody came in time" if self._waits_for is Code.NO_OPPONENT else "no table was opened in time"
            self.dismiss(self._waits_for, reason)

    def catch_up(self) -> None:
        """Sends stored events as fast as they are read, so that a slow reader costs no memory."""
        room = self._room
        while room and self in room.sessions and self.writable and self.cursor < room.stored:
            first, self.cursor = self.cursor, min(self.cursor + _CATCH_UP_EVENTS, room.stored)
            self.write(text_frames(room.log.events[first : self.cursor]))

    def send(self, message: Message) -> None:
        if self._transport.get_write_buffer_size() > _MAX_BACKLOG_BYTES:
            self._transport.abort()
        elif not self.gone:
            self.write(text_frames([encode(message)]))

    def write(self, frames: bytes) -> None:
        if not self._transport.is_closing():
            self._transport.write(frames)

    def dismiss(self, code: Code, message: str) -> None:
        self.send(Error(code, message))
        self._close()

    def leave(self) -> None:
        self.gone, self.writable, self.wait_until = True, False, None
        self._lobby.withdraw(self)
        room, self._room = self._room, None
        if room is not None:
            # A new list, since the room may be going through the old one.
            room.sessions = [session for session in room.sessions if session is not self]
            if self._seat is not None and room.seats[self._seat] is self:
                room.seats[self._seat] = None
                room.announce_presence()

    def _command(self, command: Command) -> None:
        room, seat = self._room, self._seat
        if room is None or seat is None:
            raise RuleError(Code.NOT_SEATED, "only a seat may send commands")
        try:
            if room.dealer is None or room.dealer.table.phase is CLOSED:
                raise RuleError(Code.TABLE_CLOSED, "the table has closed")
            room.dealer.decide(seat, command, self._house.now())
        except RuleError as error:
            if error.code is not Code.UNAVAILABLE and (result := room.log.result_of(seat, command)):
                self._reply(Error(Code.REPEATED, "that command has taken effect already", command.step, result))
            else:
                self._reply(Error(error.code, error.message, command.step))
        else:
            self._house.ledger.changed(room)

    def _guide(self, guide: Guide) -> None:
        if self._room is None or self._seat is None:
            raise RuleError(Code.NOT_SEATED, "only a seat may ask what it may do")
        # A guide for a step that has passed gets no answer: the events that ended the step are the answer.
        if self._room.dealer is not None and guide.step >= self._room.dealer.table.step:
            self._house.now()
            reply = guidance(self._room.dealer.table, self._seat, guide)
            self._house.ledger.after_commit(partial(self.send, reply))

    def _attest(self, count: int) -> None:
        if self._room is None:
            raise RuleError(Code.NOT_SEATED, "only someone at a table may ask for a receipt")
        self.send(self._room.receipt(count))

    async def _open(self, opening: Opening) -> None:
        try:
            await self._lobby.admit(self, opening)
        except RuleError as error:
            self._opening = None
            self._reply(Error(error.code, error.message))
        except StoreFailed as error:
            logger.error("cannot read the database: %s", error)
            self.dismiss(Code.UNAVAILABLE, "the house cannot read its database just now; try again shortly")

    def _welcome(self, room: Room, seen: int) -> None:
        if self.gone:
            return
        self.cursor = min(seen, room.stored)
        self.send(Welcome(room.id, self._seat, room.stored, room.receipt(seen) if seen else None))
        room.sessions.append(self)
        if self._seat is None:
            self.send(room.presence())
        else:
            room.announce_presence()
        self.catch_up()

    def _reply(self, error: Error) -> None:
        """A refusal can tell of events that are not durable yet, so it waits for them."""
        if not self._house.ledger.failing:
            self._house.ledger.after_commit(partial(self.send, error))
        elif error.code in (Code.MALFORMED, Code.UNSUPPORTED_VERSION):
            self.send(error)
        else:
            self.send(Error(Code.UNAVAILABLE, "the house cannot store anything just now", error.step))
