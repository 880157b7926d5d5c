"""Colyseus: a seat is reserved over HTTP, and each message is a code byte and then MessagePack."""

import msgspec

from ...table import LoadFailed, Seat, Table
from .lobby import post

_JOIN_ROOM, _ROOM_DATA = b"\x0a", b"\x0d"
_ROLL = _ROOM_DATA + msgspec.msgpack.encode("roll")
_ROLLED = _ROOM_DATA + msgspec.msgpack.encode("rolled")


async def open_table(url: str, table: Table) -> None:
    room = await _sit(url, table, "create/dice")
    await _sit(url, table, f"joinById/{room}")


async def _sit(url: str, table: Table, request: str) -> str:
    reserved, seat = await post(f"{url}/matchmake/{request}"), _Seat(table)
    await seat.connect(f"{url}/{reserved['processId']}/{reserved['roomId']}?sessionId={reserved['sessionId']}")
    await seat.ready.wait()
    return str(reserved["roomId"])


class _Seat(Seat):
    def ask(self) -> None:
        self.send_binary(_ROLL)

    def receive(self, message: bytes) -> None:
        if message.startswith(_ROLLED):
            event = msgspec.msgpack.decode(message[len(_ROLLED) :])
            self.table.told(self.number, event["index"], event["dice"])
        elif message.startswith(_JOIN_ROOM):
            self.send_binary(_JOIN_ROOM)
            self.ready.set()
        else:
            raise LoadFailed(f"Colyseus sent {message!r}")
