"""One socket, driven through the Sans-I/O layer of `websockets`: no task for a connection, and none for a message."""

import asyncio
import logging
import time
from typing import TYPE_CHECKING, cast

from websockets.exceptions import PayloadTooBig
from websockets.frames import CloseCode, Frame, Opcode
from websockets.http11 import Request
from websockets.protocol import State
from websockets.server import ServerProtocol

from fairdice_protocol.table.errors import Code
from fairdice_protocol.table.messages import MAX_MESSAGE_BYTES, Error

from . import http
from .session import Session

if TYPE_CHECKING:
    from .server import Server

# At its debug level `websockets` logs frames, which hold tokens and contributions. This logger is in no hierarchy,
# so no configuration of an embedding program can turn that on.
_SILENT = logging.Logger("fairdice_server.frames", logging.CRITICAL)
logger = logging.getLogger(__name__)

_BYTES_PER_TURN = 2048
_TURN_SECONDS = 0.001
_TEXT = Opcode.TEXT
_DATA = (Opcode.TEXT, Opcode.BINARY, Opcode.CONT)


class Connection(asyncio.Protocol):
    __slots__ = (
        "_drop_at", "_fragments", "_heard", "_heard_at", "_in_burst", "_pinged", "_reply", "_server", "_session",
        "_transport", "_ws",
    )  # fmt: skip

    def __init__(self, server: "Server") -> None:
        self._server = server
        self._ws = ServerProtocol(max_size=MAX_MESSAGE_BYTES, logger=_SILENT)
        self._session: Session | None = None
        self._reply: asyncio.Task[None] | None = None
        self._fragments = b""
        self._heard = self._pinged = self._in_burst = False
        self._heard_at = time.monotonic()
        self._drop_at: float | None = self._heard_at + server.config.greeting_timeout

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._server.connections.add(self)

    def data_received(self, data: bytes) -> None:
        if len(data) > _BYTES_PER_TURN:
            # A burst is worked off a slice at a time, so that every other connection gets its turn in between.
            self._transport.pause_reading()
            asyncio.get_running_loop().call_later(_TURN_SECONDS, self._go_on_with, data[_BYTES_PER_TURN:])
            data, self._in_burst = data[:_BYTES_PER_TURN], True
        arrivals = self._server.arrivals
        if not arrivals:
            asyncio.get_running_loop().call_soon(Connection.handle_arrivals, arrivals)
        arrivals.append((self, data))

    @staticmethod
    def handle_arrivals(arrivals: list[tuple["Connection", bytes]]) -> None:
        """Handles what one turn of the event loop has read, a stage at a time.

        Going from a read to parsing to the state machine and back for every message keeps evicting each one's code
        from the processor's caches.
        """
        batch = arrivals.copy()
        arrivals.clear()
        for connection, data in batch:
            connection._ws.receive_data(data)
        for connection, _ in batch:
            try:
                connection._handle_events()
            except Exception:  # One connection's trouble must not cost the others their messages.
                logger.exception("dropping a connection after an internal error")
                connection.abort()

    def _go_on_with(self, rest: bytes) -> None:
        self._in_burst = False
        if not self._transport.is_closing():
            self.data_received(rest)
            self._read_if_able()

    def _read_if_able(self) -> None:
        if not self._in_burst and (self._session is None or self._session.writable):
            self._transport.resume_reading()

    def _handle_events(self) -> None:
        self._heard = True
        for event in self._ws.events_received():
            if type(event) is Frame and self._session:
                if event.opcode is _TEXT and event.fin:
                    self._session.receive(event.data)  # type: ignore[arg-type]  # Never a memoryview on receipt.
                elif event.opcode in _DATA:
                    self._receive_fragment(self._session, event)
            elif isinstance(event, Request):
                self._answer(event)
        if writes := self._ws.data_to_send():
            if self._session and isinstance(self._ws.parser_exc, PayloadTooBig):
                self._session.send(Error(Code.TOO_LARGE, f"a message may have at most {MAX_MESSAGE_BYTES} bytes"))
            self._write(writes)

    def connection_lost(self, exc: Exception | None) -> None:
        self._server.connections.discard(self)
        self._end_session()

    def pause_writing(self) -> None:
        if self._session:
            self._session.writable = False
            # A peer that sends but never reads must not pile up replies, nor pass for alive.
            self._transport.pause_reading()

    def resume_writing(self) -> None:
        if self._session:
            self._heard = self._session.writable = True
            self._read_if_able()
            self._session.catch_up()

    def check_deadlines(self, now: float) -> None:
        keepalive = self._server.config.keepalive
        if self._heard:
            self._heard, self._pinged, self._heard_at = False, False, now
        overdue = now >= self._heard_at + keepalive
        if (now >= self._drop_at) if self._drop_at else (overdue and self._pinged):
            self._transport.abort()
        elif self._session:
            if overdue and not self._pinged:
                self._pinged, self._heard_at = True, now  # The answer gets a full wait, even if this check ran late.
                self._ws.send_ping(b"")
                self._write(self._ws.data_to_send())
            self._session.check_deadline(now)

    def close(self, code: CloseCode = CloseCode.NORMAL_CLOSURE) -> None:
        if self._ws.state is State.OPEN:
            self._ws.send_close(code)
            self._write(self._ws.data_to_send())
        self._wind_down()

    def abort(self) -> None:
        self._transport.abort()

    def _receive_fragment(self, session: Session, frame: Frame) -> None:
        self._fragments += frame.data
        if frame.fin:
            message, self._fragments = self._fragments, b""
            session.receive(message)

    def _answer(self, request: Request) -> None:
        if "Upgrade" not in request.headers:
            self._reply = asyncio.create_task(self._answer_http(request))
            return
        if http.origin_allowed(request, self._server.config.origins):
            response = self._ws.accept(request)
        else:
            response = self._ws.reject(403, "Pages from this origin may not connect.\n")
        self._ws.send_response(response)
        self._write(self._ws.data_to_send())
        if self._ws.state is State.OPEN:
            self._session = Session(self._server.house, self._server.lobby, self._transport, self.close)
            self._session.wait_until, self._drop_at = time.monotonic() + self._server.config.greeting_timeout, None
            self._session.write(self._server.hello)

    async def _answer_http(self, request: Request) -> None:
        response = await self._server.site.respond(request)
        self._ws.send_response(response)
        self._write(self._ws.data_to_send())

    def _write(self, writes: list[bytes]) -> None:
        for data in writes:
            if self._transport.is_closing():
                return
            if data:
                self._transport.write(data)
            else:
                # Closing only our half lets the peer read the last bytes even if it is still sending.
                self._wind_down()
                self._transport.write_eof()

    def _wind_down(self) -> None:
        self._end_session()
        self._drop_at = time.monotonic() + 2 * self._server.config.keepalive

    def _end_session(self) -> None:
        session, self._session = self._session, None
        if session:
            session.leave()
