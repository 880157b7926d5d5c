"""The real server, with a crooked table in every table's room. It listens on loopback and keeps nothing."""

import tempfile
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any, Self

from fairdice_protocol.backgammon.levels import Level
from fairdice_protocol.kinds import AnyKind
from fairdice_protocol.log.errors import Code
from fairdice_protocol.log.signing import HouseKey, Receipt
from fairdice_protocol.table.commands import Command
from fairdice_protocol.table.invitation import Invitation
from fairdice_protocol.table.kind import TABLE
from fairdice_protocol.table.state import Table

from ..config import Config, Page
from ..rooms.room import Dealer, Listener, Room, open_room
from ..server import Server
from .cheat import Cheat
from .table import CrookedTable

__all__ = ["DishonestHouse"]

_YEAR_SECONDS = 365 * 24 * 3600


class CrookedRoom(Room):
    """Sends each listener its seat's view in place of the log. A spectator sees seat 0's."""

    __slots__ = ("table",)

    def __init__(self, table: CrookedTable, key: HouseKey) -> None:
        super().__init__(table.state.id, TABLE, key, table.state.log, table)
        self.table = table

    def events_for(self, listener: Listener) -> tuple[list[bytes], int]:
        self.table.update_views()
        view = self.table.views[listener.seat or 0]
        return view, len(view)

    def receipt(self, listener: Listener, count: int) -> Receipt:
        return self.table.receipt(listener.seat or 0, count)

    def publish(self, first: int, frames: bytes, tagged_frames: bytes | None) -> bool:
        self.send_views()
        return True

    def send_views(self) -> None:
        for listener in self.listeners:
            view, length = self.events_for(listener)
            if listener.cursor < length:
                listener.peer.send_encoded(view[listener.cursor :])
                listener.cursor = length
        if self.table.hang_up:
            self.table.hang_up = False
            for listener in self.listeners:
                listener.peer.dismiss(Code.UNAVAILABLE, "connect again")


class _CrookedServer(Server):
    def __init__(self, config: Config, house: DishonestHouse, cheat: Callable[[], Cheat]) -> None:
        super().__init__(config)
        self._open_room = self._open_crooked_room
        self._house = house
        self._cheat = cheat
        self._kept: list[Room] = []  # A room that left memory would be loaded again as an honest one.

    def _open_crooked_room(self, kind: AnyKind, settings: Any, key: HouseKey, begin: Callable[[Any], Dealer]) -> Room:
        if kind is not TABLE:
            return open_room(kind, settings, key, begin)
        cheat = self._cheat()
        state = begin(cheat.settings(settings)).state
        assert isinstance(state, Table)
        table = self._house.tables[state.id] = CrookedTable(cheat, state, key)
        room = CrookedRoom(table, key)

        def note(seat: int, command: Command) -> None:
            self._house.received.append((seat, command))
            self.committer.after_commit(room.send_views)  # A cheat may change the views and log nothing.

        table.on_command = note
        self._kept.append(room)
        return room


class DishonestHouse:
    """`async with DishonestHouse(SwapSeed) as house`, then point a client at `house.url`."""

    url: str
    key: HouseKey
    server: Server

    def __init__(
        self,
        cheat: Callable[[], Cheat],
        port: int = 0,
        pages: Mapping[str, Page] | None = None,
        call_computer: Callable[[Invitation, Level], None] | None = None,
    ) -> None:
        self.tables: dict[str, CrookedTable] = {}
        self.received: list[tuple[int, Command]] = []  # Every command, with the seat that sent it.
        self._cheat = cheat
        self._options: dict[str, Any] = {"port": port, "pages": pages or {}, "call_computer": call_computer}

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            data = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="fairdice-cheat-")))
            config = Config(data=data, linger=_YEAR_SECONDS, **self._options)
            server = self.server = await stack.enter_async_context(_CrookedServer(config, self, self._cheat))
            self.url, self.key, self._stack = server.url, server.keys.current, stack.pop_all()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._stack.aclose()
