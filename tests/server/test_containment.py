"""One log's trouble stays with that log, and a broken server does not go on in silence."""

import asyncio
import sqlite3
import ssl
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from fairdice_protocol.table.dealer import Dealer
from fairdice_protocol.table.invitation import invitation_for
from fairdice_server import Config, Server
from fairdice_server.storage import sqlite
from fairdice_server.storage.postgres_connection import connect
from tests.support.network import Embedded, Wire, eventually, get, prepare, roll_in_turn, seat_two, two_seats
from tests.support.nginx import certificate


async def test_an_unreadable_event_from_another_node_sets_only_its_table_aside(postgres, tmp_path, caplog):
    url = postgres.new_database()
    async with Embedded(tmp_path, database=url) as house, two_seats(house.url) as sound:
        for rubbish, then_roll in (("not an event", False), ('{"type":"rolled"}', True)):
            first, second = await seat_two(house.url)
            step = await prepare([first, second])
            postgres.sql(url, f"INSERT INTO fairdice.segments VALUES ('{first.table_id}', {step + 1}, '{rubbish}')")
            if then_roll:
                await first.send("roll", game=1, step=step)
            assert "damaged" in (await second.next("error", "rolled"))["message"]
            assert (await (await Wire.dial(house.url)).open("resume", token=first.token))["code"] == "unavailable"
            assert [record.table for record in caplog.records if "set aside" in record.message][-1] == first.table_id
        await roll_in_turn(sound, 0, 2)


@pytest.mark.parametrize("method", ["_deal", "products"])
async def test_a_fault_in_one_tables_rules_sends_nothing_and_stops_no_other(house, monkeypatch, method):
    async with two_seats(house.url) as sound:
        await roll_in_turn(sound, 0, 1)
        first, second = await seat_two(house.url, maxRolls=1)
        step = await prepare([first, second])
        with monkeypatch.context() as patch:
            patch.setattr(Dealer, method, lambda *arguments: 1 / 0)
            await first.send("roll", game=1, step=step)
            assert (await second.next("error", "rolled"))["code"] == "unavailable"
        await roll_in_turn(sound, 1, 2)


async def test_an_embedding_program_gets_the_exception_of_a_core_task(tmp_path):
    with pytest.raises(ZeroDivisionError):
        async with Server(Config(data=tmp_path, port=0)) as server:
            wire = await Wire.dial(server.url)
            server.committer.keep_beating = lambda: 1 / 0
            await asyncio.sleep(15)
    await wire.socket.wait_closed()
    assert not asyncio.current_task().cancelling()
    async with Server(Config(data=tmp_path, port=0)):  # It has let go of its database.
        pass


def test_serve_exits_with_an_error_when_a_core_task_dies(tmp_path):
    script = """
from fairdice_cli.main import launch
from fairdice_server.storage.committer import Committer
Committer.keep_beating = lambda self: 1 / 0
launch()"""
    command = [sys.executable, "-c", script, "serve", "--port", "0", "--data", tmp_path]
    run = subprocess.run(command, capture_output=True, text=True, timeout=30)
    assert run.returncode == 70 and "ZeroDivisionError" in run.stderr


async def test_while_the_disk_flushes_the_loop_decides_and_answers_but_sends_nothing_unstored(house, monkeypatch):
    tables = [await seat_two(house.url) for _ in range(2)]
    steps = [await prepare(wires) for wires in tables]
    write, flushing, flushed = sqlite.Connection.write, threading.Event(), threading.Event()

    def slow_write(connection, statements):
        flushing.set()
        flushed.wait(10)
        write(connection, statements)

    monkeypatch.setattr(sqlite.Connection, "write", slow_write)
    await tables[0][0].send("roll", game=1, step=steps[0])
    await eventually(flushing.is_set)
    await tables[1][0].send("roll", game=1, step=steps[1])
    rooms = [house.server.rooms.live[wires[0].table_id] for wires in tables]
    await eventually(lambda: all(room.dealer.state.roll_count for room in rooms))
    assert (await get(f"{house.url}/counters"))[0] == 200
    for wires in tables:
        await wires[1].send("ping")
        assert (await wires[1].next("presence", "rolled"))["type"] == "presence"
    flushed.set()
    assert [(await wires[1].next("rolled"))["index"] for wires in tables] == [0, 0]


async def test_a_node_hears_only_of_logs_that_it_has_connections_for(postgres, tmp_path):
    url, heard = postgres.new_database(), []
    async with Embedded(tmp_path, database=url) as one, Embedded(tmp_path, database=url) as other:
        eavesdropper = await connect(url)
        await eavesdropper.add_listener(other.server.store.channel, lambda *notice: heard.append(notice[-1]))
        shared = [await Wire.dial(one.url), await Wire.dial(other.url)]
        shared_id = (await shared[0].open("create", settings={}))["tableId"]
        await shared[1].open("join", invitation=invitation_for(shared[0].token))
        await prepare(await seat_two(one.url))
        await shared[0].send("roll", game=1, step=await prepare(shared))
        await shared[1].next("rolled")
        await eventually(lambda: f"events {shared_id}" in heard)
        assert {table_id for notice in heard for table_id in notice.split()[1:]} == {shared_id}
        await shared[1].socket.close()
        follows = "SELECT count(*) FROM followers WHERE node = $1"
        async with asyncio.timeout(15):
            while await eavesdropper.fetchval(follows, other.server.store.node):
                await asyncio.sleep(0.02)
        await eavesdropper.close()


async def test_a_table_that_cannot_be_ended_stops_nothing_and_costs_no_seat_its_match(house):
    first, second = await seat_two(house.url, timing={"delayMs": 1000})
    await prepare([first, second])
    await house.stop()

    def sql(script):
        with closing(sqlite3.connect(house.data / "fairdice.sqlite3")) as db:
            db.executescript(script)

    sql("CREATE TABLE kept AS SELECT * FROM secrets; DELETE FROM secrets")
    house.config["grace"] = 0
    await house.start()
    await eventually(lambda: house.server.rooms.damaged and not house.server.rooms.newly_damaged)
    await house.restart()  # Now it is marked to end, which fails too.
    await eventually(lambda: house.server.rooms.damaged)
    await prepare(await seat_two(house.url))
    await house.stop()
    sql("INSERT INTO secrets SELECT * FROM kept")
    await house.start()
    again = await Wire.dial(house.url)
    await again.open("resume", token=first.token)
    assert (await again.next("closed"))["reason"] == "aborted"


async def test_https_connections_that_close_during_a_tick_stop_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("fairdice_server.server._TICK_SECONDS", 0)
    trusting, serving = certificate(tmp_path), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    serving.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    async with Embedded(tmp_path / "house", tls=serving) as house:
        assert {(await get(f"{house.url}/keys", context=trusting))[0] for _ in range(30)} == {200}
