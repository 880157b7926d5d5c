"""The house has one clock, which no step of a wall clock disturbs."""

import asyncio
import json
import time
from types import SimpleNamespace

import pytest

from fairdice_server.storage import clock as clocks
from fairdice_server.storage.base import ClockReading
from fairdice_server.storage.clock import HouseClock
from tests.support.clocks import WallClock
from tests.support.network import SECRET, Embedded, Process, Wire, get, prepare, seat_two, ticket

HOUR = 3600
START = 1_800_000_000_000


@pytest.fixture
def machine(monkeypatch):
    """A house clock on a machine whose clocks the test runs. `wait` passes seconds, with two heartbeats in each."""
    machine = SimpleNamespace(elapsed=0.0, step=0)
    monkeypatch.setattr(clocks, "time", SimpleNamespace(monotonic=lambda: machine.elapsed))
    monkeypatch.setattr(clocks, "wall_clock", lambda: START + round(1000 * (machine.elapsed + machine.step)))
    clock = machine.clock = HouseClock()
    clock.start(ClockReading())

    def wait(seconds):
        before = clock.now()
        for _ in range(2 * seconds):
            machine.elapsed += 0.5
            clock.steer(ClockReading(), clock.now())
        return (clock.now() - before) / 1000

    machine.wait = wait
    return machine


def test_a_step_forward_is_followed_only_once_it_has_lasted(machine):
    machine.step = HOUR
    assert machine.wait(59) == 59 and machine.clock.local_error == 1000 * HOUR
    machine.step = 0
    assert machine.wait(100) == 100
    machine.step = HOUR
    assert machine.wait(70) == 70 + HOUR and machine.clock.local_error == 0


def test_a_step_back_is_made_up_slowly_and_in_the_players_favour(machine):
    machine.step = -10
    assert machine.wait(100) == pytest.approx(99, abs=0.01)
    machine.wait(1000)
    assert abs(machine.clock.local_error) < 5


def test_it_is_never_behind_another_nodes_heartbeat(machine):
    machine.clock.steer(ClockReading(START, START + 700), START)
    assert machine.clock.now() == START + 700


async def events_of_a_timeout(url):
    wires = await seat_two(url, timing={"delayMs": 700})
    await prepare(wires)
    await wires[1].next("closed")
    return [event for event in map(json.loads, wires[1].frames) if "n" in event]


@pytest.mark.slow
async def test_a_node_an_hour_ahead_says_so_and_harms_nothing(postgres, tmp_path):
    url, wall = postgres.new_database(), WallClock(tmp_path / "wall", HOUR)
    (tmp_path / "secret").write_bytes(SECRET)
    flags = "--database", url, "--metrics-from", "127.0.0.1", "--ticket-secret", tmp_path / "secret", "--guests"
    async with Embedded(tmp_path / "house", database=url) as right:
        wires = await seat_two(right.url)
        step = await prepare(wires)
        ahead = await asyncio.to_thread(Process(tmp_path / "house", *flags, environment=wall.environment).start)
        try:
            events = await events_of_a_timeout(ahead.url)
            assert (await (await Wire.dial(ahead.url)).open("enter", ticket=ticket()))["type"] == "welcome"
            metrics = (await get(f"{ahead.url}/metrics"))[1].decode()
        finally:
            ahead.kill()
        await wires[0].send("roll", game=1, step=step)
        assert (await wires[1].next("rolled", "halted", "paused"))["type"] == "rolled"
    error = next(line for line in metrics.splitlines() if line.startswith('fairdice_clock_error_seconds{clock="mach'))
    assert round(float(error.split()[-1]) / 60) == 60 and "disagrees with the house's clock" in ahead.output
    assert abs(events[-1]["at"] / 1000 - time.time()) < 60


@pytest.mark.slow
async def test_after_a_step_back_tables_time_out_and_a_newer_connection_wins(tmp_path):
    wall = WallClock(tmp_path / "wall")
    served = Process(tmp_path / "house", environment=wall.environment).start()
    try:
        half_open, other = await seat_two(served.url, timing={"delayMs": 2000})
        await prepare([half_open, other])
        wall.set(-HOUR)
        assert (await (await Wire.dial(served.url)).open("resume", token=half_open.token))["type"] == "welcome"
        assert (await other.next("closed"))["reason"] == "timeout"
    finally:
        served.kill()


@pytest.mark.slow
async def test_a_step_forward_and_back_gives_no_table_a_pause_then_or_after_a_restart(tmp_path):
    wall = WallClock(tmp_path / "wall")
    served = Process(tmp_path / "house", environment=wall.environment).start()
    try:
        wall.set(HOUR)
        events = await events_of_a_timeout(served.url)
        wall.set(0)
        served.kill()
        events += await events_of_a_timeout(served.start().url)
    finally:
        served.kill()
    assert "paused" not in [event["type"] for event in events] and abs(events[-1]["at"] / 1000 - time.time()) < 60


@pytest.mark.parametrize("table_is_open", [False, True])
async def test_a_house_that_once_ran_in_the_future_comes_back_unless_a_table_needs_its_clock(
    tmp_path, database, table_is_open
):
    future = int(time.time() + 24 * HOUR) * 1000
    async with Embedded(tmp_path, database=database, clock=lambda: future) as house:
        if table_is_open:
            await seat_two(house.url)
    async with Embedded(tmp_path, database=database) as house:
        events = await events_of_a_timeout(house.url)
    assert (events[0]["at"] >= future) == table_is_open and "paused" not in [event["type"] for event in events]
