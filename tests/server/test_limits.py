import asyncio
import json
import time
from contextlib import suppress
from ipaddress import ip_address
from types import SimpleNamespace

import pytest
from websockets.exceptions import ConnectionClosed, InvalidMessage
from websockets.frames import Frame, Opcode

import fairdice_client as fairdice
from fairdice_client import GameOver, Refused, Settings, Timing, Verdict
from fairdice_server import Config, Limits, operating
from fairdice_server.access.addresses import Gate
from fairdice_server.testing.relay import Clock
from tests.support.network import (
    SECRET,
    Embedded,
    Wire,
    eventually,
    get,
    prepare,
    roll_in_turn,
    seat_two,
    ticket,
    two_seats,
)


def limited(tmp_path, **limits):
    return Embedded(tmp_path / "house", limits=Limits(**limits))


async def answer_to(url, address, type="create", **fields):
    wire = await Wire.dial(url, additional_headers={"X-Forwarded-For": address})
    wire.answer = (await wire.open(type, **(fields or {"settings": {}}))).get("code", "in")
    return wire


async def test_connections_are_limited_for_each_address(tmp_path):
    async with limited(tmp_path, connections=2) as house:
        wires = [await answer_to(house.url, address) for address in ["192.0.2.1"] * 3 + ["192.0.2.2"]]
        assert [wire.answer for wire in wires] == ["in", "in", "too_many_connections", "in"]
        assert (await get(f"{house.url}/keys", {"X-Forwarded-For": "192.0.2.1"}))[0] == 429
        await wires[0].socket.close()
        await eventually(lambda: len(house.server.sockets.connections) == 2)
        assert (await answer_to(house.url, "192.0.2.1")).answer == "in"


async def test_an_address_cannot_connect_without_end(tmp_path):
    async with limited(tmp_path, request_rate=1) as house:
        statuses = [(await get(f"{house.url}/keys"))[0] for _ in range(11)]
        assert statuses == [200] * 10 + [429]


async def test_open_tables_are_limited_for_each_address_across_restarts(tmp_path, database):
    async with Embedded(tmp_path, database=database, limits=Limits(open_tables=2)) as house:
        wires = await asyncio.gather(*(answer_to(house.url, f"2001:db8::{n}") for n in range(1, 4)))
        assert sorted(wire.answer for wire in wires) == ["in", "in", "too_many_tables"]
        await house.restart()
        assert (await answer_to(house.url, "2001:db8::9", "match")).answer == "too_many_tables"
        assert (await answer_to(house.url, "2001:db8:1::1")).answer == "in"
        async with fairdice.take_over(house.url, next(wire.token for wire in wires if wire.answer == "in")) as seat:
            await seat.leave()
        assert (await answer_to(house.url, "2001:db8::9")).answer == "in"


def test_only_a_trusted_proxys_word_counts_and_this_machine_gets_ten_times_the_limits(tmp_path):
    gate = Gate(Config(data=tmp_path, proxies=("127.0.0.1", "10.0.0.0/8")))
    for peer, headers, caller in (
        ("192.0.2.1", ["127.0.0.1"], "192.0.2.1"),
        ("127.0.0.1", ["127.0.0.1, 192.0.2.1"], "192.0.2.1"),
        ("127.0.0.1", ["198.51.100.1", "192.0.2.1:443, 10.1.1.1"], "192.0.2.1"),
        ("127.0.0.1", ["[::ffff:192.0.2.1]:443"], "192.0.2.1"),
        ("127.0.0.1", ["127.0.0.1, unknown"], "0.0.0.0"),
        ("127.0.0.1", [], "127.0.0.1"),
    ):
        assert str(gate.address_behind(ip_address(peer), [("X-Forwarded-For", one) for one in headers])) == caller
    for address, share in (("127.0.0.1", 10), ("192.0.2.1", 1)):
        caller = gate.caller(ip_address(address))
        *admitted, last = [caller.arrive() for _ in range(2000 * share + 1)]
        assert not any(admitted) and last and caller.open_tables == 500 * share


@pytest.mark.parametrize(
    "frame",
    [Frame(Opcode.TEXT, b"rubbish"), Frame(Opcode.TEXT, b'{"type":"attest","count":1}'), Frame(Opcode.PING, b"")],
    ids=["rubbish", "receipts", "pings"],
)
async def test_a_flood_is_refused_and_the_seat_can_come_back(house, frame):
    flooder, other = await seat_two(house.url)
    step = await prepare([flooder, other])
    flooder.socket.transport.write(frame.serialize(mask=True) * 2000)
    with pytest.raises(ConnectionClosed):
        await flooder.next()
    assert json.loads(flooder.frames[-1])["code"] == "rate_limited" and len(flooder.frames) < 500
    again = await Wire.dial(house.url)
    await again.open("resume", token=flooder.token)
    await again.send("roll", game=1, step=step)
    assert (await other.next("rolled"))["index"] == 0


async def test_an_address_that_floods_again_and_again_is_kept_out(tmp_path):
    async with Embedded(tmp_path / "house") as house:
        answers = []
        while len(answers) < 40 and "rate_limited" not in answers:
            flooder = await answer_to(house.url, "192.0.2.1")
            answers.append(flooder.answer)
            flooder.socket.transport.write(Frame(Opcode.PING, b"").serialize(mask=True) * 300)
            await flooder.socket.wait_closed()
        assert answers[:10] == ["in"] * 10 and answers[-1] == "rate_limited"
        assert (await answer_to(house.url, "192.0.2.2")).answer == "in"


@pytest.mark.parametrize("debt", [11, 13], ids=["refused", "dropped"])
async def test_an_address_in_debt_is_turned_away_only_at_a_tick(tmp_path, monkeypatch, debt):
    monkeypatch.setattr("fairdice_server.server._TICK_SECONDS", 3600)
    monkeypatch.setattr("fairdice_server.access.addresses.time", SimpleNamespace(monotonic=lambda: 1.0))
    async with limited(tmp_path, request_rate=1) as house:
        for _ in range(debt - 1):
            house.server.gate.caller(ip_address("192.0.2.1")).arrive()
        visit = asyncio.create_task(answer_to(house.url, "192.0.2.1"))
        await eventually(lambda: house.server.sockets.connections)
        (waiting,) = house.server.sockets.connections
        assert (await answer_to(house.url, "192.0.2.2")).answer == "in"
        assert not (await asyncio.wait([visit], timeout=0.2))[0]
        waiting.tick(time.monotonic(), 0)
        (outcome,) = await asyncio.gather(visit, return_exceptions=True)
        assert outcome.answer == "rate_limited" if debt == 11 else isinstance(outcome, (InvalidMessage, OSError))


async def test_a_client_that_is_rate_limited_comes_back_and_finishes(tmp_path):
    async with limited(tmp_path, message_rate=60) as house, two_seats(house.url) as seats:
        await roll_in_turn(seats, 0, 40)
        assert house.server.metrics.registry.get_sample_value("fairdice_refusals_total", {"code": "rate_limited"})


async def test_spectators_are_limited(tmp_path):
    async with limited(tmp_path, spectators=2) as house:
        first, _ = await seat_two(house.url)
        answers = [(await answer_to(house.url, "192.0.2.1", "watch", tableId=first.table_id)).answer for _ in range(3)]
        assert answers == ["in", "in", "too_many_spectators"]


async def test_a_full_log_is_ended_and_revealed(tmp_path):
    async with limited(tmp_path, log_events=20, log_bytes=3000) as house:
        async with two_seats(house.url) as seats:
            with pytest.raises(GameOver):
                await roll_in_turn(seats, 0, 20)
            result = await seats[0].result()
        assert (result.verdict, result.rolls, result.table.closed.reason) == (Verdict.VERIFIED, 9, "aborted")
        async with fairdice.found_scene(house.url, "cave") as master, fairdice.join_scene(master.invitation) as player:
            with pytest.raises(Refused, match="kept for its game master"):
                for _ in range(9):
                    await player.throw("d6")
            with pytest.raises(Refused):
                for _ in range(9):
                    await master.hide("d6")
            await master.reveal(None)
            assert (await master.result()).scene.over


async def test_a_blind_chain_too_long_to_build_at_once_is_refused(house):
    for opening in (fairdice.create, fairdice.match):
        with pytest.raises(Refused, match="at most 20000"):
            await opening(house.url, Settings(scheme="blind", max_rolls=20_001)).__aenter__()


async def test_an_idle_table_leaves_memory_and_still_keeps_its_dice_and_its_deadline(tmp_path, database):
    async with Embedded(tmp_path, database=database, linger=0) as house:
        rooms, store = house.server.rooms.live, house.server.store
        async with (
            two_seats(house.url) as lasting,
            two_seats(house.url, Settings(timing=Timing(delay_ms=1500))) as brief,
        ):
            await roll_in_turn(lasting, 0, 2)
            await roll_in_turn(brief, 0, 2)
        await eventually(lambda: not rooms)
        assert len(await store.open_tables()) == 2
        async with asyncio.timeout(15):
            while len(await store.open_tables()) == 2:
                await asyncio.sleep(0.1)
        assert b"timeout" in (await get(f"{house.url}/records/{brief[0].table.id}"))[1]
        await house.restart()
        async with (
            fairdice.resume(lasting[0].witness_path) as first,
            fairdice.resume(lasting[1].witness_path) as second,
        ):
            await roll_in_turn((first, second), 2, 4)
            await first.stop()
            assert (await second.result()).verdict is Verdict.VERIFIED


async def test_a_table_that_is_out_of_memory_is_given_back_the_time_that_the_house_was_down(tmp_path):
    clock = Clock()
    async with Embedded(tmp_path, linger=0, clock=clock) as house:
        async with two_seats(house.url, Settings(timing=Timing(delay_ms=60_000))) as seats:
            await roll_in_turn(seats, 0, 1)
        await eventually(lambda: not house.server.rooms.live)
        for _ in range(2):
            await house.stop()
            clock.skip(3600)
            await house.start()
        async with fairdice.resume(seats[1].witness_path) as second:
            assert (await second.roll()).index == 1 and second.table.clock.reserve == [0, 0]
            assert sum(b'"paused"' in line for line in second.table.log.events) == 2


async def test_downloads_are_limited_by_their_size(tmp_path):
    async with limited(tmp_path, download_rate=100) as house, two_seats(house.url) as seats:
        await seats[0].leave()
        assert [(await get(f"{house.url}/records/{seats[0].table.id}"))[0] for _ in range(2)] == [200, 429]


@pytest.mark.parametrize("how", ["watch", "resume"])
async def test_a_stored_log_counts_as_a_download_even_if_none_of_it_is_sent(tmp_path, how):
    async with limited(tmp_path, download_rate=10) as house:
        async with two_seats(house.url) as seats:
            await seats[0].leave()
        opening = {"tableId": seats[0].table.id} if how == "watch" else {"token": seats[0].token}
        await house.restart()
        first = await answer_to(house.url, "192.0.2.1", how, seen=len(seats[0].table.log.events), **opening)
        await first.socket.close()
        await answer_to(house.url, "192.0.2.3")  # The committer holds on to its latest answer until the next.
        await eventually(lambda: not house.server.rooms.in_memory(seats[0].table.id))
        others = [await answer_to(house.url, address, how, **opening) for address in ("192.0.2.1", "192.0.2.2")]
        assert [wire.answer for wire in (first, *others)] == ["in", "rate_limited", "in"]


async def test_a_backlog_is_charged_on_every_way_in_and_viewing_keeps_nobody_from_play(tmp_path):
    async with Embedded(tmp_path, ticket_secret=SECRET, limits=Limits(download_rate=1000)) as house:
        async with (
            fairdice.enter(house.url, ticket()) as first,
            fairdice.enter(house.url, ticket(sub="bo")) as second,
        ):
            await roll_in_turn((first, second), 0, 300)

        async def answers(times, type, **opening):
            return [(await answer_to(house.url, "192.0.2.1", type, **opening)).answer for _ in range(times)]

        assert await answers(2, "enter", ticket=ticket(role="spectator")) == ["in", "rate_limited"]
        assert await answers(1, "enter", ticket=ticket(table="another")) == ["in"]
        assert await answers(2, "resume", token=first.token) == ["in", "rate_limited"]
        assert await answers(1, "resume", token=first.token, seen=300) == ["in"]


async def test_a_short_backlog_is_no_way_round_the_limit_and_what_is_not_sent_is_free(tmp_path):
    async with limited(tmp_path, download_rate=10) as house, two_seats(house.url) as seats:
        table = seats[0].table.id
        stranger = {"X-Forwarded-For": "192.0.2.1"}
        assert [(await get(f"{house.url}/records/{table}", stranger))[0] for _ in range(2)] == [404, 404]
        watchers = [await answer_to(house.url, "192.0.2.1", "watch", tableId=table, seen=1) for _ in range(2)]
        assert [wire.answer for wire in watchers] == ["in", "rate_limited"]


async def test_a_token_waits_in_one_line_only(house):
    first, second = await Wire.dial(house.url), await Wire.dial(house.url)
    await first.open("match", settings={"app": 1})
    await second.open("match", settings={"app": 2}, token=first.token)
    assert (await first.next("error"))["code"] == "replaced" and len(house.server.queue.waiters) == 1


async def test_a_closed_scene_that_withholds_a_roll_needs_no_ending_and_is_no_open_table(tmp_path, database):
    async with Embedded(tmp_path, database=database, linger=0, limits=Limits(open_tables=1)) as house:
        async with fairdice.found_scene(house.url, "cave") as master:
            hidden = await master.hide("d6")
            assert not await operating.end(house.server.store, [master.scene.id], patience=15)
        await eventually(lambda: not house.server.rooms.live)
        async with fairdice.create(house.url), fairdice.resume_scene(master.witness_path) as master:
            assert master.scene.closed and await master.show(hidden["roll"]) == hidden


async def test_an_address_cannot_pile_up_closed_scenes(tmp_path, database):
    async with Embedded(tmp_path, database=database, limits=Limits(open_tables=1)) as house:
        for _ in range(10):
            async with fairdice.found_scene(house.url, "cave") as master:
                await master.hide("d6")
                await master.close()
        with pytest.raises(Refused, match="in 10 closed scenes"):
            await fairdice.found_scene(house.url, "cave").__aenter__()
        async with fairdice.create(house.url) as seat:
            await seat.leave()
        assert not await operating.end(house.server.store, [master.scene.id], patience=15)
        async with fairdice.found_scene(house.url, "cave") as another:
            assert not another.scene.closed


async def test_an_address_cannot_stall_the_house_with_long_chains(house, monkeypatch):
    monkeypatch.setattr("fairdice_server.access.addresses._WORK_MS", 1)
    stranger = {"additional_headers": {"X-Forwarded-For": "192.0.2.1"}}
    tables = [await seat_two(house.url, stranger, scheme="blind", maxRolls=20_000) for _ in range(8)]
    for wires in tables:
        step = (await wires[0].next("started"))["n"]
        for seat, wire in enumerate(wires):
            with suppress(ConnectionClosed):
                await wire.send("tip", game=1, step=step, tip=f"{seat:064}")
    answers = [(await wires[1].next("sealed", "error")).get("code", "sealed") for wires in tables]
    assert (answers[0], answers[-1]) == ("sealed", "rate_limited")
    await prepare(await seat_two(house.url))
