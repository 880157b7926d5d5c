"""A WebSocket, driven through the Sans-I/O layer of `websockets`: no task for a connection, and none for a message."""

import asyncio
import logging
import time
from contextlib import suppress
from math import inf
from typing import Any, cast

from websockets import CloseCode, Frame, Opcode, Protocol, Request, ServerProtocol, State

from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.requests import COSTLY
from fairdice_protocol.messages import MAX_MESSAGE_BYTES, Error

from ..access.addresses import Caller, Gate, peer_address
from ..config import Config
from ..metrics import Metrics
from ..storage.committer import Committer
from .frames import PING, PONG, SILENT, SharedParser, is_one_short_frame, open_protocol, ping_frame
from .handshake import notices_asked, origin_allowed
from .sender import Sender
from .session import Services, Session

logger = logging.getLogger(__name__)

_BYTES_PER_TURN = 1024
_TURN_SECONDS = 0.001
_PING_COST = 4 * COSTLY  # Pings are so short that one slice holds 170.
_SLOW_SECONDS = 0.001
_PARTING_BYTES = 2 * MAX_MESSAGE_BYTES
_PARTING_SECONDS = 2.0
_DATA = (Opcode.TEXT, Opcode.BINARY, Opcode.CONT)


class Sockets:
    """All the WebSockets of one server, and what they have received since the last commit."""

    def __init__(
        self, config: Config, gate: Gate, committer: Committer, metrics: Metrics, services: Services, hello: bytes
    ) -> None:
        self.connections: set[Connection] = set()
        self.parser = SharedParser()
        self.config = config
        self.gate = gate
        self.metrics = metrics
        self.services = services
        self.hello = hello
        self._committer = committer
        self._senders: list[Connection] = []
        self._chunks: list[bytes] = []  # What each of those has sent.
        self._overworked: dict[Caller, float] = {}  # Refused until then, on the performance counter.

    def accept(self, app_state: dict[str, Any], **uvicorns_own: object) -> Connection:
        """uvicorn calls this as its `ws` protocol class, and hands the connection over with its request."""
        return Connection(self, app_state.get("caller"), app_state.get("refusal"))

    def arrived(self, connection: Connection, data: bytes) -> None:
        if not self._chunks:
            self._committer.before_next_commit(self._handle_arrivals)
        self._senders.append(connection)
        self._chunks.append(data)

    def _handle_arrivals(self) -> None:
        """Handles all that has been read, a stage at a time.

        Going from a read to parsing to the state machine and back for every message keeps evicting each one's code
        from the processor's caches.
        """
        senders, chunks, now = self._senders, self._chunks, self._committer.now()
        self._senders, self._chunks = [], []
        clock, overworked = time.perf_counter, self._overworked
        moment, cpu = clock(), time.thread_time()
        for connection, data, frame in zip(senders, chunks, self.parser.texts(chunks), strict=True):
            session = connection.session
            try:
                if overworked and session and moment < overworked.get(session.caller, 0):
                    session.sender.dismiss(Code.RATE_LIMITED, "this address has asked for too much work")
                elif frame and session and connection.protocol is None:
                    session.receive(frame.data, now)  # type: ignore[arg-type]  # Never a memoryview here.
                else:
                    connection.receive(data, now)
            except Exception:  # One connection's trouble must not cost the others their messages.
                logger.exception("dropping a connection after an internal error")
                connection.abort()
            before, moment = moment, clock()
            if moment - before > _SLOW_SECONDS and session:
                cpu_before, cpu = cpu, time.thread_time()  # Time in which this thread did not run is nobody's doing.
                if debt := session.caller.charge_work(min(moment - before, cpu - cpu_before)):
                    overworked[session.caller] = moment + debt
        if overworked:
            self._overworked = {caller: until for caller, until in overworked.items() if until > moment}


class Connection(asyncio.Protocol):
    __slots__ = (
        "_caller", "_drop_at", "_ended", "_fragments", "_heard", "_heard_at", "_in_burst", "_pinged", "_refusal",
        "_sockets", "_transport", "_unwanted", "protocol", "session",
    )  # fmt: skip

    def __init__(self, sockets: Sockets, caller: Caller | None, refusal: RuleError | None) -> None:
        """A direct connection has been counted against its `caller` already. A proxy's is known only from headers."""
        self.session: Session | None = None
        # Its own, for the handshake and once it has sent anything but whole frames. Otherwise it shares one.
        self.protocol: Protocol | None = ServerProtocol(max_size=MAX_MESSAGE_BYTES, logger=SILENT)
        self._heard = self._pinged = self._in_burst = self._ended = False
        self._sockets = sockets
        self._caller = caller
        self._refusal = refusal
        self._fragments = b""
        self._unwanted = 0
        self._heard_at = time.monotonic()
        self._drop_at: float | None = self._heard_at + sockets.config.greeting_timeout

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._sockets.connections.add(self)

    def data_received(self, data: bytes) -> None:
        if self.session is None:
            if self._ended or self.protocol is None or self.protocol.state is not State.CONNECTING:
                self._part(data)
            else:
                self.receive(data, 0)
            return
        if len(data) > _BYTES_PER_TURN:
            # A burst is worked off a slice at a time, so that every other connection gets its turn in between.
            self._transport.pause_reading()
            asyncio.get_running_loop().call_later(_TURN_SECONDS, self._go_on_with, data[_BYTES_PER_TURN:])
            data, self._in_burst = data[:_BYTES_PER_TURN], True
        self._heard = True
        self._sockets.arrived(self, data)

    def receive(self, data: bytes, now: int) -> None:
        """The handshake, and all but a whole text message."""
        if self._ended:  # It has gone, or was thrown out for an earlier slice of the same burst.
            return
        if self.session and self.protocol is None and data[0] in (PING, PONG) and is_one_short_frame(data):
            self._write([pong] if (pong := self._sockets.parser.answer(data)) else [])
            self._charge(self.session, _PING_COST if data[0] == PING else COSTLY)
            return
        protocol = self.protocol = self.protocol or open_protocol()
        protocol.receive_data(data)
        for event in protocol.events_received():
            if isinstance(event, Request):
                self._answer(event)
            elif self.session and isinstance(event, Frame):
                self._receive_frame(self.session, event, now)
        if writes := protocol.data_to_send():
            if self.session and b"" in writes and _failed_as_too_big(protocol):
                self.session.sender.send(Error(Code.TOO_LARGE, f"a message may have at most {MAX_MESSAGE_BYTES} bytes"))
            self._write(writes)

    def connection_lost(self, exc: Exception | None) -> None:
        self._sockets.connections.discard(self)
        self._ended = True
        if self._caller:
            self._caller.connections -= 1
        self._end_session()

    def pause_writing(self) -> None:
        if self.session:
            self.session.pause_sending()
            # A peer that sends but never reads must not pile up replies, nor pass for alive.
            self._transport.pause_reading()

    def resume_writing(self) -> None:
        if self.session:
            self._heard = True
            self.session.resume_sending()
            self._read_if_able()

    def tick(self, now: float, elapsed: float) -> None:
        if self._heard:
            self._heard, self._pinged, self._heard_at = False, False, now
        overdue = now >= self._heard_at + self._sockets.config.keepalive
        if (now >= self._drop_at) if self._drop_at else (overdue and self._pinged):
            self._transport.abort()
        elif session := self.session:
            if overdue:
                self._pinged, self._heard_at = True, now  # The answer gets a full wait, even if this check ran late.
                self._write([ping_frame()])
            session.tick(now, elapsed)

    def close(self, code: CloseCode = CloseCode.NORMAL_CLOSURE) -> None:
        protocol = self.protocol = self.protocol or open_protocol()
        if protocol.state is State.OPEN:
            protocol.send_close(code)
            self._write([*protocol.data_to_send(), b""])
        self._wind_down()

    def abort(self) -> None:
        self._transport.abort()

    def _go_on_with(self, rest: bytes) -> None:
        self._in_burst = False
        if not self._transport.is_closing():
            self.data_received(rest)
            self._read_if_able()

    def _read_if_able(self) -> None:
        if not self._in_burst and (self.session is None or self.session.sender.writable):
            self._transport.resume_reading()

    def _receive_frame(self, session: Session, frame: Frame, now: int) -> None:
        if frame.opcode is not Opcode.TEXT or not frame.fin:
            self._charge(session, _PING_COST if frame.opcode is Opcode.PING else COSTLY)
        if self.session and frame.opcode in _DATA:
            self._fragments += frame.data
            if frame.fin:
                message, self._fragments = self._fragments, b""
                session.receive(message, now)

    def _charge(self, session: Session, cost: int) -> None:
        session.allowance -= cost
        if session.allowance < 0:
            session.sender.dismiss(Code.RATE_LIMITED, "this connection has sent too many frames")

    def _part(self, data: bytes) -> None:
        """A peer that has been told to go is not parsed any more. If it keeps talking, it is not read either."""
        self._unwanted += len(data)
        if self._unwanted > _PARTING_BYTES:
            self._in_burst, self._drop_at = True, min(self._drop_at or inf, time.monotonic() + _PARTING_SECONDS)
            self._transport.pause_reading()

    def _answer(self, request: Request) -> None:
        sockets, protocol = self._sockets, self.protocol
        assert isinstance(protocol, ServerProtocol)
        if (caller := self._caller) is None:
            address = sockets.gate.address_behind(peer_address(self._transport), list(request.headers.raw_items()))
            caller = self._caller = sockets.gate.caller(address)
            self._refusal = caller.arrive()
        if caller.is_crowding or caller.is_overrun:  # Dropped at the next tick. Dropped now, it would be back at once.
            self._ended, self._drop_at = True, time.monotonic()
            if caller.is_crowding:
                self.abort()
            return
        if origin_allowed(request, sockets.config.origins):
            protocol.send_response(protocol.accept(request))
        else:
            protocol.send_response(protocol.reject(403, "Pages from this origin may not connect.\n"))
        if protocol.state is State.OPEN:
            self._write([*protocol.data_to_send(), sockets.hello])
            self.protocol = self._drop_at = None  # It would keep the request, with all its headers, for good.
            most_unread, notices = sockets.config.limits.backlog_bytes, notices_asked(request.path)
            sender = Sender(self._transport, self.close, notices, most_unread, sockets.metrics)
            self.session = Session(sockets.services, sender, caller, self._refusal)

    def _write(self, writes: list[bytes]) -> None:
        """An empty piece, which `websockets` puts last, ends the stream."""
        if self._transport.is_closing() or self._ended:
            return
        self._transport.write(b"".join(writes))
        if b"" in writes:
            # Closing only our half lets the peer read the last bytes even if it is still sending.
            self._wind_down()
            self._ended = True
            if self._transport.can_write_eof():
                with suppress(OSError):  # The peer has gone already.
                    self._transport.write_eof()
            else:
                self._transport.close()

    def _wind_down(self) -> None:
        self._end_session()
        self._drop_at = time.monotonic() + 2 * self._sockets.config.keepalive

    def _end_session(self) -> None:
        session, self.session = self.session, None
        if session:
            session.end()


def _failed_as_too_big(protocol: Protocol) -> bool:
    """For a protocol that has ended its stream. It says why only once it has been told of the other end's."""
    protocol.receive_eof()
    closed = protocol.close_exc
    return closed.rcvd is None and closed.sent is not None and closed.sent.code == CloseCode.MESSAGE_TOO_BIG
