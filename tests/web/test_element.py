"""<fairdice-board> on a site's own page, at another origin than the house's."""

import json
import time
from types import SimpleNamespace

import pytest
from playwright.async_api import expect

from fairdice_web.site import pages
from tests.support.browsing import AUTOPLAY, assert_accessible
from tests.support.network import SECRET, Embedded, ticket
from tests.web.host_site import host_site

QUICK = {"rules": {"referee": "backgammon", "variant": "hypergammon", "matchLength": 1}}
NAMES = ["Ada <b>", "Bo"]
LISTEN = """window.told = [];
for (const name of ["turn", "result", "error"])
    addEventListener(`fairdice-${name}`, ({target, detail}) => told.push([target.id, name, detail]));"""
HOSTILE = """html { font-size: 62.5%; }
* { color: lime !important; font: italic 900 41px/3 cursive !important; letter-spacing: 9px !important;
    text-transform: uppercase !important; white-space: pre !important; direction: rtl !important;
    text-align: right !important; fill: red !important; stroke: red !important; text-indent: 4em !important; }
:root { --ink: red; --card: red; --paper: red; --accent: red; --above: 900px; --height: 1px; --body: red; }
button, svg, h1, h2, p, dialog, .board, .match, .player, .card { display: none !important; }"""
LOOKS = """(board) => [...board.shadowRoot.querySelectorAll(".match *")].map((one) => {
    const style = getComputedStyle(one);
    return [...style].filter((name) => !name.startsWith("--")).map((name) => style.getPropertyValue(name)).join();
})"""


def seat(sub, **claims):
    return ticket(**{"sub": sub, "settings": QUICK, "names": NAMES} | claims)


@pytest.fixture
async def club(tmp_path, device):
    """`club.page(id=ticket, …)` opens a page with those boards, under a policy that allows no inline style."""
    (folder := tmp_path / "site").mkdir()
    with host_site(folder) as url:
        async with Embedded(tmp_path / "house", ticket_secret=SECRET, origins=(url,), pages=pages()) as house:

            async def page(*, lang="en", options=None, **tickets):
                policy = f"default-src 'self'; script-src 'self' {house.url}; connect-src ws{house.url[4:]}"
                boards = "".join(
                    f'<fairdice-board id="{name}" house="{house.url}" ticket="{text}"></fairdice-board>'
                    for name, text in tickets.items()
                )
                (folder / "listen.js").write_text(LISTEN)
                (folder / "hostile.css").write_text(HOSTILE)
                (folder / "index.html").write_text(
                    f'<!doctype html><html lang="{lang}"><meta http-equiv="Content-Security-Policy" content="{policy}">'
                    '<meta name="viewport" content="width=device-width"><title>Club</title>'
                    '<script src="listen.js"></script>'
                    f'<script type="module" src="{house.url}/static/board.js"></script>'
                    f"<main>{boards}</main>"
                )
                return await device(url, house.url, **options or {})

            yield SimpleNamespace(page=page, house=house, url=url)


async def told(page, board, name):
    return [detail for *which, detail in await page.evaluate("told") if which == [board, name]]


async def test_two_boards_on_one_page_play_a_match_and_tell_of_it(club):
    page = await club.page(ada=seat("ada"), bo=seat("bo"))
    await expect(page.locator("#bo .player bdi")).to_have_text(NAMES)
    await page.evaluate(AUTOPLAY)
    await expect(page.locator(".outcome [data-verdict=verified]")).to_have_count(2)

    ((result,), (theirs,)) = [await told(page, board, "result") for board in ("ada", "bo")]
    winner = result["winner"]
    assert theirs == result | {"seat": 1} and result["score"][winner] > result["score"][1 - winner]
    assert [result[key] for key in ("verdict", "reason", "seat", "names")] == ["verified", "played", 0, NAMES]
    await expect(page.locator("#ada .result h2")).to_contain_text(f"{NAMES[winner]} wins")
    *turns, last = await told(page, "ada", "turn")
    assert last == {"seats": [], "names": [], "yours": False}
    assert {json.dumps(list(turn.values())) for turn in turns} == {'[[0], ["Ada <b>"], true]', '[[1], ["Bo"], false]'}
    # Nothing leads to a lobby, or to a link that needs a ticket, and the page itself is left alone.
    links = await page.locator("#ada a").evaluate_all("(all) => all.map((one) => one.href)")
    assert links == [f"{club.house.url}/verify"] and not await page.locator("[data-action=rematch], .copy").count()
    assert (await page.title(), page.url) == ("Club", f"{club.url}/")


@pytest.mark.slow
async def test_a_sites_styles_reach_it_only_through_its_properties(club):
    slow = {"settings": QUICK | {"timing": {"delayMs": 86_400_000, "reserveMs": 0}}}  # So the clocks keep their width.
    page = await club.page(ada=seat("ada", **slow), bo=seat("bo", **slow), lang="tr-TR")
    await page.wait_for_selector(".spot.source")
    await expect(page.locator("#ada .terms")).to_contain_text("Tek oyun")
    await assert_accessible(page)
    before = await page.locator("#ada").evaluate(LOOKS)
    await page.add_style_tag(url="hostile.css")
    assert await page.evaluate("getComputedStyle(ada).color") == "rgb(0, 255, 0)"
    assert len(before) > 100 and await page.locator("#ada").evaluate(LOOKS) == before

    await page.evaluate("ada.style.cssText = '--fairdice-felt: navy; --fairdice-text: teal; color-scheme: dark'")
    await expect(page.locator("#ada .felt").first).to_have_css("fill", "rgb(0, 0, 128)")
    await expect(page.locator("#ada .player").first).to_have_css("color", "rgb(0, 128, 128)")
    await expect(page.locator("#ada .seal")).to_have_css("background-color", "rgb(31, 37, 34)")
    await expect(page.locator("#bo .seal")).to_have_css("background-color", "rgb(255, 252, 245)")


@pytest.mark.slow
async def test_it_follows_its_attributes_and_its_place_in_the_page(club):
    page = await club.page(ada=seat("ada", exp=int(time.time()) - 600), bo=seat("bo"))
    await expect(page.locator("#ada [data-problem=bad_ticket]")).to_contain_text("expired")
    assert [error["code"] for error in await told(page, "ada", "error")] == ["bad_ticket"]
    await page.evaluate("(text) => { ada.ticket = text; }", seat("ada"))
    await page.wait_for_selector("#ada .board")

    # A later ticket changes nothing, and the board can be moved.
    await page.evaluate("(text) => { window.first = ada.client; ada.ticket = text; }", seat("ada", jti="later"))
    await page.wait_for_selector(".spot.source")
    await page.click("#ada .seal")
    assert await page.evaluate("ada.client === first && !first.failure")
    await page.evaluate("bo.after(ada)")
    await page.wait_for_selector("#ada .board")
    assert await page.evaluate("ada.client !== first && first.failure.code") == "closed"

    # A second board for one seat is like a second tab.
    await page.evaluate("ada.after(Object.assign(ada.cloneNode(), {id: 'twin'}))")
    await page.click("#twin [data-problem=locked] .primary")
    await page.wait_for_selector("#ada [data-problem=lock_lost]")
    await page.wait_for_selector("#twin .board")
    await page.evaluate("twin.remove()")
    await expect(page.locator("#bo .away")).to_be_visible()

    await page.evaluate("(text) => { ada.ticket = text; }", seat("ada", table="next", names=["Ada", "Cy"], settings={}))
    await page.wait_for_function("() => ada.client?.checker.table?.settings.rules.referee === 'dice'")
    await page.evaluate("ada.house = 'dice.example.com'")
    await expect(page.locator("#ada [data-problem]")).to_contain_text("must be an address")
    await page.evaluate("ada.removeAttribute('ticket')")
    await expect(page.locator("#ada .fairdice")).to_be_empty()


@pytest.mark.slow
async def test_it_says_why_a_house_is_not_used(club):
    page = await club.page()
    add = """(attributes) => {
        const board = document.createElement("fairdice-board");
        for (const pair of Object.entries(attributes)) board.setAttribute(...pair);
        document.body.replaceChildren(board);
    }"""
    await page.evaluate(add, {"house": club.house.url, "ticket": seat("ada"), "house-key": "ab" * 32})
    await expect(page.locator("[data-problem=untrusted_house]")).to_be_visible()
    assert not await page.locator("button").count()
    club.house.config["origins"] = ()
    await club.house.restart()
    await page.evaluate(add, {"house": club.house.url, "ticket": seat("bo")})
    await expect(page.get_by_role("alert")).to_contain_text(f"does not allow pages from {club.url}")


@pytest.mark.slow
async def test_a_house_that_is_caught_gives_no_winner(club, monkeypatch):
    honest = club.house.server.tickets.check
    monkeypatch.setattr(club.house.server.tickets, "check", lambda text: honest(seat("ada", players=["ada", "eve"])))
    page = await club.page(ada=seat("ada"))
    await expect(page.locator("[data-verdict=invalid]")).to_have_attribute("data-code", "seats_swapped")
    (result,) = await told(page, "ada", "result")
    assert [result[key] for key in ("verdict", "winner", "reason")] == ["invalid", None, None]
    assert await told(page, "ada", "error") == []
