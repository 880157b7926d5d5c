"""What one connection's messages mean, and what it is owed in return."""

import asyncio
import logging
import time
from bisect import bisect
from collections.abc import Callable
from functools import partial
from itertools import accumulate

from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.wire import Message, encode
from fairdice_protocol.messages import Attest, Error, Guide, Opening, Ping, Time, Waiting, Welcome, decode_from_client
from fairdice_protocol.scene.commands import SceneCommand
from fairdice_protocol.scene.dealer import SceneDealer
from fairdice_protocol.scene.peeking import Peek
from fairdice_protocol.scene.state import MASTER
from fairdice_protocol.table.commands import Command, Tip
from fairdice_protocol.table.dealer import Dealer
from fairdice_protocol.table.guidance import guidance

from ..house import House
from ..lobby.admission import Lobby
from ..lobby.passes import HOST, SPECTATOR
from ..room import Room
from ..storage.base import StoreFailed
from .frames import text_frames
from .gate import Caller
from .repeats import first_result

logger = logging.getLogger(__name__)

COSTLY = 50  # What anything but a play or a roll counts as, against the message rate.
_IDLE = Code.IDLE, "no table was opened in time"
_CLOCK_BITS = 48
_CATCH_UP_EVENTS = 256
_CATCH_UP_BYTES = 64 << 10
_LINKS_FOR_A_ROLL = 8  # So many links of a chain cost the house about as much as one roll.


class Session:
    __slots__ = (
        "_close", "_house", "_lobby", "_opening", "_parting", "_room", "_seat", "_task",
        "allowance", "caller", "cursor", "earlier_holders", "gone", "refusal", "since", "transport", "wait_until",
        "wants_time", "writable",
    )  # fmt: skip

    def __init__(
        self, house: House, lobby: Lobby, caller: Caller, transport: asyncio.Transport, close: Callable[[], None]
    ) -> None:
        self.caller = caller
        self.since = house.clock()
        self.earlier_holders = 0  # How many tokens had this seat before this one.
        self.writable = True
        self.gone = False
        self.wants_time = False
        self.cursor = 0  # The number of the next event to send.
        self.allowance = house.config.limits.message_rate
        self.refusal: RuleError | None = None  # The answer to any opening, if the caller is past a limit.
        self.wait_until: float | None = None  # The deadline for getting to a table.
        self._parting = _IDLE  # What it is told at that deadline.
        self._house = house
        self._lobby = lobby
        self.transport = transport
        self._close = close
        self._opening: Opening | None = None
        self._task: asyncio.Task[None] | None = None
        self._room: Room | None = None
        self._seat = SPECTATOR

    @property
    def precedence(self) -> int:
        """Of two connections for one seat, the later holder's has it, and then the newer."""
        return (self.earlier_holders << _CLOCK_BITS) + self.since

    def receive(self, data: bytes | bytearray, now: int) -> None:
        if self.gone:
            return
        try:
            message = decode_from_client(data)
            if isinstance(message, Command):
                self.allowance -= 1
                if now <= self._house.ledger.fresh_until:
                    self._command(message, now)
                else:
                    self._command_after_stall(message)
            else:
                self.allowance -= COSTLY
                self._request(message, now)
        except RuleError as error:
            self._reply(Error(error.code, error.message))
        if self.allowance < 0:
            self.dismiss(Code.RATE_LIMITED, "this connection has sent too much; connect again in a moment")

    def enter(self, room: Room, seat: int, seen: int, earlier_holders: int = 0) -> None:
        """The welcome waits for the commit, because the seat itself may not be stored yet."""
        if self.gone:
            return None
        self.earlier_holders, other = earlier_holders, room.seats.get(seat)
        if room.was_taken_over_from(self, seat) or (other and other.precedence > self.precedence):
            return self.give_way()
        if other:
            del room.seats[seat]
            other.give_way()
        if seat >= 0:
            room.seats[seat] = self
        self._room, self._seat, self.wait_until = room, seat, None
        self._house.ledger.refresh(room)
        return self._house.ledger.confirm(room, partial(self._welcome, room, seen), self.open_again)

    def open_again(self) -> None:
        """Another node has changed what the opening would find."""
        self._leave_room()
        if self._opening and not self.gone:
            self._task = asyncio.create_task(self._open(self._opening))

    def wait_for_opponent(self, seconds: float) -> None:
        self.wait_until, self._parting = time.monotonic() + seconds, (Code.NO_OPPONENT, "nobody came in time")
        self.send(Waiting())

    def check_deadline(self, now: float) -> None:
        if self.wait_until is not None and now >= self.wait_until:
            self.dismiss(*self._parting)

    def catch_up(self) -> None:
        """Sends stored events as fast as they are read, so that a slow reader costs no memory."""
        room = self._room
        while room and self.writable and self.cursor < room.stored and self in room.sessions:
            events = room.log.events[self.cursor : min(self.cursor + _CATCH_UP_EVENTS, room.stored)]
            if sum(map(len, events)) > _CATCH_UP_BYTES:  # A scene's events can be large.
                del events[1 + bisect(list(accumulate(map(len, events))), _CATCH_UP_BYTES) :]
            self.cursor += len(events)
            self.write(text_frames(events))

    def send(self, message: Message) -> None:
        if type(message) is Error:
            self._house.metrics.refusals.labels(message.code).inc()
        if self.transport.get_write_buffer_size() > self._house.config.limits.backlog_bytes:
            self.transport.abort()
        elif not self.gone:
            self.write(text_frames([encode(message)]))

    def write(self, frames: bytes) -> None:
        if not self.transport.is_closing():
            self.transport.write(frames)

    def dismiss(self, code: Code, message: str) -> None:
        if not self.gone:
            self.send(Error(code, message))
            self._close()

    def give_way(self) -> None:
        self.dismiss(Code.REPLACED, "a newer connection has taken this seat")

    def leave(self) -> None:
        self.gone, self.writable, self.wait_until = True, False, None
        self._lobby.queue.withdraw(self)
        self._leave_room()

    def _leave_room(self) -> None:
        room, self._room = self._room, None
        if room is not None:
            # A new list, since the room may be going through the old one.
            room.sessions = [session for session in room.sessions if session is not self]
            room.used_at = self._house.clock()
            if room.seats.get(self._seat) is self:
                del room.seats[self._seat]
                room.announce_presence()
                self._house.on_seating(room, self._seat)

    # Commands.

    def _command(self, command: Command | SceneCommand, now: int) -> None:
        room, house = self._room, self._house
        if room is None or self._seat == SPECTATOR:
            raise RuleError(Code.NOT_SEATED, "only a seat may send commands")
        dealer, seat = room.dealer, None if self._seat == HOST else self._seat
        try:
            if dealer is None:
                raise RuleError(Code.TABLE_CLOSED, "the table has closed")
            if len(room.log.events) >= house.config.limits.log_events or type(dealer) is not Dealer:
                self._check_room_in_log(room)
            revision = dealer.revision
            dealer.decide(seat, command, now)
        except RuleError as error:
            self._refuse(room, seat, command, error)
            return
        house.ledger.changed(room)
        if dealer.revision != revision and isinstance(dealer, Dealer):
            self.allowance -= COSTLY + (type(command) is Tip) * dealer.state.settings.max_rolls // _LINKS_FOR_A_ROLL
        if house.store.shared:
            house.ledger.confirm(room, None, partial(self._command_again, command))

    def _command_after_stall(self, command: Command | SceneCommand) -> None:
        """Waits for a commit, which gives the clocks any time that the house has lost."""
        if self._house.ledger.failing:
            self._reply(Error(Code.UNAVAILABLE, "", command.step))
        else:
            self.allowance -= COSTLY
            self._house.ledger.heartbeat()
            self._house.ledger.after_commit(partial(self._command_again, command))

    def _command_again(self, command: Command | SceneCommand) -> None:
        if not self.gone:
            try:
                self._command(command, self._house.clock())
            except RuleError as error:
                self._reply(Error(error.code, error.message))

    def _check_room_in_log(self, room: Room) -> None:
        """A log that is full is ended, and so revealed. A closed scene can still reveal, which its journal bounds."""
        limits, dealer = self._house.config.limits, room.dealer
        size = dealer.state.size if isinstance(dealer, SceneDealer) else 0
        used = max(len(room.log.events) / limits.log_events, size / limits.log_bytes)
        if isinstance(dealer, SceneDealer) and self._seat != MASTER and used >= 0.5:
            # Ending a scene turns its veils, which no player may bring about.
            raise RuleError(Code.LOG_FULL, "the rest of this scene's log is kept for its game master")
        if used >= 1 and dealer and dealer.state.deadline is not None:
            self._house.end(room)
            raise RuleError(Code.LOG_FULL, "the log has reached this house's limit, so it has been ended")

    def _refuse(self, room: Room, seat: int | None, command: Command | SceneCommand, error: RuleError) -> None:
        if result := first_result(room.log.events, seat, command):
            reply = Error(Code.REPEATED, "that command has taken effect already", command.step, result)
        else:
            reply = Error(error.code, error.message, command.step)
        self.allowance -= COSTLY
        self._house.ledger.confirm(room, partial(self.send, reply), partial(self._command_again, command))

    # All else.

    def _request(self, message: Message, now: int) -> None:
        room = self._room
        if isinstance(message, SceneCommand):
            self.allowance += COSTLY * 4 // 5  # Most of a scene's commands are rolls, at ten times a table's cost.
            if now <= self._house.ledger.fresh_until:
                self._command(message, now)
            else:
                self._command_after_stall(message)
        elif isinstance(message, Ping):
            self._tell_time()
            self.send(room.presence() if room else Waiting())
        elif isinstance(message, Opening):
            if self.refusal:  # Told at the next tick, so that a loop of reconnections turns slowly.
                self.wait_until, self._parting = 0, (self.refusal.code, self.refusal.message)
            elif self._opening or room:
                raise RuleError(Code.ALREADY_OPEN, "one connection serves one seat or spectator")
            else:
                self._opening = message
                self.open_again()
        elif room is None:
            raise RuleError(Code.NOT_SEATED, "only someone at a table may ask for that")
        elif isinstance(message, Attest):
            self.send(room.receipt(message.count))
        elif isinstance(message, (Guide, Peek)):
            self.allowance += COSTLY * 4 // 5
            self._tell_privately(room, message)

    def _tell_privately(self, room: Room, question: Guide | Peek) -> None:
        dealer = room.dealer
        if self._seat < 0 or (isinstance(question, Peek) and self._seat != MASTER):
            raise RuleError(Code.NOT_SEATED, "only a seat may ask for guidance, and only a game master may peek")
        now = self._house.now()
        answer: Message
        if isinstance(question, Peek) and isinstance(dealer, SceneDealer):
            answer = dealer.show(question)
        elif isinstance(question, Guide) and isinstance(dealer, Dealer) and question.step >= dealer.state.step:
            answer = guidance(dealer.state, self._seat, question)
        else:
            return  # The events that have passed are the answer.
        self._house.ledger.confirm(room, partial(self.send, answer), partial(self.receive, encode(question), now))

    async def _open(self, opening: Opening) -> None:
        try:
            await self._lobby.admit(self, opening)
        except RuleError as error:
            self._opening = None
            self.allowance -= 10 * COSTLY
            self._reply(Error(error.code, error.message))
        except StoreFailed as error:
            logger.debug("cannot read the database: %s", error)
            self.dismiss(Code.UNAVAILABLE, "the house cannot read its database just now; try again shortly")
        finally:
            if self._task is asyncio.current_task():
                self._task = None

    def _welcome(self, room: Room, seen: int) -> None:
        if self.gone:
            return None
        most, seat = self._house.config.limits.spectators, self._seat if self._seat >= 0 else None
        if self._seat == SPECTATOR and len(room.sessions) - len(room.seats) >= most:
            return self.dismiss(Code.TOO_MANY_SPECTATORS, f"a table may have {most} spectators")
        self.cursor, self._opening = min(seen, room.stored), None
        self.send(Welcome(room.id, seat, room.stored, room.receipt(seen) if seen else None))
        self._tell_time()
        room.sessions.append(self)
        if seat is None:
            self.send(room.presence())
        else:
            room.announce_presence()
        self._house.on_seating(room, seat)
        return self.catch_up()

    def _tell_time(self) -> None:
        if self.wants_time:
            ledger = self._house.ledger
            self.send(Time(ledger.committed_at, stopped=True) if ledger.failing else Time(self._house.clock()))

    def _reply(self, error: Error) -> None:
        """A refusal can tell of events that are not durable yet, so it waits for them."""
        self.allowance -= COSTLY
        if not self._house.ledger.failing:
            self._house.ledger.after_commit(partial(self.send, error))
        elif error.code in (Code.MALFORMED, Code.UNSUPPORTED_VERSION):
            self.send(error)
        else:
            self.send(Error(Code.UNAVAILABLE, "the house cannot store anything just now", error.step))
