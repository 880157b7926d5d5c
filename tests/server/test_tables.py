import asyncio
import json

import pytest

from fairdice_protocol.dice.proof import check_proof
from fairdice_protocol.table.invitation import invitation_for
from tests.support.network import Embedded, Wire, eventually, get, prepare, seat_two


def events_in(wire):
    return [frame for frame in wire.frames if "n" in json.loads(frame)]


async def test_an_invitation_seats_one_guest_and_is_no_token(house):
    creator, guest = await seat_two(house.url)
    invitation, late = invitation_for(creator.token), await Wire.dial(house.url)
    assert (await late.open("join", invitation=invitation))["code"] == "invitation_used"
    assert (await late.open("join", invitation="00" * 32))["code"] == "unknown_invitation"
    assert (await late.open("resume", token=invitation))["code"] == "unknown_token"
    again = await late.open("join", invitation=invitation, token=guest.token, player=guest.player)
    assert (again["tableId"], again["seat"]) == (creator.table_id, 1)


async def test_a_repeated_create_opens_one_table(house):
    first, second = await Wire.dial(house.url), await Wire.dial(house.url)
    second.token = first.token
    welcomes = await asyncio.gather(
        *(wire.open("create", settings={}) for wire in (first, second)), return_exceptions=True
    )
    assert any(isinstance(welcome, dict) and welcome["type"] == "welcome" for welcome in welcomes)
    assert len(house.server.rooms.live) == 1


async def test_a_public_id_takes_no_seat_and_a_token_moves_it(house):
    creator, intruder = await Wire.dial(house.url), await Wire.dial(house.url)
    await creator.open("create", settings={})
    invitation = invitation_for(creator.token)
    assert (await intruder.open("join", invitation=invitation, player=creator.player))["code"] == "duplicate_player"
    await intruder.open("join", invitation=invitation)
    step = await prepare([creator, intruder], answers=2)

    newer = await Wire.dial(house.url)
    assert (await newer.open("resume", token=creator.token))["seat"] == 0
    assert (await creator.next("error"))["code"] == "replaced"
    await newer.send("contribute", game=1, step=step, contribution=creator.contribution)
    assert (await intruder.next("contributed"))["seat"] == 0


async def test_quick_match_pairs_equal_settings_only(house):
    one, other, gone, equal = [await Wire.dial(house.url) for _ in range(4)]
    assert (await gone.open("match", settings={"app": {"a": 1, "b": 2}}))["type"] == "waiting"
    await gone.socket.close()
    assert (await one.open("match", settings={"app": {"a": 1, "b": 2}}))["type"] == "waiting"
    assert (await other.open("match", settings={"app": {"a": True, "b": 2}}))["type"] == "waiting"
    welcome = await equal.open("match", settings={"app": {"b": 2.0, "a": 1}, "scheme": "sealed"})
    assert (welcome["seat"], (await one.next("welcome"))["tableId"]) == (1, welcome["tableId"])


async def test_the_queue_and_an_invitation_have_deadlines(house):
    waiter, creator, guest = [await Wire.dial(house.url) for _ in range(3)]
    await waiter.open("match", settings={"timing": {"joinMs": 50}})
    await creator.open("create", settings={"timing": {"joinMs": 50}})
    assert (await waiter.next("error"))["code"] == "no_opponent"
    assert (await creator.next("closed"))["reason"] == "abandoned"
    assert (await guest.open("join", invitation=invitation_for(creator.token)))["code"] == "table_closed"


async def test_a_spectator_resumes_from_any_point_and_cannot_act(house):
    wires = await seat_two(house.url)
    step = await prepare(wires)
    log = events_in(wires[0])
    for seen in range(len(log)):
        spectator = await Wire.dial(house.url)
        assert (await spectator.open("watch", tableId=wires[0].table_id, seen=seen))["seat"] is None
        await spectator.next("mixed")
        assert events_in(spectator) == log[seen:]
    assert await spectator.refusal("roll", game=1, step=step) == "not_seated"


async def test_presence_follows_the_connections(house):
    first, second = await seat_two(house.url)
    await prepare([first, second])
    await second.socket.close()
    assert (await first.next("presence"))["seats"] == [True, False]
    await (await Wire.dial(house.url)).open("resume", token=second.token)
    assert (await first.next("presence"))["seats"] == [True, True]


async def test_a_repeat_has_one_effect_and_a_command_after_the_end_has_none(house):
    first, second = await seat_two(house.url)
    step = await prepare([first, second])
    for _ in range(2):
        await first.send("roll", game=1, step=step)
    rolled, repeat = await first.next("rolled"), await first.next("error")
    assert (repeat["code"], repeat["result"]) == ("repeated", rolled)
    assert await second.refusal("roll", game=1, step=step) == "stale"
    assert await second.refusal("roll", game=2, step=rolled["n"]) == "stale"
    await second.send("stop", game=1, step=rolled["n"])
    closed = await first.next("closed")
    assert await first.refusal("roll", game=1, step=closed["n"]) == "table_closed"
    assert await first.refusal("roll", game=1, step=step) == "repeated"
    assert sum('"type":"rolled"' in frame for frame in events_in(first)) == 1


async def test_proofs_and_records_are_served_only_once_play_has_ended(house):
    wires = await seat_two(house.url)
    started = await wires[0].next("started")
    step = await prepare(wires)
    proof_url, record_url = (
        f"{house.url}/proofs/{started['gameId']}.proof.json",
        f"{house.url}/records/{wires[0].table_id}",
    )
    assert [(await get(url))[0] for url in (proof_url, record_url, f"{house.url}/proofs/../keys.json")] == [404] * 3
    await wires[0].send("roll", game=1, step=step)
    rolled = await wires[0].next("rolled")
    await wires[0].send("stop", game=1, step=rolled["n"])
    await wires[0].next("signed")
    assert not house.server.rooms.live
    await house.restart()
    assert check_proof(json.loads((await get(proof_url))[1])).dice == [tuple(rolled["dice"])]
    assert json.loads((await get(record_url))[1])["events"] == events_in(wires[0])
    assert await get(f"{house.url}/healthz") == (200, b"ok\n")
    assert json.loads((await get(f"{house.url}/keys"))[1])["houseKey"] == wires[0].hello["houseKey"]


@pytest.mark.parametrize("restart", [False, True], ids=["before-a-restart", "after-a-restart"])
async def test_a_game_abandoned_at_any_stage_ends_with_a_proof_that_verifies(house, restart):
    async def abandon(stage):
        wires = await seat_two(house.url, timing={"delayMs": 4000})
        game_id = (await wires[0].next("started"))["gameId"]
        step = await prepare(wires, min(stage, 4))
        if stage == 5:
            await wires[0].send("roll", game=1, step=step)
            await wires[0].next("rolled")
        for wire in wires:
            await wire.socket.close()
        return game_id, wires[0].table_id

    games = await asyncio.gather(*map(abandon, range(6)))
    if restart:
        house.config["grace"] = 0.5
        await house.restart()
        assert len(await house.server.store.open_tables()) == 6
    async with asyncio.timeout(15):
        while await house.server.store.open_tables():
            await asyncio.sleep(0.05)
    charged = []
    for stage, (game_id, table_id) in enumerate(games):
        assert len(check_proof(json.loads((await get(f"{house.url}/proofs/{game_id}"))[1])).dice) == (stage == 5)
        charged.append(json.loads(json.loads((await get(f"{house.url}/records/{table_id}"))[1])["events"][-2])["seat"])
    assert charged == [None, 1, None, 1, 0, 1]


async def test_a_rematch_offer_is_shown_to_whoever_asked_and_to_no_released_client(tmp_path, database):
    async with Embedded(tmp_path, database=database) as house:
        released, asking = await Wire.dial(house.url), await Wire.dial(f"{house.url}/?notices=rematch,unknown")
        await released.open("create", settings={})
        await asking.open("join", invitation=invitation_for(released.token))
        await prepare([released, asking])
        await released.send("leave", game=1, step=10)
        await asking.next("closed")
        offering = await Wire.dial(house.url)
        await offering.open("rematch", previous=released.token)
        assert (await asking.next("offered"))["seats"] == [True, False]
        await offering.socket.close()
        while (await asking.next("offered"))["seats"] != [False, False]:
            pass
        await released.refusal("roll", game=0, step=99)
    assert not {json.loads(frame)["type"] for frame in released.frames} & {"offered", "time", "tag"}


async def test_a_guest_waits_for_a_creator_who_asked_to_be_there(tmp_path, database):
    async with Embedded(tmp_path, database=database) as house:
        creator, guest = await Wire.dial(house.url), await Wire.dial(house.url)
        await creator.open("create", settings={}, whenPresent=True)
        await creator.socket.close()
        await eventually(lambda: not any(room.seats for room in house.server.rooms.live.values()))
        assert (await guest.open("join", invitation=invitation_for(creator.token)))["type"] == "waiting"
        back = await Wire.dial(house.url)
        assert (await back.open("resume", token=creator.token))["length"] == 2
        assert (await guest.next("welcome", "error"))["seat"] == 1
