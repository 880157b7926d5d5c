"""The server's CPU time for each durable roll, as `fairdice serve` runs by default, with 200 tables at full speed."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager

import psutil
import uvloop

from .load import Load

TABLES = 200
ROLLS = 1000
RUNS = 3


@contextmanager
def house() -> Iterator[tuple[str, psutil.Process]]:
    with tempfile.TemporaryDirectory() as data:
        command = [sys.executable, "-m", "fairdice_cli", "serve", "--port", "0", "--data", data]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout is not None
                yield server.stdout.readline().split()[-1], psutil.Process(server.pid)
            finally:
                server.terminate()


async def measure(scheme: str) -> tuple[float, float, float]:
    """Microseconds of CPU for each roll and for opening each table, and rolls a second.

    A roll's share of indexing, of the reveal and of storing the proof is included.
    """
    with house() as (url, process):
        load = Load(url, TABLES, scheme, ROLLS)
        idle = sum(process.cpu_times()[:2])
        await load.sit_down()
        seated, began = sum(process.cpu_times()[:2]), time.monotonic()
        await load.roll()
        cpu, wall = sum(process.cpu_times()[:2]) - seated, time.monotonic() - began
    return cpu / (TABLES * ROLLS) * 1e6, (seated - idle) / TABLES * 1e6, TABLES * ROLLS / wall


def main() -> None:
    for scheme in ("sealed", "blind"):
        runs = [uvloop.run(measure(scheme)) for _ in range(RUNS)]
        per_roll, per_table, rate = map(statistics.median, zip(*runs, strict=True))
        print(f"{scheme}: {per_roll:.1f} µs a roll, {per_table:,.0f} µs to open a table, {rate:,.0f} rolls a second")


if __name__ == "__main__":
    main()
