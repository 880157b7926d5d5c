import asyncio
import json
import logging
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

import fairdice_client as fairdice
from fairdice_client import Settings, Timing, Verdict
from fairdice_protocol.dice import blind
from fairdice_protocol.dice.proof import check_proof
from fairdice_server import CannotStart
from fairdice_server.storage import sqlite
from tests.support.network import FAIRDICE, Embedded, Wire, get, prepare, roll_in_turn, seat_two, two_seats


@pytest.mark.slow
def test_sigkill_again_and_again_under_bots_loses_no_roll(served, tmp_path):
    command = [*FAIRDICE, "bots", served.url, "--game", "dice", "--tables", "8", "--rolls", "6000"]
    pauses, kills = random.Random(1), 0
    with subprocess.Popen([*command, "--out", tmp_path / "out", "--json"], stdout=subprocess.PIPE) as bots:
        try:
            time.sleep(1)
            while bots.poll() is None and kills < 25:
                time.sleep(pauses.uniform(0.2, 0.7))
                served.kill()
                served.start()
                kills += 1
            summary = json.loads(bots.communicate(timeout=200)[0])
        finally:
            bots.kill()
    assert kills >= 3
    assert (bots.returncode, summary["verified"], summary["games"], summary["rolls"]) == (0, 8, 8, 48_000)
    for path in (tmp_path / "out").glob("*.proof.json"):
        seen = json.loads(path.read_text())
        assert json.loads(asyncio.run(get(f"{served.url}/proofs/{path.name}"))[1]) == seen
        assert len(check_proof(seen).dice) == 6000


async def test_a_crash_between_a_request_and_its_reply_gives_the_same_roll_once(served):
    first, second = await seat_two(served.url)
    step = await prepare([first, second])
    first.socket.transport.pause_reading()
    await first.send("roll", game=1, step=step)
    rolled = await second.next("rolled")
    served.kill()
    again = await Wire.dial(served.start().url)
    await again.open("resume", token=first.token, seen=step + 1)
    await again.send("roll", game=1, step=step)
    assert await again.next("rolled") == rolled == (await again.next("error"))["result"]


@pytest.mark.slow
async def test_clocks_stand_still_while_the_server_is_down(served):
    async with two_seats(served.url, Settings(timing=Timing(delay_ms=3500))) as seats:
        await roll_in_turn(seats, 0, 1)
        served.kill()
        await asyncio.sleep(4)
        await asyncio.to_thread(served.start)
        await roll_in_turn(seats, 1, 2)
        served.process.send_signal(signal.SIGSTOP)
        await asyncio.sleep(4)
        served.process.send_signal(signal.SIGCONT)
        await asyncio.sleep(0.4)
        await roll_in_turn(seats, 2, 3)
        assert not seats[0].closed


async def test_sigterm_stops_cleanly_and_the_game_goes_on(served):
    wires = await seat_two(served.url)
    step = await prepare(wires, answers=3)
    served.process.terminate()
    await wires[0].socket.wait_closed()
    assert (await asyncio.to_thread(served.wait), wires[0].socket.close_code) == (0, 1001)
    assert served.output.endswith("Stopped.\n")
    back = await Wire.dial(served.start().url)
    await back.open("resume", token=wires[1].token)
    await back.send("contribute", game=1, step=step, contribution=wires[1].contribution)
    assert (await back.next("mixed"))["contributions"] == [wire.contribution for wire in wires]


@pytest.mark.skipif(sys.platform != "linux", reason="it limits another process's file size")
async def test_on_a_full_disk_nothing_unstored_is_sent_and_play_resumes_after(served):
    async with two_seats(served.url) as (first, second):
        await roll_in_turn((first, second), 0, 2)
        limits = resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE, (1, limits[1]))
        roll = asyncio.create_task(first.roll())
        await asyncio.sleep(1)
        assert (await get(f"{served.url}/readyz"))[0] == 503
        assert (await (await Wire.dial(served.url)).open("create", settings={}))["code"] == "unavailable"
        assert len(first.game.rolls) == len(second.game.rolls) == 2
        resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE, limits)
        assert (await roll).index == 2
        served.kill()
        await asyncio.to_thread(served.start)
        await second.stop()
        result = await first.result()
    assert (result.verdict, result.rolls) == (Verdict.VERIFIED, 3)
    assert "cannot write to the database" in served.output


async def test_a_log_reads_whole_across_indexing_and_restarts(house, monkeypatch):
    monkeypatch.setattr(sqlite, "_JOURNAL_LIMIT", 7)
    async with two_seats(house.url) as seats:
        for start in (0, 25, 50):
            await roll_in_turn(seats, start, start + 25)
            await house.restart()
        await seats[0].stop()
    async with fairdice.watch(house.url, seats[0].table.id) as spectator:
        assert (await spectator.result()).record.events == (await seats[0].result()).record.events


@pytest.mark.slow
def test_a_second_server_on_the_same_file_is_refused(served, tmp_path):
    (tmp_path / "alias").symlink_to(served.data / "fairdice.sqlite3")
    for where in (["--data", served.data], ["--data", tmp_path / "other", "--database", f"sqlite:///{tmp_path}/alias"]):
        second = subprocess.run([*FAIRDICE, "serve", "--port", "0", *where], capture_output=True, text=True, timeout=30)
        assert second.returncode == 2 and "another server is already using" in second.stderr


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("PRAGMA user_version = 99", "schema is version 99"),
        ("PRAGMA user_version = 1", "schema is version 1"),
        ("PRAGMA application_id = 0", "not a fairdice database"),
        ("UPDATE house SET value = 'other'", "does not hold the keys"),
    ],
)
async def test_a_database_that_is_not_ours_to_use_is_left_untouched(house, damage, cause):
    await house.stop()
    path = house.data / "fairdice.sqlite3"
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute(damage)
    before = path.read_bytes()
    with pytest.raises(CannotStart, match=cause):
        await house.start()
    assert path.read_bytes() == before


async def test_keys_are_private_and_never_made_again_for_an_old_database(house):
    await house.stop()
    assert (house.data / "keys.json").stat().st_mode & 0o777 == 0o600
    (house.data / "keys.json").unlink()
    with pytest.raises(CannotStart, match="cannot read the house's keys"):
        await house.start()
    assert not (house.data / "keys.json").exists()


async def test_a_taken_port_is_a_clear_error(house, tmp_path):
    other = Embedded(tmp_path / "other")
    other.port = house.port
    with pytest.raises(CannotStart, match="cannot listen"):
        await other.start()


@pytest.mark.parametrize("scheme", ["sealed", "blind"])
async def test_no_frame_log_line_metric_or_stored_byte_of_a_live_game_holds_a_secret(house, caplog, tmp_path, scheme):
    caplog.set_level(logging.DEBUG)
    house.config["metrics_from"] = ("127.0.0.1",)
    await house.restart()
    async with two_seats(house.url, Settings(scheme=scheme)) as seats:
        await roll_in_turn(seats, 0, 4)
        seats[0].reconnect()
        await seats[0].receipt()
        table, own = seats[0].table, house.server.rooms.live[seats[0].table.id].dealer.secrets["house"]
        hidden = [own, *(bytes.fromhex(seat.token) for seat in seats)]
        if scheme == "blind":
            for party, last in enumerate([seats[0]._checker.secrets[1], seats[1]._checker.secrets[1], own]):
                hidden += [last, blind.Chain(table.game.scheme.terms.game_id, party, 1024, last).link(5)]
        logged = caplog.text  # Before the bare sockets, which log their own tokens.
        spectator = await Wire.dial(house.url)
        await spectator.open("watch", tableId=table.id)
        await spectator.refusal("roll", game=1, step=table.step)
        frames = [*spectator.frames]
        for seat in seats:
            resumed = await Wire.dial(house.url)
            await resumed.open("resume", token=seat.token)
            assert await resumed.refusal("link", game=1, step=table.step, link="ab" * 32) == "out_of_turn"
            assert await resumed.refusal("roll", game=1, step=0) == "stale"
            assert '"index":3' in "".join(resumed.frames)
            frames += resumed.frames
        paths = f"proofs/{table.game.id}", f"records/{table.id}", "keys", "metrics"
        pages = [(await get(f"{house.url}/{path}"))[1] for path in paths]
        shutil.copytree(house.data, tmp_path / "backup", ignore=shutil.ignore_patterns("keys.json"))
        stored = [path.read_bytes() for path in (tmp_path / "backup").iterdir()]
        everything = b"".join([logged.encode(), "".join(frames).encode(), *pages, *stored])
    assert table.game.seal.encode() in b"".join(stored) and '"index":3' in "".join(spectator.frames)
    assert b'fairdice_refusals_total{code="stale"} 2.0' in everything
    assert not [secret for secret in hidden if secret in everything or secret.hex()[:24].encode() in everything]


async def test_a_contribution_stays_hidden_until_both_have_arrived(house):
    first, second = await seat_two(house.url)
    await prepare([first, second], answers=3)
    stored = b"".join(path.read_bytes() for path in house.data.iterdir())
    assert first.contribution not in "".join(second.frames)
    assert first.contribution.encode() not in stored and bytes.fromhex(first.contribution) not in stored
