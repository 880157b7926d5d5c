"""The load client's tables and seats. A dialect subclasses `Seat` to speak one server's messages."""

import asyncio
import time
from collections.abc import Callable
from typing import cast

from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.uri import parse_uri

_DATA = (Opcode.TEXT, Opcode.BINARY)


class LoadFailed(Exception):
    """The server refused, dropped or garbled something, so no figure from this load can be trusted."""


class Table:
    """Has one roll under way at most, and counts it only when both seats have been told the same dice."""

    def __init__(self, on_roll: Callable[[Table, float], None], fail: Callable[[Exception], None]) -> None:
        self.seats: list[Seat] = []
        self.id = ""  # If the dialect knows it.
        self.rolls = 0
        self.fail = fail
        self._on_roll = on_roll
        self._asked_at: list[float] = []  # The roll under way, and then those that wait behind it.
        self._first_told: tuple[int, list[int]] | None = None

    def ask(self) -> None:
        """An ask that must wait for its turn is timed from now, so that a stall cannot hide its own delay."""
        self._asked_at.append(time.perf_counter())
        if len(self._asked_at) == 1:
            self._send_ask()

    def told(self, seat: int, index: int, dice: list[int]) -> None:
        if index != self.rolls or not self._asked_at:
            raise LoadFailed(f"seat {seat} was told of roll {index}, which was not the one awaited")
        if self._first_told is None:
            self._first_told = seat, dice
            return
        if self._first_told != (1 - seat, dice):
            raise LoadFailed(f"roll {index} did not reach both seats alike")
        latency = time.perf_counter() - self._asked_at.pop(0)
        self._first_told = None
        self.rolls += 1
        if self._asked_at:
            self._send_ask()
        self._on_roll(self, latency)

    def _send_ask(self) -> None:
        self.seats[self.rolls % 2].ask()


class Seat(asyncio.Protocol):
    """One WebSocket, without compression, driven through the Sans-I/O layer of `websockets`."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.number = len(table.seats)
        self.ready = asyncio.Event()  # Set by the dialect once this seat can ask and be told.
        self.expects_a_drop = False
        self._transport: asyncio.Transport | None = None
        table.seats.append(self)

    def receive(self, message: bytes) -> None:
        """Handles one message, and calls `table.told` if it is a roll."""
        raise NotImplementedError

    def ask(self) -> None:
        """Asks for the table's next roll."""
        raise NotImplementedError

    async def connect(self, url: str) -> None:
        self._ws = ClientProtocol(parse_uri(url.replace("http", "ws", 1)))
        await asyncio.get_running_loop().create_connection(lambda: self, self._ws.uri.host, self._ws.uri.port)

    def send_text(self, message: bytes) -> None:
        self._ws.send_text(message)
        self._flush()

    def send_binary(self, message: bytes) -> None:
        self._ws.send_binary(message)
        self._flush()

    def hang_up(self) -> None:
        transport, self._transport = self._transport, None
        if transport:
            transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._ws.send_request(self._ws.connect())
        self._flush()

    def data_received(self, data: bytes) -> None:
        self._ws.receive_data(data)
        try:
            for event in self._ws.events_received():
                if type(event) is not Frame:
                    if self._ws.handshake_exc:
                        raise LoadFailed(f"the handshake failed: {self._ws.handshake_exc}")
                elif event.opcode in _DATA:
                    self.receive(bytes(event.data))
                else:
                    self._flush()  # The answer to a ping.
        except Exception as error:  # The event loop would only log it.
            self.table.fail(error)

    def connection_lost(self, exc: Exception | None) -> None:
        transport, self._transport = self._transport, None
        if transport and not self.expects_a_drop:
            self.table.fail(LoadFailed(f"the server dropped a connection: {exc or self._ws.close_rcvd}"))

    def _flush(self) -> None:
        for data in self._ws.data_to_send():
            if self._transport:
                self._transport.write(data)
