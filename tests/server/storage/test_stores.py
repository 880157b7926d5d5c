"""One suite for both back ends."""

import asyncio
from collections import Counter

import pytest

from fairdice_server import CannotStart
from fairdice_server.operating import opened
from fairdice_server.roles import SPECTATOR, Seat
from fairdice_server.storage import sqlite
from fairdice_server.storage.base import NEVER, PER_HOLDER, Attachments, Batch, Grant, Stored
from fairdice_server.storage.postgres_connection import connect
from tests.support.network import Embedded

NOW = 1_800_000_000_000


def batch(table="t", first=0, events=(b"a",), at=NOW, wake_at=2 * NOW, over=False, **details):
    return Batch(
        at, [(table, first, list(events))] * bool(events), {table: Attachments(first, wake_at, over, **details)}
    )


@pytest.fixture
async def store(database, tmp_path):
    async with opened(tmp_path, database, visiting=False) as store:
        yield store


async def test_a_log_and_its_secrets_read_back_from_any_append(store, monkeypatch):
    monkeypatch.setattr(sqlite, "_JOURNAL_LIMIT", 3)
    for n in range(6):
        await store.commit(batch(first=2 * n, events=(b"%d" % n, "é\\n".encode()), secrets=b"s%d" % n))
    assert (await store.read({"t": 0}))["t"].events[::2] == [b"0", b"1", b"2", b"3", b"4", b"5"]
    assert await store.read({"t": 10, "other": 0}) == {"t": Stored([b"5", "é\\n".encode()], [b"s5"], True, False)}
    assert await store.read({"t": 12}) == {}


async def test_closing_keeps_the_log_proofs_and_passes_and_drops_the_secrets(store):
    await store.commit(batch(secrets=b"s", opener=b"x", grants={b"p": Grant("t", SPECTATOR)}, counters=Counter(n=2)))
    assert (await store.open_tables(), await store.count_opened_by(b"x")) == (["t"], (1, 1))
    await store.commit(batch(first=1, over=True, proofs={"g": b"proof"}, counters=Counter(n=3)))
    await store.commit(batch(first=2, events=(), over=True, grants={b"late": Grant("t", Seat(0))}))
    assert await store.read({"t": 0}) == {"t": Stored([b"a", b"a"], [], False, False)}
    assert await store.read_grants([b"p", b"late", b"none"]) == {b"p": ("t", SPECTATOR), b"late": ("t", Seat(0))}
    assert (await store.read_proof("g"), await store.read_proof("h"), await store.read_counters()) == (
        b"proof",
        None,
        {"n": 5},
    )
    assert (await store.open_tables(), await store.count_opened_by(b"x")) == ([], (0, 0))


async def test_what_is_due_is_found_by_its_time_or_by_the_operators_order(store, database, tmp_path):
    for table, wake_at in (("soon", NOW), ("later", NOW + 1), ("ordered", 2 * NOW), ("closed scene", NEVER)):
        await store.commit(batch(table, wake_at=wake_at))
    async with opened(tmp_path, database, visiting=True) as visitor:
        assert len(await visitor.open_tables()) == 4
        await store.commit(batch("ordered", first=1))
        await visitor.order_ended(["ordered", "closed scene", "unknown"])
    await store.commit(batch("ordered", first=2))
    assert (
        await store.due(NOW) == {"soon": False, "ordered": True}
        and (await store.read({"ordered": 0}))["ordered"].ordered
    )


async def test_only_a_silence_is_an_outage(store):
    resumed = [(await store.commit(Batch(NOW + ms))).resumed for ms in (0, 500, 2500, 9000, 9500)]
    assert resumed == [True, False, False, True, False] and await store.outages() == [(NOW + 2500, NOW + 9000)]


async def test_settings_change_only_from_what_was_read(store):
    assert await store.change_settings({}, {"a": "1"}) and not await store.change_settings({}, {"a": "2"})
    assert await store.settings() == {"a": "1"}


async def test_a_dump_loads_into_either_kind(store, tmp_path, postgres):
    await store.change_settings({}, {"a": "1"})
    await store.commit(batch(at=NOW - 9000, secrets=b"s", opener=b"x", grants={b"p": Grant("t", Seat(1))}))
    await store.commit(batch(first=1, wake_at=5, proofs={"g": b"proof"}, counters=Counter(n=1)))

    async def contents(one):
        reads = one.read({"t": 0}), one.read_grants([b"p"]), one.read_proof("g"), one.read_counters(), one.due(5)
        return await asyncio.gather(*reads, one.settings(), one.outages(), one.count_opened_by(b"x"))

    for url in (f"sqlite:///{tmp_path}/copy", postgres.new_database()):
        async with opened(tmp_path, url, visiting=False) as copy:
            await copy.load(store.dump())
            assert await contents(copy) == await contents(store)
            await copy.commit(Batch(NOW + 5000))
            assert (await copy.outages())[-1] == (NOW, NOW + 5000)


async def test_of_two_nodes_at_one_head_or_one_pass_only_the_first_writes_anything(postgres, tmp_path):
    url = postgres.new_database()
    async with opened(tmp_path, url, visiting=False) as one, opened(tmp_path, url, visiting=False) as other:
        won = batch(grants={b"p": Grant("t", Seat(0))}, counters=Counter(n=1), secrets=b"first")
        assert not (await one.commit(won)).lost
        extras = {"secrets": b"second", "proofs": {"g": b"x"}, "counters": Counter(n=1)}
        parts = (
            batch(events=(b"b",), grants={b"q": Grant("t", Seat(1))}, **extras),
            batch("u", grants={b"p": Grant("u", Seat(0))}, **extras),
            batch("v"),
        )
        whole = Batch(
            NOW,
            [part.appends[0] for part in parts],
            {key: part.attachments[key] for part in parts for key in part.attachments},
        )
        assert (await other.commit(whole)).lost == {"t", "u"}
        twice = {key: Attachments(0, NEVER, False, grants={b"twice": Grant(key, Seat(0))}) for key in "xy"}
        assert len((await other.commit(Batch(NOW, [(key, 0, [b"a"]) for key in twice], twice))).lost) == 1
        assert (await one.commit(won)).lost == {"t"}  # As when the first reply was lost with the connection.
        assert await one.read(dict.fromkeys("tuv", 0)) == {
            "t": Stored([b"a"], [b"first"], True, False),
            "v": Stored([b"a"], [], True, False),
        }
        assert (await one.read_counters(), await one.read_grants([b"q"]), await one.read_proof("g")) == (
            {"n": 1},
            {},
            None,
        )


async def test_an_append_waits_for_a_take_over_under_way_and_is_lost_to_it(postgres, tmp_path):
    async with opened(tmp_path, postgres.new_database(), visiting=False) as store:
        await store.commit(batch())
        other_node = await connect(store.url)
        async with other_node.transaction():
            await other_node.execute("INSERT INTO passes VALUES ('p', 't', $1)", PER_HOLDER + 1)
            appending = asyncio.create_task(store.commit(batch(first=1)))
            assert not (await asyncio.wait([appending], timeout=0.2))[0]
        await other_node.close()
        assert (await appending).lost == {"t"}
        assert not (await store.commit(batch(first=1, over=True, take_overs=1))).lost
        assert await store.read({"t": 1}) == {"t": Stored([b"a"], [], False, False, take_overs=(1,))}


async def test_take_overs_are_not_counted_twice_when_rows_are_loaded_again(postgres, tmp_path):
    url = postgres.new_database()
    async with opened(tmp_path, url, visiting=False) as store:
        await store.commit(batch())
        await store.commit(batch(events=(), grants={b"p": Grant("t", Seat(0, 1))}))
        await store.query("WITH old AS (DELETE FROM passes RETURNING *) INSERT INTO passes TABLE old")
        assert (await store.commit(batch(first=1))).lost == {"t"}
        assert not (await store.commit(batch(first=1, take_overs=1))).lost


async def test_the_order_to_end_takes_its_locks_as_a_commit_does(postgres, tmp_path):
    async with opened(tmp_path, postgres.new_database(), visiting=False) as store:
        for table in "ba":
            await store.commit(batch(table))
        await store.query("ANALYZE open_tables")  # So that a scan finds "b" first.
        other_node = await connect(store.url)
        async with other_node.transaction():
            await other_node.execute("SELECT FROM open_tables WHERE table_id = 'a' FOR UPDATE")
            ordering = asyncio.create_task(store.order_ended(["b", "a"]))
            await asyncio.sleep(0.2)
            await other_node.execute("SELECT FROM open_tables WHERE table_id = 'b' FOR UPDATE NOWAIT")
        await other_node.close()
        await ordering
        assert await store.due(NOW) == {"a": True, "b": True}


async def test_a_newer_postgres_schema_is_refused_untouched(postgres, tmp_path):
    url = postgres.new_database()
    async with Embedded(tmp_path, database=url):
        postgres.sql(url, "UPDATE fairdice.version SET version = 99")
    before = postgres.sql(url, "TABLE fairdice.nodes; TABLE fairdice.version")
    with pytest.raises(CannotStart, match="schema is version 99"):
        await Embedded(tmp_path, database=url).start()
    assert postgres.sql(url, "TABLE fairdice.nodes; TABLE fairdice.version") == before


@pytest.mark.parametrize(
    "url",
    ["postgresql://u:hunter2@127.0.0.1:1/x", "postgresql://u:hunter2@x@127.0.0.1:hunter2/x", "mysql://u:hunter2@x"],
)
async def test_a_database_that_cannot_be_used_is_a_clear_error_without_its_password(tmp_path, url):
    with pytest.raises(CannotStart, match=r"PostgreSQL|postgresql") as caught:
        await Embedded(tmp_path, database=url).start()
    assert "hunter2" not in str(caught.value)
