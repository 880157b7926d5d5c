"""What a person does on the scene page, on a phone."""

import pytest
from playwright.async_api import expect

from fairdice_server.testing.relay import Clock, Relay
from fairdice_web.site import pages
from tests.support.browsing import assert_accessible
from tests.support.network import Embedded

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True}
SMALL_PHONE = {"viewport": {"width": 320, "height": 568}, "has_touch": True}


@pytest.fixture
async def stage(tmp_path):
    clock = Clock()
    with Relay(clock) as relay:
        config = {"relays": (relay.url,), "beacon_key": relay.key, "clock": clock, "pages": pages()}
        async with Embedded(tmp_path / "house", **config) as house:
            house.relay, house.clock = relay, clock
            yield house


async def found(device, url, title="cave", beacon="none", name="", screen=PHONE):
    page = await device(f"{url}/scene", **screen)
    await page.fill("[name=scene]", title)
    await page.fill("[name=name]", name)
    await page.click("summary")
    await page.check(f"[name=beacon][value={beacon}]")
    await page.click("[data-action=found]")
    invitation = page.locator(".scroller").get_by_label("Invitation link")
    await expect(invitation).to_be_in_viewport()
    return page, await invitation.input_value()


async def join(device, invitation, name, screen=PHONE):
    page = await device(invitation, **screen)
    await page.fill("[name=name]", name)
    await page.click("[data-action=join]")
    await page.wait_for_selector(".scene")
    return page


async def press(page, action, tab=None):
    if tab:
        await page.click(f"[data-tab={tab}]")
    await page.locator(f"[data-action={action}]:visible").last.click()


async def confirm(page, **fields):
    """Fills in the dialog that is open, and sends it."""
    for name, value in fields.items():
        await page.locator(f"dialog [name={name}]").last.fill(value)
    await page.click("dialog [data-action=confirm]")
    await expect(page.locator("dialog")).to_have_count(0)


async def roll(page, how, expression, context=""):
    await page.click("[data-tab=table]")
    if await page.locator(f"[data-mode={how}]").count():
        await page.click(f"[data-mode={how}]")
    await page.fill(f"[data-form={how}] [name=expression]", expression)
    await page.fill(f"[data-form={how}] [name=context]", context)
    await page.click(f"[data-action={how}]")
    await page.wait_for_selector(f"[data-form={how}][aria-busy=false]", state="attached")


async def assert_fits(page):
    """Nothing scrolls sideways, and axe finds nothing grave."""
    wide = "[...document.querySelectorAll('html, dialog, [data-panel], .scroller')]"
    assert await page.evaluate(f"{wide}.filter((one) => one.scrollWidth > one.clientWidth).length") == 0
    await assert_accessible(page)
