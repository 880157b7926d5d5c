"""One member on several devices, and the game master's say in who is there."""

import json

import pytest
from playwright.async_api import expect

import fairdice_client as fairdice
from fairdice_client import Check, Claims, Wound
from fairdice_protocol.scene import commands
from tests.support.browsing import download
from tests.support.scenes import PARTY
from tests.web.scenes import SMALL_PHONE, assert_fits, confirm, found, join, press, roll, stage  # noqa: F401

# ruff: noqa: F811  # The fixture is imported.
KEEP_AS_WITNESS = """async (lines) => {
  const witness = (await import("/static/core/witness.js")).browserWitness("old");
  await witness.open();
  for (const line of lines) await witness.append(JSON.parse(line));
  witness.close();
}"""


async def take_back(page):
    await page.get_by_role("button", name="Continue here").click()
    await page.wait_for_selector(".scene")


async def seat_link(page):
    await press(page, "move", "people")
    link = await page.locator("dialog input").input_value()
    await page.keyboard.press("Escape")
    return link


def forge(stage, seat, command, *fields, **named):
    (room,) = stage.server.rooms.live.values()
    room.dealer.decide(seat, command(room.dealer.state.steps[seat], *fields, **named), 0)
    stage.server.pending.changed(room)


@pytest.mark.slow
async def test_the_page_and_the_command_take_turns_at_one_seat(stage, device, cli, tmp_path):
    master, _ = await found(device, stage.url, "Kayıp Maden")
    await master.click("[data-tab=checks]")
    witness = await download(master, "Your witness", tmp_path)
    await roll(master, "hide", "d20", "After the download")
    async with fairdice.resume_scene(witness) as command:
        assert command.scene.settings.name == "kayip-maden"
        await command.muster(PARTY)
        await command.declare("Tam", "Ağır ağır", spell=fairdice.Spell("Bolt", "2d6"))
        await command.lock()
        told = Claims("Snap.", (Check("tam", "medicine"),), (Wound("wolf", "Mara", 3),), {"door": "ajar"})
        await command.land(told, veiled=["Tam"])
        await command.hide("d6", context="From the command")
    await take_back(master)
    await expect(master.locator("[data-roll=seen]")).to_contain_text(["After the download", "From the command"])
    await press(master, "unveil")
    await confirm(master)
    await press(master, "edit", "round")
    await confirm(master, armour="10")
    await press(master, "declare")
    await press(master, "lock")
    await confirm(master)
    await press(master, "add-attack")
    await press(master, "land")
    await expect(master.locator("[data-event=landed]")).to_have_count(2)
    async with fairdice.resume_scene(witness) as command:
        await command.throw("d20")
        link, result = command.seat_link, await command.snapshot()
    assert result.caveat is None
    assert "had no beacon" in cli("verify", result.save(tmp_path)[-1], "--witness", witness).text

    await master.goto(link)
    await master.wait_for_selector(".scene")
    await master.goto(f"{stage.url}/scene")
    forge(stage, 0, commands.Reveal, None)
    await master.click(".shelf a")
    await expect(master.locator("[data-code=forged_decision]")).to_be_visible()


@pytest.mark.slow
@pytest.mark.parametrize("forgery", [(commands.Throw, "0" * 64, "d20"), (commands.Admit, False)], ids=["roll", "other"])
async def test_a_seat_moves_between_phones_and_each_catches_a_forgery(stage, device, forgery):
    first, invitation = await found(device, stage.url)
    link = await seat_link(first)
    await press(first, "rename")
    await confirm(first, name="Deniz")
    second = await device(link, **SMALL_PHONE)
    await expect(second.locator("[data-event=renamed] [data-flag=unvouched]")).to_be_visible()
    assert "token" not in second.url
    assert await second.locator(".scroller").get_by_label("Invitation link").input_value() == invitation
    await press(second, "rename", "people")
    await confirm(second, name="Deniz, away")
    await roll(second, "hide", "d20", "Second")
    await take_back(first)
    await expect(first.locator("[data-roll=seen]")).to_contain_text("Second")
    await press(first, "reveal")
    await confirm(first)
    await take_back(second)
    await expect(second.locator("[data-roll=shown]")).to_contain_text("Second")
    await expect(second.locator("[data-flag=unvouched]")).to_have_count(1)
    await take_back(first)
    forge(stage, 0, *forgery)
    await second.get_by_role("button", name="Continue here").click()
    for page in first, second:
        await expect(page.locator("[data-code=forged_decision]")).to_be_visible()


@pytest.mark.slow
async def test_a_lost_seat_is_given_back_and_a_stranger_removed(stage, device, cli, tmp_path):
    master, invitation = await found(device, stage.url, screen=SMALL_PHONE)
    lost, stranger = await join(device, invitation, "Ada"), await join(device, invitation, "Ada")
    await expect(master.locator("[data-member] .member")).to_have_text(["GM Game master", "1 Ada", "2 Ada"])
    await press(master, "add-heroes", "round")
    await confirm(master, name="Mara")
    again = await join(device, invitation, "New phone")
    await master.click("[data-tab=people]")
    await assert_fits(master)
    await master.click("[data-member='1'] [data-action=remove]")
    await master.locator("[name=heir]").select_option("3")
    await assert_fits(master)
    await confirm(master)
    await expect(again.locator("[data-action=prompt]")).to_contain_text("Mara")
    await master.click("[data-member='2'] [data-action=remove]")
    await master.check("[name=shut]")
    await confirm(master)
    await expect(again.locator("[data-member] .member")).to_have_text(["GM Game master", "3 Ada"])
    for page in lost, stranger:
        await expect(page.locator("[data-flag=removed]")).to_be_in_viewport()
        await expect(page.locator("[data-action=throw]")).to_be_hidden()
    late = await device(invitation)
    await expect(late.locator(".flag")).to_contain_text("no new players")

    await late.goto(f"{stage.url}/scene")
    await late.fill("[name=id]", await master.locator("[data-panel=people] .copy input").last.input_value())
    await press(late, "watch")
    await expect(late.locator("[data-event=removed]")).to_have_count(2)
    await again.click("[data-tab=checks]")
    record, witness = [await download(again, label, tmp_path) for label in ("Signed record", "Your witness")]
    assert cli("verify", record, "--witness", witness).status == 0


@pytest.mark.slow
async def test_a_player_whose_link_leaked_gets_a_new_seat_on_the_same_phone(stage, device):
    master, invitation = await found(device, stage.url)
    player = await join(device, invitation, "Ada")
    link = await seat_link(player)
    await press(master, "remove", "people")
    await confirm(master)
    await expect(player.locator("[data-flag=removed]")).to_be_attached()
    await player.goto(invitation)
    await press(player, "join")
    await roll(player, "throw", "d6")
    await expect(master.locator("[data-event=thrown] .member")).to_have_text("2 Ada")
    holder = await device(link)
    await expect(holder.locator("[data-flag=removed]")).to_be_visible()


@pytest.mark.slow
@pytest.mark.parametrize("title", ["cave", "The cave"])
async def test_an_unmarked_decision_is_a_forgery_only_where_all_are_marked(stage, device, title):
    first, _ = await found(device, stage.url, title)
    link = await seat_link(first)
    await press(first, "admit")
    await expect(first.locator("[data-event=admitting]")).to_be_attached()
    second = await device(link)
    await expect(second.locator("[data-event=admitting]")).to_be_visible()
    forge(stage, 0, commands.Rename, 0, "Other")
    shown = "[data-event=renamed] [data-flag=unvouched]" if title == "cave" else "[data-code=forged_decision]"
    await expect(second.locator(shown)).to_be_visible()


@pytest.mark.slow
async def test_a_page_and_a_download_from_the_first_release_take_turns(stage, device, tmp_path):
    master, _ = await found(device, stage.url)
    await master.click("[data-tab=checks]")
    witness = await download(master, "Your witness", tmp_path)
    lines = [line for line in witness.read_text().splitlines() if json.loads(line)["type"] != "held"]
    witness.write_text("\n".join(lines))
    await master.goto(f"{stage.url}/scene")
    await master.evaluate(KEEP_AS_WITNESS, lines)
    async with fairdice.resume_scene(witness) as command:
        await command.throw("d6")
        await command.muster(PARTY)
    await master.goto(f"{stage.url}/scene#seat=old")
    await expect(master.locator("[data-flag=unvouched]")).to_have_count(2)
    await roll(master, "throw", "d8")
    async with fairdice.resume_scene(witness) as command:
        assert "cannot vouch for 1" in str(await command.snapshot())
