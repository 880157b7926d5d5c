"""A database that has lost events is found out, and the tables whose next dice may be known are ended."""

import asyncio
import json
import shutil

import pytest

import fairdice_client as fairdice
from fairdice_client import HouseCaught, Verdict
from fairdice_server.operating import opened
from fairdice_server.storage.base import Batch
from tests.support.network import SECRET, Embedded, Wire, get, prepare, roll_in_turn, seat_two, ticket, two_seats


async def ending_of(house, table_id):
    async with fairdice.watch(house.url, table_id) as spectator:
        result = await asyncio.wait_for(spectator.result(), 15)
    assert result.verdict is Verdict.VERIFIED
    return result.table.closed.reason, result.table.closed.winner


async def snapshot(house):
    await house.stop()
    copy = shutil.copytree(house.data, house.data.with_name("snapshot"))
    await house.start()
    return copy


async def test_a_returning_clients_tag_ends_every_table_of_that_time_and_no_later_one(house):
    async with two_seats(house.url) as asleep:
        await roll_in_turn(asleep, 0, 1)
    async with two_seats(house.url) as seats:
        await roll_in_turn(seats, 0, 2)
        copy = await snapshot(house)
        await roll_in_turn(seats, 2, 4)
    await house.stop()
    house.data = copy
    await house.start()
    later = await seat_two(house.url)
    step = await prepare(later)
    for _ in range(2):  # Shown again, it ends no more.
        with pytest.raises(HouseCaught, match=r"log_rewound|log_forked"):
            await fairdice.resume(shutil.copy(seats[0].witness_path, house.data / "witness")).__aenter__()
    assert [await ending_of(house, table[0].table.id) for table in (seats, asleep)] == [("aborted", None)] * 2
    await later[0].send("roll", game=1, step=step)
    assert (await later[1].next("rolled", "halted"))["type"] == "rolled"


async def test_a_false_or_true_claim_ends_nothing_at_a_sound_house(house):
    tags = []
    for _ in range(2):
        first, second = await seat_two(f"{house.url}/?notices=tag")
        step = await prepare([first, second])
        while not (tag := (await first.next("tag"))["tag"]).startswith(f"{step + 1}."):
            pass
        tags.append(tag)
    length, at, mac = tag.split(".")
    forged = [f"{int(length) + 1}.{at}.{mac}", f"{length}.{int(at) + 1}.{mac}", f"99.{at}.{'0' * 32}", "", "1.2", "é"]
    await house.restart()
    for claim in (*tags, *forged):
        wire = await Wire.dial(house.url)
        assert (await wire.open("resume", token=first.token, seen=99, tag=claim))["type"] == "welcome"
    await wire.send("roll", game=1, step=step)
    assert (await wire.next("rolled", "error"))["type"] == "rolled"
    assert len(await house.server.store.open_tables()) == 2


async def test_a_running_node_finds_that_its_database_lost_commits_and_deals_no_roll_again(postgres, tmp_path, caplog):
    url = postgres.new_database()
    async with Embedded(tmp_path, database=url) as house:
        first, second = await seat_two(house.url)
        step = await prepare([first, second])
        postgres.sql(url, "CREATE TABLE kept_nodes AS TABLE fairdice.nodes")
        await first.send("roll", game=1, step=step)
        await second.next("rolled")
        postgres.sql(
            url,
            f"DELETE FROM fairdice.segments WHERE first > {step};"
            "DELETE FROM fairdice.nodes; INSERT INTO fairdice.nodes TABLE kept_nodes",
        )
        await second.send("roll", game=1, step=step + 1)
        assert (await second.next("rolled", "error"))["code"] == "unavailable"
        assert await ending_of(house, first.table_id) == ("aborted", None)
        events = json.loads((await get(f"{house.url}/records/{first.table_id}"))[1])["events"]
        assert not [event for event in events if '"rolled"' in event] and "has lost commits" in caplog.text
        async with two_seats(house.url) as seats:
            await roll_in_turn(seats, 0, 2)


async def test_a_tag_from_a_lost_table_does_not_end_the_new_one_with_its_id(tmp_path):
    async with Embedded(tmp_path / "house", ticket_secret=SECRET) as house:
        copy, wire = await snapshot(house), await Wire.dial(f"{house.url}/?notices=tag")
        await wire.open("enter", ticket=ticket())
        tag = (await wire.next("tag"))["tag"]
        await house.stop()
        house.data = copy
        await house.start()
        for type, fields in (("enter", {"ticket": ticket()}), ("resume", {"tag": tag})):
            again = await Wire.dial(house.url)
            await again.open(type, token=wire.token, **fields)
        assert await again.refusal("roll", game=1, step=0) == "stale"


async def test_a_commit_that_lands_after_its_retry_is_no_rollback(postgres, tmp_path):
    async with opened(tmp_path, postgres.new_database(), visiting=False) as store:
        for at in (10_000, 10_500):
            await store.commit(Batch(at))
        await store._write(store.node, Batch(10_250), set())
        assert not (await store.commit(Batch(11_000))).rolled_back
