"""The events of `servers/python_socketio.py`."""

import secrets
from typing import Any

from ...table import LoadFailed, Table
from .socket_io import SocketIoSeat


async def open_table(url: str, table: Table) -> None:
    name = secrets.token_hex(8)
    for _ in range(2):
        await _Seat(table, "sit", name).sit(url)


class _Seat(SocketIoSeat):
    def ask(self) -> None:
        self.emit("roll")

    def on_event(self, name: str, arguments: list[Any]) -> None:
        if name == "rolled":
            self.table.told(self.number, arguments[0]["index"], arguments[0]["dice"])
        elif name == "seated":
            self.ready.set()
        else:
            raise LoadFailed(f"python-socketio sent {name} {arguments}")
