"""The computer's levels, and the house's review in the replay viewer."""

import pytest
from playwright.async_api import expect

from tests.support.browsing import AUTOPLAY, start
from tests.support.engines import use_engine
from tests.web.test_doubting import PHONE, assert_fits


@pytest.fixture
def engine(monkeypatch):
    return use_engine(monkeypatch)


@pytest.mark.slow
async def test_a_match_against_a_level_and_the_houses_review_of_it(engine, device, served):
    page = await device(served.url, **PHONE)
    await page.locator("[name=level]").select_option("expert")
    await start(page, "computer", name="Ada", game="backgammon")
    await page.evaluate(AUTOPLAY)
    link = await page.locator("[data-action=replay]").get_attribute("href", timeout=200_000)
    await page.goto(link)
    await expect(page.locator(".replay")).to_contain_text("Computer (Expert)")
    await page.get_by_role("button", name="Review this match").click()
    card = page.locator(".review")
    await expect(card.get_by_role("status")).to_contain_text("the dice gave", timeout=200_000)
    await expect(card).to_contain_text("Your device cannot check this")
    worst = card.locator("li").first
    said = await worst.locator("p").inner_text()
    await worst.get_by_role("button").click()
    await expect(page.locator(".opinion")).to_contain_text(said)
    await expect(page.locator(".replay-said")).to_contain_text("Ada")
    await assert_fits(page)
