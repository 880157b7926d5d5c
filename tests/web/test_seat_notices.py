"""Tags and rematch offers, which a seat in the browser asks a real house for."""

import asyncio
import json

import pytest
from playwright.async_api import expect

import fairdice_client as fairdice
from tests.support.browsing import start
from tests.support.network import eventually
from tests.web.node import in_node


async def test_the_latest_tag_goes_in_each_later_opening_and_in_no_entry(device, site):
    page = await device(f"{site.url}/fair")
    tags, openings = [], []

    def listen(socket):
        socket.on("framereceived", lambda text: '"type":"tag"' in text and tags.append(json.loads(text)["tag"]))
        socket.on("framesent", lambda text: '"version"' in text and openings.append(json.loads(text)))

    page.on("websocket", listen)
    sit = """async () => {
        const {create, browserWitness} = await import("/static/fairdice.js");
        window.seat = await (await create(location.origin, {}, {witness: browserWitness("seat")})).open();
        return seat.invitation();
    }"""
    async with fairdice.join(await page.evaluate(sit)) as other:
        await page.evaluate("seat.roll()")
        await other.expect(0)
        await page.evaluate("seat.reconnect()")
        await eventually(lambda: len(openings) == 2)
        await page.reload()
        await page.evaluate(sit)
    first, reconnected, reloaded = (opening.get("tag") for opening in openings)
    assert first is None and tags.index(reloaded) >= tags.index(reconnected) > 0
    entries = await page.evaluate("JSON.stringify(seat.entries)")
    assert not any(tag in entries for tag in tags)


async def test_a_seat_can_stay_at_a_closed_table_and_its_witness_does_not_grow(site):
    body = """(async () => {
        const entries = [], options = {witness: m.memoryWitness(entries), stayAfterClose: true};
        let first = await (await m.create(given, {}, options)).open();
        const second = await (await m.join(await first.invitation(), {stayAfterClose: true})).open();
        await Promise.all([second.leave(), first.result()]);
        const length = entries.length;
        first.close();
        await second.until(() => !second.presence[0]);
        const again = await m.rematch(second), waiting = again.open().catch(() => {});
        first = await (await m.resume(options)).open();
        await first.until(() => first.offered[1]);
        await second.until(() => second.presence[0]);
        again.close();
        await first.until(() => !first.offered[1]);
        const state = [entries.length - length, first.failure ?? null, first.presence];
        [first, second].forEach((seat) => seat.close());
        return state;
    })()"""
    assert await asyncio.to_thread(in_node, "fairdice.js", body, site.url) == [0, None, [True, True]]


@pytest.mark.slow
async def test_a_rematch_offer_is_shown_and_so_is_leaving(device, site):
    host = await device(site.url)
    guest = await device(await start(host, "friend", name="Ann", game="dice"))
    await guest.locator("input[name=name]").fill("Bo")
    await guest.locator("[data-action=join]").click()
    host.once("dialog", lambda question: question.accept())
    await host.locator("[data-action=stop]").click()
    await guest.wait_for_selector(".result")
    await guest.set_viewport_size({"width": 320, "height": 568})
    await guest.locator(".history").scroll_into_view_if_needed()
    await host.locator("[data-action=rematch]").click()
    await expect(guest.locator(".rematch-offer")).to_have_text("Ann offers a rematch.")
    await expect(guest.locator(".rematch-offer")).to_be_in_viewport()
    await expect(host.locator(".rematch-offer")).to_be_hidden()
    table = guest.url
    await guest.goto(f"{site.url}/#")
    await expect(host.locator(".rematch-offer")).to_have_text("Bo has left the table.")
    await guest.goto(table)
    await expect(guest.locator(".rematch-offer")).to_have_text("Ann offers a rematch.")
    await guest.locator("[data-action=rematch]").click()
    await expect(host.locator("[data-action=roll]")).to_be_visible()
    for page in (host, guest):
        await expect(page.locator(".rematch-offer")).to_be_hidden()
