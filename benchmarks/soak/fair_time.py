"""Faults under players who always move in time, behind the manual's nginx. No table may be lost on the clock."""

import asyncio
import os
import random
import signal
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import AsyncExitStack, ExitStack, contextmanager
from pathlib import Path
from typing import Any

import msgspec

import fairdice_client as fairdice
from fairdice_client import Device, Result, Seat, Settings, Timing, Verdict
from fairdice_protocol.dice.proof import Scheme
from fairdice_protocol.log.record import Record
from fairdice_protocol.table.record import check_record
from tests.support.clocks import WallClock
from tests.support.network import Process, get, two_seats
from tests.support.nginx import certificate, nginx
from tests.support.postgres import Postgres

TABLES = 40
TIMING = Timing(delay_ms=15_000, reserve_ms=5000)
FROZEN_SECONDS = 30
CHAOS_SECONDS = 600
_THINKING_SECONDS = 3  # At most.
_ROLLS = 30


class _House:
    """Two nodes and a database, each with a wall clock that can be stepped."""

    def __init__(self, folder: Path, stack: ExitStack) -> None:
        folder.chmod(0o755)
        certificate(folder)
        os.environ["SSL_CERT_FILE"] = str(folder / "cert.pem")
        self.clocks = [WallClock(folder / f"clock {name}") for name in ("one", "other", "database")]
        self.postgres = stack.enter_context(Postgres(environment=self.clocks[2].environment))
        flags = "--no-computer", "--database", self.postgres.new_database()
        self.nodes = [Process(folder / "house", *flags, environment=one.environment) for one in self.clocks[:2]]
        for node in self.nodes:
            stack.callback(node.start().kill)
        self.url: str = stack.enter_context(nginx(folder, [node.port for node in self.nodes]))
        self.device = Device(folder, remember=False)


@contextmanager
def _house() -> Iterator[_House]:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        yield _House(Path(folder), stack)


async def _play(seats: tuple[Seat, Seat], rolls: int, thinking: random.Random) -> Result:
    """Each seat rolls within three seconds of seeing its turn."""

    async def take_turns(seat: Seat) -> None:
        for index in range(rolls):
            if index % 2 == seat.number:
                await asyncio.sleep(thinking.uniform(0, _THINKING_SECONDS))
                await seat.roll(index=index)
            else:
                await seat.expect(index)

    await asyncio.gather(*map(take_turns, seats))
    await seats[0].stop()
    return await seats[1].result()


async def _account(house: _House, results: list[Result]) -> str:
    for result in results:
        record = msgspec.json.decode((await get(f"{house.url}/records/{result.table.id}"))[1], type=Record)
        closed = check_record(record).closed
        if result.verdict is not Verdict.VERIFIED or record.events != result.record.events:
            raise SystemExit(f"table {result.table.id} is not as its clients saw it: {result}")
        if closed is None or closed.reason != "stopped":
            raise SystemExit(f"table {result.table.id} did not end as its players chose: {closed}")
    lost = sum(TIMING.reserve_ms - left for result in results for left in result.table.clock.reserve)
    return f"{len(results)} tables played out and verified, none timed out, {lost} ms of reserve lost in all"


async def frozen_node() -> None:
    with _house() as house:
        async with AsyncExitStack() as stack:
            opening = (two_seats(house.url, Settings(timing=TIMING), device=house.device) for _ in range(TABLES))
            tables = [await stack.enter_async_context(seats) for seats in opening]
            playing = asyncio.gather(*[_play(seats, _ROLLS, random.Random(n)) for n, seats in enumerate(tables)])
            await asyncio.sleep(4)
            house.nodes[0].process.send_signal(signal.SIGSTOP)
            began, away, back_in = time.monotonic(), set[Seat](), 0.0
            while (elapsed := time.monotonic() - began) < FROZEN_SECONDS:
                if now_away := {seat for seats in tables for seat in seats if not (seat.connected or seat.closed)}:
                    away, back_in = away | now_away, elapsed
                await asyncio.sleep(0.01)
            house.nodes[0].process.send_signal(signal.SIGCONT)
            results = await playing
        print(f"{len(away)} seats moved to the other node within {back_in:.1f} s: {await _account(house, results)}")


async def chaos() -> None:
    """Seeded kills, freezes, restarts and clock steps. A player who really leaves must still forfeit."""
    choices, faults, results, until = random.Random(1), Counter[str](), list[Result](), time.monotonic() + CHAOS_SECONDS
    leavers: list[float] = []
    with _house() as house:
        options: dict[str, Any] = {"device": house.device}

        async def play_on(seed: int, scheme: Scheme) -> None:
            thinking = random.Random(seed)
            while time.monotonic() < until:
                async with AsyncExitStack() as stack:
                    seats = await _sit_down(stack, house.url, Settings(timing=TIMING, scheme=scheme), options)
                    results.append(await _play(seats, _ROLLS, thinking))

        async def leave() -> None:
            while time.monotonic() < until:
                async with AsyncExitStack() as stack:
                    leaver, stayer = await _sit_down(stack, house.url, Settings(timing=TIMING), options)
                    await leaver.my_turn()
                    await leaver.__aexit__()
                    began, closed = time.monotonic(), (await stayer.result()).table.closed
                    if closed is None or (closed.reason, closed.seat) != ("timeout", leaver.number):
                        raise SystemExit(f"a player who left did not forfeit: {closed}")
                    leavers.append(time.monotonic() - began)

        async with asyncio.TaskGroup() as group:
            for seed in range(TABLES):
                group.create_task(play_on(seed, "blind" if seed % 2 else "sealed"))
            group.create_task(leave())
            while time.monotonic() < until:
                await asyncio.sleep(choices.uniform(2, 10))
                faults[await _cause_a_fault(house, choices)] += 1
        print(", ".join(f"{count} × {fault}" for fault, count in sorted(faults.items())))
        print(f"{await _account(house, results)}; {len(leavers)} who left forfeited, within {max(leavers):.0f} s")


async def _sit_down(stack: AsyncExitStack, url: str, settings: Settings, options: dict[str, Any]) -> tuple[Seat, Seat]:
    """A client that has never reached the house gives up in seconds, so a newcomer tries again, as a person would."""

    async def insist(sit: Any, *arguments: object) -> Seat:
        for _ in range(100):
            try:
                seat: Seat = await stack.enter_async_context(sit(*arguments, **options))
                return seat
            except fairdice.Unreachable:
                await asyncio.sleep(0.5)
        raise SystemExit("the house did not come back")

    first = await insist(fairdice.create, url, settings)
    return first, await insist(fairdice.join, first.invitation)


async def _cause_a_fault(house: _House, choices: random.Random) -> str:
    node, seconds = choices.choice(house.nodes), choices.uniform(1, 25)
    fault = choices.choice(
        ["kill", "restart", "freeze", "kill both", "database crash", "database freeze", "clock step"]
    )
    if fault in ("kill", "restart", "kill both"):
        stopped = house.nodes if fault == "kill both" else [node]
        for one in stopped:
            one.process.send_signal(signal.SIGTERM if fault == "restart" else signal.SIGKILL)
            await asyncio.to_thread(one.wait)
        await asyncio.sleep(seconds / 2)
        for one in stopped:
            await asyncio.to_thread(one.start)
    elif fault == "database crash":
        await asyncio.to_thread(house.postgres.stop)
        await asyncio.sleep(seconds / 2)
        await asyncio.to_thread(house.postgres.start)
    elif fault == "clock step":
        choices.choice(house.clocks).set(choices.choice([-3600, -5, 0, 5, 3600]))
    else:
        frozen = [node.process] if fault == "freeze" else house.postgres.processes()
        for number in (signal.SIGSTOP, signal.SIGCONT):
            for process in frozen:
                process.send_signal(number)
            await asyncio.sleep(seconds * (number == signal.SIGSTOP))
    return fault
