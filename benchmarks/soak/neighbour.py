"""Others' latency while one client floods, stalls or sends rubbish. It comes back whenever it is thrown out."""

import multiprocessing
import os
import secrets
import socket
import statistics
import time
import uuid
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from typing import Any

import msgspec
import psutil
from websockets.exceptions import WebSocketException
from websockets.frames import Frame, Opcode
from websockets.sync.client import connect

from fairdice_protocol.dice import sealed
from fairdice_protocol.table.invitation import invitation_for

from ..load import Load
from ..server import house

TABLES = 200
RATE = 2000
SECONDS = 4
RUNS = 3

_STRANGER = {"X-Forwarded-For": "192.0.2.1"}  # This machine's own programs get ten times an address's limits.
_FIRST_STEP = 10
_MOST_VISITS = 100_000
_MOST_ATTEMPTS = 20
_MOST_STOLEN_SECONDS = 0.05


def _text(message: bytes) -> bytes:
    return Frame(Opcode.TEXT, message).serialize(mask=True)


def _rolls(step: int) -> bytes:
    return b"".join(_text(b'{"type":"roll","game":1,"step":%d}' % n) for n in range(step, step + 15_000))


# What it writes, again and again and without reading, once it has a game at that step.
HABITS: dict[str, Callable[[int], bytes]] = {
    "floods legal rolls": _rolls,
    "floods requests for receipts": lambda step: _text(b'{"type":"attest","count":5}') * 2000,
    "floods pings": lambda step: Frame(Opcode.PING, b"").serialize(mask=True) * 10_000,
    "sends rubbish": lambda step: _text(b"[" * 60_000) + _text(b"rubbish") * 2000,
    "stalls in mid-frame": lambda step: b"",
}


async def hostile_neighbours() -> None:
    with house() as (url, _), closing(Load(url)) as load:
        await load.seat(TABLES)
        for name in HABITS:
            quiet, disturbed = [], []
            for _run in range(RUNS):
                quiet.append(await _p99(load))
                neighbour = multiprocessing.get_context("spawn").Process(target=_pester, args=(url, name), daemon=True)
                neighbour.start()
                try:
                    await load.pace(rate=RATE, seconds=1.5)  # While it starts.
                    disturbed.append(await _p99(load))
                    if not neighbour.is_alive():
                        raise SystemExit("the hostile client stopped early")
                finally:
                    neighbour.kill()
                    neighbour.join()
            before, during = statistics.median(quiet), statistics.median(disturbed)
            print(
                f"one client {name}: p99 {before * 1e3:.1f} ms to {during * 1e3:.1f} ms, {during / before:.2f}x",
                flush=True,
            )


async def _p99(load: Load) -> float:
    """A run is repeated if a hypervisor took the processor away, since one such pause outweighs any neighbour."""
    for _ in range(_MOST_ATTEMPTS):
        before = _stolen_seconds()
        rolls = await load.pace(rate=RATE, seconds=SECONDS)
        if _stolen_seconds() - before <= _MOST_STOLEN_SECONDS:
            return rolls.percentile(99)
    raise SystemExit("this machine is paused too often to measure a p99")


def _stolen_seconds() -> float:
    return getattr(psutil.cpu_times(), "steal", 0.0)  # Only Linux reports it.


def _pester(url: str, habit: str) -> None:
    os.nice(10)  # With no core of its own, it would otherwise slow the server down without sending a byte.
    data = HABITS[habit](_FIRST_STEP)
    for _ in range(_MOST_VISITS):
        with suppress(OSError, WebSocketException), ExitStack() as stack:
            socket = _seat_at_own_table(url, stack)
            socket.sendall(data or _text(b"x" * 1000)[:500])
            for _repeat in range(_MOST_VISITS):
                socket.sendall(data)
                time.sleep(0 if data else 1)


def _seat_at_own_table(url: str, stack: ExitStack) -> socket.socket:
    """Takes both seats through the sealing, and gives the first one's bare socket."""
    token, address = secrets.token_hex(32), url.replace("http", "ws")
    seats = [stack.enter_context(connect(address, additional_headers=_STRANGER, close_timeout=0)) for _ in range(2)]

    def say(seat: int, reply: str, **message: object) -> Any:
        seats[seat].send(msgspec.json.encode(message), text=True)
        while (event := msgspec.json.decode(seats[seat].recv(10)))["type"] != reply or event.get("seat", seat) != seat:
            pass
        return event

    one, other = ({"version": 1, "player": {"id": str(uuid.uuid4())}} for _ in range(2))
    say(0, "welcome", type="create", token=token, settings={"rules": {"referee": "dice", "turns": "either"}}, **one)
    event = say(1, "sealed", type="join", token=secrets.token_hex(32), invitation=invitation_for(token), **other)
    for seat in (0, 1):
        pledge = sealed.pledge(bytes.fromhex(event["seal"]), seat, bytes(32)).hex()
        say(seat, "pledged", type="pledge", game=1, step=event["n"], pledge=pledge)
    for seat in (0, 1):
        say(seat, "contributed", type="contribute", game=1, step=event["n"] + 3, contribution="00" * 32)
    return seats[0].socket
