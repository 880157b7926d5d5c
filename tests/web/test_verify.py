import json
import re
import urllib.request

import pytest
from playwright.async_api import expect

from fairdice_protocol.backgammon.rules import preset
from fairdice_protocol.dice import sealed
from fairdice_protocol.dice.seal import uuid_bytes
from fairdice_protocol.table import commands
from fairdice_protocol.table.actions import Accept, Resign
from fairdice_web.site import STATIC
from tests.support.browsing import assert_accessible, download
from tests.support.needs import ROOT
from tests.support.scenes import Stage
from tests.support.tables import Bench

VECTORS = ROOT / "vectors"
PLAIN = json.loads((VECTORS / "sealed/plain.json").read_text())
SET_SEAL = """(seal) => {
    const field = document.querySelector("[type=text]");
    field.value = seal;
    field.dispatchEvent(new Event("input"));
}"""
READ_RESULT = """(result) => [result.dataset.verdict, result.querySelector(".verdict").dataset.code,
    result.querySelectorAll(".failed").length, result.innerText]"""
WATCH_PROGRESS = """window.shown = new Set();
    (function draw() { shown.add(document.querySelector("progress")?.value); requestAnimationFrame(draw) })()"""


@pytest.mark.slow
@pytest.mark.parametrize("any_dice", [False, pytest.param(True, marks=pytest.mark.slow)])
async def test_every_vector_gets_its_verdict_in_the_open_page_with_the_server_stopped(device, served, any_dice):
    page = await device(f"{served.url}/verify")
    served.kill()
    for case in json.loads((VECTORS / "index.json").read_text()):
        if "houseKey" not in case and case["file"].startswith("any-dice") == any_dice:
            await page.evaluate(
                SET_SEAL,
                case.get("expectedCommitment", ""),
            )
            await page.locator("input[type=file]").set_input_files(VECTORS / case["file"])
            result = await page.wait_for_selector("[data-verdict]")
            verdict, code, failed, text = await result.evaluate(READ_RESULT)
            assert (verdict, code) == (case["verdict"], case.get("errorCode")), case
            assert failed == (verdict == "invalid") and not re.search(r"undefined|[a-z]_[a-z]", text), case


async def test_the_saved_page_checks_pasted_and_dropped_files_by_itself(device, served, tmp_path):
    saved = await download(await device(f"{served.url}/verify"), "Save this page", tmp_path)
    served.kill()
    page = await device(saved.as_uri())
    await page.locator("textarea").fill(json.dumps(PLAIN))
    await expect(page.locator("[data-verdict=verified] .rolls li")).to_have_count(6)
    await assert_accessible(page)
    await page.locator("[type=text]").fill("0000-0000")
    await expect(page.locator("[data-verdict=invalid]")).to_contain_text("is of the same game")
    await page.locator("[type=text]").fill("")
    drop = """(text) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "dropped.json"));
        document.body.dispatchEvent(new DragEvent("drop", {dataTransfer}));
    }"""
    await page.evaluate(drop, (VECTORS / "blind/die-changed.json").read_text())
    await expect(page.locator("[data-verdict=invalid] .failed")).to_contain_text("Each roll recomputes")
    await page.get_by_role("button", name="TR").click()
    await expect(page.locator("[data-verdict=invalid]")).to_contain_text("4. atış")
    await assert_accessible(page)


async def test_the_verdict_says_what_was_shown_who_was_charged_and_who_won(device, served):
    page = await device(f"{served.url}/verify")

    async def verdict_on(text, verdict):
        await page.locator("textarea").fill(text)
        return await page.locator(f"[data-verdict={verdict}] .verdict").inner_text()

    shortened = await verdict_on(json.dumps(PLAIN | {"rolls": PLAIN["rolls"][:4]}), "verified")
    assert shortened.startswith("These 4 rolls checked") and "no rolls were cut from the end" in shortened

    # North leads, and then leaves.
    bench = Bench(rules=preset("backgammon", 7))
    while not bench.table.games[0].ended:
        bench.give_all()
        if bench.match.phase == "resignation":
            bench.act(Accept())
        elif bench.match.actor == 1:
            bench.act(Resign(2))
        else:
            bench.take_turn()
    assert list(bench.table.games[0].ended.score) == [2, 0]
    bench.give_all().send(0, commands.Leave)
    assert "South wins by forfeit: North left." in await verdict_on(bench.record().to_json().decode(), "verified")

    bench = Bench(scheme="blind").give_all()
    bench.ask(0)
    bench.dealer.halt("deadline", bench.table.deadline)
    unanswered = await verdict_on(bench.record().to_json().decode(), "incomplete")
    assert "North sent a secret" in unanswered and "charged South with a forfeit" in unanswered
    assert "North wins by forfeit: South ran out of time." in unanswered and "secret_unanswered" not in unanswered

    unrevealed = Bench().give_all().roll().record().to_json().decode()
    assert "none of its rolls could be checked" in await verdict_on(unrevealed, "incomplete")

    stage = Stage()
    stage.hide()
    withheld = await verdict_on(stage.close(()).record().to_json().decode(), "incomplete")
    assert withheld.startswith("Checked in part") and "One hidden roll is withheld" in withheld

    await page.evaluate("() => { crypto.subtle.digest = () => Promise.reject(new TypeError('broken')) }")
    assert "This page failed" in await verdict_on(json.dumps(PLAIN), "unreadable")


@pytest.mark.slow
async def test_a_bar_leaves_its_band_exactly_when_the_sentence_calls_it_rare(device, served):
    counters = json.loads(urllib.request.urlopen(f"{served.url}/counters").read())
    page = await device(f"{served.url}/fair")
    await page.route("**/counters", lambda route: route.fulfill(json=counters))
    measure = """(chart) => {
        const [band, bar] = [".usual", ".seen"].map((part) => chart.querySelector(part).getBBox());
        return bar.y < band.y - 0.01 || bar.y > band.y + band.height + 0.01;
    }"""
    for doubles, rolls, rare in ((125, 600, False), (75, 600, False), (135, 600, True), (65, 600, True), (6, 6, True)):
        counters |= {"doubles": doubles, "rolls": rolls}
        await page.reload()
        card = page.locator(".card", has_text="doubles came")
        await expect(card).to_contain_text("That is rare" if rare else "That is ordinary")
        assert await card.locator(".chart").evaluate(measure) == rare
        assert bool(re.search("[▲▼]", await card.inner_text())) == rare


@pytest.mark.slow
async def test_a_hundred_thousand_rolls_show_progress_while_the_page_keeps_drawing(device, served, tmp_path):
    roller = sealed.roller(uuid_bytes(PLAIN["gameId"]), *map(bytes.fromhex, [PLAIN["seed"], *PLAIN["contributions"]]))
    rolls = [{"index": n, "dice": roller.roll(n), "kind": "turn"} for n in range(100_000)]
    (tmp_path / "long.json").write_text(json.dumps(PLAIN | {"rolls": rolls}))
    page = await device(f"{served.url}/verify")
    await page.evaluate(WATCH_PROGRESS)
    await page.locator("input[type=file]").set_input_files(tmp_path / "long.json")
    await expect(page.locator("[data-verdict=verified]")).to_contain_text("100,000 rolls", timeout=120_000)
    assert await page.evaluate("shown.size") > 5


def test_both_languages_have_every_string_that_the_pages_ask_for():
    english, turkish = (
        {
            key: text
            for path in STATIC.glob(f"strings/*{code}.json")
            for key, text in json.loads(path.read_text()).items()
        }
        for code in ("en", "tr")
    )
    assert {key: set(re.findall(r"{\w+}", text)) for key, text in english.items()} == {
        key: set(re.findall(r"{\w+}", text)) for key, text in turkish.items()
    }
    asked = {key for path in STATIC.rglob("*.js") for key in re.findall(r'say\("(\w+)"', path.read_text())}
    assert len(asked) > 50 and asked <= english.keys()
