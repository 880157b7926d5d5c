"""A python-socketio room for each table. Of its documented hosts, aiohttp took less CPU and memory than uvicorn."""

import hmac
import secrets
import socket
import struct
from dataclasses import dataclass, field

import socketio
import uvloop
from aiohttp import web

PREFIX_BYTES = 102  # As in a sealed fairdice roll: a label, a game id and two contributions.
FIRST_REJECTED = 252


@dataclass
class Table:
    name: str
    seats: list[str] = field(default_factory=list)
    rolls: int = 0
    key: bytes = field(default_factory=lambda: secrets.token_bytes(32))
    prefix: bytes = field(default_factory=lambda: secrets.token_bytes(PREFIX_BYTES))

    def dice(self, index: int) -> list[int]:
        faces: list[int] = []
        block = 0
        while True:
            for byte in hmac.digest(self.key, self.prefix + struct.pack(">II", index, block), "sha256"):
                if byte < FIRST_REJECTED:
                    faces.append(byte % 6 + 1)
                    if len(faces) == 2:
                        return faces
            block += 1


# By default each event gets a task of its own, which these short handlers do not need.
sio = socketio.AsyncServer(async_mode="aiohttp", async_handlers=False)
tables_by_name: dict[str, Table] = {}
tables_by_seat: dict[str, Table] = {}


async def sit(sid: str, name: str) -> None:
    table = tables_by_seat[sid] = tables_by_name.setdefault(name, Table(name))
    table.seats.append(sid)
    await sio.enter_room(sid, name)
    await sio.emit("seated", to=sid)


async def roll(sid: str) -> None:
    table = tables_by_seat[sid]
    index, seat = table.rolls, table.rolls % 2
    if sid != table.seats[seat]:
        await sio.emit("refused", "out of turn", to=sid)
        return
    table.rolls += 1
    await sio.emit("rolled", {"seat": seat, "index": index, "dice": table.dice(index)}, to=table.name)


def main() -> None:
    sio.on("sit", sit)
    sio.on("roll", roll)
    app = web.Application()
    sio.attach(app)
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"Serving on http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    web.run_app(app, sock=listener, loop=uvloop.new_event_loop(), access_log=None, print=None, shutdown_timeout=1)


if __name__ == "__main__":
    main()
