"""One seat on several devices, and the record of a scene that goes on."""

import asyncio
import json
import shutil
from contextlib import suppress

import pytest

import fairdice_client as fairdice
from fairdice_client import HouseCaught, Refused, SceneSettings, Verdict
from fairdice_protocol.scene import commands
from fairdice_protocol.table.invitation import SceneInvitation
from tests.client.test_scenes import company, stage  # noqa: F401
from tests.support.network import Embedded, Wire
from tests.support.scenes import PARTY, party_with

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
    return first.witness_path, first.witness_path.copy(folder / "second")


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
    for witness, caveat in (first, None), (second, "This device cannot vouch for 2 of its seat's decisions."):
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
            assert "cannot vouch for 1" in str(await member.result())
    else:
        with pytest.raises(HouseCaught, match="forged_decision"):
            await fairdice.resume_scene(second).__aenter__()


@pytest.mark.parametrize("name", FORGERIES)
async def test_a_device_that_came_by_a_link_catches_a_forgery_at_once(house, name):
    async with fairdice.found_scene(house.url, "The cave") as first:
        await first.muster(PARTY)
        async with fairdice.join_scene(first.seat_link) as second:
            assert (second.number, second.invitation) == (0, first.invitation)
            with pytest.raises(Refused, match="newer connection"):
                await first.result()
            forge(house, FORGERIES[name])
            with pytest.raises(HouseCaught, match="forged_decision"):
                await second.result()


async def test_a_marked_decision_cannot_be_played_again(house):
    async with fairdice.found_scene(house.url, "The cave") as first:
        link = first.seat_link
        await first.admit(False)
        mark = first.scene.decode(first.scene.log.events[-1]).mark
    async with fairdice.join_scene(link) as second:
        forge(house, lambda step: commands.Admit(step, False, mark=mark))
        with pytest.raises(HouseCaught, match="forged_decision"):
            await second.result()


async def test_a_decision_that_was_on_its_way_at_a_take_over_is_no_forgery(house):
    async with fairdice.found_scene(house.url, "cave") as first, fairdice.join_scene(first.seat_link) as second:
        forge(house, FORGERIES["unmarked"])  # Just what the first device sends, as another node would log it.
        assert "cannot vouch for 1" in str(await second.result())


@pytest.mark.slow
@pytest.mark.parametrize("title", ["cave", "The cave"])
async def test_two_devices_race_on_two_nodes_and_neither_accuses(postgres, tmp_path, title):
    async def act(member):
        with suppress(Refused):  # The other has the seat.
            async with member:
                for _ in range(20):
                    await member.muster(PARTY)

    config = {"database": postgres.new_database()}
    async with Embedded(tmp_path / "house", **config) as one, Embedded(tmp_path / "house", **config) as other:
        for _ in range(5):
            async with fairdice.found_scene(one.url, title) as first:
                link = first.seat_link.replace(one.url, other.url)
            second = fairdice.join_scene(link)
            await asyncio.gather(act(fairdice.resume_scene(first.witness_path)), act(second))
            for device in first, second:
                async with fairdice.resume_scene(device.witness_path) as member:
                    assert (await member.snapshot()).verdict is Verdict.VERIFIED


async def test_an_old_witness_that_is_restored_in_place_accuses_nobody(house):
    async with fairdice.found_scene(house.url, "The cave") as master:
        backup = master.witness_path.read_bytes()
        await master.muster(PARTY)
        await master.throw("d6")
    master.witness_path.write_bytes(backup)
    async with fairdice.resume_scene(master.witness_path) as master:
        assert (await master.snapshot()).caveat is None


async def test_copies_of_a_witness_of_the_first_release_take_turns(house, cli, tmp_path):
    first, second = await two_copies(house, tmp_path)
    for witness in first, second:
        lines = witness.read_text().splitlines(keepends=True)
        witness.write_text("".join(line for line in lines if '"type":"held"' not in line))
    for witness in first, second:
        async with fairdice.resume_scene(witness) as member:
            await member.throw("d6")
            await member.muster(PARTY)
            link = member.seat_link
    async with fairdice.resume_scene(first) as member:
        await member.throw("d8")
    async with fairdice.join_scene(link) as member:
        assert "cannot vouch for 1" in str(await member.snapshot())
    async with fairdice.resume_scene(first) as member:
        result = await member.snapshot()
    assert "cannot vouch for 2" in str(result) and not any(map(member.scene.is_newer, member.scene.log.events))
    checked = cli("verify", result.save(tmp_path)[-1], "--witness", first)
    assert checked.status == 0 and "did not see being sent" in checked.out


async def test_a_removed_seats_link_and_invitation_are_locked_out(house):
    async with company(house) as (master, player):
        link = player.seat_link
        await master.remove(1)
        await master.admit(False)
        with pytest.raises(Refused, match="was withdrawn"):
            await fairdice.join_scene(master.invitation, name="Again").__aenter__()
        await master.admit(True)
        async with fairdice.join_scene(link) as holder:
            for act in holder.throw, holder.rename:
                with pytest.raises(Refused, match="has removed this seat"):
                    await act("d6")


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
def test_the_command_musters_dice_as_people_spell_them(served, cli, tmp_path):
    cli("scene", "open", served.url, "cave")
    (file := tmp_path / "party.json").write_text(json.dumps(party_with("d10", "8D6", "8d6 + 3")))
    sheets = cli("scene", "muster", file, "--json").json["sheets"]
    assert sheets == party_with("1d10", "8d6", "8d6+3")
    file.write_text(json.dumps(party_with("d10", "4d6 drop lowest", "d4")))
    refused = cli("scene", "muster", file)
    assert refused.status == 2 and "$.heroes[0].working.dice" in refused.text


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
