"""The scene page, and what /verify and /fair make of a scene."""

import asyncio
import json
import re

import pytest
from playwright.async_api import expect

import fairdice_client as fairdice
from fairdice_client import Check, Claims, Wound
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.scene import commands
from fairdice_protocol.scene import dealer as dealing
from fairdice_protocol.scene.rolls import Asked
from tests.support.browsing import assert_accessible, download
from tests.support.network import eventually
from tests.support.scenes import PARTY
from tests.web.scenes import confirm, found, join, press, roll, stage  # noqa: F401

# ruff: noqa: F811  # The fixture is imported.
MARKUP = "<img src=x onerror=alert(1)>"


async def test_a_game_master_hides_sees_again_reveals_and_closes(stage, device, cli, tmp_path):
    master, invitation = await found(device, stage.url)
    player = await join(device, invitation, MARKUP)
    await roll(master, "hide", "1/0")
    await expect(master.locator("[data-refusal]")).to_contain_text("division by zero")
    await roll(master, "hide", "1d6+4000", MARKUP)
    await roll(master, "hide", "d20adv", "The butler")
    await master.click("[data-mode=throw]")
    await press(master, "throw")
    await expect(player.locator("[data-roll=open] > div > span").first).to_have_text("1d20")
    await roll(player, "throw", "999999999*999999999")
    await expect(master.locator("[data-roll=open] .total").last).to_have_text("999999998000000001")
    await expect(master.locator("[data-member] > div").last).to_have_text(f"1 {MARKUP}here")
    await expect(player.locator("[data-roll=withheld]")).to_have_count(2)
    total = await master.locator("[data-roll=seen] .total").first.inner_text()
    assert int(total) in range(4001, 4007)

    await master.reload()
    await expect(master.locator("[data-roll=seen]")).to_contain_text([MARKUP, "The butler"])
    await master.locator("[data-action=reveal]").first.click()
    await expect(master.locator("dialog")).to_contain_text(f"1d6+4000 {MARKUP} = {total}")
    await assert_accessible(master)
    assert await player.locator("[data-roll=revealed]").count() == 0
    await confirm(master)
    await expect(player.locator("[data-roll=shown]")).to_contain_text(MARKUP)
    await assert_accessible(master)
    await press(master, "close", "people")
    await expect(master.locator("dialog .tick")).to_contain_text("The butler")
    await confirm(master)
    await player.goto(f"{stage.url}/scene")
    await assert_accessible(player)
    await player.goto(invitation)
    await expect(player.locator("[data-closed='']")).to_contain_text("does not check everything")
    assert "butler" not in await player.content()

    await player.click("[data-tab=checks]")
    async with fairdice.resume_scene(await download(player, "Your witness", tmp_path)) as moved:
        assert moved.number == 1

    await press(master, "reveal")
    await confirm(master)
    await expect(master.locator("[data-roll=revealed]")).to_have_count(2)
    await master.click("[data-tab=checks]")
    record, journal, witness = [
        await download(master, label, tmp_path) for label in ("Signed record", re.compile("^Journal$"), "Your witness")
    ]
    assert cli("verify", record, "--witness", witness).status == cli("verify", journal, "--witness", record).status == 0
    assert '"code":"bad_expression"' in witness.read_text()

    await master.goto(f"{stage.url}/verify")
    for file in (record, journal):
        await master.set_input_files("input[type=file]", file)
        await expect(master.locator("[data-verdict=incomplete]")).to_contain_text("Checked in part")
        await expect(master.locator(".skipped").first).to_contain_text("each total is right")


@pytest.mark.slow
async def test_a_player_declares_and_checks_a_round_that_python_runs(stage, device, cli, tmp_path):
    async with fairdice.found_scene(stage.url, "cave", beacon_key=stage.relay.key, clock=stage.clock) as master:
        page = await join(device, master.invitation, "Ada")
        await expect(page.locator("[data-flag=foreign_key]")).to_be_visible()
        await master.muster(PARTY)
        await press(page, "prompt")
        await page.fill("[name=text]", "I strike")
        await page.click("[data-action=declare]")
        await expect(page.locator("[data-event=declared]")).to_contain_text("Mara: I strike")
        await master.declare("Tam", "I tend to Bo")
        await page.clock.set_fixed_time(stage.clock() / 1000)  # So that the lock is in time on however slow a machine.
        locking = asyncio.create_task(master.lock())
        await expect(page.locator("[data-event=locked]")).to_be_visible()
        stage.clock.skip(32)
        dice = await locking
        checks = Check("Mara", "stealth", 12, die=99), Check("Tam", "medicine")
        await master.land(Claims(MARKUP, checks, (Wound("Mara", "wolf", 99),)), veiled=["Tam"])
        await expect(page.locator(".story")).to_have_text(MARKUP)
        await expect(page.locator("[data-veiled]")).to_contain_text("Tam")
        await page.click("[data-action=check]")
        await expect(page.locator("dialog .skipped", has_text="committed secret")).to_be_visible()
        await master.close()
    await page.reload()
    await expect(page.locator("[data-closed=round_unchecked]")).to_contain_text("not drand")
    await page.click("[data-action=check]")
    await expect(page.locator("dialog .passed")).to_have_count(8)
    # The narrator left out the attack that dealt its wound, so the house has made that check too.
    await expect(page.locator(".turn li")).to_contain_text(["stealth", "attack", "The wolf", "medicine"])
    await assert_accessible(page)
    await page.keyboard.press("Escape")
    await page.click("[data-tab=checks]")
    record, witness = [await download(page, label, tmp_path) for label in ("Signed record", "Your witness")]
    assert cli("export", record, "--proofs", tmp_path).status == 0
    beacon, manifest, openings = sorted(tmp_path.glob("*.round-1.*"))
    trust, commitment = ("--beacon-key", stage.relay.key), dice.tape.terms.commit
    assert cli("verify", record, "--witness", witness, *trust).status == 0
    anchors = "--openings", openings, "--beacon", beacon, "--seal", dice.seal, "--expected-commitment", commitment
    assert cli("verify", manifest, *anchors, *trust).status == 0

    await page.clock.set_fixed_time(stage.clock() / 1000)  # A spectator who comes now has missed the lock.
    await page.goto(f"{stage.url}/scene#watch={master.scene.id}")
    await page.get_by_role("button", name="TR", exact=True).click()
    await press(page, "check")
    await expect(page.locator("dialog .skipped", has_text="Bu cihaz yoktu")).to_be_visible()
    await page.keyboard.press("Escape")
    await page.get_by_role("button", name="EN", exact=True).click()

    await page.goto(f"{stage.url}/verify")
    await page.set_input_files("input[type=file]", manifest)
    await page.set_input_files("[name=openings-file]", openings)
    await page.fill("[name=commitment]", commitment)
    await page.locator("[type=text]").first.fill(dice.seal)
    await expect(page.locator("[data-verdict=incomplete] .passed")).to_have_count(6)
    await assert_accessible(page)
    changed = json.loads(openings.read_text())
    changed["opened"][0]["d20"][0] = changed["opened"][0]["d20"][0] % 20 + 1
    await page.fill("[name=openings]", json.dumps(changed))
    await expect(page.locator("[data-verdict=invalid]")).to_contain_text("round_d20_mismatch")

    await page.goto(f"{stage.url}/fair")
    for name, count in {"scene_rounds": 1, "scene_checks": 3, "scene_beaconless": 0, "correction_damage": 1}.items():
        await expect(page.locator(f"[data-counter={name}]")).to_have_text(str(count))
    await expect(page.locator("[data-counter=margins] rect")).to_have_count(41)
    await assert_accessible(page)


async def test_a_forged_roll_and_a_swapped_hidden_roll_are_caught(stage, device, monkeypatch):
    master, invitation = await found(device, stage.url)
    async with fairdice.join_scene(invitation):
        player = await join(device, invitation, "Ada")
    await expect(player.locator("[data-member] > div")).to_have_text(["GM Game masterhere", "1 Playeraway", "2 AdaYou"])
    (room,) = stage.server.rooms.live.values()
    room.dealer.decide(2, commands.Throw(room.dealer.state.steps[2], "0" * 64, "d20"), 0)
    stage.server.pending.changed(room)
    await expect(player.locator("[data-code=forged_decision]")).to_be_visible()
    honest = dealing.hidden_opening
    monkeypatch.setattr(dealing, "hidden_opening", lambda *given: honest(*given[:4], Asked("d20", "HalfEven", "other")))
    await master.click("[data-mode=hide]")
    await master.click("[data-action=hide]")
    await expect(master.locator("[data-code=commitment_mismatch]")).to_be_visible()


async def test_a_roll_that_was_refused_cannot_be_logged_after_all(stage, device, monkeypatch):
    master, _ = await found(device, stage.url)
    (room,) = stage.server.rooms.live.values()
    refused = []

    def refuse(dealer, seat, command, now):
        refused.append(command)
        raise RuleError(Code.NOT_ALLOWED, "try again")

    with monkeypatch.context() as patch:
        patch.setattr(dealing.SceneDealer, "decide", refuse)
        await roll(master, "hide", "d20")
        await eventually(lambda: refused)
    room.dealer.decide(0, refused[0], 0)
    stage.server.pending.changed(room)
    await expect(master.locator("[data-code=forged_decision]")).to_be_visible()
