"""The server's CPU time for each durable roll, as `fairdice serve` runs by default, with 200 tables at full speed."""

import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import uvloop

from fairdice_protocol.dice.proof import Scheme

from .dialect import Fairdice
from .load import Load
from .processes import Served, cpu_seconds, serving

TABLES = 200
ROLLS = 1000
RUNS = 3


@contextmanager
def house(*flags: str, preload: Path | None = None) -> Iterator[Served]:
    """`fairdice serve` on a free port, with an empty data folder and any further flags."""
    command = *(("env", f"LD_PRELOAD={preload}") if preload else ()), sys.executable, "-m", "fairdice_cli", "serve"
    with tempfile.TemporaryDirectory() as data, serving(*command, "--port", "0", "--data", data, *flags) as served:
        yield served


async def measure(scheme: Scheme) -> tuple[float, float, float]:
    """Microseconds of CPU for each roll and for opening each table, and rolls a second.

    A roll's share of indexing, of the reveal and of storing the proof is included.
    """
    dialect = Fairdice(scheme, ROLLS)
    with house() as (url, process), closing(Load(url, dialect)) as load:
        idle = cpu_seconds(process)
        await load.seat(TABLES)
        seated, began = cpu_seconds(process), time.monotonic()
        rolls = await load.saturate(up_to=ROLLS)
        await load.wait_for(lambda: TABLES - dialect.closed_tables, "tables to close")
        cpu, wall = cpu_seconds(process) - seated, time.monotonic() - began
    return cpu / rolls.count * 1e6, (seated - idle) / TABLES * 1e6, rolls.count / wall


def main() -> None:
    for scheme in ("sealed", "blind"):
        runs = [uvloop.run(measure(scheme)) for _ in range(RUNS)]
        per_roll, per_table, rate = map(statistics.median, zip(*runs, strict=True))
        print(f"{scheme}: {per_roll:.1f} µs a roll, {per_table:,.0f} µs to open a table, {rate:,.0f} rolls a second")


if __name__ == "__main__":
    main()
