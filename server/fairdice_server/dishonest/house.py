"""Serves crooked tables. It keeps everything in memory, runs no clocks, and listens on loopback only."""

import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from http import HTTPStatus
from typing import Self

from websockets.asyncio.server import ServerConnection, broadcast, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from fairdice_protocol import messages
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.signing import HouseKey
from fairdice_protocol.log.wire import Message, encode
from fairdice_protocol.messages import Error, Hello, Welcome, decode_from_client
from fairdice_protocol.table.commands import Command
from fairdice_protocol.table.guidance import guidance
from fairdice_protocol.table.invitation import invitation_for

from ..config import Page, wall_clock
from ..network.http import response
from .cheat import Cheat
from .table import CrookedTable


class _Guest:
    def __init__(self, socket: ServerConnection, table: CrookedTable, seat: int, cursor: int) -> None:
        self.socket = socket
        self.table = table
        self.seat = seat
        self.cursor = cursor


class DishonestHouse:
    """`async with DishonestHouse(SwapSeed) as house`, then point a client at `house.url`."""

    url: str

    def __init__(self, cheat: Callable[[], Cheat], port: int = 0, pages: Mapping[str, Page] | None = None) -> None:
        self.key = HouseKey(secrets.token_bytes(32))
        self.tables: dict[str, CrookedTable] = {}
        self.received: list[tuple[int, Command]] = []  # Every command, with the seat that sent it.
        self._cheat = cheat
        self._port = port
        self._pages = pages or {}
        self._seats: dict[str, tuple[CrookedTable, int]] = {}
        self._vacancies: dict[str | bytes, CrookedTable] = {}  # By invitation, or by settings for a quick match.
        self._guests: list[_Guest] = []

    async def __aenter__(self) -> Self:
        self._server = await serve(self._talk, "127.0.0.1", self._port, process_request=self._http, close_timeout=0.5)
        self.url = f"http://127.0.0.1:{next(iter(self._server.sockets)).getsockname()[1]}"
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._server.close()
        await self._server.wait_closed()

    async def _talk(self, socket: ServerConnection) -> None:
        guest = None
        _send(socket, Hello(messages.VERSION, self.key.public, ()))
        with suppress(ConnectionClosed):
            async for data in socket:
                step = None
                try:
                    message = decode_from_client(data.encode() if isinstance(data, str) else data)
                    if isinstance(message, messages.Ping):
                        _send(socket, messages.Presence((True, True)))
                    elif guest is None:
                        guest = self._admit(socket, message)
                    elif isinstance(message, messages.Attest):
                        _send(socket, guest.table.receipt(guest.seat, message.count))
                    elif isinstance(message, messages.Guide):
                        with suppress(RuleError):
                            _send(socket, guidance(guest.table.table, guest.seat, message))
                    elif isinstance(message, Command):
                        step = message.step
                        self.received.append((guest.seat, message))
                        guest.table.obey(guest.seat, message)
                except RuleError as error:
                    _send(socket, Error(error.code, error.message, step))
                if guest:
                    await self._publish(guest.table)
        self._guests = [other for other in self._guests if other is not guest]

    def _admit(self, socket: ServerConnection, opening: Message) -> _Guest:
        if isinstance(opening, messages.Watch) and opening.table_id in self.tables:
            table, seat, role = self.tables[opening.table_id], 0, None
        elif isinstance(opening, messages.Claim):
            if opening.token not in self._seats:
                self._seats[opening.token] = self._seat(opening)
            table, seat = self._seats[opening.token]
            role = seat
        else:
            raise RuleError(Code.UNKNOWN_TABLE, "this house has no such table")
        table.update_views()
        receipt = table.receipt(seat, opening.seen) if opening.seen else None
        _send(socket, Welcome(table.table.id, role, len(table.views[seat]), receipt))
        self._guests.append(_Guest(socket, table, seat, opening.seen))
        return self._guests[-1]

    def _seat(self, claim: messages.Claim) -> tuple[CrookedTable, int]:
        if not isinstance(claim, (messages.Create, messages.Join, messages.Match)):
            raise RuleError(Code.UNKNOWN_TOKEN, "no seat belongs to that token")
        if isinstance(claim, messages.Join):
            table = self._vacancies.pop(claim.invitation, None)
            if table is None:
                raise RuleError(Code.UNKNOWN_INVITATION, "that invitation is unknown or used")
        else:
            vacancy = invitation_for(claim.token) if isinstance(claim, messages.Create) else claim.settings.canonical()
            table = self._vacancies.pop(vacancy, None)
            if table is None:
                table = self._vacancies[vacancy] = CrookedTable(self._cheat(), claim.settings, self.key)
                self.tables[table.table.id] = table
        return table, table.seat(claim.player.id, claim.player.name, wall_clock())

    async def _publish(self, table: CrookedTable) -> None:
        table.update_views()
        guests = [guest for guest in self._guests if guest.table is table]
        for guest in guests:
            for data in table.views[guest.seat][guest.cursor :]:
                broadcast([guest.socket], data.decode())
                guest.cursor += 1
        if table.hang_up:
            table.hang_up = False
            for guest in guests:
                await guest.socket.close()

    def _http(self, socket: ServerConnection, request: Request) -> Response | None:
        if "Upgrade" in request.headers:
            return None
        if page := self._pages.get(request.path):
            return response(HTTPStatus.OK, *page)
        for table in self.tables.values():
            for game in table.table.games:
                if request.path.startswith(f"/proofs/{game.id}") and (proof := game.proof()):
                    return socket.respond(HTTPStatus.OK, encode(table.cheat.proof(proof)).decode())
        return socket.respond(HTTPStatus.OK if request.path == "/healthz" else HTTPStatus.NOT_FOUND, "")


def _send(socket: ServerConnection, message: Message) -> None:
    """`broadcast` writes without waiting, so that nothing can come between a welcome and its events."""
    broadcast([socket], encode(message).decode())
