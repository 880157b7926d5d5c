"""One seat on several devices, and the record of a scene that goes on."""

import json
import shutil

import pytest

import fairdice_client as fairdice
from fairdice_client import HouseCaught, Refused, SceneSettings, Verdict
from fairdice_protocol.scene import commands
from fairdice_protocol.table.invitation import SceneInvitation
from tests.client.test_scenes import company, stage  # noqa: F401
from tests.support.network import Wire
from tests.support.scenes import PARTY

# ruff: noqa: F811  # The fixture is imported.
FORGERIES = {
    "roll": lambda step: commands.Throw(step, "0" * 64, "d20"),
    "unmarked": lambda step: commands.Reveal(step, None, True),
    "falsely marked": lambda step: commands.Reveal(step, None, True, mark="0" * 64),
}


def forge(house, command_for):
    (room,) = house.server.rooms.live.values()
    room.dealer.decide(0, command_for(room.dealer.state.steps[0]), 0)
    house.server.pending.changed(room)


async def two_copies(house, folder):
    async with fairdice.found_scene(house.url, SceneSettings("cave", "none"), witness=folder / "first") as first:
        await first.hide("d6")
    return first.witness_path, shutil.copy(first.witness_path, folder / "second")


async def test_two_copies_of_a_witness_take_turns_at_everything(house, cli, tmp_path):
    first, second = await two_copies(house, tmp_path)
    turns = [
        (first, lambda member: member.throw("d20")),
        (first, lambda member: member.muster(PARTY)),
        (second, lambda member: member.hide("d8")),
        (first, lambda member: member.declare("Tam")),
        (second, lambda member: member.lock()),
        (first, lambda member: member.land(veiled=["Tam"])),
        (second, lambda member: member.unveil(1)),
        (first, lambda member: member.close(None)),
    ]
    for witness, act in turns:
        async with fairdice.resume_scene(witness) as member:
            await act(member)
    for witness, caveat in (first, None), (second, "Only the seat's first device can check 2 of its decisions."):
        async with fairdice.resume_scene(witness) as member:
            result = await member.result()
        assert result.caveat == caveat
        assert "had no beacon" in cli("verify", result.save(tmp_path)[-1], "--witness", witness).text


@pytest.mark.parametrize("has_marked", [False, True])
@pytest.mark.parametrize("name", FORGERIES)
async def test_a_forgery_made_while_every_device_is_away_is_caught(house, tmp_path, name, has_marked):
    first, second = await two_copies(house, tmp_path)
    async with fairdice.resume_scene(second) as member:
        await (member.muster(PARTY) if has_marked else member.throw("d6"))
    async with fairdice.watch_scene(house.url, member.scene.id):  # Which keeps the scene in memory.
        forge(house, FORGERIES[name])
    with pytest.raises(HouseCaught, match="forged_decision"):
        await fairdice.resume_scene(first).__aenter__()
    if name == "unmarked" and not has_marked:
        async with fairdice.resume_scene(second) as member:
            assert "first device can check 1" in str(await member.result())
    else:
        with pytest.raises(HouseCaught, match="forged_decision"):
            await fairdice.resume_scene(second).__aenter__()


@pytest.mark.parametrize("name", FORGERIES)
async def test_a_device_that_came_by_a_link_catches_a_forgery_at_once(house, name):
    async with fairdice.found_scene(house.url, "cave") as first:
        await first.muster(PARTY)
        async with fairdice.join_scene(first.seat_link) as second:
            assert (second.number, second.invitation) == (0, first.invitation)
            with pytest.raises(Refused, match="newer connection"):
                await first.result()
            forge(house, FORGERIES[name])
            with pytest.raises(HouseCaught, match="forged_decision"):
                await second.result()


async def test_a_players_link_leads_to_the_page(house):
    async with company(house) as (_, player):
        assert player.seat_link.startswith(f"{house.url}/scene#move=")


async def test_a_link_holds_the_house_to_the_history_that_its_maker_saw(house, tmp_path):
    async with fairdice.found_scene(house.url, "cave") as first:
        link, count = first.seat_link, len(first.scene.log.events)
    changes = ("log_forked", first.scene.log.digest(count), "0" * 64), ("log_rewound", f"since={count}", "since=9")
    for code, honest, other in changes:
        with pytest.raises(HouseCaught, match=code):
            await fairdice.join_scene(link.replace(honest, other), witness=tmp_path / code).__aenter__()


async def test_a_client_of_the_first_release_is_sent_nothing_that_it_would_take_for_a_cheat(house):
    async with fairdice.found_scene(house.url, "cave") as master:
        present, late = await Wire.dial(house.url), await Wire.dial(house.url)
        await present.open("join", invitation=SceneInvitation.parse(master.invitation).secret)
        await master.throw("d6")
        await master.muster(PARTY)
        await present.next("mustered")
        await master.rename("Deniz")
        await late.open("watch", tableId=master.scene.id)
        for wire in present, late:
            assert (await wire.next("error"))["code"] == "unsupported_version"
            assert "renamed" not in "".join(wire.frames)


async def test_a_scene_that_goes_on_verifies_and_a_witness_never_makes_that_worse(stage, cli, tmp_path):
    async with company(stage) as (master, player):
        await master.muster(PARTY)
        early = shutil.copy(player.witness_path, tmp_path / "early")
        await player.until(lambda: player.scene.sheets.heroes)
        await player.declare("Mara")
        await player.__aexit__()
        await master._do(lambda step: commands.Lock(step, 1))
        stage.clock.skip(32)
        await master.lock()
        await master.land()
        async with fairdice.resume_scene(player.witness_path, clock=stage.clock) as player:
            result = await player.snapshot()
    assert result.verdict is Verdict.VERIFIED and "goes on" in str(result) and "away for 1" in str(result)
    record, trust = result.save(tmp_path)[-1], ("--beacon-key", stage.relay.key)
    for witnesses in (), ("--witness", player.witness_path), ("--witness", early):
        checked = cli("verify", record, *trust, *witnesses)
        assert checked.status == 0 and "before its beacon: 1." in checked.out and "goes on" in checked.out
    assert "before its beacon" not in cli("verify", record, *trust, "--witness", master.witness_path).out

    unsigned = json.loads(record.read_text()) | {"receipts": []}
    record.write_text(json.dumps(unsigned))
    reply = cli("verify", record, *trust, "--json").json
    assert (reply["ok"], reply["closed"], reply["rounds"], reply["unsignedEvents"]) == (True, False, 0, 2)
    record.write_text(json.dumps(unsigned | {"events": unsigned["events"][:3], "length": 3}))
    assert cli("verify", record, *trust, "--json").json["errorCode"] == "table_unfinished"


@pytest.mark.slow
def test_the_commands_about_members(served, cli):
    def scene(*words, status=0):
        run = cli("scene", *words)
        assert run.status == status, run.text
        return run

    invitation = scene("open", served.url, "Dragon's Lair", "--as", "GM", "--json").json["invitation"]
    for name in "Ada", "New phone":
        scene("join", invitation, "--as", name)
    assert "takes the name" in scene("remove", 1, "--heir", 2, "--as", "GM").out
    scene("rename", "Bo", "--as", "New phone", "--scene", "Dragon's Lair")
    scene("join", scene("link", "--as", "GM", "--json").json["link"])
    scene("admit", "no", "--as", "GM")
    scene("join", invitation, "--as", "Late", status=2)
    assert scene("members", "--as", "Bo").out == " 0  GM\n 2  Bo\n"
    assert "not waiting for dice" in scene("drop", "--as", "GM", status=2).text
