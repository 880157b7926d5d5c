"""A site's results: delivered through kills, and listed from among a million."""

import asyncio
import random
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from itertools import batched
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from fairdice_client import Refused, Unreachable, preset
from fairdice_client.site import Summary
from fairdice_protocol.log.wire import encode
from fairdice_protocol.tickets import issuer_id, uuid_of
from fairdice_server.operating import opened
from fairdice_server.storage.base import Rows
from tests.support.network import SECRET, Process, get
from tests.support.postgres import Postgres
from tests.support.sites import ISSUER, WEBHOOK_SECRET, BackEnd, Receiver

TABLES = 1000
RESULTS = 1_000_000
PLAYERS = 5000

_CALLERS = 8
_SAMPLES = 200


@contextmanager
def site_node(folder: Path, *flags: str) -> Iterator[Any]:
    (folder / "ticket.secret").write_bytes(SECRET)
    (folder / "webhook.secret").write_text(WEBHOOK_SECRET)
    node = Process(folder, "--ticket-secret", folder / "ticket.secret", "--metrics-from", "127.0.0.1", *flags).start()
    try:
        yield node
    finally:
        node.kill()


async def webhooks(count: int = TABLES) -> None:
    """The site ends half of the tables, and the rest run out of time, on whichever node finds that first."""
    chance, feed, kills = random.Random(1), Counter[str](), 0
    with (
        Postgres() as postgres,
        tempfile.TemporaryDirectory() as name,
        Receiver(lambda _: chance.choice((200, 500))) as receiver,
    ):
        flags = "--database", postgres.new_database(), "--webhook", receiver.url, "--grace", "0"
        hook = "--webhook-secret", f"{name}/webhook.secret"
        with site_node(Path(name), *flags, *hook) as one, site_node(Path(name), *flags, *hook) as other:
            sites, tables = [BackEnd(node.url) for node in (one, other)], iter(range(count))

            async def call(method: str, *arguments: Any, **options: Any) -> Any:
                while True:
                    try:
                        return await getattr(chance.choice(sites), method)(*arguments, **options)
                    except (Unreachable, Refused) as error:
                        if isinstance(error, Refused) and error.code != "unavailable":
                            raise
                        await asyncio.sleep(0.05)

            async def close_tables() -> None:
                for table in tables:
                    await call("open", table, "ab", settings={"timing": {"delayMs": 500, "joinMs": 1000}})
                    await asyncio.sleep(0.2)
                    if table % 2:
                        await call("end", table)

            async def follow_the_feed() -> None:
                after = ""
                while (page := await call("results", after=after, limit=7)).results or len(feed) < count:
                    feed.update(result.table for result in page.results)
                    after = page.next
                    await asyncio.sleep(0.02)

            async with asyncio.timeout(900), asyncio.TaskGroup() as group:
                following = group.create_task(follow_the_feed())
                for _ in range(_CALLERS):
                    group.create_task(close_tables())
                while not following.done():
                    await asyncio.sleep(chance.uniform(0.3, 1.5))
                    node, kills = chance.choice((one, other)), kills + 1
                    await asyncio.to_thread(node.kill)
                    await asyncio.to_thread(node.start)
                closed_at = time.monotonic()
                while len(told := Counter(data["table"] for data in receiver.of_type("table.closed"))) < count:
                    await asyncio.sleep(0.25)
            waited = time.monotonic() - closed_at
    wanted = Counter(map(str, range(count)))
    assert feed == wanted and told.keys() == wanted.keys() and not receiver.forged
    assert len({headers["webhook-id"] for _, headers, body in receiver.tries if b"table.closed" in body}) == count
    print(f"{count:,} tables on two nodes, {kills} SIGKILLs: each result came once in the feed, and all by webhook")
    print(f"({told.total() - count} repeats, {len(receiver.tries):,} tries), the last {waited:.0f} s after the feed's.")


async def million_results() -> None:
    with Postgres() as postgres, tempfile.TemporaryDirectory() as name:
        for kind, url in ("SQLite", f"sqlite:///{name}/results.sqlite3"), ("PostgreSQL", postgres.new_database()):
            await fill(Path(name), url)
            with site_node(Path(name), "--database", url) as node:
                print(f"{kind}, {RESULTS:,} closed tables: {await time_pages(node.url)}", flush=True)


async def fill(folder: Path, url: str) -> None:
    """With copies of one real summary, under other ids. The lists read no log, so the copies have none."""
    with site_node(folder, "--database", url) as node:
        site = BackEnd(node.url)
        await site.open("first", "ab", names=["Ada", "Bo"], settings={"rules": preset("backgammon", 5)})
        model: Summary = await site.end("first")
    chance, issuer = random.Random(1), str(issuer_id(ISSUER))
    ids = [uuid_of(ISSUER, player) for player in range(PLAYERS)]

    def row(position: int) -> tuple[object, ...]:
        (first, second), table_id = chance.sample(range(PLAYERS), 2), uuid_of(ISSUER, position)
        summary = replace(model, table=str(position), table_id=table_id, players=(str(first), str(second)))
        return position, table_id, issuer, ids[first], ids[second], position, encode(summary)

    async def rows() -> AsyncIterator[Rows]:
        for some in batched(map(row, range(1, RESULTS + 1)), 5000, strict=False):
            yield "results", some

    async with opened(folder, url, visiting=False) as store:
        await store.load(rows())


async def time_pages(url: str) -> str:
    """Pages of 100, each on a new connection, from a random cursor or for a random player."""
    chance, figures = random.Random(2), []
    headers = {"Authorization": f"Bearer {BackEnd(url).site.token()}"}
    for name, query, most in ("a page", "after=r", RESULTS - 100), ("a player's list", "player=", PLAYERS):
        times = []
        for _ in range(_SAMPLES):
            began = time.perf_counter()
            status, body = await get(f"{url}/api/results?{query}{chance.randrange(most)}", headers)
            times.append(1000 * (time.perf_counter() - began))
            assert status == 200 and body.count(b'"tableId"') == 100
        median, slow = statistics.median(times), statistics.quantiles(times, n=100)[98]
        figures.append(f"{name} takes {median:.1f} ms (99th percentile {slow:.1f})")
    return "; ".join(figures)
