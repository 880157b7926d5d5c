"""A game master runs rounds from a phone."""

import json

import pytest
from playwright.async_api import expect

import fairdice_client as fairdice
from fairdice_cli.scenes.input_files import read_sheets
from fairdice_protocol.scene import dealer as dealing
from tests.support.browsing import download
from tests.support.needs import ROOT
from tests.support.scenes import party_with
from tests.web.scenes import PHONE, SMALL_PHONE, assert_fits, confirm, found, join, press, roll, stage  # noqa: F401

# ruff: noqa: F811  # The fixture is imported.
PARTY_FILE = ROOT / "examples/party.json"


async def load_party(master, file=PARTY_FILE):
    await master.click("[data-tab=round]")
    await master.set_input_files("input[type=file]", file)
    await expect(master.locator("[data-list=party]")).to_contain_text("The wolf")


async def declare(player, text):
    await press(player, "prompt")
    await player.fill("[name=text]", text)
    await press(player, "declare")
    await expect(player.locator("[data-event=declared]").last).to_be_in_viewport()


@pytest.mark.parametrize("screen", [SMALL_PHONE, PHONE], ids=["320", "390"])
@pytest.mark.slow
async def test_a_whole_evening(stage, device, cli, tmp_path, screen):
    master, invitation = await found(device, stage.url, "The Lost Mine, session 3", "required", "Deniz", screen)
    await assert_fits(master)
    player = await device(invitation, **screen)
    await expect(player.locator("form")).to_contain_text("The Lost Mine, session 3")
    await expect(player.locator("form")).to_contain_text("Deniz")
    await player.fill("[name=name]", "Ada")
    await press(player, "join")
    await expect(master.locator("[data-event=entered]")).to_have_count(2)

    await press(master, "add-heroes", "round")
    await press(master, "add-ability")
    await master.locator("dialog [name=edge]").select_option("advantages")
    await assert_fits(master)
    await confirm(master, name="Mara", weapon="D8 + 3", attack="30", ability="Stealth", modifier="3")
    await press(master, "add-heroes")
    await confirm(master, name="Tam", armour="40")
    await press(master, "add-foes")
    await master.fill("dialog [name=name]", "mara")
    await press(master, "confirm")
    await expect(master.locator("[data-refusal=same_name]")).to_be_in_viewport()
    await confirm(master, name="The wolf", damage="2d4+2")
    await assert_fits(master)
    sheets = read_sheets(str(await download(master, "Save as a file", tmp_path)))
    assert [(hero.seat, hero.weapon, hero.advantages) for hero in sheets.heroes] == [
        (1, "1d8+3", ("stealth",)),
        (None, "1d4", ()),
    ]

    await roll(master, "hide", "d20", "Does the bridge hold?")
    await roll(player, "throw", "4d6kh3", "Strength")
    await declare(player, "I creep up and strike")
    await assert_fits(player)
    for page in master, player:
        await page.click("[data-tab=table]")
        await expect(page.locator(".rolling .primary:visible")).to_be_in_viewport(ratio=1)
        await expect(page.locator("[data-roll=open] .total")).to_be_in_viewport()
        assert screen is SMALL_PHONE or (await page.locator(".dock").bounding_box())["height"] < 844 * 0.36
    await assert_fits(master)
    await press(master, "declare", "round")
    await expect(master.locator("[data-list=round]")).to_contain_text("Every hero has declared")
    for page in master, player:  # So that the lock is in time on however slow a machine.
        await page.clock.set_fixed_time(stage.clock() / 1000)
    await press(master, "lock")
    await expect(player.locator("[data-event=locked]")).to_be_in_viewport()
    stage.clock.skip(32)
    await expect(master.locator("[data-list=dice]")).to_contain_text("d20s, in order")
    await master.fill("[name=story]", "A twig snaps.\nThe wolf turns.")
    await press(master, "add-check")
    await master.fill("[name=ability]", "stealth")
    await master.press("[name=ability]", "Enter")
    for source, target, amount in ("Mara", "The wolf", "99"), ("Tam", "The wolf", ""), ("The wolf", "Tam", "0"):
        await press(master, "add-attack")
        await master.locator("[name=source]").last.select_option(label=source)
        await master.locator("[name=target]").last.select_option(label=target)
        await master.locator("[name=amount]").last.fill(amount)
    await press(master, "add-fact")
    await master.locator("[name=subject]").select_option(label="The wolf")
    await master.fill("[name=state]", "wary")
    await master.check("[name=lasting]")
    await master.get_by_text("Keep a hero’s dice face down").click()
    await master.get_by_role("checkbox", name="Tam").check()

    await master.reload()
    await press(master, "prompt")
    preview = master.locator("[data-list=preview]")
    await expect(preview.locator("[data-corrections]")).to_have_text("Corrections to the narrator: Wrong damage ×1")
    previewed = await preview.locator("li").all_inner_texts()
    await assert_fits(master)
    assert await player.locator(".story").count() == 0
    await press(master, "land")
    await expect(player.locator(".story")).to_have_text("A twig snaps. The wolf turns.")
    await expect(player.locator(".story")).to_be_in_viewport()
    await expect(player.locator("[data-event=landed]")).to_contain_text("misses")
    await expect(player.locator("[data-veiled]")).to_contain_text("Tam")
    assert len(await player.locator(".turn li").all()) == len(previewed) - 2
    await assert_fits(player)

    trust = "--beacon-key", stage.relay.key
    await player.click("[data-tab=checks]")
    weekly = cli("verify", await download(player, "Signed record", tmp_path), *trust)
    assert weekly.status == 0 and "goes on" in weekly.out and "still veiled" in weekly.out

    await press(master, "unveil")
    await confirm(master)
    await expect(player.locator(".turn li")).to_have_count(len(previewed))
    assert sorted(await player.locator(".turn li").all_text_contents()) == sorted(previewed)
    await press(master, "release", "round")
    await expect(master.locator("[data-action=release]")).to_have_count(0)
    await press(master, "close", "people")
    await master.get_by_role("checkbox", name="Does the bridge hold?").check()
    await assert_fits(master)
    await confirm(master)
    await expect(player.locator("[data-closed]")).to_be_in_viewport()
    await assert_fits(player)
    for page in master, player:
        await page.click("[data-tab=checks]")
        record, witness = [await download(page, label, tmp_path) for label in ("Signed record", "Your witness")]
        checked = cli("verify", record, "--witness", witness, *trust)
        assert checked.status == 0 and "Round 1 has the seal" in checked.out and "before its beacon" not in checked.out


@pytest.mark.slow
async def test_a_round_whose_beacon_does_not_come_is_dropped_and_counted(stage, device, cli, tmp_path):
    answer, stage.relay.answer = stage.relay.answer, lambda number: (500, b"")
    master, invitation = await found(device, stage.url, beacon="required")
    player = await join(device, invitation, "Ada")
    (tmp_path / "saved").write_text(PARTY_FILE.read_text(), "utf-8-sig", newline="\r\n")
    await load_party(master, tmp_path / "saved")
    await declare(player, "I wait")
    await press(master, "lock")
    await expect(master.locator("[data-stage=locked]")).to_be_visible()
    stage.clock.skip(62)
    await master.reload()  # Which asks the house the time.
    await press(master, "drop", "round")
    await assert_fits(master)
    await confirm(master)
    await expect(player.locator("[data-flag=round_dropped]")).to_be_in_viewport()

    stage.relay.answer = answer
    await press(master, "lock", "round")
    await expect(player.locator("[data-event=locked]")).to_have_count(2)
    stage.clock.skip(32)
    await expect(master.locator("[data-list=dice]")).to_contain_text("I wait")
    await press(master, "land")
    await expect(player.locator("[data-event=landed]")).to_be_visible()
    await player.click("[data-tab=checks]")
    checked = cli("verify", await download(player, "Signed record", tmp_path), "--beacon-key", stage.relay.key)
    assert checked.status == 3 and "round 1 was locked and never rolled" in checked.text
    await player.goto(f"{stage.url}/fair")
    await expect(player.locator("[data-counter=scene_dropped]")).to_have_text("1")


@pytest.mark.slow
async def test_a_party_file_may_spell_its_dice_as_people_do(stage, device, tmp_path):
    master, _ = await found(device, stage.url)
    await master.click("[data-tab=round]")
    file = tmp_path / "party.json"
    for spell, encoding, code in ("4d6 drop lowest", "utf-8", "bad_party_dice"), ("8D6", "cp1252", "bad_party_file"):
        file.write_text(json.dumps(party_with("d10", spell, "d4"), ensure_ascii=False), encoding)
        await master.set_input_files("input[type=file]", file)
        await expect(master.locator(f"[data-refusal={code}]")).to_be_visible()
    file.write_text(json.dumps(party_with("d10", "8D6", "8d6 + 3")))
    await load_party(master, file)
    saved = await download(master, "Save as a file", tmp_path)
    assert json.loads(saved.read_bytes()) == party_with("1d10", "8d6", "8d6+3")


@pytest.mark.slow
async def test_a_house_that_shows_the_game_master_other_dice_is_caught(stage, device, monkeypatch, tmp_path):
    master, invitation = await found(device, stage.url)
    await master.click("[data-tab=round]")
    for text, code in ("PK", "bad_party_file"), (json.dumps({"heroes": [{"name": "No id"}]}), "bad_party_sheet"):
        (tmp_path / "other").write_text(text)
        await master.set_input_files("input[type=file]", tmp_path / "other")
        await expect(master.locator(f"[data-refusal={code}]")).to_be_visible()
    await load_party(master)
    async with fairdice.join_scene(invitation) as player:
        await player.declare("Mara")
    honest = dealing.briefing
    monkeypatch.setattr(dealing, "briefing", lambda tape, d20s: honest(tape, dict.fromkeys(d20s, (0, 0, 0))))
    await expect(master.locator("[data-list=round]")).to_contain_text("Every hero has declared")
    await press(master, "lock")
    await press(master, "land")
    await expect(master.locator("[data-code=dice_mismatch]")).to_be_visible()
