import asyncio
from contextlib import AsyncExitStack, suppress

import pytest
from playwright.async_api import expect

import fairdice_client as fairdice
from fairdice_client import FairdiceError, Settings, preset
from fairdice_client.bots.bot import Bot
from fairdice_server.dishonest.cheats import CHEATS
from fairdice_server.dishonest.house import DishonestHouse
from fairdice_web.site import pages
from tests.support.browsing import AUTOPLAY, assert_accessible, download, start
from tests.support.promises import PROMISES


async def meet(page, url, name, scheme, stack):
    """Puts the page in the seat that the cheat is aimed at, and gives the other, if it gets that far."""
    if name == "swap-seats":
        seat = await stack.enter_async_context(
            fairdice.create(url, Settings(scheme=scheme, rules=preset("hypergammon", 1)))
        )
        await page.goto(seat.invitation)
        await page.locator("[data-action=join]").click()
        return seat
    await page.goto(url)
    await start(page, "anyone", scheme=scheme)
    await page.wait_for_selector(".note:text('One game'), [data-verdict]")
    return await stack.enter_async_context(fairdice.match(url, Settings(scheme=scheme, rules=preset("hypergammon", 1))))


@pytest.mark.parametrize("scheme", ["sealed", "blind"])
async def test_the_page_catches_each_cheat_that_one_seat_can_see(device, cli, tmp_path, scheme):
    for name, code in [(row[0], row[2]) for row in PROMISES if row[1] == scheme and row[0] != "split-log"]:
        async with DishonestHouse(CHEATS[name], pages=pages()) as house, AsyncExitStack() as stack:
            page = await device(house.url)
            if code == "house_silent":
                await page.clock.install()
            with suppress(FairdiceError):  # The other seat catches most of these too.
                seat = await meet(page, house.url, name, scheme, stack)
                opponent = asyncio.create_task(Bot().play(seat))
                stack.push_async_callback(asyncio.gather, opponent, return_exceptions=True)
                stack.callback(opponent.cancel)
            playing = await page.evaluate(AUTOPLAY)
            if code == "house_silent":
                await seat.until(lambda: seat.table.ending)  # noqa: B023
                await page.wait_for_selector(".history li:first-child:has-text('/off')")
                await page.evaluate(f"clearInterval({playing})")
                await page.clock.run_for(310_000)
            verdict = "incomplete" if code in ("secret_unanswered", "house_silent") else "invalid"
            await expect(page.locator("[data-verdict]"), name).to_have_attribute("data-code", code, timeout=30_000)
            await expect(page.locator("[role=alert][data-verdict]")).to_have_attribute("data-verdict", verdict)
            assert "Every roll checked" not in await page.locator("body").inner_text()
            if name == "change-die":
                await assert_accessible(page)
                await page.reload()
                assert (
                    cli("verify", await download(page, "Download the evidence", tmp_path), "--json").json["errorCode"]
                    == code
                )
            await page.context.close()
