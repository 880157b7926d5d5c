"""The JavaScript client and the page against the dishonest house, held to what docs/cheats.md promises."""

import asyncio
import json
import re
from contextlib import AsyncExitStack, asynccontextmanager

import pytest
from playwright.async_api import expect

import fairdice_client as fairdice
from fairdice_client import Settings, preset
from fairdice_client.bots.bot import Bot
from fairdice_server.dishonest.cheats import CHEATS
from fairdice_server.dishonest.house import DishonestHouse
from fairdice_web.site import pages
from tests.support.browsing import AUTOPLAY, assert_accessible, download, start
from tests.support.network import eventually
from tests.support.promises import PROMISES
from tests.web.node import in_node

DUELS = """Promise.all(given.map(async ({url, scheme, victim, patience}) => {
    async function play(seat) {
        while (await seat.until(() => seat.mayAct || seat.closed), !seat.closed) {
            if (seat.table.turns.phase !== "play") {
                await seat.roll().catch((error) => error.code === "game_over" || Promise.reject(error));
                continue;
            }
            const moves = [];
            for (let run; (run = (await seat.guide([...moves])).runs[0]); ) moves.push(...run);
            await seat.act({type: "play", moves});
        }
        return (await seat.result()).gap;
    }
    const seats = [await m.create(url, {scheme, rules: m.preset("hypergammon", 1)}, {patience})];
    const opened = seats[0].open(), findings = [opened.then(play).catch((error) => error)];
    if (await opened.catch(() => {})) {
        seats.push(await m.join(await seats[0].invitation()));
        findings.push(seats[1].open().then(play).catch((error) => error));
    }
    const {code, verdict} = await findings[victim], {checker, entries} = seats[victim];
    seats.forEach((seat) => seat.close());
    return {code, verdict, entries, evidence: checker.record()};
}))"""


@pytest.mark.parametrize("scheme", ["sealed", "blind"])
async def test_each_cheat_that_one_seat_can_see_gets_its_code_and_evidence_that_shows_it(cli, tmp_path, scheme):
    codes = {name: code for name, one, code, _ in PROMISES if one == scheme and name != "split-log"}
    async with AsyncExitStack() as stack:
        tables = [
            {
                "url": (await stack.enter_async_context(DishonestHouse(CHEATS[name]))).url,
                "scheme": scheme,
                "victim": int(name == "swap-seats"),
                "patience": 3000 if code == "house_silent" else 60_000,
            }
            for name, code in codes.items()
        ]
        found = dict(zip(codes, await asyncio.to_thread(in_node, "fairdice.js", DUELS, tables), strict=True))
    assert {name: one["code"] for name, one in found.items()} == codes
    evidence, witness, verified = tmp_path / "evidence.json", tmp_path / "seat.witness", {}
    for name, one in found.items():
        is_gap = one["code"] in ("secret_unanswered", "house_silent")
        assert one["verdict"] == ("incomplete" if is_gap else "invalid")
        evidence.write_text(json.dumps(one["evidence"]))
        witness.write_text("".join(f"{json.dumps(entry)}\n" for entry in one["entries"]))
        verified[name] = cli("verify", evidence, "--witness", witness, "--json").json["errorCode"]
        assert cli("verify", evidence, "--json").json.get("signedByHouse") is not False, name
    assert verified == codes | {"never-reveal": "table_unfinished"}  # No file can show how long a silence lasted.


@asynccontextmanager
async def cheated(device, name):
    """A page that plays by itself in the seat that the cheat is aimed at."""
    async with DishonestHouse(CHEATS[name], pages=pages()) as house:
        page = await device(house.url)
        await page.clock.install()
        await start(page, "anyone", scheme="sealed")
        await eventually(lambda: house.server.queue.waiters)
        async with fairdice.match(house.url, Settings(rules=preset("hypergammon", 1))) as seat:
            opponent = asyncio.create_task(Bot().play(seat))
            page.playing = await page.evaluate(AUTOPLAY)
            try:
                yield page
            finally:
                opponent.cancel()
                await asyncio.gather(opponent, return_exceptions=True)


@pytest.mark.slow
async def test_the_pages_evidence_keeps_the_houses_signature_through_a_reload(device, cli, tmp_path):
    async with cheated(device, "change-die") as page:
        await expect(page.locator("[data-verdict=invalid]")).to_have_attribute("data-code", "dice_mismatch")
        await expect(page.locator(".finding")).to_have_text(
            re.compile(r"^In game 1, at roll \d+ \(\d-\d\), the server gave .*other dice than those that were sealed.$")
        )
        assert not re.search("Every roll checked|Provably fair", await page.locator("body").inner_text())
        await assert_accessible(page)
        await page.reload()
        evidence = await download(page, "Download the evidence", tmp_path)
    reply = cli("verify", evidence, "--json").json
    assert (reply["errorCode"], reply["signedByHouse"]) == ("dice_mismatch", True)
    assert json.loads(json.loads(evidence.read_text())["events"][-1])["type"] == "signed"


async def test_an_illegal_play_is_caught_live_and_in_the_evidence(device, cli, tmp_path):
    async with cheated(device, "illegal-play") as page:
        await expect(page.locator("[data-verdict=invalid]")).to_have_attribute("data-code", "illegal_action")
        evidence = await download(page, "Download the evidence", tmp_path)
        events = [json.loads(line) for line in json.loads(evidence.read_text())["events"]]
        rolls = [event for event in events if event["type"] == "rolled"]
        told = await page.locator(".finding").text_content()
        assert told in [
            "In game 1, at roll {} ({}-{}), the server let Black make an illegal play.".format(
                roll["index"] + 1, *roll["dice"]
            )
            for roll in rolls
            if roll["seat"] != 0
        ]
        await expect(page.locator(".verdict code")).to_be_hidden()
        await assert_accessible(page, strict=True)
        await page.get_by_text("Check a proof").click()
        await page.locator("input[type=file]").set_input_files(evidence)
        await expect(page.locator("[data-code=illegal_action]")).to_be_visible()
    reply = cli("verify", evidence, "--json").json
    assert (reply["errorCode"], reply["signedByHouse"]) == ("illegal_action", True)


@pytest.mark.slow
async def test_the_page_says_that_it_waits_for_a_house_that_never_reveals(device):
    async with cheated(device, "never-reveal") as page:
        for part in (".offline", ".prompt"):
            await expect(page.locator(part)).to_have_text("Waiting for the server…")
        await page.evaluate(f"clearInterval({page.playing})")
        await page.clock.run_for(310_000)
        await expect(page.locator("[data-verdict=incomplete]")).to_have_attribute("data-code", "house_silent")
