"""Passes each of one connection's messages to the layer that deals with it, and counts them against its rate."""

from dataclasses import dataclass

from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.requests import COSTLY, LogCommand, Opening, Question
from fairdice_protocol.log.wire import Message
from fairdice_protocol.messages import Attest, Error, Ping, Waiting, decode_from_client

from ..access.addresses import Caller
from ..access.admission import Admission
from ..roles import SPECTATOR
from ..rooms.attendance import Attendance
from ..rooms.commands import Commands
from ..rooms.room import Listener
from .sender import Sender

_REFUSED_OPENING = 10 * COSTLY


@dataclass(frozen=True, slots=True)
class Services:
    """What every session calls on."""

    admission: Admission
    attendance: Attendance
    commands: Commands
    message_rate: int


class Session:
    __slots__ = ("_player", "_refusal", "_services", "allowance", "caller", "sender", "visitor")

    def __init__(self, services: Services, sender: Sender, caller: Caller, refusal: RuleError | None) -> None:
        """`refusal` is the answer to any opening, if the caller is past a limit."""
        self.sender = sender
        self.caller = caller
        self.visitor = services.admission.greet(sender, caller)
        self.allowance = services.message_rate
        self._services = services
        self._refusal = refusal
        self._player: Listener | None = None  # Its listener, once it has been found to be one that may send commands.

    def receive(self, data: bytes | bytearray, now: int) -> None:
        try:
            message = decode_from_client(data)
            if isinstance(message, LogCommand):
                player = self._player
                if player is None or not player.is_attached:
                    player = self._find_player()
                self.allowance -= self._services.commands.submit(player, message, now)
            else:
                self._request(message)
        except RuleError as error:
            self.allowance -= 2 * COSTLY
            self._services.commands.reply(self.sender, Error(error.code, error.message))
        if self.allowance < 0:
            self.sender.dismiss(Code.RATE_LIMITED, "this connection has sent too much; connect again in a moment")

    def tick(self, now: float, elapsed: float) -> None:
        if self.allowance < (rate := self._services.message_rate):
            self.allowance = min(self.allowance + 1 + int(rate * elapsed), rate)
        self.visitor.check_deadline(now)

    def pause_sending(self) -> None:
        self.sender.writable = False
        if listener := self.visitor.listener:
            listener.write = None

    def resume_sending(self) -> None:
        self.sender.writable = True
        if listener := self.visitor.listener:
            self._services.attendance.go_on_sending(listener)

    def end(self) -> None:
        self.sender.gone, self.sender.writable = True, False
        self._player = None
        self._services.admission.see_off(self.visitor)
        if self.allowance < 0:
            self.caller.charge_flood()

    def _find_player(self) -> Listener:
        listener = self.visitor.listener
        if listener is None or listener.role is SPECTATOR:
            raise RuleError(Code.NOT_SEATED, "only a seat may send commands")
        self._player = listener
        return listener

    def _request(self, message: Message) -> None:
        listener = self.visitor.listener
        self.allowance -= message.cost if isinstance(message, Question) else COSTLY
        if isinstance(message, Ping):
            room = listener.room if listener else None
            self._services.attendance.tell_time(self.sender, room)
            self.sender.send(room.presence() if room else Waiting())
        elif isinstance(message, Opening):
            self._open(message)
        elif listener is None:
            raise RuleError(Code.NOT_SEATED, "only someone at a table may ask for that")
        elif isinstance(message, Attest):
            self.sender.send(listener.room.receipt(listener, message.count))
        elif isinstance(message, Question):
            self._services.commands.ask(listener, message)

    def _open(self, opening: Opening) -> None:
        visitor = self.visitor
        if self._refusal:  # Told at the next tick, so that a loop of reconnections turns slowly.
            visitor.dismiss_at(0, (self._refusal.code, self._refusal.message))
        elif visitor.opening or visitor.listener:
            raise RuleError(Code.ALREADY_OPEN, "one connection serves one seat or spectator")
        else:
            self.allowance -= _REFUSED_OPENING * visitor.was_refused
            visitor.open(opening)
