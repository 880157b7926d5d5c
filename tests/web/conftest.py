import pytest
from playwright.async_api import async_playwright, expect

from fairdice_web.site import pages
from tests.support.needs import program
from tests.support.network import Embedded

expect.set_options(timeout=30_000)
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP lan.test 127.0.0.1",
]


@pytest.fixture
async def site(tmp_path):
    """A house in this process, with its pages."""
    async with Embedded(tmp_path / "house", pages=pages()) as house:
        yield house


@pytest.fixture
async def device():
    """Opens a page on a new device. A script error, a breach of the policy or a request elsewhere fails the test."""
    faults = []
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=program("chromium"), args=FLAGS)

        async def open_page(url, house=None, **options):
            context = await browser.new_context(**{"reduced_motion": "reduce", **options})
            context.set_default_timeout(30_000)
            allowed = ("blob:", "data:", "file:", "/".join(url.split("/")[:3]), house or url)
            context.on("request", lambda request: request.url.startswith(allowed) or faults.append(request.url))
            context.on("weberror", lambda error: faults.append(error.error.stack))
            context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
            page = await context.new_page()
            await page.goto(url)
            return page

        yield open_page
        await browser.close()
    assert faults == []
