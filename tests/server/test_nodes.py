"""Several nodes on one PostgreSQL database."""

import asyncio
import json
import shutil
import subprocess
import time
from contextlib import AsyncExitStack

import pytest

import fairdice_client as fairdice
from fairdice_client import DiceRules, Refused, SceneSettings, Settings, Timing, Verdict, preset
from fairdice_client.bots.bot import Bot
from fairdice_protocol.table.invitation import invitation_for
from fairdice_server import CannotStart
from fairdice_server.rooms.cluster import Cluster
from fairdice_server.storage.cluster_store import ClusterStore
from fairdice_server.storage.keys import Keys
from tests.support.network import (
    FAIRDICE,
    SECRET,
    Embedded,
    Process,
    Wire,
    eventually,
    get,
    roll_in_turn,
    ticket,
    two_seats,
)
from tests.support.nginx import certificate, nginx
from tests.support.postgres import Postgres
from tests.support.scenes import PARTY


@pytest.fixture
async def nodes(postgres, tmp_path):
    config = {"database": postgres.new_database(), "ticket_secret": SECRET, "guests": True}
    async with Embedded(tmp_path / "house", **config) as one, Embedded(tmp_path / "house", **config) as other:
        yield one, other


async def apart(stack, nodes, settings=None):
    """One table, with a seat at each node."""
    first = await stack.enter_async_context(fairdice.create(nodes[0].url, settings))
    return first, await stack.enter_async_context(fairdice.join(first.invitation.replace(nodes[0].url, nodes[1].url)))


def lost_races(nodes):
    return sum(node.server.metrics.registry.get_sample_value("fairdice_lost_races_total") for node in nodes)


async def test_matches_are_played_across_nodes_and_counted_once(nodes):
    async with AsyncExitStack() as stack:
        kinds = [Settings(rules=preset("hypergammon", 1), scheme=scheme) for scheme in ("sealed", "blind")]
        kinds += [Settings(rules=DiceRules(turns="either", games=3), scheme=scheme) for scheme in ("sealed", "blind")]
        seats = [seat for settings in kinds for seat in await apart(stack, nodes, settings)]
        results = await asyncio.gather(*(Bot(rolls=6).play(seat) for seat in seats))
    assert {result.verdict for result in results} == {Verdict.VERIFIED} and lost_races(nodes)
    for ours, theirs in zip(results[::2], results[1::2], strict=True):
        served = json.loads((await get(f"{nodes[1].url}/records/{ours.table.id}"))[1])
        assert ours.record.events == theirs.record.events == served["events"]
    counters = json.loads((await get(f"{nodes[0].url}/counters"))[1])
    assert (counters["sealed"], counters["revealed"], sum(counters["faces"])) == (
        8,
        8,
        sum(one.rolls for one in results),
    )


async def test_with_every_notice_lost_polling_finds_events_and_presence(nodes, monkeypatch):
    async def deaf(cluster, *hearers):
        cluster.close()

    monkeypatch.setattr(ClusterStore, "listen", deaf)
    for node in nodes:
        await node.restart()
    async with AsyncExitStack() as stack:
        seats = await apart(stack, nodes)
        await roll_in_turn(seats, 0, 1)
        await eventually(lambda: seats[0].presence == seats[1].presence == (True, True))


async def test_presence_and_the_newest_connection_hold_across_nodes(nodes):
    async with AsyncExitStack() as stack:
        first, second = await apart(stack, nodes)
        await first.until(lambda: first.presence == (True, True))
        wire = await Wire.dial(nodes[0].url)
        await wire.open("resume", token=second.token)
        with pytest.raises(Refused, match="newer connection"):
            await second.result()
        await wire.socket.close()
        await first.until(lambda: first.presence == (True, False))


async def test_the_queue_pairs_everyone_once_and_a_rematch_crosses_nodes(nodes):
    async with AsyncExitStack() as stack:
        seats = await asyncio.gather(*(stack.enter_async_context(fairdice.match(nodes[n % 2].url)) for n in range(14)))
        assert sorted(seat.number for seat in seats) == [0] * 7 + [1] * 7
        assert len(await nodes[0].server.store.open_tables()) == len({seat.table.id for seat in seats}) == 7
        pair = await apart(stack, nodes)
        await pair[0].leave()
        await pair[1].result()
        again = await asyncio.gather(*(stack.enter_async_context(seat.rematch()) for seat in pair))
        assert again[0].table.id == again[1].table.id and [seat.number for seat in again] == [0, 1]


async def test_races_for_an_invitation_a_token_and_a_tickets_table_have_one_winner(nodes):
    async def at_both(type, **fields):
        wires = [await Wire.dial(node.url) for node in nodes]
        return wires, await asyncio.gather(*(wire.open(type, **fields) for wire in wires))

    for n in range(4):
        creator = await Wire.dial(nodes[0].url)
        await creator.open("create", settings={})
        _, answers = await at_both("join", invitation=invitation_for(creator.token))
        assert sorted(one.get("code", "in") for one in answers) == ["in", "invitation_used"]
        _, answers = await at_both("create", settings={}, token=f"{n:064}")
        assert len({one["tableId"] for one in answers if one["type"] == "welcome"}) == 1
        _, answers = await at_both("enter", ticket=ticket(table=n))
        assert sorted(one.get("code", "in") for one in answers) == ["in", "seat_taken"]
    assert len(await nodes[0].server.store.open_tables()) == 12 and lost_races(nodes)


async def test_a_race_to_take_a_seat_over_has_one_winner(nodes):
    for _ in range(5):
        holder = await Wire.dial(nodes[0].url)
        await holder.open("create", settings={})
        rivals = [await Wire.dial(node.url) for node in nodes]
        await asyncio.gather(*(rival.open("resume", previous=holder.token) for rival in rivals))
        again = [await (await Wire.dial(nodes[0].url)).open("resume", token=one.token) for one in (holder, *rivals)]
        assert sorted(answer.get("code", "in") for answer in again) == ["in", "replaced", "unknown_token"]


@pytest.fixture
def unshared_presence(monkeypatch):
    async def nothing(cluster):
        pass

    monkeypatch.setattr(Cluster, "_tell", nothing)


@pytest.mark.parametrize("next_to_act", ["old", "new", "new, to stop"])
@pytest.mark.parametrize("by_ticket", [False, True])
async def test_after_a_take_over_at_another_node_neither_device_sees_the_others_decisions(
    nodes, unshared_presence, by_ticket, next_to_act
):
    async with AsyncExitStack() as stack:
        if by_ticket:
            entering = (fairdice.enter(nodes[0].url, ticket(sub=player)) for player in ("ada", "bo"))
            old, opponent = [await stack.enter_async_context(seat) for seat in entering]
        else:
            old, opponent = await stack.enter_async_context(two_seats(nodes[0].url))
        await roll_in_turn((old, opponent), 0, 2)
        new = await stack.enter_async_context(
            fairdice.enter(nodes[1].url, ticket(), take_over=True)
            if by_ticket
            else fairdice.take_over(nodes[1].url, old.token)
        )
        if next_to_act != "old":
            await (new.roll() if next_to_act == "new" else new.stop())
        with pytest.raises(Refused, match="newer connection"):
            await (old.roll() if next_to_act == "old" else old.result())
        if next_to_act != "new, to stop":
            await opponent.stop()
        result = await new.result()
        assert (result.verdict, result.rolls, old.table.roll_count) == (Verdict.VERIFIED, 2 + (next_to_act == "new"), 2)


@pytest.mark.parametrize("node", [0, 1])
async def test_a_take_over_displaces_the_old_token_even_on_a_newer_connection(nodes, node):
    taker = await Wire.dial(nodes[node].url)
    await asyncio.sleep(0.01)
    holder = await Wire.dial(nodes[0].url)
    await holder.open("create", settings={})
    assert (await taker.open("resume", previous=holder.token))["type"] == "welcome"
    assert (await holder.next("error"))["code"] == "replaced"
    await taker.send("attest", count=1)
    assert (await taker.next("receipt", "error"))["type"] == "receipt"


async def test_a_repeated_take_over_is_not_welcomed_on_a_token_that_lost_its_race(nodes, monkeypatch):
    holder, taker, again, rival = [await Wire.dial(nodes[n].url) for n in (0, 1, 1, 0)]
    await holder.open("create", settings={})
    house, free = nodes[1].server, asyncio.Event()

    def held_back(work, seconds):
        async def later(*arguments):
            await free.wait()
            await asyncio.sleep(seconds)
            return await work(*arguments)

        return later

    monkeypatch.setattr(house.store, "commit", held_back(house.store.commit, 0))
    await taker.send("resume", version=1, token=taker.token, previous=holder.token)
    await eventually(lambda: house.pending.grants)
    await taker.socket.close()
    assert (await rival.open("resume", previous=holder.token))["type"] == "welcome"
    await rival.socket.close()
    monkeypatch.setattr(house.store, "query", held_back(house.store.query, 0.1))
    asyncio.get_running_loop().call_later(0.1, free.set)
    assert (await again.open("resume", token=taker.token, previous=holder.token)).get("code") == "replaced"


async def test_a_deadline_is_kept_by_a_node_that_never_saw_the_table(nodes):
    wire = await Wire.dial(nodes[0].url)
    table = (await wire.open("create", settings={"timing": {"joinMs": 700}}))["tableId"]
    await nodes[0].stop()
    async with asyncio.timeout(15):
        while await nodes[1].server.store.open_tables():
            await asyncio.sleep(0.1)
    record = (await get(f"{nodes[1].url}/records/{table}"))[1]
    assert b"abandoned" in record and b"paused" not in record


async def test_a_scene_spans_nodes(nodes):
    async with (
        fairdice.found_scene(nodes[0].url, SceneSettings("cave", "none")) as master,
        fairdice.join_scene(master.invitation.replace(nodes[0].url, nodes[1].url)) as player,
    ):
        hidden = [(await asyncio.gather(master.hide("d20"), player.throw("d20")))[0] for _ in range(8)]
        await master.muster(PARTY)
        await master.declare("Tam")
        dice = await master.lock()
        await master.__aexit__()
        async with fairdice.resume_scene(master.witness_path, nodes[1].url) as moved:
            assert [await moved.show(one["roll"]) for one in hidden] == hidden and (
                await moved.lock()
            ).seal == dice.seal
            await moved.land()
            await moved.close(None)
        assert (await player.result()).scene.over and lost_races(nodes)


async def test_a_node_with_the_wrong_keys_refuses_to_start(nodes, tmp_path):
    stranger = Embedded(tmp_path / "stranger", **nodes[0].config)
    with pytest.raises(CannotStart, match="cannot read the house's keys"):
        await stranger.start()
    Keys.create(stranger.data / "keys.json")
    with pytest.raises(CannotStart, match="does not hold the keys"):
        await stranger.start()
    shutil.copy(nodes[0].data / "keys.json", stranger.data)
    Keys.load(stranger.data / "keys.json").with_successor(stranger.data / "keys.json")
    with pytest.raises(CannotStart, match="stop them all"):
        await stranger.start()
    for node in nodes:
        await node.stop()
    async with stranger:
        with pytest.raises(CannotStart, match="does not hold the keys"):
            await nodes[0].start()


@pytest.mark.slow
async def test_a_postgres_crash_loses_nothing_and_costs_no_seat_its_time(tmp_path):
    with Postgres() as postgres:
        url = postgres.new_database()
        async with AsyncExitStack() as stack:
            nodes = [await stack.enter_async_context(Embedded(tmp_path / "house", database=url)) for _ in range(2)]
            seats = await apart(stack, nodes, Settings(timing=Timing(delay_ms=3000)))
            await roll_in_turn(seats, 0, 3)
            await asyncio.to_thread(postgres.stop)
            rolling = asyncio.create_task(roll_in_turn(seats, 3, 6))
            await asyncio.sleep(3.2)
            statuses = [(await get(f"{nodes[0].url}/{path}"))[0] for path in ("readyz", "counters", "livez")]
            assert statuses == [503, 503, 200] and len(seats[1].game.rolls) == 3
            await asyncio.to_thread(postgres.start)
            await rolling
            await seats[0].stop()
            result = await seats[1].result()
    assert (result.verdict, result.rolls) == (Verdict.VERIFIED, 6) and any(
        '"paused"' in one for one in result.record.events
    )


@pytest.mark.slow
def test_behind_nginx_every_match_finishes_though_one_node_is_restarted_and_the_other_killed_for_good(
    postgres, tmp_path, monkeypatch
):
    url, context = postgres.new_database(), certificate(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
    nodes = [Process(tmp_path / "house", "--database", url).start() for _ in range(2)]

    def wait_for_events(count):
        while int(postgres.sql(url, "SELECT count(*) FROM fairdice.segments")) < count:
            assert bots.poll() is None
            time.sleep(0.05)

    try:
        with nginx(tmp_path, [node.port for node in nodes]) as front:
            assert [asyncio.run(get(f"{front}/{path}", context=context))[0] for path in ("", "metrics")] == [200, 404]
            command = [*FAIRDICE, "bots", front, "--game", "dice", "--tables", "6", "--rolls", "600", "--json"]
            with subprocess.Popen(command, stdout=subprocess.PIPE) as bots:
                try:
                    wait_for_events(300)
                    nodes[0].kill()
                    wait_for_events(600)
                    nodes[0].start()
                    assert bots.poll() is None
                    nodes[1].kill()
                    summary = json.loads(bots.communicate(timeout=100)[0])
                finally:
                    bots.kill()
    finally:
        for node in nodes:
            node.kill()
    assert (summary["verified"], summary["rolls"]) == (6, 3600) and "hunter2" not in nodes[0].output
