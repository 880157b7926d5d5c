"""A load client that never sleeps while it rolls, so that no server pays for waking it. It needs a core of its own.

with closing(Load(url)) as load:
    await load.seat(8000)
    rolls = await load.pace(rate=8000 / 5, seconds=30)
print(rolls.percentile(99))
"""

import asyncio
import gc
import math
import resource
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from .dialect import Fairdice
from .table import LoadFailed, Table

Dialect = Callable[[str, Table], Awaitable[None]]  # Seats two players at the server with this URL, ready to roll.

_OPENING_AT_ONCE = 100  # Enough to keep a server busy, and within any listen backlog.
_PATIENCE_SECONDS = 30


@dataclass(frozen=True)
class Rolls:
    latencies: list[float]  # For each roll, the seconds from its ask until both seats had it.
    seconds: float

    @property
    def count(self) -> int:
        return len(self.latencies)

    @property
    def rate(self) -> float:
        return self.count / self.seconds

    def percentile(self, percent: float) -> float:
        return sorted(self.latencies)[max(0, math.ceil(self.count * percent / 100) - 1)]


class Load:
    """Raises `LoadFailed` rather than return figures for a run in which any roll missed either seat."""

    def __init__(self, url: str, dialect: Dialect | None = None) -> None:
        self.tables: list[Table] = []
        self._url = url
        self._dialect = dialect or Fairdice()
        self._failure: Exception | None = None
        self._latencies: list[float] = []
        self._asked = 0
        self._asks_again: Callable[[Table], bool] = _never

    async def seat(self, tables: int) -> None:
        """Opens this many more tables."""
        allow_many_sockets()
        new = [Table(self._rolled, self._fail) for _ in range(tables)]
        self.tables += new
        waiting, seated = iter(new), 0

        async def open_tables() -> None:
            nonlocal seated
            try:
                for table in waiting:
                    await self._dialect(self._url, table)
                    seated += 1
            except Exception as error:
                self._fail(error)

        with _without_collection():
            openers = [asyncio.create_task(open_tables()) for _ in range(_OPENING_AT_ONCE)]
            try:
                await self.wait_for(lambda: tables - seated, "tables to open")
            finally:
                for opener in openers:
                    opener.cancel()

    async def saturate(self, *, seconds: float = math.inf, up_to: float = math.inf) -> Rolls:
        """Each table asks again as soon as it has a roll, until the time is up or it has had `up_to` in its life."""
        with _without_collection():
            began = self._begin(lambda table: table.rolls < up_to and time.perf_counter() < began + seconds)
            for table in filter(self._asks_again, self.tables):
                self._ask(table)
            return await self._finish(began)

    async def pace(self, *, rate: float, seconds: float) -> Rolls:
        """Asks for `rate` rolls a second in all, evenly spaced over the tables in turn, however slow the answers."""
        with _without_collection():
            began = self._begin(_never)
            for n in range(round(rate * seconds)):
                while time.perf_counter() < began + n / rate:
                    await self._spin()
                self._ask(self.tables[n % len(self.tables)])
            return await self._finish(began)

    async def wait_for(self, remaining: Callable[[], int], what: str) -> None:
        """Spins until nothing remains, and gives up if the server makes no progress."""
        progress, deadline = None, math.inf
        while left := remaining():
            if progress != (progress := (left, len(self._latencies))):
                deadline = time.perf_counter() + _PATIENCE_SECONDS
            elif time.perf_counter() > deadline:
                raise LoadFailed(f"still waiting for {left} {what} after {_PATIENCE_SECONDS} seconds")
            await self._spin()
        self.check()

    def check(self) -> None:
        """Raises what has gone wrong so far, if anything has."""
        if self._failure:
            raise self._failure

    def close(self) -> None:
        for table in self.tables:
            for seat in table.seats:
                seat.hang_up()

    def _begin(self, asks_again: Callable[[Table], bool]) -> float:
        self._latencies, self._asked, self._asks_again = [], 0, asks_again
        return time.perf_counter()

    async def _finish(self, began: float) -> Rolls:
        await self.wait_for(lambda: self._asked - len(self._latencies), "rolls")
        return Rolls(self._latencies, time.perf_counter() - began)

    async def _spin(self) -> None:
        self.check()
        await asyncio.sleep(0)  # Polls the sockets without blocking.

    def _ask(self, table: Table) -> None:
        self._asked += 1
        table.ask()

    def _rolled(self, table: Table, latency: float) -> None:
        self._latencies.append(latency)
        if self._asks_again(table):
            self._ask(table)

    def _fail(self, error: Exception) -> None:
        self._failure = self._failure or error


def allow_many_sockets() -> None:
    """Lifts the usual limit of 1,024 files, for this process and for those that it starts."""
    with suppress(ValueError, OSError):
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def _never(table: Table) -> bool:
    return False


@contextmanager
def _without_collection() -> Iterator[None]:
    """This process's own pauses would be charged to the server as latency."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
