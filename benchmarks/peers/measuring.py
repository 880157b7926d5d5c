"""What is measured, in the same way for every server.

CPU is the server process's user and system time while it rolls, divided by the rolls that reached both seats. Opening
and closing a table are left out. Latency runs from the ask until the later seat has the event.

Memory is the growth in a fresh process's resident set, from 200 seated tables to 2,200, divided by the 4,000 new
connections. So it includes half a table for each, and garbage that is not yet collected, but not the kernel's socket
buffers. No table has rolled.
"""

import asyncio
import statistics
from collections.abc import Awaitable, Sequence
from contextlib import ExitStack, closing
from dataclasses import astuple, dataclass

import psutil

from ..load import Load, Rolls
from ..processes import cpu_seconds
from .contenders import Contender

TABLES = 200
PACED_RATE = 2000
IDLE_CONNECTIONS = 4000
_SETTLING_SECONDS = 0.5


@dataclass(frozen=True)
class Plan:
    """How many runs each server gets, and how many seconds each part takes."""

    runs: int
    warm_up: float
    saturated: float
    paced: float


@dataclass(frozen=True)
class Timing:
    cpu_us_per_roll: float
    p50_ms: float
    p99_ms: float
    rolls_per_second: float
    cpu_percent: float  # Of one core. Well under 100 at saturation, something other than its CPU held the server back.


@dataclass(frozen=True)
class Figures:
    saturated: Timing
    paced: Timing
    kib_per_idle_connection: float


async def measure(contenders: Sequence[Contender], plan: Plan) -> dict[Contender, Figures]:
    """The servers take turns, run by run, so that a slow spell of the machine falls on them all."""
    with ExitStack() as stack:
        servers = {contender: await _warmed_up(contender, plan, stack) for contender in contenders}
        saturated: dict[Contender, list[Timing]] = {contender: [] for contender in contenders}
        paced: dict[Contender, list[Timing]] = {contender: [] for contender in contenders}
        for _ in range(plan.runs):
            for contender, (load, process) in servers.items():
                saturated[contender].append(await _time(process, load.saturate(seconds=plan.saturated)))
            for contender, (load, process) in servers.items():
                paced[contender].append(await _time(process, load.pace(rate=PACED_RATE, seconds=plan.paced)))
    return {
        contender: Figures(_medians(saturated[contender]), _medians(paced[contender]), await _idle_kib(contender))
        for contender in contenders
    }


async def _warmed_up(contender: Contender, plan: Plan, stack: ExitStack) -> tuple[Load, psutil.Process]:
    """Only a JIT compiler needs the warm-up, but every server gets it."""
    url, process = stack.enter_context(contender.start())
    load = stack.enter_context(closing(Load(url, contender.dialect)))
    await load.seat(TABLES)
    await load.saturate(seconds=plan.warm_up)
    return load, process


async def _time(process: psutil.Process, rolling: Awaitable[Rolls]) -> Timing:
    before = cpu_seconds(process)
    rolls = await rolling
    cpu = cpu_seconds(process) - before
    return Timing(
        cpu_us_per_roll=cpu / rolls.count * 1e6,
        p50_ms=rolls.percentile(50) * 1e3,
        p99_ms=rolls.percentile(99) * 1e3,
        rolls_per_second=rolls.rate,
        cpu_percent=cpu / rolls.seconds * 100,
    )


def _medians(runs: list[Timing]) -> Timing:
    return Timing(*map(statistics.median, zip(*map(astuple, runs), strict=True)))


async def _idle_kib(contender: Contender) -> float:
    with contender.start_for_memory() as (url, process), closing(Load(url, contender.dialect)) as load:
        resident = []
        for tables in (TABLES, IDLE_CONNECTIONS // 2):  # The first tables pay for whatever is loaded on first use.
            await load.seat(tables)
            await asyncio.sleep(_SETTLING_SECONDS)
            resident.append(process.memory_info().rss)
        load.check()
    return (resident[1] - resident[0]) / IDLE_CONNECTIONS / 1024
