"""Links to proofs, the replay, several files at once, and the dice of this device."""

import json
import uuid

import pytest
from playwright.async_api import expect

import fairdice_client as fairdice
from fairdice_protocol.backgammon.rules import preset
from fairdice_protocol.dice.seal import seal_code
from fairdice_protocol.table import commands
from fairdice_protocol.table.events import Acted, Ended
from fairdice_protocol.table.record import proof_files
from fairdice_protocol.table.state import Table
from fairdice_server.config import Config
from fairdice_server.testing.house import TemporaryHouse
from fairdice_web.site import STATIC, pages
from tests.support.browsing import AUTOPLAY, assert_accessible, download, start
from tests.support.needs import ROOT
from tests.support.tables import Bench
from tests.web.node import in_node
from tests.web.test_backgammon import sides
from tests.web.test_same_verdict import WitnessedBench, text_of, with_illegal_play

PHONE = {"viewport": {"width": 320, "height": 568}}


async def choose(page, files):
    chosen = [{"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in files.items()]
    await page.locator("input[type=file]").set_input_files(chosen)


async def assert_fits(page):
    assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    await assert_accessible(page)


@pytest.mark.parametrize("rules", [preset("hypergammon", 5), preset("tavla", 2)], ids=["cube", "tavla"])
def test_a_replay_has_a_step_for_each_decision_with_the_position_after_it(rules):
    bench = Bench(2, rules=rules).play_out()
    table, expected = Table.replay(bench.table.log.events[:1]), []
    for event, data in zip(bench.events()[1:], bench.table.log.events[1:], strict=True):
        table.read(data)
        if isinstance(event, Acted):
            expected.append([event.n, sides(table.referee.match.board(0))])
    body = """import(given.module).then(async ({verify}) => {
        const games = [...m.replaySteps((await verify(given.record)).table).values()];
        const steps = games.flat();
        return [games.length, new Set(steps.flatMap(({roll}) => roll?.n ?? [])).size,
            steps.filter(({acted}) => acted).map(({acted, position}) => [acted.n, position])];
    })"""
    given = {"record": text_of(bench), "module": (STATIC / "core/verify.js").as_uri()}
    games = sum(isinstance(event, Ended) for event in bench.events())
    assert in_node("core/replay-steps.js", body, given) == [games, bench.table.roll_count, expected]


def test_a_seal_may_have_spaces_or_be_a_code_and_need_be_in_only_one_file():
    one, other = ((ROOT / "vectors" / name).read_text() for name in ("sealed/plain.json", "records/blind-dice.json"))
    seal = json.loads(one)["commitment"]
    code = seal_code(bytes.fromhex(seal))
    cases = [
        (" ".join(seal[at : at + 8].upper() for at in range(0, 64, 8)), [one], [["verified", "check_seen"]]),
        (code.lower().replace("-", " "), [one], [["verified", "check_seen_code"]]),
        ("0000-0000", [one], [["invalid"]]),
        (seal[:63], [one], [["unreadable"]]),
        (code, [other, one], [["verified"], ["verified", "check_seen_code"]]),
        ("0" * 64, [other, one], [["invalid"], ["invalid"]]),
    ]
    body = """Promise.all(given.map(async ([seal, texts]) => {
        const checked = await m.verifyFiles(texts.map((text) => ({name: "", content: new Blob([text])})), {seal});
        return checked.map(({report}) => [report.verdict, ...report.passed.filter((key) => key.includes("seen"))]);
    }))"""
    assert in_node("core/verify-files.js", body, cases) == [expected for *_, expected in cases]


@pytest.mark.slow
async def test_a_link_opens_the_file_that_it_names_or_says_why_not(device, tmp_path):
    with TemporaryHouse(Config(data=tmp_path / "house", pages=pages(), guests=True)) as house:
        page = await device(f"{house.url}/verify", **PHONE)

        async def says(fragment, words):
            await page.goto(f"{house.url}/verify#{fragment}")
            await expect(page.locator("[data-verdict] .verdict")).to_contain_text(words)

        async with fairdice.create(house.url) as north, fairdice.join(north.invitation) as south:
            await north.roll()
            table = north.table
            await says(f"record={table.id}", "has not ended")
            await says(f"proof={table.game.id}", "may still be going on")
            await north.stop()
            await south.result()
        await says(f"record={table.id.upper()}", "Every roll checked")
        await expect(page.locator(".replay .rolls li")).to_have_count(1)
        await says(f"proof={table.game.id}", "This one roll checked")
        await assert_fits(page)
        await says(f"record={uuid.uuid4()}", "no such table")
        await says(f"record={table.id[:-3]}", "not whole")
        async with fairdice.enter(house.url, house.ticket(table="7", players=["a", "b"], role="seat", sub="a")) as seat:
            await says(f"record={seat.table.id}", "only to a site")
        for kind, file in (("record", "records/sealed-dice.json"), ("proof", "sealed/plain.json")):
            await page.route(f"**/{kind}s/*", lambda route, _, file=file: route.fulfill(path=ROOT / "vectors" / file))
            await says("record=", "not whole")
            await says(f"{kind}={table.id}", "another file than")

        saved = await download(page, "Save this page", tmp_path)
        assert "connect-src 'none'" in saved.read_text().partition("<title>")[0]
        offline = await device(f"{saved.as_uri()}#record={table.id}")
        await expect(offline.locator(".verdict")).to_contain_text("connects to nothing")


async def test_a_replay_steps_by_buttons_and_keys_and_keeps_its_place_in_turkish(device, served):
    bench = Bench(1, rules=preset("hypergammon", 3, cube=False, crawford=False)).play_out()
    game = bench.table.games[0]
    page = await device(f"{served.url}/verify", **PHONE)
    await choose(page, {"match.json": text_of(bench)})
    caption = page.locator(".replay-caption")
    await expect(caption).to_contain_text(seal_code(bytes.fromhex(game.seal)))
    await page.click("[data-action=forward]")
    await page.keyboard.press("ArrowRight")
    await page.keyboard.press("ArrowRight")
    await page.keyboard.press("ArrowLeft")
    await expect(caption).to_contain_text("plays {}-{}".format(*game.rolls[1].dice))
    await expect(caption).to_contain_text(f"Roll 2 of {len(game.rolls)} follows from the seal, and the play is legal.")
    await assert_fits(page)
    await page.get_by_role("button", name="TR", exact=True).click()
    await expect(caption).to_contain_text(f"2/{len(game.rolls)}. atış")
    await page.click("[data-action=last]")
    await expect(page.locator(".replay-player small").get_by_text("0 adım", exact=True)).to_have_count(1)
    await page.get_by_text("Sonraki oyun").click()
    await expect(caption).to_contain_text(seal_code(bytes.fromhex(bench.table.games[1].seal)))


@pytest.mark.slow
async def test_several_files_are_all_checked_and_only_a_signature_blames_the_server(device, served):
    match = Bench(3, rules=preset("hypergammon", 1)).play_out()
    dice = WitnessedBench(1).give_all().roll()
    dice.send(0, commands.Stop)
    (proof,) = proof_files(match.table).values()
    files = {"dice": text_of(dice), "proof": proof.decode(), "mine.witness": dice.witness(0)}
    files |= {"signed": with_illegal_play(match, signed=True), "edited": with_illegal_play(match, signed=False)}
    page = await device(f"{served.url}/verify", **PHONE)
    await choose(page, files)
    await expect(page.locator("[data-verdict=invalid] > .verdict")).to_contain_text("Invalid: 2. Checked: 2.")
    play = next(event for event in match.events() if isinstance(event, Acted))
    name, rolls = match.table.players[play.seat].name, [roll for roll in match.table.game.rolls if roll.n < play.n]
    place = "In game 1, at roll {} ({}-{})".format(len(rolls), *rolls[-1].dice)
    signed, edited, witnessed, _ = await page.locator(".file").all()
    for file in (edited, witnessed):
        await file.locator("summary").first.click()
    told = await signed.locator(".verdict").inner_text()
    assert f"{place}, the server let {name} make an illegal play." in told and "illegal_action" not in told
    await expect(edited).to_contain_text(f"{place}, the file has {name} make an illegal play.No valid signature")
    await expect(witnessed).to_contain_text("It agrees with the witness.")
    await expect(page.locator(".judgement")).to_be_visible()
    await assert_fits(page)


@pytest.mark.slow
async def test_a_match_played_here_opens_with_its_witness_and_counts_among_my_dice(device, served, cli, tmp_path):
    page = await device(served.url, **PHONE)
    await start(page, "computer", name="Ada")
    await page.evaluate(AUTOPLAY)
    link = await page.locator("[data-action=replay]").get_attribute("href", timeout=120_000)
    other_tab = await page.context.new_page()
    await other_tab.goto(link)
    await expect(other_tab.locator("[data-verdict=verified]")).to_contain_text("It agrees with the witness.")
    record = tmp_path / "match.record.json"
    record.write_bytes(await (await page.request.get(f"{served.url}/records/{link.partition('=')[2]}")).body())
    own = next(one for one in cli("audit", record, "--json").json["players"] if one["player"] == "Ada")
    await other_tab.goto(f"{served.url}/fair")
    side = other_tab.locator(".side").first
    await expect(side.locator("summary")).to_contain_text(f"You {own['rolls']} roll")
    await expect(side.locator("[data-measure=doubles] td").first).to_contain_text(str(own["doubles"]["seen"]))
    await assert_fits(other_tab)
