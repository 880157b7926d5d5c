"""HOUSE/#ticket=JWT, on the house's own pages."""

import asyncio
import re
import time
from datetime import UTC, datetime, timedelta

import pytest
from playwright.async_api import expect

import fairdice_client as fairdice
from fairdice_client.site import Site
from fairdice_web.site import pages
from tests.support.browsing import AUTOPLAY, assert_accessible
from tests.support.network import SECRET, Embedded, ticket

QUICK = {"rules": {"referee": "backgammon", "variant": "hypergammon", "matchLength": 1}}


@pytest.fixture
async def site(tmp_path):
    async with Embedded(tmp_path / "house", ticket_secret=SECRET, pages=pages(guests=False)) as house:
        house.link = lambda **claims: f"{house.url}/#ticket={ticket(**{'settings': QUICK} | claims)}"
        yield house


def expire_tickets(house, monkeypatch):
    monkeypatch.setattr(house.server.tickets, "_now", lambda: time.time() + 600)


@pytest.mark.slow
async def test_a_seat_and_a_spectator_outlive_their_tickets(site, device, monkeypatch):
    ada, bo = [await device(site.link(sub=name)) for name in ("ada", "bo")]
    spectator = await device(site.link(role="spectator"))
    for page, place in ((ada, "seat"), (bo, "seat"), (spectator, "watch")):
        await page.wait_for_selector(".board")
        assert re.fullmatch(rf"{site.url}/#{place}=[0-9a-f-]+", page.url)

    address = ada.url
    await ada.goto(site.link(jti="later"))
    await expect(ada).to_have_url(address)
    expire_tickets(site, monkeypatch)
    for page in (ada, spectator):
        await page.reload()
        await page.wait_for_selector(".board")

    bookmark = await ada.context.new_page()
    await bookmark.goto(address)
    await bookmark.click("[data-problem=locked] .primary")
    await ada.click("[data-problem=lock_lost] .primary")
    for page in (ada, bo):
        await page.evaluate(AUTOPLAY)
    for page in (ada, bo, spectator):
        await expect(page.locator(".outcome [data-verdict=verified]")).to_be_visible()
    assert not await ada.get_by_text("Back to the lobby").count()


@pytest.mark.slow
async def test_a_second_device_asks_before_it_takes_the_seat(site, device):
    phone, bo = [await device(site.link(sub=name)) for name in ("ada", "bo")]
    await phone.wait_for_selector(".dice .die")
    laptop = await device(site.link())
    await expect(laptop.locator("[data-problem=seat_taken]")).to_contain_text("will be disconnected")
    assert "ticket" not in laptop.url
    await assert_accessible(laptop)
    await laptop.reload()
    await expect(laptop.locator("[data-problem=seat_taken]")).to_be_visible()
    await expect(phone.locator(".board")).to_be_visible()

    await laptop.get_by_text("Move my seat here").click()
    await phone.click("[data-problem=replaced] .primary")
    await expect(laptop.locator("[data-problem=replaced]")).to_be_visible()
    await phone.wait_for_selector(".board")
    await phone.reload()
    for page in (phone, bo):
        await page.evaluate(AUTOPLAY)
    await expect(phone.locator(".outcome [data-verdict=verified]")).to_contain_text("moved here from another device")
    await expect(bo.locator(".outcome [data-verdict=verified]")).not_to_contain_text("another device")


async def test_a_ticket_that_is_refused_leaves_the_address_bar_too(site, device):
    page = await device(site.link(key=SECRET[::-1]))
    for link, detail in ((None, "Signature"), (f"{site.url}/#ticket=half.of", "whole"), (site.link(sub="eve"), "sub")):
        if link:
            await page.goto(link)
        await expect(page.locator("[data-problem=bad_ticket]")).to_contain_text(detail)
        assert page.url == f"{site.url}/#" and not await page.locator("main a").count()


async def test_a_table_that_the_site_opened_waits_with_its_clocks_still(site, device):
    back_end = Site(site.url, "https://site.test", SECRET)
    link = f"{site.url}/#ticket={back_end.ticket('final', 'bo')}"
    bo = await device(link, timezone_id="UTC")
    await expect(bo.locator("[data-problem=unknown_table]")).to_contain_text("has not been opened")

    start_by = (datetime.now(UTC) + timedelta(days=2)).replace(hour=20, minute=30)
    terms = {"names": ["Ada", "Bo"], "settings": QUICK, "start_by": start_by}
    await asyncio.to_thread(back_end.open, "final", ["ada", "bo"], **terms)
    await bo.reload()
    due = rf"If Ada has not come by {start_by:%b} {start_by.day}, {start_by.year}\D+8:30\sPM, Ada forfeits"
    await expect(bo.locator(".start")).to_contain_text(re.compile(due))
    await expect(bo.locator(".clock")).to_have_text(["2:00", "2:00"])
    assert not await bo.locator(".on-turn").count()

    async with fairdice.enter(site.url, back_end.ticket("final", "ada")):
        await bo.wait_for_selector(".dice .die")
    await expect(bo.locator(".away")).to_be_visible()  # Once it has begun, being away stops nothing.
    await expect(bo.locator(".on-turn .clock:not(.held)")).to_be_visible()
    assert not await bo.locator(".start").count()


@pytest.mark.slow
async def test_the_player_who_came_sees_the_other_forfeit(site, device):
    timing = {"delayMs": 2500, "reserveMs": 0, "joinMs": 1000}
    ada = await device(site.link(settings=QUICK | {"timing": timing}, names=["Ada", "Bo"]))
    await expect(ada.locator(".result h2")).to_have_text("Ada wins by forfeit")
    await expect(ada.locator(".outcome [data-verdict=verified]")).to_have_text("No dice were rolled")


@pytest.mark.slow
async def test_a_scenes_ticket_opens_the_scene(site, device, monkeypatch):
    scene = {"settings": None, "scene": {"name": "cave", "beacon": "none"}, "players": ["gm", "ada"]}
    master = await device(site.link(role="master", sub=None, **scene))
    await expect(master.locator(".scene h1")).to_have_text("cave")
    player, spectator = [await device(site.link(role=role, **scene)) for role in ("seat", "spectator")]
    for page, place in ((master, "seat"), (player, "seat"), (spectator, "watch")):
        await page.wait_for_selector(".scene")
        assert re.fullmatch(rf"{site.url}/scene#{place}=[0-9a-f-]+", page.url)
        assert not await page.get_by_text("Link for spectators").count()  # It would need a ticket.

    laptop = await device(site.link(**scene))
    await laptop.click("[data-problem=seat_taken] .primary")
    await player.wait_for_selector("[data-problem=replaced]")
    await laptop.wait_for_selector(".scene")
    expire_tickets(site, monkeypatch)
    for page in (master, laptop, spectator):
        await page.reload()
        await page.wait_for_selector(".scene")
    await laptop.locator("[name=expression]").first.fill("1d1+41")
    await laptop.keyboard.press("Enter")
    for page in (master, laptop, spectator):
        await expect(page.locator(".total").first).to_have_text("42")


@pytest.mark.slow
async def test_a_player_who_looked_in_on_a_phone_is_sent_back_to_it(site, device):
    phone = await device(site.link(), viewport={"width": 390, "height": 844})
    await expect(phone.locator(".start")).to_contain_text("has not come by")
    laptop = await device(site.link())
    await laptop.get_by_text("Move my seat here").click()
    await expect(laptop.locator("[data-problem=secret_elsewhere]")).to_contain_text("open the match there")
    await phone.reload()
    await device(site.link(sub="bo"))
    await phone.wait_for_selector(".dice .die")
    await laptop.get_by_text("Try again").click()
    await laptop.get_by_text("Move my seat here").click()
    await laptop.wait_for_selector(".dice .die")
