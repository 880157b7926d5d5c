import asyncio
import json
import os
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest

import fairdice_client as fairdice
from fairdice_cli.serve_options import serve_parser
from fairdice_client import HouseCaught, Refused, Verdict
from fairdice_server import CannotStart
from tests.support.needs import ROOT, program
from tests.support.network import FAIRDICE, SECRET, Embedded, Process, Wire, get, roll_in_turn, ticket, two_seats
from tests.support.nginx import certificate


async def operator(*words, status=0):
    run = await asyncio.to_thread(
        subprocess.run, [*FAIRDICE, *map(str, words)], capture_output=True, text=True, timeout=60
    )
    assert run.returncode == status and "hunter2" not in run.stdout + run.stderr, run.stdout + run.stderr
    return run.stdout + run.stderr


async def test_list_end_back_up_and_restore(tmp_path, database):
    data, backup = tmp_path / "house", tmp_path / "backup"
    where = "--data", data, "--database", database
    async with Embedded(data, database=database) as house, two_seats(house.url) as live, two_seats(house.url) as doomed:
        await roll_in_turn(live, 0, 2)
        await roll_in_turn(doomed, 0, 2)
        listed = [json.loads(line) for line in (await operator("tables", "--json", *where)).splitlines()]
        assert {(row["id"], row["events"]) for row in listed} == {(seats[0].table.id, 13) for seats in (live, doomed)}
        assert "Ended: 1." in await operator("tables", "end", doomed[0].table.id, *where)
        result = await doomed[0].result()
        assert (result.verdict, result.table.closed.reason, len(result.proofs)) == (Verdict.VERIFIED, "aborted", 1)
        assert "open in it: 1" in await operator("backup", backup, *where)
        await roll_in_turn(live, 2, 4)
    assert "in use by a house" in await operator("restore", backup, *where, status=2)
    await operator("restore", backup, "--data", data)
    # The backup itself is safe to start from, too.
    for url in (None, f"sqlite:///{backup}"):
        async with Embedded(data, database=url) as house:
            async with fairdice.watch(house.url, live[0].table.id) as spectator:
                result = await spectator.result()
            assert (result.verdict, result.rolls, result.table.closed.reason) == (Verdict.VERIFIED, 2, "aborted")
            assert (await get(f"{house.url}/proofs/{doomed[0].game.id}"))[0] == 200
            with pytest.raises(HouseCaught, match=r"log_forked|log_rewound"):
                await fairdice.resume(live[0].witness_path, house.url).__aenter__()


@pytest.mark.slow
async def test_a_move_to_postgres_keeps_open_tables_going_and_retires_the_old_file(house, postgres):
    url = postgres.new_database()
    async with two_seats(house.url) as seats, fairdice.found_scene(house.url, "cave") as master:
        await roll_in_turn(seats, 0, 2)
        hidden = await master.hide("d20")
        assert "already using" in await operator("move", url, "--data", house.data, status=2)
        await house.stop()
        assert "with 2 open" in await operator("move", url, "--data", house.data)
        with pytest.raises(CannotStart, match="was moved"):
            await house.start()
        for where in (("--data", house.data), ("--database", f"sqlite:///{house.data}/fairdice.sqlite3")):
            assert "was moved" in await operator("backup", house.data / "copy", *where, status=2)
        await operator("backup", house.data / "copy", "--data", house.data, "--moved")
        house.config["database"] = url
        await house.start()
        await roll_in_turn(seats, 2, 4)
        await seats[0].stop()
        await master.close(None)
        assert (await seats[1].result()).verdict is Verdict.VERIFIED and await master.show(hidden["roll"]) == hidden


async def test_replaced_keys_still_open_what_was_stored_and_the_old_file_no_longer_does(house, tmp_path):
    async with two_seats(house.url) as seats:
        await roll_in_turn(seats, 0, 2)
        old = shutil.copy(house.data / "keys.json", tmp_path)
        owner = os.geteuid() or 65534  # Root acts for the server's own user.
        os.chown(house.data / "keys.json", owner, -1)
        assert "Keep a new copy" in await operator("key", "replace", "--data", house.data)
        assert (house.data / "keys.json").stat().st_uid == owner
        await house.restart()
        await roll_in_turn(seats, 2, 4)
    await house.stop()
    assert (
        json.loads((tmp_path / "keys.json").read_text())["storage"]
        != json.loads((house.data / "keys.json").read_text())["storage"]
    )
    shutil.copy(old, house.data)
    with pytest.raises(CannotStart, match="does not hold the keys"):
        await house.start()


async def test_a_damaged_table_costs_no_other_its_game(house, caplog):
    async with two_seats(house.url) as sound, two_seats(house.url) as damaged:
        await roll_in_turn(sound, 0, 1)
        await house.stop()
        with closing(sqlite3.connect(house.data / "fairdice.sqlite3", isolation_level=None)) as db:
            db.execute("UPDATE secrets SET sealed = zeroblob(60) WHERE table_id = ?", (damaged[0].table.id,))
        await house.start()
        await roll_in_turn(sound, 1, 2)
        assert (await (await Wire.dial(house.url)).open("resume", token=damaged[0].token))["code"] == "unavailable"
    assert [record.table for record in caplog.records if "damaged" in record.message] == [damaged[0].table.id]


def test_mistakes_name_their_cause_and_change_nothing(cli, tmp_path, monkeypatch):
    (tmp_path / "text").write_text("no database, and no certificate either")
    monkeypatch.chdir(tmp_path)
    for words, cause in (
        ("tables", "there is no database"),
        ("tables end", "either ids or --all"),
        ("backup text", "exists already"),
        ("restore text", "cannot use text: file is not a database"),
        ("restore nothing", "No such file"),
        ("move sqlite:///x", "to postgresql://"),
        ("tables --database postgres:/typo", "must be sqlite:///PATH"),
        ("backup copy --database password=hunter2", "must be sqlite:///PATH"),
        ("serve --tls-cert text", "not a PEM certificate"),
        ("serve --tls-key text", "needs --tls-cert"),
        ("serve --ticket-key hunter2", "must name a text file"),
        ("serve --ticket-secret hunter2", "must name a text file"),
        ("key create --keys text", "exists already"),
        ("key create --keys nowhere/keys.json", "nowhere is not a folder"),
        ("serve --origin example.com", "a scheme and a host"),
        ("serve --proxy 10.0.0.0/99", "10.0.0.0/99"),
        ("serve --max-spectators 0", "must be from 1"),
    ):
        run = cli(*words.split(), "--data", "house")
        assert run.status == 2 and cause in run.text and "hunter2" not in run.text, (words, run.text)
    assert [path.name for path in tmp_path.iterdir()] == ["text"]


async def test_tls_settings_from_the_environment_metrics_logs_and_draining(tmp_path, monkeypatch):
    context = certificate(tmp_path)
    (tmp_path / "secret").write_bytes(b"\xef\xbb\xbf" + SECRET + b"\r\n")
    files = {
        "SSL_CERT_FILE": "cert.pem",
        "FAIRDICE_TLS_CERT": "cert.pem",
        "FAIRDICE_TLS_KEY": "key.pem",
        "FAIRDICE_TICKET_SECRET": "secret",
    }
    settings = {
        "FAIRDICE_DRAIN": "2",
        "FAIRDICE_PORT": "1",
        "FAIRDICE_GUESTS": "no",
        "FAIRDICE_METRICS_FROM": "127.0.0.1",
    }
    for name, value in ({name: str(tmp_path / file) for name, file in files.items()} | settings).items():
        monkeypatch.setenv(name, value)
    served = Process(tmp_path / "house").start()
    try:
        assert served.url.startswith("https://") and served.port != 1
        with pytest.raises(Refused, match="only the bearers"):
            await fairdice.create(served.url).__aenter__()
        async with (
            fairdice.enter(served.url, text := ticket()) as first,
            fairdice.enter(served.url, ticket(sub="bo")) as second,
        ):
            await roll_in_turn((first, second), 0, 1)
            metrics = (await get(f"{served.url}/metrics", context=context))[1].decode()
            wanted = (
                "fairdice_rooms 1.0",
                "fairdice_ready 1.0",
                'refusals_total{code="ticket_required"} 1.0',
                f"events_total {len(first.table.log.events)}.0",
            )
            assert [line for line in wanted if line not in metrics] == []
            assert (await get(f"{served.url}/metrics", {"X-Forwarded-For": "192.0.2.1"}, context))[0] == 404
            served.process.send_signal(signal.SIGTERM)
            while (await get(f"{served.url}/readyz", context=context))[0] == 200:
                pass
            await roll_in_turn((first, second), 1, 2)
            assert await asyncio.to_thread(served.wait) == 0
    finally:
        served.kill()
    lines = [json.loads(line) for line in served.output.splitlines() if line.startswith("{")]
    assert [(line["level"], line["message"]) for line in lines][-1] == ("info", "draining")
    assert not [
        secret
        for secret in (SECRET.decode(), text[-20:], first.token, first.table.id)
        if secret in served.output + metrics
    ]


def test_the_systemd_unit_is_sound_and_its_command_is_ours(tmp_path):
    unit = (ROOT / "examples/deploy/fairdice@.service").read_text()
    (tmp_path / "fairdice@8765.service").write_text(unit.replace("/opt/fairdice/bin/fairdice", program("true")))
    run = subprocess.run(
        [program("systemd-analyze"), "verify", tmp_path / "fairdice@8765.service"], capture_output=True, text=True
    )
    assert (run.returncode, [line for line in run.stderr.splitlines() if "fairdice" in line]) == (0, [])
    words = next(line for line in unit.splitlines() if line.startswith("ExecStart=")).replace("%i", "8765").split()
    options = serve_parser(None).read(words[2:])
    assert (options.port, str(options.keys)) == (8765, "%d/keys.json") and "LoadCredential=keys.json:/etc/" in unit


async def test_keys_kept_apart_leave_nothing_in_the_data_folder_that_opens_it(tmp_path):
    data, keys = tmp_path / "house", tmp_path / "keys"
    public = (await operator("key", "create", "--keys", keys)).strip()
    keys.chmod(0o400)
    served = Process(data, "--keys", keys).start()
    try:
        assert (await Wire.dial(served.url)).hello["houseKey"] == public
        await operator("backup", tmp_path / "backup", "--data", data)
    finally:
        served.kill()
    assert "cannot read the house's keys" in await operator("serve", "--data", data, "--port", 0, status=2)
    await operator("restore", tmp_path / "backup", "--data", tmp_path, "--keys", keys)
    assert not list(tmp_path.rglob("keys.json"))
