"""A node with thousands of tables on a short clock is restarted, and every seat comes back at once."""

import asyncio
import sys
import tempfile
import time
from contextlib import ExitStack, closing

from tests.support.network import free_port
from tests.support.postgres import Postgres

from ..dialect import Fairdice
from ..load import Load
from ..processes import serving

TABLES = 4000
DELAY_MS = 15_000


async def restart() -> None:
    with Postgres() as postgres:
        for name, flags in (("SQLite", ()), ("PostgreSQL", ("--database", postgres.new_database()))):
            with tempfile.TemporaryDirectory() as data, ExitStack() as stack:
                command = sys.executable, "-m", "fairdice_cli", "serve", "--port", str(free_port()), "--data", data
                dialect = Fairdice(timing={"delayMs": DELAY_MS})
                with serving(*command, *flags) as (url, _):
                    load = stack.enter_context(closing(Load(url, dialect)))
                    for _batch in range(4):  # Rolling in between keeps the first tables from running out of time.
                        await load.seat(TABLES // 4)
                        await load.saturate(up_to=2 + max(table.rolls for table in load.tables))
                    for table in load.tables:
                        for seat in table.seats:
                            seat.expects_a_drop = True
                with serving(*command, *flags):
                    began = time.monotonic()
                    await asyncio.gather(*[dialect.resume(url, table) for table in load.tables])
                    back = time.monotonic() - began
                    await load.saturate(up_to=2 + load.tables[0].rolls)
                    load.close()
            print(
                f"{name}: {2 * TABLES:,} seats back in {back:.1f} s; {dialect.closed_tables} tables ended", flush=True
            )
