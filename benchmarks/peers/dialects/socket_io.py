"""Socket.IO's packets, which python-socketio and boardgame.io both use."""

from typing import Any

import msgspec

from ...table import LoadFailed, Seat, Table

# The first digit is Engine.IO's packet type, and the second is Socket.IO's.
_OPEN, _PING, _PONG, _CONNECT, _EVENT = b"0", b"2", b"3", b"40", b"42"


class SocketIoSeat(Seat):
    def __init__(self, table: Table, *greeting: object, namespace: str = "") -> None:
        super().__init__(table)
        suffix = f"/{namespace},".encode() if namespace else b""
        self._connect, self._event = _CONNECT + suffix, _EVENT + suffix
        self._greeting = greeting

    def on_event(self, name: str, arguments: list[Any]) -> None:
        raise NotImplementedError

    async def sit(self, url: str) -> None:
        await self.connect(f"{url}/socket.io/?EIO=4&transport=websocket")
        await self.ready.wait()

    def emit(self, *event: object) -> None:
        self.send_text(self._event + msgspec.json.encode(event))

    def receive(self, message: bytes) -> None:
        if message.startswith(self._event):
            name, *arguments = msgspec.json.decode(message[len(self._event) :])
            self.on_event(name, arguments)
        elif message == _PING:
            self.send_text(_PONG)
        elif message.startswith(_OPEN):
            self.send_text(self._connect)
        elif message.startswith(self._connect):
            self.emit(*self._greeting)
        else:
            raise LoadFailed(f"Socket.IO sent {message!r}")
