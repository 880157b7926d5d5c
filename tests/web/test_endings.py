"""What the page says of a seat's time, and of a table that a forfeit ends."""

import asyncio
import re
import time

import pytest
from playwright.async_api import expect

import fairdice_client as fairdice
from fairdice_client import Settings, Timing, preset
from fairdice_protocol.table import actions, commands
from fairdice_web.site import STATIC, pages
from tests.support.network import Embedded
from tests.support.tables import Bench
from tests.web.node import in_node

GAPS = """Promise.all(given.map(async ({events, seat, sent, language}) => {
    const {tableId, houseKey} = JSON.parse(events[0]);
    const opening = {type: seat === null ? "watch" : "enter", takeOver: true};
    const checker = new m.Checker({opening, seat});
    await checker.take({type: "hello", houseKey, successions: []});
    await checker.take({type: "welcome", tableId, seat, length: events.length});
    for (const event of events) {
        if (sent && JSON.parse(event).type === "halted") await checker.take({type: "sent", command: sent});
        await checker.take({type: "saw", event});
    }
    const gap = checker.gap();
    return gap ? (await import(language)).explain(gap) : "verified";
}))"""


@pytest.mark.parametrize(("scheme", "secret"), [("blind", {"link": "00"}), ("sealed", {"type": "contribute"})])
def test_only_the_seat_that_wins_by_the_forfeit_is_told_verified(scheme, secret):
    def ended(cause):
        """North has given its secret, and South's is awaited."""
        bench = Bench(scheme=scheme)
        if scheme == "blind":
            bench.give_all().ask(0)
        else:
            for seat in (0, 1, 0):
                bench.give(seat)
        bench.dealer.halt(cause, bench.table.deadline)
        return {"events": bench.record().events, "language": (STATIC / "ui/language.js").as_uri()}

    timeout, aborted = ended("deadline"), ended("operator")
    cases = [
        timeout | {"seat": 0, "sent": secret},
        timeout | {"seat": 1, "sent": secret},
        timeout | {"seat": None},
        aborted | {"seat": 0, "sent": secret},
    ]
    gave = "{} sent a secret for the next roll, and no dice came of it. ".format
    charged = "The server charged South with a forfeit for running out of time."
    assert in_node("core/checker.js", GAPS, cases) == [
        "verified",
        gave("South") + charged,
        gave("North") + charged,
        gave("North") + "The game ended with no score, and nobody was charged.",
    ]


def test_a_seat_that_leads_and_forfeits_keeps_its_own_points():
    bench = Bench(names=("Ann", "Bob"), rules=preset("backgammon", 0, games=9, jacoby=False))
    while bench.match.score[0] < 6:
        if bench.give_all().table.waiting == (0,):
            bench.take_turn()
        else:
            bench.act(actions.Resign(3)).act(actions.Accept())
    bench.give_all().send(0, commands.Leave)
    assert bench.match.score == (6, 3)
    body = """(async ([first, ...rest]) => {
        const table = new (await import(given.table)).Table(JSON.parse(first), first);
        for (const line of rest) await table.apply(JSON.parse(line), line);
        return m.outcome(table, table.closed);
    })(given.events)"""
    given = {"events": bench.record().events, "table": (STATIC / "core/table.js").as_uri()}
    assert in_node("ui/story.js", body, given) == [
        "Bob wins by forfeit",
        "Ann left, and forfeits. The score, counting the forfeit: Ann 6, Bob 3.",
    ]


@pytest.mark.slow
async def test_the_page_keeps_the_houses_time_and_wins_a_blind_table_by_forfeit(device, tmp_path):
    settings = Settings(scheme="blind", timing=Timing(delay_ms=3_600_000, reserve_ms=0))
    async with (
        Embedded(tmp_path / "house", pages=pages()) as house,
        fairdice.create(house.url, settings, name="Ann") as ann,
    ):
        page = await device(ann.invitation)
        await page.fill("[name=name]", "Bob")
        await page.click("[data-action=join]")
        await asyncio.gather(ann.roll(), page.click("[data-action=allow]"))
        await page.click("[data-action=roll]")
        await expect(page.locator(".prompt")).to_have_text("Waiting for Ann…")
        await page.clock.set_system_time(time.time() + 20 * 60)
        await page.reload()
        await expect(page.locator(".on-turn .clock")).to_have_text(re.compile(r"^59:\d\d$"))
        await house.stop()
        await expect(page.locator(".on-turn .clock.held")).to_be_visible()
        await house.start()
        await expect(page.locator(".on-turn .clock:not(.held)")).to_have_text(re.compile(r"^59:\d\d$"))
        await ann.leave()
        await expect(page.locator(".outcome h2")).to_have_text(["Bob wins by forfeit", "Every roll checked"])
        await page.get_by_text("Back to the lobby").click()
        await expect(page.locator(".shelf")).to_contain_text(re.compile("You won by forfeit.*Checked"))
