"""uvicorn's HTTP connection, with the house's limits: counted against an address, paced, and dropped if it stalls."""

import asyncio
import logging
import time
from collections.abc import Callable
from typing import Any

import h11
import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.server import ServerState

from ..access.addresses import Caller, Gate, peer_address
from ..config import Config
from ..pacer import Pacer

# uvicorn warns of every malformed request, with which anyone could fill the log.
_ERRORS_ONLY = logging.getLogger(__name__)
_ERRORS_ONLY.setLevel(logging.ERROR)

_HEAD_BYTES = 16 << 10


class HttpService:
    """Makes the protocol for each new TCP connection. A request to upgrade hands it to `accept_websocket`."""

    def __init__(
        self, app: ASGIApp, accept_websocket: Callable[..., asyncio.Protocol], config: Config, gate: Gate, pacer: Pacer
    ) -> None:
        self.connections: set[HttpConnection] = set()
        self.config = config
        self.gate = gate
        self.pacer = pacer
        self.state = ServerState()
        self.uvicorn = uvicorn.Config(
            app,
            http="h11",  # httptools would drop the body of a POST that offers `Upgrade: h2c`.
            ws=accept_websocket,  # type: ignore[arg-type]
            interface="asgi3",
            lifespan="off",
            log_config=None,
            proxy_headers=False,
            workers=1,
            h11_max_incomplete_event_size=_HEAD_BYTES,
        )
        self.uvicorn.load()

    def stop(self) -> None:
        for task in self.state.tasks:
            task.cancel()


class HttpConnection(H11Protocol):
    def __init__(self, service: HttpService) -> None:
        super().__init__(service.uvicorn, service.state, {})
        self.logger, self.access_log = _ERRORS_ONLY, False
        self._service = service
        self._caller: Caller | None = None
        self._unparsed = b""
        self._unsent = 0
        self._answered = self.cycle
        self._drop_at = time.monotonic() + service.config.greeting_timeout

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._service.connections.add(self)
        gate, peer = self._service.gate, peer_address(transport)
        self.app_state.update(peer=peer)
        if not gate.is_proxy(peer):  # A proxy's callers are known only from each request's headers.
            caller = self._caller = gate.caller(peer)
            self.app_state.update(caller=caller, refusal=caller.arrive())
            if caller.is_crowding:
                self.abort()
            elif caller.is_overrun:  # Dropped at the next tick. Dropped now, it would be back at once.
                self._drop_at = 0

    def data_received(self, data: bytes) -> None:
        """Parsing a request takes as long as ten rolls, and hundreds may come at once."""
        if self._unparsed or not self._drop_at:
            self.transport.pause_reading()
        else:
            self._service.pacer.soon(self._parse)
        self._unparsed += data

    def handle_websocket_upgrade(self, event: h11.Request) -> None:
        self._service.connections.discard(self)
        self._caller = None  # The WebSocket goes on being counted.
        super().handle_websocket_upgrade(event)

    def connection_lost(self, exc: Exception | None) -> None:
        self._service.connections.discard(self)
        if self._caller:
            self._caller.connections -= 1
        super().connection_lost(exc)

    def tick(self, now: float, elapsed: float) -> None:
        """A request must come whole in the greeting's time, and a reply must keep being read."""
        config, cycle, unsent = self._service.config, self.cycle, self.transport.get_write_buffer_size()
        is_being_answered = cycle is not None and not cycle.more_body and not cycle.response_complete
        if unsent:
            if unsent != self._unsent or self._answered is not cycle:
                self._drop_at = now + 2 * config.keepalive
        elif is_being_answered or self._unsent or self._answered is not cycle:
            self._drop_at = now + config.greeting_timeout
        self._unsent, self._answered = unsent, cycle
        if now >= self._drop_at and not (self._unparsed and self._drop_at):
            self.abort()

    def abort(self) -> None:
        if self in self._service.connections:
            self.transport.abort()

    def _parse(self) -> None:
        data, self._unparsed = self._unparsed, b""
        if not self.transport.is_closing():
            if not self.flow.read_paused:
                self.transport.resume_reading()
            super().data_received(data)
