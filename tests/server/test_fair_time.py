"""A seat is charged only for time in which the house could have served it."""

import asyncio
import json
import signal
from contextlib import AsyncExitStack, contextmanager

import pytest

from fairdice_client import Settings, Timing, Verdict
from fairdice_protocol.table.invitation import invitation_for
from fairdice_protocol.table.state import Table
from tests.support.network import Embedded, Process, Wire, prepare, roll_in_turn, seat_two, two_seats
from tests.support.nginx import certificate, nginx

SHORT = {"delayMs": 1500, "reserveMs": 500}


async def table_of(wire):
    """As the house has it now."""
    await wire.send("roll", game=0, step=2**31)
    await wire.next("error")
    return Table.replay(frame.encode() for frame in wire.frames if '"n":' in frame[:30])


async def back_at(url, wire):
    again = await Wire.dial(url)
    assert (await again.open("resume", token=wire.token))["type"] == "welcome"
    return again


async def seat_apart(urls, **settings):
    wires = [await Wire.dial(url) for url in urls]
    await wires[0].open("create", settings=settings)
    await wires[1].open("join", invitation=invitation_for(wires[0].token))
    return wires, await prepare(wires)


@contextmanager
def two_nodes(postgres, data, *flags):
    url = postgres.new_database()
    nodes = [Process(data, "--database", url, "--no-computer", *flags).start() for _ in range(2)]
    try:
        yield nodes
    finally:
        for node in nodes:
            node.kill()


@pytest.mark.slow
async def test_after_a_restart_a_seat_has_the_grace_to_return_and_no_more(tmp_path, database):
    async with Embedded(tmp_path, database=database, grace=4) as house:
        slow, gone = await seat_two(house.url, timing=SHORT), await seat_two(house.url, timing=SHORT)
        step, _ = await asyncio.gather(prepare(slow), prepare(gone))
        await asyncio.sleep(0.1)
        await house.restart()
        watching = await back_at(house.url, gone[1])
        await asyncio.sleep(2.5)
        returned = await back_at(house.url, slow[0])
        await returned.send("roll", game=1, step=step)
        await returned.next("rolled")
        assert (await table_of(returned)).clock.reserve == [500, 500]
        closed = await watching.next("closed")
        assert (closed["reason"], closed["seat"]) == ("timeout", 0)
        assert house.server.metrics.registry.get_sample_value("fairdice_time_given_back_seconds_total") > 5


async def test_leaving_a_healthy_house_again_and_again_gains_nothing(tmp_path, database):
    async with AsyncExitStack() as stack:
        nodes = [Embedded(tmp_path, database=database) for _ in range(2 if "postgres" in database[:9] else 1)]
        urls = [(await stack.enter_async_context(node)).url for node in nodes]
        (leaver, stayer), _ = await seat_apart([urls[0], urls[-1]], timing=SHORT)
        closing = asyncio.create_task(stayer.next("closed"))
        for url in urls * 20:
            leaver.socket.transport.abort()
            if (await asyncio.wait([closing], timeout=0.3))[0]:
                break
            token, leaver = leaver.token, await back_at(url, leaver)
            leaver.token = token
        assert (await closing)["seat"] == 0 and not [frame for frame in stayer.frames if "paused" in frame]


@pytest.mark.slow
@pytest.mark.parametrize("fault", [signal.SIGSTOP, signal.SIGKILL], ids=["frozen", "killed"])
async def test_a_silent_node_costs_its_seats_nothing_and_harms_nobody_on_waking(postgres, tmp_path, fault):
    with two_nodes(postgres, tmp_path) as (failing, healthy):
        timing = {"delayMs": 3500, "reserveMs": 500}
        tables = [seat_apart([url, healthy.url], timing=timing) for url in (failing.url, failing.url, healthy.url)]
        (moving, step), (staying, _), (leaving, _) = await asyncio.gather(*tables)
        await asyncio.sleep(0.2)
        failing.process.send_signal(fault)
        await leaving[0].socket.close()
        assert (await leaving[1].next("closed"))["seat"] == 0  # One who really leaves forfeits meanwhile.
        await asyncio.sleep(2)
        moved = await back_at(healthy.url, moving[0])
        await moved.send("roll", game=1, step=step)
        await moved.next("rolled")
        assert (await table_of(moved)).clock.reserve == [500, 500]
        if fault == signal.SIGSTOP:
            await staying[0].send("roll", game=1, step=step)
            failing.process.send_signal(signal.SIGCONT)
            await staying[1].next("rolled")
            assert (await table_of(staying[1])).clock.reserve == [500, 500]
            assert (await moving[0].next("error"))["code"] == "replaced"
        closed = await moved.next("closed")  # Seat 1 is on turn, at a healthy node, and lets its time run out.
        events = [json.loads(frame) for frame in moved.frames]
        rolled = next(event for event in events if event["type"] == "rolled")
        assert (closed["seat"], [one for one in events[events.index(rolled) :] if one["type"] == "paused"]) == (1, [])


@pytest.mark.slow
async def test_behind_nginx_players_leave_a_frozen_node_and_lose_nothing(postgres, tmp_path, monkeypatch):
    certificate(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
    settings = Settings(timing=Timing(delay_ms=4000, reserve_ms=1000))
    with two_nodes(postgres, tmp_path / "house") as nodes, nginx(tmp_path, [node.port for node in nodes]) as front:
        async with AsyncExitStack() as stack:
            tables = [await stack.enter_async_context(two_seats(front, settings)) for _ in range(3)]
            await asyncio.gather(*(roll_in_turn(seats, 0, 2) for seats in tables))
            await asyncio.sleep(0.1)
            nodes[0].process.send_signal(signal.SIGSTOP)
            await asyncio.gather(*(roll_in_turn(seats, 2, 6) for seats in tables))
            nodes[0].process.send_signal(signal.SIGCONT)
            await asyncio.sleep(1.5)
            for seats in tables:
                await roll_in_turn(seats, 6, 8)
                await seats[0].stop()
            results = [await seats[1].result() for seats in tables]
    assert {(one.verdict, one.rolls, *one.table.clock.reserve) for one in results} == {
        (Verdict.VERIFIED, 8, 1000, 1000)
    }
    assert any('"paused"' in event for one in results for event in one.record.events)


async def test_the_opponents_clock_display_stands_still_while_a_seat_is_cut_off(house):
    wires = await seat_two(house.url)
    await prepare(wires)
    await house.restart()
    watching = await Wire.dial(f"{house.url}/?notices=time")
    await watching.open("resume", token=wires[1].token)
    assert (await watching.next("time"))["stopped"]
    await back_at(house.url, wires[0])
    await watching.send("ping")
    assert "stopped" not in await watching.next("time")


async def test_an_opening_that_waits_for_the_database_is_not_dropped_as_idle_and_holds_up_no_other(tmp_path):
    async with Embedded(tmp_path, greeting_timeout=0.3) as house:
        first, _ = await seat_two(house.url)
        await house.restart()
        read, free = house.server.store.read, asyncio.Event()

        async def slow_read(firsts):
            await free.wait()
            return await read(firsts)

        house.server.store.read = slow_read
        returning = asyncio.create_task(back_at(house.url, first))
        await asyncio.sleep(0.8)
        await prepare(await seat_two(house.url))
        assert not returning.done()
        free.set()
        await returning
