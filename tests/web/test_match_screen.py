"""The match screen, with the Python client in the other seat."""

import asyncio
import json
import re
from contextlib import asynccontextmanager

import pytest
from playwright.async_api import expect

import fairdice_client as fairdice
from fairdice_client import DiceRules, Settings, Timing, preset
from fairdice_client.bots.bot import Bot
from fairdice_protocol.backgammon.board import BAR
from fairdice_protocol.backgammon.plays import legal_plays
from fairdice_protocol.table import actions
from fairdice_web.site import STATIC, pages
from tests.support.browsing import assert_accessible, download, play
from tests.support.network import Embedded
from tests.support.tables import Bench
from tests.web.node import in_node

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
COUNT_NOTES = """() => {
    window.notes = [];
    const {start} = OscillatorNode.prototype;
    OscillatorNode.prototype.start = function (at) { notes.push(this.frequency.value); start.call(this, at); };
}"""
PLAY_UNTIL_FORCED = """() => setInterval(() => {
    const board = document.querySelector("fairdice-board").shadowRoot;
    if (board.querySelector("[data-action=play_forced]")) return;
    const pressable = [".spot.target", ".controls .primary:enabled", ".spot.source"];
    pressable.map((one) => board.querySelector(one)).find(Boolean)?.dispatchEvent(new MouseEvent("click"));
}, 10)"""


@pytest.fixture
def table(device, tmp_path):
    """Seats Ann, in Python, against a page with no name. `page.sent` has the types of the page's messages."""

    @asynccontextmanager
    async def seated(rules, timing=None):
        async with (
            Embedded(tmp_path / "house", pages=pages()) as house,
            fairdice.create(house.url, Settings(rules=rules, timing=timing), name="Ann Lindqvist") as ann,
        ):
            page = await device(ann.invitation, **PHONE)
            page.sent = []
            page.on(
                "websocket", lambda one: one.on("framesent", lambda text: page.sent.append(json.loads(text)["type"]))
            )
            await page.click("[data-action=join]")
            yield page, ann

    return seated


async def take_turn(ann):
    """Rolls if she must, and plays without hitting where she can, so that the page is left a move."""
    await ann.my_turn()
    match = ann.table.referee.match
    if match.phase == "roll":
        await ann.roll()
        await ann.my_turn()
    plays = legal_plays(match.board(0), match.dice, match.rules)
    gentlest = min(plays, key=lambda after: after.theirs[BAR], default=None)
    await ann.act(actions.Play(plays.get(gentlest, ())))


async def until_the_page_moves(page, ann):
    await page.wait_for_selector(".spot.source, .prompt:text('Waiting for Ann')")
    await page.wait_for_selector(".dice .die")
    if not await page.locator(".spot.source").count():
        await take_turn(ann)
    await page.wait_for_selector(".spot.source")


async def move_one(page):
    await page.locator(".spot.source").first.tap()
    await page.locator(".spot.target").first.tap()
    await expect(page.locator("[data-action=undo]")).to_be_enabled()


@pytest.mark.slow
async def test_it_fits_a_phone_however_it_is_turned_and_a_draft_outlasts_the_language(table):
    async with table(preset("backgammon", 1)) as (page, ann):
        await until_the_page_moves(page, ann)
        await move_one(page)
        for width, height in [(844, 390), (320, 568), (568, 320), (390, 844)]:
            await page.set_viewport_size({"width": width, "height": height})
            for part in (".board", "[data-action=undo]", "[data-action=confirm]", ".player >> nth=1"):
                await expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
            assert await page.evaluate("document.documentElement.scrollWidth") <= width
            cut = await page.locator(".player bdi").evaluate_all(
                "(all) => all.map((e) => e.scrollWidth - e.clientWidth)"
            )
            assert cut == [0, 0], (width, height)
        await assert_accessible(page, strict=True)

        pips = (await page.locator(".player .pips").last.text_content()).split()[0]
        await page.get_by_role("button", name="TR", exact=True).click()
        await expect(page.locator(".player .pips").last).to_have_text(f"{pips} adım")
        await page.locator("[data-action=undo]").press("u")
        await expect(page.locator(".player .pips").last).to_have_text("167 adım")
        assert "guide" not in page.sent and "pledge" in page.sent


@pytest.mark.slow
async def test_the_title_sounds_marks_and_settings_follow_the_turn(table):
    async with table(preset("backgammon", 1)) as (page, ann):
        await until_the_page_moves(page, ann)
        await page.evaluate(COUNT_NOTES)
        await expect(page).to_have_title(re.compile("^● Your turn"))
        await play(page, turns=1)
        await expect(page).not_to_have_title(re.compile("Your turn"))
        await page.evaluate("notes.length = 0")
        await take_turn(ann)
        await page.wait_for_selector(".spot.source")  # It has rolled by itself.
        assert await page.locator(".checker.played.seat0").count() and await page.evaluate("Math.max(...notes)") > 1000

        await page.get_by_role("button", name="Turn sound off").click()
        await page.evaluate("notes.length = 0")
        await page.click("[data-action=settings]")
        await expect(page.locator("dialog kbd")).to_have_text(["Tab", "←", "→", "Enter", "Esc", "U"])
        await assert_accessible(page, strict=True)
        await page.get_by_label("Roll for me").uncheck()
        await page.get_by_label("Bear off to the left").check()
        await page.keyboard.press("Escape")
        assert (await page.locator("[data-point='0']").bounding_box())["x"] < 50
        await play(page, turns=1)
        await take_turn(ann)
        await expect(page.locator("[data-action=roll]")).to_be_enabled()
        assert ann.table.referee.match.phase == "roll" and await page.evaluate("notes") == []


@pytest.mark.slow
async def test_low_time_is_shown_and_heard(table):
    async with table(DiceRules(), Timing(delay_ms=6000)) as (page, ann):
        await page.evaluate(COUNT_NOTES)
        await ann.roll()
        await expect(page.locator(".clock.low")).to_have_text(re.compile("0:0[0-3]"))
        assert await page.evaluate("notes.slice(-3)") == [988] * 3


@pytest.mark.slow
async def test_a_forced_play_is_offered_and_can_be_left_to_the_page(table):
    async with table(preset("hypergammon", 0, games=50, cube=False)) as (page, ann):
        playing = asyncio.create_task(Bot().play(ann))
        autoplay = await page.evaluate(PLAY_UNTIL_FORCED)
        await page.wait_for_selector("[data-action=play_forced]")
        await page.evaluate(f"clearInterval({autoplay})")
        made = page.sent.count("act")
        await page.click("[data-action=settings]")
        async with asyncio.timeout(30):
            await page.get_by_label("Play forced moves").check()
            while page.sent.count("act") == made:
                await asyncio.sleep(0.01)
        await expect(page.locator(".history li", has_text="Black: ").first).to_be_attached()
        playing.cancel()
        await asyncio.gather(playing, return_exceptions=True)


@pytest.mark.slow
async def test_panels_keep_up_the_crawford_game_is_labelled_and_the_card_tells_why(table, cli, tmp_path):
    async with table(preset("backgammon", 2)) as (page, ann):

        async def until_anns_turn():
            mouse = asyncio.create_task(play(page, turns=1))
            await ann.my_turn()
            mouse.cancel()
            await asyncio.gather(mouse, return_exceptions=True)

        games = ann.games()
        await anext(games)
        await until_anns_turn()
        await expect(page.locator(".crawford")).to_be_hidden()
        await ann.act(actions.Resign(1))
        await page.click("[data-action=accept]")
        await expect(page.locator(".crawford")).to_have_text("Crawford game")
        await expect(page.locator(".crawford")).to_be_visible()
        await expect(page.locator(".cube")).to_have_text("")

        await anext(games)
        await until_anns_turn()
        await page.click("[data-action=resign]")
        await expect(page.locator("[data-action=resign1]")).to_be_disabled()
        await assert_accessible(page, strict=True)
        await take_turn(ann)
        await page.click("[data-action=resign2]")
        await page.click("[data-action=resign]")
        await ann.my_turn()
        await ann.act(actions.Accept())
        await expect(page.locator("dialog")).to_have_count(0)

        await expect(page.locator(".result h2")).to_have_text("Ann Lindqvist wins 2–1")
        await expect(page.locator(".result")).to_contain_text(
            "Last game: Black resigned, so Ann Lindqvist scores 2 points."
        )
        await expect(page.locator(".player bdi")).to_have_text(["Ann Lindqvist", "Black"])
        link = f"{page.url.split('/#')[0]}/verify#record={ann.table.id}"
        await expect(page.locator(".result input")).to_have_value(link)
        await expect(page.get_by_role("link", name="Replay")).to_have_attribute("href", link)
        await page.get_by_text("Downloads").click()
        assert cli("verify", await download(page, "Signed record", tmp_path), "--json").json["score"] == [2, 1]
        await assert_accessible(page, strict=True)


@pytest.mark.slow
async def test_the_rosettes_panel_keeps_up_and_a_table_without_rolls_says_so(device, tmp_path):
    async with (
        Embedded(tmp_path / "house", pages=pages()) as house,
        fairdice.create(house.url, Settings(scheme="blind")) as ann,
        fairdice.create(house.url) as bob,
    ):
        page = await device(ann.invitation)
        await page.click("[data-action=join]")
        watcher = await device(f"{house.url}/#watch={ann.table.id}")
        await watcher.click(".seal")
        await watcher.get_by_text("Technical details").click()
        await expect(watcher.locator(".steps .done")).to_have_count(2)
        await asyncio.gather(ann.roll(), page.click("[data-action=allow]"))
        await expect(watcher.locator(".steps .done")).to_have_count(3)
        await expect(watcher.get_by_text("House key")).to_be_visible()

        await page.goto(bob.invitation)
        await page.click("[data-action=join]")
        await bob.my_turn()
        await bob.leave()
        await expect(page.locator(".outcome .verdict")).to_have_text("No dice were rolled")


def test_a_play_is_written_in_the_readers_language():
    body = """import(given).then(({language}) =>
        ["en", "tr"].map((code) => (language(code), m.notation([[25, 20], [3, 0]]))))"""
    language = (STATIC / "ui/language.js").as_uri()
    assert in_node("ui/notation.js", body, language) == ["bar/20 3/off", "kırık/20 3/toplandı"]


def test_each_way_of_winning_is_told_in_its_own_words():
    benches = {}
    for seed in range(60):
        bench = Bench(seed, names=("Ann", "Bob"), rules=preset("hypergammon", 0, games=1, jacoby=False)).play_out()
        benches[bench.match.result.how] = bench
    bench = benches["drop"] = Bench(names=("Ann", "Bob"), rules=preset("hypergammon", 0, games=1))
    bench.take_turn().act(actions.Double()).act(actions.Drop())
    words = {
        "single": "{winner} bore off first, and",
        "gammon": "{winner} won a gammon, and",
        "backgammon": "{winner} won a backgammon, and",
        "drop": "{loser} dropped the double, so {winner}",
    }
    body = """Promise.all(given.logs.map(async ([first, ...rest]) => {
        const table = new (await import(given.table)).Table(JSON.parse(first), first);
        for (const line of rest) await table.apply(JSON.parse(line), line);
        return m.outcome(table, table.closed)[1];
    }))"""
    given = {"logs": [benches[how].record().events for how in words], "table": (STATIC / "core/table.js").as_uri()}
    for how, told in zip(words, in_node("ui/story.js", body, given), strict=True):
        seat, points, _ = benches[how].match.result
        who = words[how].format(winner=("Ann", "Bob")[seat], loser=("Bob", "Ann")[seat])
        assert told == f"{who} scores {points} point{'s' * (points > 1)}."
