"""A load client that never sleeps and checks nothing, so that it outruns the server on a core of its own."""

import asyncio
import secrets
import uuid
from typing import Any, cast

import msgspec
from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.uri import parse_uri

from fairdice_protocol.dice import blind, sealed
from fairdice_protocol.dice.seal import uuid_bytes
from fairdice_protocol.table.invitation import invitation_for


class Load:
    def __init__(self, url: str, tables: int, scheme: str, rolls: int) -> None:
        self.url = url
        self.tables = tables
        self.settings = {"scheme": scheme, "maxRolls": rolls}
        self.rolls = rolls
        self.seats: list[_Seat] = []
        self.ready = asyncio.Semaphore(0)
        self.closed = 0

    async def sit_down(self) -> None:
        """Opens every table and seals its game."""
        for _ in range(self.tables):
            token = secrets.token_hex(32)
            await self._connect(0, {"type": "create", "token": token, "settings": self.settings})
            await self.ready.acquire()
            await self._connect(
                1, {"type": "join", "token": secrets.token_hex(32), "invitation": invitation_for(token)}
            )
            await self.ready.acquire()

    async def roll(self) -> None:
        """Returns when every table has reached its roll limit, and has been revealed, signed and closed."""
        for seat in self.seats[::2]:
            seat.ask(0)
        while self.closed < self.tables:
            await asyncio.sleep(0)  # Never blocks, so that the server does not pay for waking this process.

    async def _connect(self, number: int, opening: dict[str, Any]) -> None:
        seat = _Seat(self, number, {**opening, "version": 1, "player": {"id": str(uuid.uuid4())}})
        uri = seat.ws.uri
        await asyncio.get_running_loop().create_connection(lambda: seat, uri.host, uri.port)
        self.seats.append(seat)


class _Seat(asyncio.Protocol):
    def __init__(self, load: Load, number: int, opening: dict[str, Any]) -> None:
        self.ws = ClientProtocol(parse_uri(load.url.replace("http", "ws")))
        self._load = load
        self._number = number
        self._opening = opening
        self._secret = secrets.token_bytes(32)
        self._chain: blind.Chain | None = None
        self._step = self._index = self._pledges = 0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self.ws.send_request(self.ws.connect())
        self._flush()

    def data_received(self, data: bytes) -> None:
        self.ws.receive_data(data)
        for frame in self.ws.events_received():
            if isinstance(frame, Frame) and frame.opcode is Opcode.TEXT:
                self._react(msgspec.json.decode(frame.data))
        self._flush()

    def ask(self, index: int) -> None:
        link = {"link": self._chain.link(index + 1).hex()} if self._chain else {}
        self._command("roll", **link)
        self._flush()

    def _react(self, message: dict[str, Any]) -> None:
        kind, first = message["type"], self._number == 0
        if kind not in ("signed", "presence"):
            self._step = message.get("n", 0)
        if kind == "rolled":
            self._index = message["index"] + 1
            if self._index % 2 == self._number and self._index < self._load.rolls:
                self.ask(self._index)
        elif kind == "asked" and self._chain and message["seat"] != self._number:
            self._command("link", link=self._chain.link(self._index + 1).hex())
        elif kind == "hello":
            self.ws.send_text(msgspec.json.encode(self._opening))
        elif kind == "started" and self._load.settings["scheme"] == "blind":
            self._chain = blind.Chain(uuid_bytes(message["gameId"]), self._number, self._load.rolls, self._secret)
            self._command("tip", tip=self._chain.link(0).hex())
        elif kind == "sealed" and not self._chain:
            self._command(
                "pledge", pledge=sealed.pledge(bytes.fromhex(message["seal"]), self._number, self._secret).hex()
            )
        elif kind == "pledged":
            self._pledges += 1
            if self._pledges == 2:
                self._command("contribute", contribution=self._secret.hex())
        elif kind in ("welcome", "mixed", "sealed") and first:
            self._load.ready.release()
        elif kind == "closed" and first:
            self._load.closed += 1
        elif kind == "error":
            raise SystemExit(f"the house refused the load: {message}")

    def _command(self, kind: str, **fields: object) -> None:
        self.ws.send_text(msgspec.json.encode({"type": kind, "game": 1, "step": self._step, **fields}))

    def _flush(self) -> None:
        for data in self.ws.data_to_send():
            self._transport.write(data)
