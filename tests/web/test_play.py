import asyncio
import json
import re

import pytest
from playwright.async_api import expect

import fairdice_client as fairdice
from fairdice_client import Settings, Timing, Verdict, preset
from fairdice_client.bots.bot import Bot, choose_action
from fairdice_client.bots.strategies.heuristic import HeuristicStrategy
from fairdice_protocol.table import actions
from tests.support.browsing import AUTOPLAY, assert_accessible, download, play, start
from tests.support.needs import ROOT
from tests.support.network import get

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


async def joined(device, invitation, **options):
    page = await device(invitation, **options)
    await page.locator("[data-action=join]").click()
    return page


async def on_turn(page, seat):
    """Lets the Python seat play until the page has a checker to move."""
    playing = asyncio.create_task(Bot().play(seat))
    await page.wait_for_selector(".spot.source, [data-action=roll]")
    return playing


@pytest.mark.parametrize("scheme", ["sealed", pytest.param("blind", marks=pytest.mark.slow)])
async def test_two_browsers_play_a_match_through_a_reload_and_a_restart(device, served, cli, tmp_path, scheme):
    host = await device(served.url)
    guest = await joined(device, await start(host, "friend", scheme=scheme), **PHONE)
    guest_plays = asyncio.create_task(play(guest))
    await play(host, turns=1)
    await host.reload()
    await play(host, turns=1)
    served.kill()
    await expect(host.locator(".offline")).to_contain_text("connection is lost")
    await asyncio.to_thread(served.start)
    await asyncio.gather(play(host), guest_plays)

    for folder, page in ((tmp_path / "host", host), (tmp_path / "guest", guest)):
        await expect(page.locator(".outcome")).to_contain_text("Every roll checked")
        assert (
            "table=" not in page.url
            and await page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
        )
        await page.locator(".seal").click()
        await page.get_by_text("Technical details").click()
        seal = await page.locator("dd code").nth(2).text_content()
        proof, record, mat, witness = [
            await download(page, label, folder)
            for label in ("Proof of game 1", "Signed record", "Match file", "Your witness")
        ]
        assert cli("verify", proof, "--expected-commitment", seal, "--witness", witness).status == 0
        checked = cli("verify", record, "--witness", witness, "--json")
        assert checked.status == 0 and cli("replay", mat, "--json").json["score"] == checked.json["score"]
    await assert_accessible(guest)

    for page in (host, guest):
        await page.keyboard.press("Escape")
        await page.locator("[data-action=rematch]").click()
    await expect(host.locator(".history li").last).to_contain_text("Game 1 is sealed")
    await host.goto(served.url)
    await expect(host.locator("section", has_text="Past matches")).to_contain_text("Checked")
    await expect(host.locator("section", has_text="In progress").locator("li")).to_have_count(1)


@pytest.mark.slow
@pytest.mark.parametrize(("game", "length"), [("tavla", 3), ("backgammon", 5)])
async def test_a_browser_meets_the_python_client_by_quick_match(device, served, game, length):
    page = await device(served.url)
    await start(page, "anyone", game=game, length=str(length))
    await page.evaluate(AUTOPLAY)
    async with asyncio.timeout(120), fairdice.match(served.url, Settings(rules=preset(game, length))) as seat:
        result = await Bot().play(seat)
    assert (result.verdict, result.table.closed.reason) == (Verdict.VERIFIED, "played")
    await expect(page.locator(".outcome")).to_contain_text(f"All {result.rolls} rolls")
    await page.locator("[data-action=doubles]").click()
    turns = [roll.dice for one in result.table.games for roll in one.rolls if roll.kind != "opening"]
    doubles = page.locator("[data-measure=doubles] td:first-of-type")
    await expect(doubles.last).to_have_text(re.compile(f"^[▲▼]?{sum(a == b for a, b in turns)}$"))
    bands = sorted(await page.locator("[data-measure]").all_text_contents())
    await assert_accessible(page)
    await page.goto(f"{served.url}/fair")
    await expect(doubles).to_have_count(3)
    assert sorted(await page.locator("[data-measure]").all_text_contents()) == bands
    await expect(page.locator("[data-counter=revealed]")).to_have_text(str(len(result.table.games)))
    await expect(page.locator("main")).to_contain_text(f"Over {2 * result.rolls} dice")
    await assert_accessible(page)


@pytest.mark.slow
async def test_the_computer_plays_blind_dice_from_another_process_and_survives_a_restart(device, served):
    page = await device(served.url)
    await start(page, "computer", game="backgammon")
    await expect(page.locator(".terms")).to_contain_text("Blind dice")
    await play(page, turns=2)
    served.kill()
    await asyncio.to_thread(served.start)
    await page.evaluate(AUTOPLAY)
    await expect(page.locator(".outcome")).to_contain_text("Every roll checked", timeout=90_000)
    await expect(page.locator(".history")).to_contain_text("Computer: ")
    counters = json.loads((await get(f"{served.url}/counters"))[1])
    assert (counters["sealed"], counters["revealed"], counters["abandoned"]) == (1, 1, 0)
    served.process.terminate()
    assert await asyncio.to_thread(served.wait) == 0


async def test_drag_undo_keyboard_and_a_resignation(device, served):
    page = await device(served.url)
    async with fairdice.join(await start(page, "friend", game="backgammon")) as seat:
        playing = await on_turn(page, seat)
        pips = page.locator(".player .pips").last
        before = await pips.text_content()
        source = page.locator(".spot.source").first
        await source.click()
        target = page.locator(
            f".spot[data-point='{await page.locator('.spot.target').first.get_attribute('data-point')}']"
        )
        await page.keyboard.press("Escape")
        await source.drag_to(target)
        await expect(pips).not_to_have_text(before)
        await page.locator("[data-action=undo]").click()
        await expect(pips).to_have_text(before)
        await assert_accessible(page)

        step = seat.table.step
        await page.locator(".spot.source").first.focus()
        async with asyncio.timeout(30):
            while seat.table.step == step:
                await page.keyboard.press("Enter")
                await asyncio.sleep(0.05)
        await page.wait_for_selector(".spot.source")
        await page.locator("[data-action=resign]").click()
        await page.locator("[data-action=resign1]").click()
        assert (await playing).table.closed.winner == 1
    await expect(page.locator(".outcome")).to_contain_text("Every roll checked")


@pytest.mark.slow
async def test_a_finger_can_drag(device, served):
    page = await device(served.url, **PHONE)
    await start(page, "computer", game="backgammon")
    source = page.locator(".spot.source").first
    await source.tap()
    boxes = [await one.bounding_box() for one in (source, page.locator(".spot.target").first)]
    touch = await page.context.new_cdp_session(page)
    for kind, box in (("touchStart", boxes[0]), ("touchMove", boxes[1]), ("touchEnd", None)):
        points = [{"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}] if box else []
        await touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    await expect(page.locator("[data-action=undo]")).to_be_enabled()


@pytest.mark.slow
async def test_the_cube_a_timeout_and_a_spectator(device, served):
    settings = Settings(rules=preset("backgammon", 0, games=2), timing=Timing(delay_ms=15_000))
    async with fairdice.create(served.url, settings, name="<img src=x onerror=alert(1)>") as seat:
        page = await joined(device, seat.invitation, locale="tr", color_scheme="dark")
        spectator = await device(f"{served.url}/#watch={seat.table.id}")
        match = seat.table.referee.match
        mouse = asyncio.create_task(play(page, turns=1))
        while await seat.my_turn() and not match.may_double(0):
            await seat.act(choose_action(HeuristicStrategy(), match, 0))
        await mouse
        await seat.act(actions.Double())
        await expect(page.locator(".prompt")).to_contain_text("<img src=x onerror=alert(1)> katladı")
        await assert_accessible(page)
        await page.locator("[data-action=beaver]").click()
        await expect(spectator.locator(".cube")).to_have_text("4")
        for watcher, words in ((page, "Her atış kontrol edildi"), (spectator, "ran out of time")):
            await expect(watcher.locator(".outcome")).to_contain_text(words)
        assert await spectator.locator(".controls, img").count() == 0 and match.score == (0, 12)


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["sealed", "blind"])
async def test_a_dice_only_table(device, served, scheme):
    page = await device(served.url)
    async with fairdice.join(await start(page, "friend", game="dice", scheme=scheme)) as seat:
        await page.locator("[data-action=roll]").click()
        await seat.expect(0)
        rolling = asyncio.create_task(seat.roll())
        if scheme == "blind":
            await page.locator("[data-action=allow]").click()
        await expect(page.locator(".last-roll svg")).to_have_attribute(
            "aria-label", "{}-{}".format(*(await rolling).dice)
        )
        page.once("dialog", lambda question: question.accept())
        await page.locator("[data-action=stop]").click()
        await expect(page.locator(".outcome")).to_contain_text("All 2 rolls")
        assert await page.locator(".board").count() == 0


@pytest.mark.slow
async def test_one_tab_plays_at_a_time_and_the_secrets_follow_the_seat(device, served):
    first = await device(served.url)
    async with fairdice.join(await start(first, "friend", scheme="blind")) as seat:
        playing = await on_turn(first, seat)
        second = await first.context.new_page()
        await second.goto(first.url)
        await second.get_by_text("Play here").click()
        await expect(first.locator("[data-problem=lock_lost]")).to_be_visible()
        await second.evaluate(AUTOPLAY)
        assert (await playing).verdict is Verdict.VERIFIED
    await expect(second.locator(".outcome")).to_contain_text("Every roll checked")


async def test_each_dead_end_has_a_plain_message_and_a_next_step(device, served):
    async with (
        fairdice.create(served.url, Settings(timing=Timing(join_ms=1))) as lapsed,
        fairdice.create(served.url) as creator,
        fairdice.join(creator.invitation),
    ):
        await lapsed.result()
        page = await device(served.url, locale="tr", **PHONE)
        await page.wait_for_selector("form")
        assert await page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
        await assert_accessible(page)
        for url, code in [
            (lapsed.invitation, "table_closed"),
            (creator.invitation, "invitation_used"),
            (creator.invitation[:-5], "broken_invitation"),
            (f"{served.url}/#seat=elsewhere", "no_witness"),
            (f"{served.url}/#watch=nonsense", "unknown_table"),
        ]:
            await page.goto(url)
            await expect(page.locator(f"[data-problem={code}] a")).to_be_visible()


async def test_on_plain_http_it_says_why_it_cannot_check_and_never_says_checked(device, served):
    page = await device(served.url.replace("127.0.0.1", "lan.test"))
    await expect(page.locator("[data-problem=no_crypto]")).to_contain_text("https://")
    await page.get_by_text("Check a proof").click()
    await page.locator("input[type=file]").set_input_files(ROOT / "vectors/sealed/plain.json")
    await expect(page.locator("[data-verdict=unreadable]")).to_contain_text("https://")
    assert "checked" not in await page.locator("#result").inner_text()
