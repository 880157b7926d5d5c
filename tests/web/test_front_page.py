"""The front page and the screens before a match, as a player meets them."""

import asyncio
import re
from contextlib import AsyncExitStack

import pytest
from playwright.async_api import expect

import fairdice_client as fairdice
from fairdice_client import Settings, Timing
from fairdice_web.site import STATIC, pages
from tests.support.browsing import assert_accessible, start
from tests.support.network import SECRET, Embedded, eventually
from tests.web.node import in_node

SMALL_PHONE = {"viewport": {"width": 320, "height": 568}, "has_touch": True, "is_mobile": True}
SET_HIDDEN = """(value) => {
    Object.defineProperty(document, "hidden", {value, configurable: true});
    document.dispatchEvent(new Event("visibilitychange", {bubbles: true}));
}"""


def test_clocks_and_the_computer_are_named_in_words():
    body = """(async () => {
        const {language, nameOr} = await import(given.language);
        return ["en", "tr"].map((code) => (language(code), [
            ...given.timings.map((timing) => m.termsOf({rules: {}, scheme: "sealed", timing}).split(" · ").at(-1)),
            nameOr("Computer", 1),
        ]));
    })()"""
    timings = [{"delayMs": 86_400_000, "reserveMs": 0}, {"delayMs": 12_000, "reserveMs": 630_000}]
    assert in_node("ui/terms.js", body, {"timings": timings, "language": (STATIC / "ui/language.js").as_uri()}) == [
        ["1 day a turn", "12 seconds a turn, and 10 minutes 30 seconds in reserve", "Computer"],
        ["Hamle başına 1 gün", "Hamle başına 12 saniye, yedek süre 10 dakika 30 saniye", "Bilgisayar"],
    ]


async def test_the_form_survives_a_change_of_language_and_quick_match_shows_it(device, site):
    page = await device(site.url, **SMALL_PHONE)
    await expect(page.locator("form .primary")).to_be_in_viewport(ratio=1)
    await page.locator("[name=opponent][value=anyone]").check()
    await page.locator("[name=scheme][value=blind]").check()
    for name, value in {"game": "tavla", "length": "7", "clock": "slow"}.items():
        await page.locator(f"[name={name}]").select_option(value)
    for _ in ("en", "tr"):
        for box in [await link.bounding_box() for link in await page.locator("header :is(a, button)").all()]:
            assert box["height"] >= 44 and box["width"] >= 40 and box["x"] + box["width"] <= 320
        await page.locator("header [lang]").click()
        await expect(page.locator("[name=clock]")).to_have_value("slow")
    await page.locator("form .primary").click()
    await expect(page.locator(".note")).to_have_text("Tavla · First to 7 points · Blind dice · 1 day a turn")


@pytest.mark.slow
async def test_the_list_follows_an_invitation_to_its_end(device, site):
    page = await device(site.url)
    await page.evaluate("() => { navigator.storage.persist = async () => (window.askedToPersist = true); }")
    invitation = await start(page, "friend")
    assert await page.evaluate("askedToPersist")
    await page.goto(f"{site.url}/#")
    open_matches, past = (page.locator("section", has_text=title) for title in ("In progress", "Past matches"))
    await expect(open_matches).to_contain_text("Not taken yet")
    joining = asyncio.create_task(fairdice.join(invitation, name="Bo").__aenter__())
    assert not (await asyncio.wait([joining], timeout=0.7))[0]  # The house holds any guest while the creator is away.
    await page.go_back()
    async with AsyncExitStack() as stack:
        seat = stack.push_async_exit(await joining)
        await seat.until(lambda: seat.game and seat.game.rolls)
        await page.goto(f"{site.url}/#")
        whose = "Your turn, with 2 minutes" if seat.table.waiting == (0,) else "(?!Your turn)"
        await expect(open_matches.locator("li")).to_contain_text(re.compile(f"^Bo{whose}"))
        await assert_accessible(page)
        await seat.leave()
    await expect(past).to_contain_text("You won by forfeit")
    await expect(open_matches).to_be_hidden()
    assert "Checked" not in await past.inner_text()  # Only the seat can say that, and it has not looked.
    page.once("dialog", lambda question: question.accept())
    await page.get_by_text("Forget").click()
    await expect(past).to_be_hidden()


@pytest.mark.slow
async def test_a_busy_device_is_not_told_that_its_new_match_is_in_another_tab(device, site):
    slow_locks = """() => {
        const {request} = LockManager.prototype;
        LockManager.prototype.request = async function (...given) {
            await new Promise((done) => setTimeout(done, 600));
            return request.apply(this, given);
        };
    }"""
    host = await device(site.url)
    await host.evaluate(slow_locks)
    guest = await device(await start(host, "friend"))
    await guest.evaluate(slow_locks)
    await guest.locator("[data-action=join]").click()
    await expect(guest.locator(".board")).to_be_visible()


@pytest.mark.slow
async def test_a_match_lost_on_time_is_listed_as_lost(device, site):
    async with fairdice.create(site.url, Settings(timing=Timing(delay_ms=3000))) as seat:
        page = await device(seat.invitation)
        await page.locator("[data-action=join]").click()
        await seat.roll()
        await page.wait_for_selector("[data-action=roll]")
        await page.goto("about:blank")
        await seat.result()
    await page.goto(site.url)
    await expect(page.locator("section", has_text="Past matches")).to_contain_text("You lost by forfeit")


@pytest.mark.slow
async def test_a_match_begins_only_once_its_creator_can_see_it(device, site):
    host = await device(site.url)
    invitation = await start(host, "friend", name="Ann")
    async with fairdice.watch(site.url, re.search("table=([^&]+)", invitation)[1]) as spectator:
        await host.evaluate(SET_HIDDEN, True)
        await eventually(lambda: not spectator.presence[0])
        guest = await device(invitation)
        await guest.locator("[data-action=join]").click()
        await expect(guest.locator("h1")).to_have_text("Waiting for Ann…")
        assert len(spectator.table.players) == 1
    await host.evaluate(SET_HIDDEN, False)
    for page in (host, guest):
        await expect(page.locator(".board")).to_be_visible()


@pytest.mark.slow
async def test_a_guest_whom_the_house_holds_is_told_why_and_is_not_seated_out_of_sight(device, site):
    host = await device(site.url)
    invitation = await start(host, "friend")
    guest = await device(invitation)
    await guest.wait_for_selector("[data-action=join]")
    # The creator looks away just as the guest joins, before the guest's page has heard of it.
    await guest.evaluate("""() => {
        const {get} = Object.getOwnPropertyDescriptor(MessageEvent.prototype, "data");
        Object.defineProperty(MessageEvent.prototype, "data", {get() {
            return get.call(this).replace('"seats":[false,', '"seats":[true,');
        }});
    }""")
    async with fairdice.watch(site.url, re.search("table=([^&]+)", invitation)[1]) as spectator:
        await eventually(lambda: spectator.presence[0])
        await host.evaluate(SET_HIDDEN, True)
        await eventually(lambda: not spectator.presence[0])
        await guest.locator("[data-action=join]").click()
        await expect(guest.locator("h1")).to_have_text("Waiting for your friend…")
        await expect(guest.locator(".card")).to_contain_text("the match starts when they are back")
        await guest.evaluate(SET_HIDDEN, True)
        await host.evaluate(SET_HIDDEN, False)
        await eventually(lambda: spectator.presence[0])
        await asyncio.sleep(1)  # The house looks for the creator twice a second.
        assert len(spectator.table.players) == 1
    await guest.evaluate(SET_HIDDEN, False)
    for page in (host, guest):
        await expect(page.locator(".board")).to_be_visible()


@pytest.mark.slow
async def test_nothing_is_offered_to_guests_where_there_are_none(device, tmp_path):
    async with Embedded(tmp_path / "house", guests=False, ticket_secret=SECRET, pages=pages(guests=False)) as house:
        page = await device(house.url)
        for path in ("/", "/scene"):
            await page.goto(house.url + path)
            await expect(page.locator("main")).to_contain_text("admits only a site")
            assert await page.locator("form").count() == 0


@pytest.mark.slow
async def test_a_page_that_cannot_load_or_run_says_so(device, site):
    page = await device(f"{site.url}/fair")
    page = await (await page.context.browser.new_context()).new_page()  # Its script errors are meant.
    for handler, words in [
        (lambda route: route.fulfill(status=429), "could not be loaded"),
        (lambda route: route.fulfill(content_type="text/javascript", body="a newer syntax"), "cannot run"),
    ]:
        await page.route("**/static/*", handler)
        await page.goto(site.url)
        await expect(page.get_by_role("alert")).to_contain_text(words)
    await page.unroute_all()
    await page.add_init_script("delete Promise.withResolvers")
    for path in ("/", "/verify"):
        await page.goto(site.url + path)
        await expect(page.get_by_role("alert")).to_contain_text("cannot run")
