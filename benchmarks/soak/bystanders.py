"""Other tables' latency while the house does large work for one."""

import asyncio
import multiprocessing
import os
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from multiprocessing.synchronize import Event
from urllib.request import urlopen

import msgspec
import uvloop

from fairdice_protocol.dice.rolls import MAX_ROLLS

from ..dialect import Fairdice
from ..load import Load, allow_many_sockets
from ..server import house
from ..table import Seat, Table

TABLES = 200
RATE = 500
SECONDS = 3
RUNS = 3
SPECTATORS = 500
_WATCHED_ROLLS = 200


async def large_work() -> None:
    """Each disturbance comes from a process of its own, at a low priority, half a second into a run."""
    either = Fairdice(rules={"referee": "dice", "turns": "either"})
    with house("--max-download-rate", str(2**31), "--max-message-rate", "1000000") as (url, _), ExitStack() as stack:
        others, watched, long = (stack.enter_context(closing(Load(url, either))) for _ in range(3))
        await others.seat(TABLES)
        for load, tables, rolls in ((watched, 1, _WATCHED_ROLLS), (long, RUNS, MAX_ROLLS - 1)):
            await load.seat(tables)
            await asyncio.gather(*[either.roll_in_bulk(table, rolls) for table in load.tables])

        async def p99() -> float:
            return 1e3 * (await others.pace(rate=RATE, seconds=SECONDS)).percentile(99)

        figures: dict[str, list[float]] = {"nothing": [], "500 spectators join": [], "a reveal": [], "downloads": []}
        quiet, joining, revealing, downloading = figures.values()
        for table in long.tables:
            quiet.append(await p99())
            with _meanwhile(_join_as_spectators, url, watched.tables[0].id):
                joining.append(await p99())
            asyncio.get_running_loop().call_later(0.5, table.ask)
            revealing.append(await p99())
            with _meanwhile(_download_in_a_loop, url, table.id):
                downloading.append(await p99())
    for name, runs in figures.items():
        print(f"{name}: others' p99 {statistics.median(runs):.1f} ms, at worst {max(runs):.1f}", flush=True)


@contextmanager
def _meanwhile(work: Callable[[str, str, Event], None], url: str, table_id: str) -> Iterator[None]:
    context = multiprocessing.get_context("spawn")
    ready, done = context.Event(), context.Event()
    process = context.Process(target=_disturb, args=(work, url, table_id, ready, done), daemon=True)
    process.start()
    try:
        ready.wait(30)
        yield
        if not done.wait(10):
            raise SystemExit("the disturbance did not take place")
    finally:
        process.kill()
        process.join()


def _disturb(work: Callable[[str, str, Event], None], url: str, table_id: str, ready: Event, done: Event) -> None:
    os.nice(10)
    allow_many_sockets()
    ready.set()
    time.sleep(0.5)
    work(url, table_id, done)


def _download_in_a_loop(url: str, table_id: str, done: Event) -> None:
    for _ in range(1000):
        with urlopen(f"{url}/records/{table_id}") as reply:
            if sum(map(len, iter(lambda: reply.read(1 << 20), b""))) > 100 * MAX_ROLLS:
                done.set()


class _Spectator(Seat):
    def receive(self, message: bytes) -> None:
        if message.startswith(b'{"type":"hello"'):
            self.send_text(msgspec.json.encode({"type": "watch", "version": 1, "tableId": self.table.id}))
        elif b'"index":%d,' % (_WATCHED_ROLLS - 1) in message:
            self.ready.set()


def _join_as_spectators(url: str, table_id: str, done: Event) -> None:
    async def join() -> None:
        table = Table(lambda table, latency: None, print)
        table.id = table_id
        crowd = [_Spectator(table) for _ in range(SPECTATORS)]
        await asyncio.gather(*[one.connect(url) for one in crowd])
        await asyncio.gather(*[one.ready.wait() for one in crowd])
        done.set()
        await asyncio.sleep(30)

    uvloop.run(join())
