"""A site's tickets, in the JavaScript module and in the example site."""

import asyncio
import json
import socket
import subprocess
import uuid

import msgspec
import pytest
from playwright.async_api import expect

import fairdice_client as fairdice
from fairdice_client.tickets import agreement_in
from fairdice_protocol.log.errors import Code
from fairdice_web.site import strings
from tests.support.needs import ROOT, program
from tests.support.network import SECRET, Embedded, Process, eventually, ticket
from tests.web.node import in_node

HOSTED = {"rules": {"referee": "dice", "turns": "host"}}


@pytest.fixture
async def site(tmp_path):
    async with Embedded(tmp_path / "house", ticket_secret=SECRET) as house:
        yield house


def run(body, **given):
    """In a thread, since the house is in this one. `code` gives a promise's error code."""
    code = "const code = (promise) => promise.then(() => null, (error) => error.code ?? error.stack);"
    return asyncio.to_thread(in_node, "fairdice.js", f"(async () => {{ {code} {body} }})()", given)


async def test_it_reads_a_ticket_as_python_does():
    own = str(uuid.uuid4()).upper()
    good = [
        ticket(),
        ticket(table=0, players=[2**63 + 1, own], sub=own),
        ticket(iss="şans", table="ü?>~", players=[7, "ğ"], sub="7", settings={"scheme": "blind", "app": {"1": {}}}),
        ticket(role="spectator", settings={"rules": {"referee": "backgammon", "matchLength": 3}}),
    ]
    bad = ["", "a.b.c", ticket(sub="eve"), ticket(role="host", settings=HOSTED), ticket(scene={"name": "cave"})]
    read, refused = await run(
        """const enter = (text) => m.enter("http://127.0.0.1:1", text);
        return [await Promise.all(given.good.map(async (text) => (await enter(text)).checker.intended)),
            await Promise.all(given.bad.map((text) => code(enter(text))))];""",
        good=good,
        bad=bad,
    )
    for text, ours in zip(good, read, strict=True):
        theirs = agreement_in("http://127.0.0.1:1", text, ("seat", "spectator"), kind="table")
        assert msgspec.convert(ours | {"opening": msgspec.to_builtins(theirs.opening)}, type(theirs)) == theirs
    assert refused == ["bad_ticket"] * len(bad)


async def test_a_hosted_table_through_a_later_ticket_and_a_passing_limit(site, cli, tmp_path):
    playing = asyncio.create_task(
        run(
            """const entries = [], limits = [];
            class Limited extends WebSocket {
                send(text) {
                    const refusal = text.includes('"enter"') && limits.pop();
                    if (!refusal) return super.send(text);
                    this.onmessage({data: JSON.stringify({type: "error", code: refusal, message: ""})});
                }
            }
            const enter = async (text) =>
                (await m.enter(given.url, text, {witness: m.memoryWitness(entries), WebSocket: Limited})).open();
            const first = await enter(given.seat);
            await first.expect(0);
            const refusals = [first.mayAct, await code(first.roll()), await code(first.stop())];
            first.close();
            refusals.push(await code(enter(given.other)));
            limits.push("rate_limited", "too_many_connections");
            const seat = await enter(given.later), spectator = await (await m.enter(given.url, given.spectator)).open();
            const {verdict, record} = await seat.result();
            const again = await m.verify(JSON.stringify(record));
            const verdicts = [verdict, again.verdict, (await spectator.result()).verdict];
            return {refusals, verdicts, record, entries};""",
            url=site.url,
            seat=ticket(settings=HOSTED),
            later=ticket(settings=HOSTED, jti="later"),
            other=ticket(settings=HOSTED, table="another"),
            spectator=ticket(settings=HOSTED, role="spectator"),
        )
    )
    async with (
        fairdice.host(site.url, ticket(role="host", settings=HOSTED)) as host,
        fairdice.enter(site.url, ticket(sub="bo", settings=HOSTED)),
    ):
        await host.roll()
        room = site.server.rooms.live[host.table.id]
        await eventually(lambda: len(room.listeners) == 4 or playing.done())  # The spectator follows the seat's return.
        await host.roll()
        await host.stop()
    got = await playing
    assert (got["refusals"], got["verdicts"]) == (
        [False, "not_allowed", "not_allowed", "other_table"],
        ["verified"] * 3,
    )
    (tmp_path / "record").write_text(json.dumps(got["record"]))
    (tmp_path / "witness").write_text("".join(f"{json.dumps(entry)}\n" for entry in got["entries"]))
    assert cli("verify", tmp_path / "record", "--witness", tmp_path / "witness").status == 0


async def test_it_holds_the_house_to_its_ticket(site, monkeypatch):
    honest = site.server.tickets.check
    changes = {
        "settings_changed": {"settings": {"app": 1}},
        "seats_swapped": {"players": ["ada", "eve"]},
        "log_forked": {"table": "another"},
    }
    swapped = {ticket(table=code): ticket(**{"table": code} | change) for code, change in changes.items()}
    monkeypatch.setattr(site.server.tickets, "check", lambda text: honest(swapped[text]))
    body = "return Promise.all(given.tickets.map(async (text) => code((await m.enter(given.url, text)).open())));"
    assert await run(body, url=site.url, tickets=list(swapped)) == list(changes)


def test_the_pages_explain_each_refusal_of_a_ticket_or_a_limit():
    codes = list(Code)
    wanted = {f"problem_{code}_next" for code in codes[codes.index(Code.BAD_TICKET) : codes.index(Code.LOG_FULL) + 1]}
    assert wanted <= strings()["en"].keys()


@pytest.fixture
def example(tmp_path):
    """The example site and its house, started as its header says."""
    program("node")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (key := tmp_path / "ticket.key").write_bytes(SECRET + b"\n")
    house = Process(tmp_path / "house", "--ticket-secret", key, "--origin", f"http://127.0.0.1:{port}").start()
    command = [program("node"), ROOT / "examples/site/server.js", key, house.url, str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as node:
        try:
            yield node.stdout.readline().split()[-1], house.url
        finally:
            node.kill()
            house.kill()


@pytest.mark.slow
async def test_the_example_site_is_played_through_a_reload_and_a_take_over(example, device):
    url, house = example
    ada, bo = [await device(f"{url}/?player={name}", house) for name in ("ada", "bo")]
    await ada.click("#roll")
    await expect(bo.locator("#roll")).to_be_enabled()
    await ada.reload()
    await expect(ada.locator("#score")).to_have_text(await bo.locator("#score").inner_text())

    other = await device(f"{url}/?player=bo", house)
    await expect(other.locator("#status")).to_contain_text("seat_taken")
    await bo.click("#roll")
    await expect(ada.locator("#roll")).to_be_enabled()
    await other.evaluate(
        """async () => {
            const {house, ticket} = await (await fetch("ticket?player=bo")).json();
            await (await (await import(`${house}/static/fairdice.js`)).enter(house, ticket, {takeOver: true})).open();
        }"""
    )
    await expect(bo.locator("#status")).to_contain_text("replaced")
    await other.reload()

    for page in (ada, other):
        await page.evaluate("() => void setInterval(() => document.querySelector('#roll').click(), 20)")
    for page in (ada, other):
        await expect(page.locator("#status")).to_contain_text("wins. The dice are verified.", timeout=30_000)
    assert await ada.inner_text("body") == await other.inner_text("body")

    for page, name in ((ada, "ada"), (other, "bo")):
        await page.goto(f"{url}/?player={name}&race=2")
    await expect(ada.locator("#roll")).to_be_enabled()
    await ada.evaluate(
        """async () => {
            const {house, ticket} = await (await fetch("ticket?player=ada&race=2")).json();
            const {enter} = await import(`${house}/static/fairdice.js`);
            await (await (await enter(house, ticket, {takeOver: true})).open()).leave();
        }"""
    )
    await expect(other.locator("#status")).to_have_text("Bo wins by forfeit. The dice are verified.")
    await ada.goto(house)
    await expect(ada.locator("main")).to_contain_text("admits only a site")
