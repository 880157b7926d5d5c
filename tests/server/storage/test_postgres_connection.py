"""Reaching PostgreSQL: through PgBouncer, with the options that psql takes, and with errors that name the cause."""

import asyncio
import shutil
import socket
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import quote

import pytest

import fairdice_client as fairdice
from fairdice_server import CannotStart
from fairdice_server.storage.base import StoreFailed
from fairdice_server.storage.cluster_store import ClusterStore
from fairdice_server.storage.postgres import PostgresStore
from fairdice_server.storage.postgres_connection import connect, open_pool
from tests.support.network import Embedded, roll_in_turn
from tests.support.nginx import certificate
from tests.support.pgbouncer import pgbouncer
from tests.support.postgres import Postgres

NOWHERE = "postgresql://test:hunter2@127.0.0.1:1/x"


@pytest.fixture(scope="module")
def direct(postgres):
    return postgres.new_database()


@pytest.fixture(scope="module")
def pooled(direct):
    with pgbouncer(direct) as url:
        yield url


@pytest.fixture(params=["direct", "pooled"])
def url(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def secure():
    """A server that wants TLS and a password, and its certificate, which is for 127.0.0.1."""
    with Postgres() as server:
        url, data = server.new_database(), Path(server.folder, "data")
        certificate(data)
        shutil.chown(data / "key.pem", data.stat().st_uid)
        server.sql(url, "ALTER ROLE test PASSWORD 'hunter2'")
        server.stop()
        (data / "postgresql.auto.conf").write_text("ssl = on\nssl_cert_file = 'cert.pem'\nssl_key_file = 'key.pem'\n")
        (data / "pg_hba.conf").write_text("hostssl all all 127.0.0.1/32 scram-sha-256\n")
        server.start()
        yield url, data / "cert.pem"


@asynccontextmanager
async def connected(url):
    connection = await connect(url)
    try:
        yield connection
    finally:
        await connection.close()


async def settings(url, *names):
    async with connected(url) as db:
        return [await db.fetchval("SELECT current_setting($1)", name) for name in names]


async def refusal(url):
    with pytest.raises(CannotStart) as caught:
        (await open_pool(url)).terminate()
    assert "hunter" not in str(caught.value)
    assert "\n" not in str(caught.value)
    return str(caught.value)


async def test_two_nodes_serve_one_table_through_pgbouncer(postgres, tmp_path):
    with pgbouncer(postgres.new_database()) as url:
        async with (
            Embedded(tmp_path, database=url) as one,
            Embedded(tmp_path, database=url) as other,
            fairdice.create(one.url) as first,
            fairdice.join(first.invitation.replace(one.url, other.url)) as second,
        ):
            await roll_in_turn((first, second), 0, 6)
            await first.stop()
            for seat in (first, second):
                result = await seat.result()
                assert (result.verdict, result.rolls) == (fairdice.Verdict.VERIFIED, 6)


async def test_a_notice_comes_through_pgbouncer(pooled):
    stores = [await PostgresStore.open(pooled) for _ in range(2)]
    listening, telling = map(ClusterStore, stores)
    heard = asyncio.Queue()
    try:
        await listening.listen(lambda *notice: heard.put_nowait(notice))
        await listening.tell({"table": True}, {})
        await telling.tell({}, {("table", 0): 1})
        assert await asyncio.wait_for(heard.get(), 15) == ("seats", ["table"])
    finally:
        listening.close()
        for store in stores:
            await store.close()


@pytest.mark.parametrize("mode", ["transaction", "statement"])
@pytest.mark.parametrize("round_robin", [0, 1])
async def test_a_pooler_that_shares_sessions_is_refused(direct, mode, round_robin):
    with pgbouncer(direct, pool_mode=mode, server_round_robin=round_robin) as url:
        assert "pool_mode = session" in await refusal(url)


async def test_a_pooler_with_no_connection_free_is_named(direct, monkeypatch):
    with pgbouncer(direct, default_pool_size=1) as url:
        async with connected(url):
            monkeypatch.setattr("fairdice_server.storage.postgres_connection.TIMEOUT_SECONDS", 0.2)
            assert "no connection free" in await refusal(url)


@pytest.mark.parametrize(
    ("on_server", "in_url", "expected"),
    [
        ("off", None, "on"),
        ("local", None, "on"),
        ("on", "off", "on"),
        ("off", "remote_apply", "remote_apply"),
        ("remote_apply", None, "remote_apply"),
        ("remote_apply", "off", "remote_apply"),
    ],
)
async def test_commits_are_durable_and_a_stronger_setting_stays(postgres, direct, on_server, in_url, expected):
    postgres.sql(direct, f"ALTER DATABASE {direct.rpartition('/')[2]} SET synchronous_commit = {on_server}")
    query = f"?options=--synchronous-commit%3D{in_url}" if in_url else ""
    sql = "SELECT setting, source FROM pg_settings WHERE name = 'synchronous_commit'"
    with pgbouncer(direct) as pooled:
        for url in (direct, pooled):
            async with await open_pool(url + query) as pool:
                for _ in range(2):  # Also once the connection has been back in the pool.
                    row = await pool.fetchrow(sql)
                    assert tuple(row) == (expected, "session")  # A reload cannot change a session's own setting.


async def test_the_options_of_psql_take_effect(url):
    options = quote(r"-c statement_timeout=7s -cwork_mem=5MB --my.note=a\ b -c search_path=public")
    query = (
        f"application_name=node+1&options={options}&connect_timeout=5&channel_binding=prefer&gssencmode=disable"
        "&sslmode=prefer&sslsni=1&client_encoding=LATIN1&target_session_attrs=read-write"
    )
    names = "application_name", "statement_timeout", "work_mem", "my.note", "search_path", "client_encoding"
    assert await settings(f"{url}?{query}", *names) == ["node+1", "7s", "5MB", "a b", "fairdice", "UTF8"]
    assert await settings(url, "application_name", "jit") == ["fairdice", "off"]


async def test_keepalives_reach_the_socket(direct):
    query = "keepalives_idle=31&keepalives_interval=7&keepalives_count=4&tcp_user_timeout=9000"
    async with connected(f"{direct}?{query}") as db, connected(f"{direct}?keepalives=0") as without:
        sockets = [one._transport.get_extra_info("socket") for one in (db, without)]
        assert [one.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE) for one in sockets] == [1, 0]
        names = socket.TCP_KEEPIDLE, socket.TCP_KEEPINTVL, socket.TCP_KEEPCNT, socket.TCP_USER_TIMEOUT
        assert [sockets[0].getsockopt(socket.IPPROTO_TCP, name) for name in names] == [31, 7, 4, 9000]
    assert "keepalives_count is too large" in await refusal(f"{direct}?keepalives_count=99999")


@pytest.mark.parametrize(
    "form",
    [
        "postgres://test@127.0.0.1/{name}?port={port}",
        "postgresql://nobody@127.0.0.1:1/other?port={port}&user=test&dbname={name}",
        "postgresql://test@%2Fno%2Fsuch%2Ffolder:{port}/{name}?hostaddr=127.0.0.1",
        "postgresql://test@127.0.0.1:1,127.0.0.1:{port}/{name}",
        "postgresql://test:a?b#c@127.0.0.1:{port}/{name}",
        "postgresql://?service=house",
    ],
)
async def test_a_url_leads_where_it_leads_psql(postgres, direct, form, tmp_path, monkeypatch):
    name = direct.rpartition("/")[2]
    (tmp_path / "services").write_text(f"[house]\nhost=127.0.0.1\nport={postgres.port}\nuser=test\ndbname={name}\n")
    monkeypatch.setenv("PGSERVICEFILE", str(tmp_path / "services"))
    url = form.format(name=name, port=postgres.port)
    async with connected(url) as db:
        assert await db.fetchval("SELECT current_database()") == name
    if "service" not in form:  # The tests' psql has no environment.
        assert postgres.sql(url, "SELECT current_database()") == name


async def test_a_silent_host_is_given_up_for_the_next(direct):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = direct.replace("@", f"@127.0.0.1:{silent.getsockname()[1]},")
        assert await settings(f"{url}?connect_timeout=1", "jit") == ["off"]


@pytest.mark.parametrize(
    "option",
    [
        "channel_binding=require",
        "gssencmode=require",
        "require_auth=scram-sha-256",
        "requirepeer=postgres",
        "sslcertmode=require",
        "sslcrldir=/revoked",
        "sslsni=0",
        "hostaddr=127.0.0.1&host=localhost&sslmode=verify-full",
        "sslrootcert=system&sslmode=require",
        "sslmod=require",
        "sslmode=required",
        "connect_timeout=soon",
        "port=65536",
    ],
)
async def test_an_option_that_cannot_be_honoured_is_refused_by_name(option):
    message = await refusal(f"{NOWHERE}?{option}")
    assert option.partition("=")[0] in message
    assert "was refused" not in message  # No connection was tried.


async def test_a_protection_is_not_lost_for_being_outside_the_url(direct, tmp_path, monkeypatch):
    (tmp_path / "services").write_text("[house]\ngssencmode=require\n")
    monkeypatch.setenv("PGSERVICEFILE", str(tmp_path / "services"))
    assert "gssencmode" in await refusal(f"{direct}?service=house")
    assert "the service other is not in" in await refusal(f"{direct}?service=other")
    monkeypatch.setenv("PGSSLMODE", "require")
    assert "refused TLS" in await refusal(direct)
    monkeypatch.setenv("PGCHANNELBINDING", "require")
    assert "channel_binding" in await refusal(direct)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://u:hunter@2@127.0.0.1:1/x",
        "postgresql://u:hunter/2@127.0.0.1:1/x",
        "postgresql://127.0.0.1:1/hunter2@127.0.0.1:1/x",
        "postgresql://127.0.0.1:1/?hunter=2@127.0.0.1:1/x",
        "postgresql://127.0.0.1:1/x?password=a&hunter=2",
        "postgresql://127.0.0.1:1/x?password=a&hunter2",
    ],
)
async def test_a_password_that_breaks_the_url_is_not_shown(url):
    assert "percent-encode" in await refusal(url)


@pytest.mark.parametrize("query", ["sslmode=require", "ssl=true", "requiressl=1"])
async def test_a_server_without_tls_is_named(url, query):
    assert "the server refused TLS" in await refusal(f"{url}?{query}")


async def test_other_causes_are_named(direct, pooled):
    assert "127.0.0.1, port 1: the connection was refused" in await refusal(NOWHERE)
    assert '_gone" does not exist' in await refusal(f"{direct}_gone")
    assert "no such database" in await refusal(f"{pooled}_gone")
    assert "password authentication failed" in await refusal(pooled.replace("hunter2", "hunter3"))
    assert "password authentication failed" in await refusal(pooled.replace(":hunter2", ""))
    assert '"no_such"' in await refusal(f"{direct}?options=-c%20no_such%3D1")


@pytest.mark.slow
async def test_tls_is_checked_as_asked_and_its_failures_are_named(secure, tmp_path, monkeypatch):
    url, root = secure
    monkeypatch.setenv("HOME", str(tmp_path))
    certificate(tmp_path)
    stranger, full = tmp_path / "cert.pem", f"{url}?sslmode=verify-full"
    by_name = f"&sslrootcert={root}&host=localhost"
    for good in (url, f"{url}?sslmode=require", f"{full}&sslrootcert={root}", f"{url}?sslmode=verify-ca{by_name}"):
        async with connected(good) as db:
            assert await db.fetchval("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()")

    for bad, cause in {
        f"{full}&sslrootcert={stranger}": "certificate is not trusted: self-signed",
        f"{url}?sslmode=require&sslrootcert={stranger}": "certificate is not trusted",
        f"{url}?sslrootcert=system": "certificate is not trusted",
        f"{full}{by_name}": "certificate is not trusted: Hostname mismatch",
        f"{full}&sslrootcert={tmp_path}/gone.pem": f"root certificate file {tmp_path}/gone.pem",
        full: 'root.crt" does not exist',
        f"{url}?sslmode=disable": "no encryption",
        url.replace("hunter2", "hunter3"): "password authentication failed",
        url.replace(":hunter2", ""): "password authentication failed",
    }.items():
        assert cause in await refusal(bad)

    monkeypatch.setenv("SSL_CERT_FILE", str(root))
    assert await settings(f"{url}?sslrootcert=system", "ssl") == ["on"]


@pytest.mark.slow
async def test_a_root_certificate_that_goes_missing_later_is_an_ordinary_failure(secure, tmp_path):
    url, root = secure[0], Path(shutil.copy(secure[1], tmp_path))
    store = await PostgresStore.open(f"{url}?sslmode=verify-full&sslrootcert={root}")
    try:
        root.unlink()
        await store._pool.expire_connections()
        with pytest.raises(StoreFailed, match="root certificate file"):
            await store.query("SELECT 1")
    finally:
        await store.close()
