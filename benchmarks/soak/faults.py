"""Kills, a database crash and a full disk under load. A failure is an exception; only a loss of time is a figure."""

import asyncio
import os
import random
import resource
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from tests.support.network import Process, get
from tests.support.nginx import certificate, nginx
from tests.support.postgres import Postgres

from .crowd import Crowd

KILLS = 100
FAILOVERS = 5


@contextmanager
def _node(data: Path, *flags: str) -> Iterator[Any]:
    node = Process(data, "--no-computer", *flags).start()
    try:
        yield node
    finally:
        node.kill()


async def kills() -> None:
    pauses = random.Random(1)
    with Postgres() as postgres:
        for name, flags in (("SQLite", ()), ("PostgreSQL", ("--database", postgres.new_database()))):
            with tempfile.TemporaryDirectory() as folder, _node(Path(folder), *flags) as node:
                crowd = Crowd(node.url, Path(folder))
                async with crowd.playing():
                    for kill in range(KILLS):
                        await asyncio.sleep(pauses.uniform(0.25, 0.9))
                        if flags and kill % 25 == 12:
                            await asyncio.to_thread(lambda: (postgres.stop(), postgres.start()))
                            await asyncio.sleep(1)
                        await asyncio.to_thread(lambda: (node.kill(), node.start()))
                crashes = f" and {KILLS // 25} crashes of the database" if flags else ""
                print(f"{name}, {KILLS} SIGKILLs{crashes}: {await crowd.account()}", flush=True)


async def full_disk() -> None:
    """On a small tmpfs where one can be mounted. Elsewhere, SQLite alone, under a limit on the size of its files."""
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder = Path(name)
        (disk := folder / "disk").mkdir()
        folder.chmod(0o755)
        mounted = (
            subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", disk], capture_output=True).returncode
            == 0
        )
        databases = {"SQLite": f"sqlite:///{disk}/house"}
        if mounted:
            stack.callback(lambda: subprocess.run(["umount", disk]))
            postgres = stack.enter_context(Postgres(disk))
            databases["PostgreSQL"] = postgres.new_database()
        for kind, url in databases.items():
            with _node(folder / kind, "--database", url) as node:
                crowd = Crowd(node.url, folder)
                async with crowd.playing():
                    for _ in range(3):
                        await asyncio.sleep(1)
                        with _filled(disk) if mounted else _limited(node.process.pid):
                            async with asyncio.timeout(120):
                                while (await get(f"{node.url}/readyz"))[0] == 200:
                                    await asyncio.sleep(0.1)
                            await asyncio.sleep(3)
                        if kind == "PostgreSQL":
                            await asyncio.to_thread(postgres.revive)
                how = "a full tmpfs" if mounted else "a limit on file size"
                print(f"{kind}, three times {how}: {await crowd.account()}", flush=True)


@contextmanager
def _filled(disk: Path) -> Iterator[None]:
    with suppress(OSError), (disk / "ballast").open("wb", buffering=0) as ballast:
        for _ in range(201):
            ballast.write(bytes(1 << 20))
    try:
        yield
    finally:
        (disk / "ballast").unlink()


@contextmanager
def _limited(pid: int) -> Iterator[None]:
    before = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (1, before[1]))
    try:
        yield
    finally:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, before)


async def failover() -> None:
    """Two nodes behind nginx, and one is killed for good. A table is back once its log has grown again."""
    with Postgres() as postgres, tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        certificate(folder)
        os.environ["SSL_CERT_FILE"] = str(folder / "cert.pem")
        for run in range(FAILOVERS):
            flags = "--database", postgres.new_database()
            with (
                _node(folder / "house", *flags) as one,
                _node(folder / "house", *flags) as other,
                nginx(folder, [one.port, other.port]) as front,
            ):
                crowd = Crowd(front, folder)
                async with crowd.playing():
                    await asyncio.sleep(3)
                    (one, other)[run % 2].process.kill()
                    killed_at = time.monotonic()
                    await asyncio.sleep(0.05)  # What was already on its way does not count.
                    stopped = [(seat, len(seat.table.log.events)) for seat in crowd.seats if not seat.closed]
                    while any(len(seat.table.log.events) <= length + 2 and not seat.closed for seat, length in stopped):
                        await asyncio.sleep(0.01)
                    back = time.monotonic() - killed_at
                print(f"all {len(stopped)} tables were back in {back:.2f} s: {await crowd.account()}", flush=True)
