import asyncio
import threading
import time

import pytest

import benchmarks.soak.sites
import fairdice_client as fairdice
from fairdice_client.site import BadWebhook, check_webhook
from fairdice_server import CannotStart, Config, Server
from fairdice_server.storage.postgres_connection import connect
from fairdice_server.web.webhooks import wait_after
from tests.support.network import SECRET, Embedded, eventually, roll_in_turn
from tests.support.sites import WEBHOOK_SECRET, BackEnd, Receiver


def hooked(folder, receiver, **config):
    return Embedded(folder, ticket_secret=SECRET, webhook=receiver.url, webhook_secret=WEBHOOK_SECRET, **config)


def backlog(house):
    return house.server.metrics.registry.get_sample_value("fairdice_webhook_backlog")


@pytest.mark.slow
async def test_a_result_outlasts_a_redirect_and_a_restart_under_one_id(tmp_path, database):
    with Receiver(lambda webhook: 307 if webhook["type"] == "table.closed" else 200) as receiver:
        async with hooked(tmp_path, receiver, database=database) as house:
            site = BackEnd(house.url)
            await site.open("t", "ab")
            await site.end("t")
            await eventually(lambda: len(receiver.tries) >= 3 and backlog(house) == 1)
            await house.restart()
            receiver.answer = lambda webhook: 200
            await eventually(lambda: receiver.of_type("table.closed") and backlog(house) == 0, 30)
            assert receiver.of_type("table.closed") == [(await site.http("GET", "/api/tables/t")).json]
    closed = {(path, headers["webhook-id"], body) for path, headers, body in receiver.tries if b"table.closed" in body}
    assert [path for path, _, _ in closed] == ["/hook?from=house"] and not receiver.forged


async def test_a_turn_is_told_only_for_a_player_who_is_away_and_a_stuck_receiver_delays_no_roll(tmp_path):
    released = threading.Event()
    with Receiver(lambda webhook: released.wait(20) and 200) as receiver:
        async with hooked(tmp_path, receiver) as house:
            site = BackEnd(house.url)
            await site.open("t", "ab")
            await eventually(lambda: receiver.tries)
            async with fairdice.enter(house.url, site.ticket("t", "a")) as first:
                async with fairdice.enter(house.url, site.ticket("t", "b")) as second:
                    await roll_in_turn((first, second), 0, 10)
                await eventually(lambda: len(house.server.rooms.live[first.table.id].seats) == 1)
                await first.roll()
                await first.leave()
            assert not receiver.accepted
            released.set()
            await eventually(lambda: len(receiver.accepted) >= 3)
    assert sorted(data["awaiting"] for data in receiver.of_type("table.turn")) == [["a", "b"], ["b"]]
    ((_, headers, body),) = [one for one in receiver.tries if b"table.closed" in one[2]]
    assert check_webhook(WEBHOOK_SECRET, body, headers).data.winner == "b"
    for changed_body, changed_headers in (
        (body.replace(b'"winner":"b"', b'"winner":"a"'), headers),
        (body, headers | {"webhook-id": "msg_other"}),
        (body, headers | {"webhook-signature": "v1,ğ"}),
        (body, headers | {"webhook-timestamp": "soon"}),
        (body, {}),
    ):
        with pytest.raises(BadWebhook):
            check_webhook(WEBHOOK_SECRET, changed_body, changed_headers)
    later = time.time() + 400
    with pytest.MonkeyPatch.context() as patch, pytest.raises(BadWebhook, match="five minutes"):
        patch.setattr(time, "time", lambda: later)
        check_webhook(WEBHOOK_SECRET, body, headers)


async def test_two_nodes_open_each_table_once_and_report_it_once(tmp_path, postgres):
    database, tables = postgres.new_database(), [str(number) for number in range(12)]
    with Receiver() as receiver:
        async with (
            hooked(tmp_path, receiver, database=database) as one,
            hooked(tmp_path, receiver, database=database) as other,
        ):
            sites = BackEnd(one.url), BackEnd(other.url)

            async def open_and_end(table):
                calls = [site.http("PUT", f"/api/tables/{table}", {"players": ["a", "b"]}) for site in sites]
                assert sorted(answer.status for answer in await asyncio.gather(*calls)) == [200, 201]
                first, second = await asyncio.gather(*[site.end(table) for site in sites])
                assert first == second

            closing, seen, after = asyncio.gather(*map(open_and_end, tables)), [], ""
            while len(seen) < len(tables) and not (closing.done() and closing.exception()):
                page = await sites[len(seen) % 2].results(after=after)
                seen, after = seen + [result.table for result in page.results], page.next
            await closing
            await eventually(lambda: len(receiver.of_type("table.closed")) >= len(tables))
    assert sorted(seen) == sorted(data["table"] for data in receiver.of_type("table.closed")) == sorted(tables)


@pytest.mark.slow
async def test_results_arrive_through_kills_and_a_receiver_that_fails():
    await benchmarks.soak.sites.webhooks(40)  # It asserts all that it prints.


async def test_a_result_that_commits_late_is_not_skipped(tmp_path, postgres):
    async with Embedded(tmp_path, ticket_secret=SECRET, database=postgres.new_database()) as house:
        site, slow_node = BackEnd(house.url), await connect(house.config["database"])
        await site.open("t", "ab")
        await site.end("t")
        async with slow_node.transaction():
            copy = "SELECT NULL, 'earlier', issuer, player0, player1, at - 1, document FROM results"
            await slow_node.execute(f"INSERT INTO results {copy}")
            first = await site.results()
        await slow_node.close()
        second = await site.results(after=first.next)
        assert [len(page.results) for page in (first, second, await site.results(after=second.next))] == [1, 1, 0]


def test_retries_begin_at_once_and_a_turn_is_tried_for_over_a_day():
    assert wait_after(1) < 5000 and wait_after(10**6) == 3_600_000
    assert sum(map(wait_after, range(1, 60))) > 24 * 3_600_000


@pytest.mark.parametrize(
    ("url", "secret", "cause"),
    [
        ("http://127.0.0.1:1/", None, "both"),
        (None, WEBHOOK_SECRET, "both"),
        *(("http://127.0.0.1:1/", bad, "whsec_") for bad in ("whsec_c2hvcnQ=", "x" * 40, "whsec_" + "ğ" * 40)),
        *((bad, WEBHOOK_SECRET, "URL") for bad in ("127.0.0.1:1", "http://a:b@127.0.0.1:1/", "http://127.0.0.1:1/a b")),
    ],
)
def test_a_bad_address_or_secret_stops_the_start(tmp_path, url, secret, cause):
    with pytest.raises(CannotStart, match=cause):
        Server(Config(data=tmp_path, webhook=url, webhook_secret=secret))
