"""Starting a server in a process of its own, and reading what it has used."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from .load import allow_many_sockets

Served = tuple[str, psutil.Process]  # Its URL and its process.


@contextmanager
def serving(*command: str | Path) -> Iterator[Served]:
    """Runs a server that prints `Serving on URL` when it is ready."""
    allow_many_sockets()
    environment = os.environ | {"NODE_ENV": "production"}
    environment.pop("NODE_EXTRA_CA_CERTS", None)  # Node would load them all, though nothing here uses TLS.
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True, env=environment) as server,
    ):
        try:
            assert server.stdout is not None
            announcement = next((line for line in server.stdout if line.startswith("Serving on ")), None)
            if announcement is None:
                log.seek(0)
                raise RuntimeError(f"the server did not start: {log.read()}")
            yield announcement.split()[-1], psutil.Process(server.pid)
        finally:
            server.terminate()
            try:
                server.wait(10)
            except subprocess.TimeoutExpired:
                server.kill()


def cpu_seconds(process: psutil.Process) -> float:
    """User and system time, of all threads."""
    if sys.platform == "linux":
        # The clock that clock_getcpuclockid(3) names. psutil counts in steps of 10 ms, too coarse for a short run.
        return time.clock_gettime(~process.pid << 3 | 2)
    return sum(process.cpu_times()[:2])
