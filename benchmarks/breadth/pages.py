"""Through the pages, in headless Chromium with an empty cache."""

import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from playwright.async_api import Page, async_playwright

from . import material
from .case import Case, Setting


@asynccontextmanager
async def _page() -> AsyncIterator[Page]:
    async with async_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        yield await browser.new_page(reduced_motion="reduce")


async def verify(setting: Setting, games: int) -> None:
    record = await material.record(setting, games)
    async with _page() as page:
        await page.goto(f"{setting.url}/verify")
        with setting.timed():
            await page.set_input_files("input[type=file]", record)
            await page.wait_for_selector("[data-verdict=verified]")


async def catch_up(setting: Setting, games: int) -> None:
    table = (await material.session(setting, games)).table
    async with _page() as page:
        with setting.timed():
            await page.goto(f"{setting.url}/#watch={table.id}")
            await page.wait_for_selector(".outcome [data-verdict=verified]")


CASES = [
    Case("Verify a record", "page", 3, "games", verify),
    Case("Catch up as a spectator", "page", 3, "games", catch_up),
]
