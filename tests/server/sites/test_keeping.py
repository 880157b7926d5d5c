"""A site's data through pruning, copies of the database and an upgrade."""

import asyncio
import gzip
import sqlite3
from contextlib import closing

import pytest

import fairdice_client as fairdice
from fairdice_client import Refused
from fairdice_server.storage.base import Attachments, Batch
from tests.support.network import SECRET, Embedded, eventually, get, roll_in_turn
from tests.support.sites import WEBHOOK_SECRET, BackEnd, Receiver

UNHEARD = {"webhook": "http://127.0.0.1:1/", "webhook_secret": WEBHOOK_SECRET}


async def test_pruning_beside_a_server_keeps_the_result_the_id_and_a_record_that_verifies(tmp_path, database, cli):
    async def prune(days):
        flags = "--data", house.data, "--database", database, "--older-than", days
        return await asyncio.to_thread(cli, "prune", *flags)

    async with Embedded(tmp_path / "house", ticket_secret=SECRET, database=database) as house:
        site = BackEnd(house.url)
        await site.open("open", "ab")
        await site.open("old", "ab")
        async with (
            fairdice.enter(house.url, site.ticket("old", "a")) as first,
            fairdice.enter(house.url, site.ticket("old", "b")) as second,
        ):
            await roll_in_turn((first, second), 0, 4)
            await first.stop()
            record = (await first.result()).record
        summary, proof = await site.table("old"), f"{house.url}/proofs/{first.game.id}"
        assert (await prune(1)).out == "Archived: 0.\n" and (await get(proof))[0] == 200
        assert (await prune(0)).out.startswith("Archived: 1,") and (await prune(0)).out == "Archived: 0.\n"

        (archived,) = house.data.glob(f"archive/*/{summary.table_id}.record.json.gz")
        assert gzip.decompress(archived.read_bytes()) == record.to_json()
        assert cli("verify", archived, "--json").json["rollsVerified"] == 4
        assert cli("audit", house.data / "archive").status == 0
        await house.restart()
        assert (await get(proof))[0] == 404 and (await site.http("GET", "/api/tables/old/record")).status == 410
        assert [summary] == [await site.open("old", "ab")] == (await site.results()).results
        with pytest.raises(Refused, match="archived"):
            await fairdice.enter(house.url, site.ticket("old", "a", players=["a", "b"])).__aenter__()
        assert (await site.end("open")).reason == "aborted"
        store = house.server.store
        if store.shared:  # A node that slept through all this must not bring the table back.
            late = Batch(house.server.clock.now(), [(summary.table_id, 5, [b"{}"])])
            late.attachments[summary.table_id] = Attachments(5, 0, False)
            assert (await store.commit(late)).lost == {summary.table_id}


@pytest.mark.slow
async def test_pruning_shrinks_an_sqlite_file_and_the_journal_brings_nothing_back(tmp_path, monkeypatch, cli):
    async def close_tables(numbers):
        for number in numbers:
            await site.open(number, "ab", settings={"app": "x" * 16_000})
            await site.end(number)

    def pages_and_logs():
        with closing(sqlite3.connect(tmp_path / "fairdice.sqlite3")) as db:
            return db.execute("SELECT page_count, (SELECT count(*) FROM segments) FROM pragma_page_count").fetchone()

    async def index_the_journal():
        with monkeypatch.context() as patch:
            patch.setattr("fairdice_server.storage.sqlite._JOURNAL_LIMIT", 0)
            house.server.committer.heartbeat()
            await house.server.committer.flush()

    async with Embedded(tmp_path, ticket_secret=SECRET) as house:
        site = BackEnd(house.url)
        await close_tables(range(30))
        await index_the_journal()
        await close_tables(range(30, 32))
        before, _ = pages_and_logs()
        assert "Archived: 32," in (await asyncio.to_thread(cli, "prune", "--data", tmp_path, "--older-than", 0)).out
        await index_the_journal()
        after, logs = pages_and_logs()
        assert logs == 0 and before - after >= 30 * 16_000 // 4096


@pytest.mark.slow
@pytest.mark.parametrize("how", ["move", "restore"])
async def test_a_copy_carries_listings_results_webhooks_and_used_ids(tmp_path, postgres, cli, how):
    async def run(*arguments):
        assert (done := await asyncio.to_thread(cli, *arguments, "--data", tmp_path)).status == 0, done.text

    url = postgres.new_database()
    async with Embedded(tmp_path, ticket_secret=SECRET, database=url if how == "restore" else None, **UNHEARD) as house:
        site, source = BackEnd(house.url), ("--database", url) * (how == "restore")
        for table in "pruned", "closed", "open":
            await site.open(table, "ab")
        await site.end("pruned")
        await run("prune", "--older-than", 0, *source)
        cursor = (await site.results()).next
        await site.end("closed")
        if how == "restore":
            await run("backup", tmp_path / "backup", *source)
            await site.open("lost", "ab")
            await site.end("lost")
            later_cursor = (await site.results()).next
    await (run("restore", tmp_path / "backup") if how == "restore" else run("move", url))
    with Receiver() as receiver:
        config = UNHEARD | {"webhook": receiver.url, "database": url if how == "move" else None}
        async with Embedded(tmp_path, ticket_secret=SECRET, **config) as house:
            site = BackEnd(house.url)
            await site.end("open")
            assert [one.table for one in (await site.results(after=cursor)).results] == ["closed", "open"]
            if how == "restore":
                assert [one.table for one in (await site.results(after=later_cursor)).results] == ["open"]
            assert (await site.http("GET", "/api/tables/pruned/record")).status == 410
            await eventually(lambda: len(receiver.of_type("table.closed")) == 3, 40)


async def test_a_table_from_before_the_api_is_listed_once_the_site_names_it(house, site, cli, monkeypatch):
    for table in "open", "closed", "unreported":
        await site.open(table, "ab")
    await site.end("closed")
    house.server.rooms.live[(await site.table("unreported")).table_id].listing = None  # As at an older node.
    await site.end("unreported")
    monkeypatch.setattr("fairdice_server.access.listings._SWEEP_SECONDS", 0.02)
    await house.restart()
    while len((await site.results()).results) < 2:
        await asyncio.sleep(0.02)

    await house.stop()
    with closing(sqlite3.connect(house.data / "fairdice.sqlite3")) as db:
        drops = "".join(f"DROP TABLE {name};" for name in ("listings", "results", "webhooks", "pruned"))
        db.executescript(f"{drops} PRAGMA user_version = 2")
    assert (await asyncio.to_thread(cli, "backup", "--data", house.data, house.data / "backup")).status == 0
    refused = await asyncio.to_thread(cli, "prune", "--data", house.data, "--older-than", 0)
    assert "start the server once" in refused.text
    await house.start()
    assert (await site.http("GET", "/api/tables/closed")).status == 404
    for table in "open", "closed":
        for players, status in (["b", "a"], 409), (["a", "b"], 200):
            assert (await site.http("PUT", f"/api/tables/{table}", {"players": players})).status == status
    await site.end("open")
    assert [(one.table, one.players) for one in (await site.results()).results] == [
        ("closed", ("a", "b")),
        ("open", ("a", "b")),
    ]


def test_a_damaged_archive_is_unreadable(tmp_path, cli):
    whole = gzip.compress(b'{"format": "fairdice-record/1"}')
    for data in whole[:2], whole[:-5], whole[:12] + bytes(20), whole + b"more":
        (path := tmp_path / "a.record.json.gz").write_bytes(data)
        assert cli("verify", path, "--json").json["errorCode"] == "input_unreadable"
    path.write_bytes(gzip.compress(bytes(17 << 20), 1))
    assert cli("verify", path, "--json").json["errorCode"] == "input_too_large"
