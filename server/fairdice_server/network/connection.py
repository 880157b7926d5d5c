"""One socket, driven through the Sans-I/O layer of `websockets`: no task for a connection, and none for a message."""

import asyncio
import logging
import time
from contextlib import suppress
from functools import partial
from math import inf
from typing import TYPE_CHECKING, cast
from urllib.parse import parse_qs

from websockets.exceptions import PayloadTooBig
from websockets.frames import CloseCode, Frame, Opcode
from websockets.http11 import Request
from websockets.protocol import Protocol, Side, State
from websockets.server import ServerProtocol

from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.messages import MAX_MESSAGE_BYTES, Error

from . import http
from .frames import whole_frames
from .gate import Address, Caller, address_of
from .session import COSTLY, Session

if TYPE_CHECKING:
    from ..server import Server

# At its debug level `websockets` logs frames, which hold tokens and contributions. This logger is in no hierarchy,
# so no configuration of an embedding program can turn that on.
_SILENT = logging.Logger("fairdice_server.frames", logging.CRITICAL)
logger = logging.getLogger(__name__)

_BYTES_PER_TURN = 1024
_TURN_SECONDS = 0.001
_PING_COST = 4 * COSTLY  # Pings are so short that one slice holds 170.
_PARTING_BYTES = 2 * MAX_MESSAGE_BYTES
_PARTING_SECONDS = 2.0
_TEXT = Opcode.TEXT
_DATA = (Opcode.TEXT, Opcode.BINARY, Opcode.CONT)


class Connection(asyncio.Protocol):
    __slots__ = (
        "_caller", "_drop_at", "_ended", "_fragments", "_heard", "_heard_at", "_in_burst", "_pinged", "_refusal",
        "_reply", "_server", "_session", "_transport", "_unwanted", "_ws",
    )  # fmt: skip

    def __init__(self, server: Server) -> None:
        self._server = server
        self._ws: Protocol | None = ServerProtocol(max_size=MAX_MESSAGE_BYTES, logger=_SILENT)
        self._session: Session | None = None
        self._reply: asyncio.Task[None] | None = None
        self._caller: Caller | None = None
        self._refusal: RuleError | None = None
        self._fragments = b""
        self._unwanted = 0
        self._heard = self._pinged = self._in_burst = self._ended = False
        self._heard_at = time.monotonic()
        self._drop_at: float | None = self._heard_at + server.config.greeting_timeout

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._server.connections.add(self)
        if not self._server.gate.is_proxy(peer := self._peer()):  # A proxy's callers are known only from headers.
            self._count(peer)

    def data_received(self, data: bytes) -> None:
        if self._session is None and (self._ended or self._ws is None or self._ws.state is not State.CONNECTING):
            self._part(data)
            return
        if len(data) > _BYTES_PER_TURN:
            # A burst is worked off a slice at a time, so that every other connection gets its turn in between.
            self._transport.pause_reading()
            asyncio.get_running_loop().call_later(_TURN_SECONDS, self._go_on_with, data[_BYTES_PER_TURN:])
            data, self._in_burst = data[:_BYTES_PER_TURN], True
        arrivals = self._server.arrivals
        if not arrivals:
            self._server.house.ledger.before_next_commit(partial(Connection.handle_arrivals, arrivals))
        arrivals.append((self, data))

    @staticmethod
    def handle_arrivals(arrivals: list[tuple[Connection, bytes]]) -> None:
        """Handles what has been read since the last commit, a stage at a time.

        Going from a read to parsing to the state machine and back for every message keeps evicting each one's code
        from the processor's caches.
        """
        batch = arrivals.copy()
        arrivals.clear()
        now = batch[0][0]._server.config.clock()
        for (connection, data), frame in zip(batch, whole_frames([data for _, data in batch]), strict=True):
            try:
                connection._heard, session = True, connection._session
                if frame and session and connection._ws is None and frame.opcode is _TEXT and frame.fin:
                    session.receive(frame.data, now)  # type: ignore[arg-type]  # Never a memoryview here.
                else:
                    connection._receive(data, now, is_whole=frame is not None)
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

    def _receive(self, data: bytes, now: int, *, is_whole: bool) -> None:
        """The handshake, and all but one whole message. A protocol is kept once it may hold part of something."""
        if self._ended:  # It has gone, or was thrown out for an earlier slice of the same burst.
            return
        ws = self._ws or _open_protocol()
        ws.receive_data(data)
        if not is_whole or ws.current_size is not None or ws.state is not State.OPEN:
            self._ws = ws
        for event in ws.events_received():
            if isinstance(event, Request):
                self._answer(event)
            elif self._session and isinstance(event, Frame):
                self._receive_frame(self._session, event, now)
        if writes := ws.data_to_send():
            if self._session and isinstance(ws.parser_exc, PayloadTooBig):
                self._session.send(Error(Code.TOO_LARGE, f"a message may have at most {MAX_MESSAGE_BYTES} bytes"))
            self._write(writes)

    def connection_lost(self, exc: Exception | None) -> None:
        self._server.connections.discard(self)
        self._ended = True  # A request that still waits its turn must not be counted now.
        if self._caller:
            self._caller.connections -= 1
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

    def tick(self, now: float, elapsed: float) -> None:
        keepalive, session = self._server.config.keepalive, self._session
        if session and session.allowance < (rate := self._server.config.limits.message_rate):
            session.allowance = min(session.allowance + 1 + int(rate * elapsed), rate)
        if self._heard:
            self._heard, self._pinged, self._heard_at = False, False, now
        overdue = now >= self._heard_at + keepalive
        if (now >= self._drop_at) if self._drop_at else (overdue and self._pinged):
            self._transport.abort()
        elif self._session:
            if overdue and not self._pinged:
                self._pinged, self._heard_at = True, now  # The answer gets a full wait, even if this check ran late.
                ws = self._ws or _open_protocol()
                ws.send_ping(b"")
                self._write(ws.data_to_send())
            self._session.check_deadline(now)

    def close(self, code: CloseCode = CloseCode.NORMAL_CLOSURE) -> None:
        ws = self._ws = self._ws or _open_protocol()
        if ws.state is State.OPEN:
            ws.send_close(code)
            self._write([*ws.data_to_send(), b""])
        self._wind_down()

    def abort(self) -> None:
        self._transport.abort()

    def _receive_frame(self, session: Session, frame: Frame, now: int) -> None:
        if frame.opcode is not _TEXT or not frame.fin:
            session.allowance -= _PING_COST if frame.opcode is Opcode.PING else COSTLY
        if session.allowance < 0:
            session.dismiss(Code.RATE_LIMITED, "this connection has sent too many frames")
        elif frame.opcode in _DATA:
            self._fragments += frame.data
            if frame.fin:
                message, self._fragments = self._fragments, b""
                session.receive(message, now)

    def _part(self, data: bytes) -> None:
        """A peer that has been told to go is not parsed any more. If it keeps talking, it is not read either."""
        self._unwanted += len(data)
        if self._unwanted > _PARTING_BYTES:
            self._in_burst, self._drop_at = True, min(self._drop_at or inf, time.monotonic() + _PARTING_SECONDS)
            self._transport.pause_reading()

    def _peer(self) -> Address:
        return address_of((self._transport.get_extra_info("peername") or [""])[0])

    def _count(self, address: Address) -> Caller:
        caller = self._caller = self._server.gate.caller(address)
        self._refusal = caller.arrive()
        if caller.is_crowding:
            self._ended = True
            self.abort()
        elif caller.is_overrun:  # Dropped at the next tick. Dropped now, it would be back at once.
            self._ended, self._drop_at = True, time.monotonic()
        return caller

    def _answer(self, request: Request) -> None:
        server = self._server
        assert isinstance(self._ws, ServerProtocol)
        address = server.gate.behind(self._peer(), request.headers.get_all("X-Forwarded-For"))
        caller = self._caller or self._count(address)
        if self._ended:
            return
        if "Upgrade" not in request.headers:
            self._reply = asyncio.create_task(self._answer_http(request, address))
            return
        if http.origin_allowed(request, server.config.origins):
            response = self._ws.accept(request)
        else:
            response = self._ws.reject(403, "Pages from this origin may not connect.\n")
        self._ws.send_response(response)
        self._write(self._ws.data_to_send())
        if self._ws.state is State.OPEN:
            self._ws = None  # It would keep the request, with all its headers, for good.
            session = self._session = Session(server.house, server.lobby, caller, self._transport, self.close)
            session.refusal, self._drop_at = self._refusal, None
            session.wait_until = time.monotonic() + server.config.greeting_timeout
            session.wants_time = "time" in parse_qs(request.path.partition("?")[2]).get("notices", [""])[0].split(",")
            session.write(server.hello)

    async def _answer_http(self, request: Request, address: Address) -> None:
        assert isinstance(self._ws, ServerProtocol)
        self._ws.send_response(await self._server.site.respond(request, address, self._refusal))
        self._write(self._ws.data_to_send())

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
        self._drop_at = time.monotonic() + 2 * self._server.config.keepalive

    def _end_session(self) -> None:
        session, self._session = self._session, None
        if session:
            session.leave()
            if session.allowance < 0:
                session.caller.charge_flood()


def _open_protocol() -> Protocol:
    """Between messages a connection has no state in `websockets`, so it need not keep any."""
    return Protocol(Side.SERVER, max_size=MAX_MESSAGE_BYTES, logger=_SILENT)
