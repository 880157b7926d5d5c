"""Stays connected to the house: checks its key, asks for the log, and passes each message on."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple

from websockets.exceptions import ConnectionClosed

from fairdice_protocol import kinds
from fairdice_protocol.log.envelope import Event
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.signing import same_house
from fairdice_protocol.log.wire import Message, encode
from fairdice_protocol.messages import (
    VERSION,
    Error,
    Hello,
    Resume,
    Tag,
    Time,
    Waiting,
    Welcome,
    decode_from_house,
    unknown_message,
)

from ..errors import ClientTooOld, Refused, Unreachable, UntrustedHouse
from ..house_clock import HouseClock
from ..options import Options
from ..witness import Saw
from .evidence import gather_evidence
from .reconnect import Reconnector, Socket
from .witnessed_log import WitnessedLog

_RATE_LIMITED_PAUSE = 1.0


class Callbacks(NamedTuple):
    received: Callable[[Message, bytes], None]
    may_act: Callable[[bool], Awaitable[None]]  # After each message once caught up. True the first time on a socket.
    changed: Callable[[], None]


class Connection:
    def __init__(self, log: WitnessedLog, options: Options, callbacks: Callbacks) -> None:
        self.house_clock = HouseClock(options.clock)
        self.reconnector = Reconnector()
        self.reached = False  # Whether a house has ever answered.
        self.rate_limit: Refused | None = None  # Set while that refusal keeps this client from its first event.
        self._log = log
        self._options = options
        self._callbacks = callbacks
        self._socket: Socket | None = None
        self._catch_up_to: int | None = None  # The log's length at this socket's welcome.
        self._knows_kind = False

    @property
    def address(self) -> str:
        return self._options.address or self._log.checker.agreement.address

    @property
    def is_welcomed(self) -> bool:
        return self._catch_up_to is not None

    @property
    def is_current(self) -> bool:
        """Whether the log as seen is the present one, and so may be acted on."""
        return self._catch_up_to is not None and len(self._log.checker.seen) >= max(self._catch_up_to, 1)

    async def send(self, message: Message) -> None:
        """Does nothing while disconnected. The sender sends again after the next welcome."""
        if self._socket and self.is_welcomed:
            with suppress(ConnectionClosed):
                await self._socket.send(encode(message), text=True)

    def drop(self) -> None:
        if self._socket:
            self._socket.transport.abort()

    async def run(self, *, wants_tags: bool) -> None:
        """Until the log is over. Raises `RuleError` if the house is caught."""
        uri = f"ws{self.address.removeprefix('http')}?notices={'time,tag' if wants_tags else 'time'}"
        while not self._log.over:
            socket = self._socket = await self.reconnector.connect(uri)
            keepalive = asyncio.create_task(socket.drop_when_silent(self._options.keepalive))
            try:
                with suppress(ConnectionClosed):
                    await self._use(socket)
            except RuleError:
                self._catch_up_to = None  # Nothing may be sent or saved after the cheat.
                await gather_evidence(socket, self._log.checker)
                raise
            finally:
                keepalive.cancel()
                self._socket = self._catch_up_to = None
                self._log.save_tag()
                self.house_clock.disconnected()
                self._callbacks.changed()
                await socket.close()
            if self.rate_limit:
                await asyncio.sleep(random.uniform(_RATE_LIMITED_PAUSE / 2, _RATE_LIMITED_PAUSE))

    async def _use(self, socket: Socket) -> None:
        """Returns if the log is over, or if another socket is needed."""
        self._check_hello(await socket.recv(decode=False))
        opening = self._log.opening()
        if isinstance(opening, Resume) and opening.previous and not (self._knows_kind or self._log.checker.welcome):
            return await self._look_before_taking_over(socket, opening.previous)
        self.house_clock.asked()
        await socket.send(encode(opening), text=True)
        was_current = False
        while not self._log.over:
            data = await socket.recv(decode=False)
            try:
                message = self._decode(data)
            except RuleError:
                self._log.add(Saw(data.decode(errors="replace")))  # Fails too, but leaves the bytes in the evidence.
                raise
            if message is None:
                continue
            if isinstance(message, Event):
                if not self._log.checker.seen:
                    self._check_kind(data)
                if was_current:
                    self.house_clock.saw_new_event(message.at)
            elif isinstance(message, Error) and message.step is None:
                return self._opening_refused(message)
            else:
                self._take_notice(message)
            self._callbacks.received(message, data)
            if self.is_current:
                self.house_clock.connected()
                await self._callbacks.may_act(not was_current)
                was_current = True
            self._callbacks.changed()
        return None

    def _check_hello(self, data: bytes) -> None:
        try:
            hello = decode_from_house(data)
        except RuleError:
            hello = None
        if not isinstance(hello, Hello) or hello.version != VERSION:
            raise Unreachable(f"{self.address} does not speak version {VERSION} of the fairdice protocol")
        self.reached = True
        checker = self._log.checker
        if hello not in checker.hellos[-1:]:
            known = checker.hellos[-1].house_key if checker.hellos else checker.agreement.table_key
            if known and not same_house(known, hello.house_key, hello.successions):
                raise UntrustedHouse(f"the house at {self.address} has the key {hello.house_key}, not {known}")
            self._options.device.pin(self.address, hello, self._options.house_key)
            self._log.add(hello)

    async def _look_before_taking_over(self, socket: Socket, token: str) -> None:
        """Taking over ends the token for good, so first make sure that its log is of the kind that this call plays.

        Any other trouble is left for the real opening to meet.
        """
        await socket.send(encode(Resume(version=VERSION, token=token)), text=True)
        with suppress(RuleError):
            message = None
            while not isinstance(message, (Event, Error, Waiting)):
                message = self._decode(data := await socket.recv(decode=False))
            if isinstance(message, Event):
                self._check_kind(data)
            elif isinstance(message, Error) and self._may_pass(message):
                return self._opening_refused(message)
        self._knows_kind = True
        return None

    def _check_kind(self, first_event: bytes) -> None:
        """An id or a token does not say what it is for, so a log of another kind is then the caller's mistake."""
        checker = self._log.checker
        with suppress(RuleError):  # The checker reports an event that begins no log.
            if checker.agreement.settings is None and (kind := kinds.kind_of(first_event)) is not checker.kind:
                raise Refused(Code.NOT_ALLOWED, f"that is a {kind.name}, and this call is for a {checker.kind.name}")

    def _take_notice(self, message: Message) -> None:
        match message:
            case Tag():
                self._log.note_tag(message)
            case Time():
                self.house_clock.told(message)
            case Welcome():
                self._log.add(message)
                self._catch_up_to, self.reconnector.down_since, self.rate_limit = message.length, None, None
            case Waiting():
                self.house_clock.queued()
                self.reconnector.down_since = self.rate_limit = None
            case Error(code=Code.UNAVAILABLE):
                self.drop()  # The next connection sends again all that is unanswered.

    def _opening_refused(self, error: Error) -> None:
        """Returns if connecting again may help."""
        seen, refusal = self._log.checker.seen, Refused(error.code, error.message)
        if error.code in (Code.UNKNOWN_TOKEN, Code.UNKNOWN_TABLE) and seen:
            raise RuleError(Code.LOG_REWOUND, "the house denies a table that it had shown")
        if not self._may_pass(error):
            raise refusal
        self.rate_limit = refusal if error.code == Code.RATE_LIMITED and not seen else None

    def _may_pass(self, error: Error) -> bool:
        if error.code == Code.TOO_MANY_CONNECTIONS:
            return bool(self._log.checker.seen)  # A newcomer is told, but it must not cost a seat its match.
        return error.code in (Code.UNAVAILABLE, Code.IDLE, Code.RATE_LIMITED)

    def _decode(self, data: bytes) -> Message | None:
        """None for a notice of a newer protocol, which may be ignored. An event may not."""
        try:
            return decode_from_house(data)
        except RuleError:
            if (unknown := unknown_message(data)) is None:
                raise
        if unknown.is_event:
            raise ClientTooOld(unknown.type, is_owed_dice=self._log.checker.is_owed_dice)
        return None
