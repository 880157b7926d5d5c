"""How much one node holds, and that nothing of a finished game stays behind."""

import asyncio
import statistics
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.support.postgres import Postgres

from ..dialect import Fairdice
from ..load import Load
from ..processes import cpu_seconds, serving
from ..server import house

LIVE_TABLES = 8000
SECONDS_BETWEEN_ROLLS = 5
SECONDS = 60
FINISHED_GAMES = 100_000
_AT_ONCE = 500
_UNLIMITED = "--max-request-rate", "1000000"


async def live_tables() -> None:
    with Postgres() as postgres:
        for name, flags in (("SQLite", ()), ("PostgreSQL", ("--database", postgres.new_database()))):
            with (
                house("--max-open-tables", str(LIVE_TABLES), *_UNLIMITED, *flags) as (url, process),
                closing(Load(url)) as load,
            ):
                empty = process.memory_info().rss
                await load.seat(LIVE_TABLES)
                idle, before = process.memory_info().rss, cpu_seconds(process)
                database_before = _database_cpu_seconds(postgres)
                rolls = await load.pace(rate=LIVE_TABLES / SECONDS_BETWEEN_ROLLS, seconds=SECONDS)
                cpu, grown = (cpu_seconds(process) - before) / rolls.seconds, process.memory_info().rss - idle
                database_cpu = (_database_cpu_seconds(postgres) - database_before) / rolls.seconds
            print(
                f"{name}, {LIVE_TABLES:,} tables, {rolls.rate:,.0f} rolls a second:"
                f" p50 {rolls.percentile(50) * 1e3:.1f} ms, p99 {rolls.percentile(99) * 1e3:.1f} ms,"
                f" {cpu:.0%} of a core{f' and {database_cpu:.0%} for the database' if flags else ''},"
                f" {(idle - empty) / LIVE_TABLES / 2048:.1f} KiB an idle connection with half of its table,"
                f" {grown / rolls.count:.0f} bytes more for each roll",
                flush=True,
            )


def _database_cpu_seconds(postgres: Postgres) -> float:
    """With that of its workers, living and gone."""
    return sum(sum(one.cpu_times()[:4]) for one in postgres.processes())


async def finished_games() -> None:
    """Each game has a table and two connections of its own, and two rolls."""
    with tempfile.TemporaryDirectory() as data:
        command = sys.executable, "-m", "fairdice_cli", "serve", "--port", "0", "--data", data, *_UNLIMITED
        empty = _start_up_seconds(command)
        with serving(*command) as (url, process):
            for played in range(_AT_ONCE, FINISHED_GAMES + 1, _AT_ONCE):
                await _play_out(url)
                if played % (FINISHED_GAMES // 5) == 0 or played == FINISHED_GAMES // 20:
                    print(f"after {played:,} games: {process.memory_info().rss / 2**20:.1f} MiB", flush=True)
        size = sum(file.stat().st_size for file in Path(data).iterdir())
        print(f"start-up: {empty:.2f} s when empty, and {_start_up_seconds(command):.2f} s now")
        print(f"stored: {size / FINISHED_GAMES:,.0f} bytes a game")


async def _play_out(url: str) -> None:
    dialect = Fairdice(max_rolls=2)
    with closing(Load(url, dialect)) as load:
        await load.seat(_AT_ONCE)
        await load.saturate(up_to=2)
        await load.wait_for(lambda: _AT_ONCE - dialect.closed_tables, "tables to close")
    await asyncio.sleep(0)


def _start_up_seconds(command: tuple[str, ...]) -> float:
    times = []
    for _ in range(5):
        began = time.monotonic()
        with serving(*command):
            times.append(time.monotonic() - began)
    return statistics.median(times)
