"""Other games than backgammon, over real sockets."""

import asyncio
import json
import os
import subprocess
import sys
from contextlib import suppress

import pytest

import fairdice_client as fairdice
from fairdice_client import DiceRules, GameOver, HouseCaught, PluginRules, Refused, Settings, Verdict
from fairdice_client.bots.bot import Bot
from fairdice_client.bots.duel import duel
from fairdice_client.following.connection import Connection
from fairdice_protocol.referee import register
from fairdice_protocol.table.commands import Link, Move
from fairdice_protocol.table.referees import installed
from fairdice_server.dishonest.cheat import Cheat
from fairdice_server.dishonest.cheats import CHEATS
from fairdice_server.dishonest.house import DishonestHouse
from tests.support.needs import ROOT, program
from tests.support.network import SECRET, Embedded, Wire, eventually, get, ticket, two_seats
from tests.support.promises import ANY_DICE_PROMISES
from tests.support.referees import YACHT, Crashing, Pig, yacht

SCHEMES = ["sealed", "blind"]


def settings(scheme="sealed", **rules):
    usual = {"turns": "held", "dice": "3d6+1d20", "moves": True, "results": True}
    return Settings(scheme=scheme, rules=DiceRules(**usual | rules))


async def code_of(call):
    with pytest.raises(Refused) as refused:
        await call
    return refused.value.code


async def test_bad_input_gets_a_typed_refusal_and_releases_no_link(house):
    async with two_seats(house.url, settings("blind")) as (first, second):
        await first.my_turn()
        length = len(first.table.log.events)
        assert await code_of(first.roll(sides="1d257")) == "bad_expression"
        assert await code_of(first.roll(sides="2d20")) == await code_of(first.roll(private=True)) == "not_allowed"
        assert await code_of(first.move("x" * 70_000)) == "too_large"
        assert await code_of(first.move(0.5)) == await code_of(first.state_result(2)) == "malformed"
        assert await code_of(first.stop()) == "not_allowed"
        assert len(first.table.log.events) == length and first._checker.link_out is None

        rolling = asyncio.create_task(first.roll(sides="1d20"))
        assert await code_of(second.expect(0)) == "not_allowed" and second._checker.link_out is None
        assert await second.expect(0, sides="1d20") == await rolling
        await first.pass_turn()
        assert await code_of(second.expect(1)) == "out_of_turn"


async def test_a_seat_that_has_stated_cannot_be_timed_out_by_one_more_ask(house):
    async with two_seats(house.url, settings("blind")) as (first, second):
        await first.my_turn()
        stating = asyncio.create_task(second.state_result(1, (0, 5)))
        await first.roll()
        await first.pass_turn()
        with pytest.raises(GameOver):
            await first.roll()
        assert not await first.my_turn()
        assert (await first.state_result(0, (5, 0))).reason == (await stating).reason == "disputed"


async def test_no_link_leaves_for_a_roll_that_overtook_this_seats_move():
    class DropMoves(Cheat):
        def command(self, table, seat, command):
            return None if isinstance(command, Move) else command

    async with DishonestHouse(DropMoves) as house, two_seats(house.url, settings("blind", turns="either")) as seats:
        first, second = seats
        await first.my_turn()
        moving, expecting = asyncio.create_task(first.move("before the roll")), asyncio.create_task(first.expect(0))
        await eventually(lambda: any(isinstance(command, Move) for _, command in house.received))
        rolling = asyncio.create_task(second.roll())
        assert await code_of(moving) == "stale"
        await first.receipt()
        assert not [command for seat, command in house.received if seat == 0 and isinstance(command, Link)]
        assert await first.expect(0) == await expecting == await rolling


async def test_no_frame_or_reply_holds_a_private_face_early(house, monkeypatch, cli, tmp_path):
    frames, decode = {}, Connection._decode

    def noting(self, data):
        frames.setdefault(self, []).append(data)
        return decode(self, data)

    monkeypatch.setattr(Connection, "_decode", noting)
    async with two_seats(house.url, settings(dice="12d256", private=True)) as (first, second):
        async with fairdice.watch(house.url, first.table.id) as spectator:
            cup = await first.roll(private=True)
            await first.pass_turn()
            assert (await second.expect(0)).dice == ()
            await house.restart()
            assert await code_of(second.show(0)) == "out_of_turn"
            await second.pass_turn()
            await spectator.until(lambda: len(spectator.table.log.events) == len(second.table.log.events))
        async with fairdice.take_over(house.url, first.token) as again:  # It has no witness, so it is told afresh.
            assert (await again.roll(index=0)).dice == cup.dice
            stranger = await Wire.dial(house.url)
            await stranger.send("watch", version=1, tableId=first.table.id)
            await stranger.next("welcome")
            assert "not_seated" in str(await stranger.refusal("look", game=1, index=0))
            await stranger.socket.close()
            game_id, table_id = first.game.id, first.table.id
            paths = f"proofs/{game_id}.proof.json", f"records/{table_id}.record.json", f"matches/{table_id}.mat"
            replies = [await get(f"{house.url}/{path}") for path in (*paths, "counters")]
            assert [reply[0] == 200 for reply in replies] == [False, False, False, True]
            assert "otherDice" not in json.loads(replies[-1][1])

            faces = json.dumps(cup.dice, separators=(",", ":")).encode()
            told = [connection for connection, seen in frames.items() if faces in b"".join(seen)]
            assert len(frames) == 4 and told == [first._connection, again._connection]
            await again.leave()
        result = await second.result()
    assert result.proofs[0]["rolls"][0]["dice"] == list(cup.dice)
    assert sum(json.loads((await get(f"{house.url}/counters"))[1])["otherDice"]["d256"]) == 12
    for path in result.save(tmp_path / "out"):
        assert cli("verify", path, "--witness", first.witness_path).status == (3 if "record" in path.name else 0)


async def test_a_host_rolls_any_dice_and_states_the_result(tmp_path, cli):
    terms = {"settings": {"rules": {"referee": "dice", "turns": "host", "dice": "any", "results": True}}}
    async with (
        Embedded(tmp_path / "house", ticket_secret=SECRET) as house,
        fairdice.enter(house.url, ticket(role="seat", sub="ada", players=["ada", "bo"], **terms)) as ada,
        fairdice.enter(house.url, ticket(role="seat", sub="bo", players=["ada", "bo"], **terms)),
        fairdice.host(house.url, ticket(role="host", players=["ada", "bo"], **terms)) as host,
    ):
        assert await host.roll(sides="1d20+1d4") == await ada.expect(0, sides="any")
        assert await code_of(ada.state_result(0)) == "not_allowed"
        assert (await host.state_result(1, (3, 9))).score == (3, 9)
        record = (await ada.result()).save(tmp_path)[-1]
    assert "(3 to 9). The host stated so." in cli("verify", record).out
    assert cli("verify", record, "--lang", "tr").status == 0


@pytest.mark.parametrize(("name", "scheme", "code", "when"), ANY_DICE_PROMISES)
async def test_the_client_catches_the_cheat(name, scheme, code, when, cli):
    async with DishonestHouse(CHEATS[name]) as house:
        with pytest.raises(HouseCaught) as caught:
            await duel(house.url, Settings(scheme=scheme, rules=CHEATS[name].rules), (Bot(rolls=4), Bot(rolls=4)))
    error = caught.value
    assert error.code == code
    run = cli("verify", error.evidence, "--witness", error.witness, "--json")
    assert (run.status, run.json["errorCode"]) == (1, code)
    assert ('\\"type\\":\\"ended' in error.witness.read_text()) == (when == "at the game's end" or "one-sided" in name)


async def test_false_faces_that_are_never_shown_are_caught_at_the_reveal(cli, tmp_path):
    async with DishonestHouse(CHEATS["false-faces"]) as house, two_seats(house.url, settings(private=True)) as seats:
        await seats[0].roll(private=True)
        await seats[1].leave()
        with pytest.raises(HouseCaught, match="false_faces"):
            await seats[0].result()
        files = (await seats[1].result()).save(tmp_path)
    earlier = tmp_path / "earlier.witness"  # As it was if the seat had gone before the end.
    lines = seats[0].witness_path.read_text().splitlines(keepends=True)
    earlier.write_text("".join(lines[: 1 + next(n for n, line in enumerate(lines) if '"type":"told"' in line)]))
    for file in files:
        for witness in (seats[0].witness_path, earlier):
            assert cli("verify", file, "--witness", witness, "--json").json["errorCode"] == "false_faces"


async def test_yacht_plays_under_both_schemes_beside_a_referee_that_raises(tmp_path, cli, monkeypatch, caplog):
    monkeypatch.setattr(installed, "_loaded", {})
    referee, bot = yacht()
    register("yacht", referee)
    register("crashing", Crashing)

    async def crash(seat):
        with suppress(GameOver):
            while await seat.my_turn():
                await (seat.move("hold") if seat.table.plugin.run else seat.roll())
        return await seat.result()

    async with (
        Embedded(tmp_path / "house", referees=("yacht", "crashing")) as house,
        two_seats(house.url, Settings(rules=PluginRules(name="crashing"))) as seats,
    ):
        await seats[0].until(lambda: seats[0].game and seats[0].game.rolls)
        await house.restart()
        *results, one, other = await asyncio.gather(*(bot.duel(house.url, one) for one in SCHEMES), *map(crash, seats))
        assert (
            await code_of(fairdice.create(house.url, Settings(rules=PluginRules(name="pig"))).__aenter__())
            == "unknown_referee"
        )
    assert one.table.closed.reason == other.table.closed.reason == "failed" and "KeyError: 'a bug'" in caplog.text
    report = cli("verify", one.save(tmp_path / "failed")[-1]).text
    assert "The referee failed" in report and "legal by" not in report
    for result in results:
        assert result.verdict is Verdict.VERIFIED and result.table.closed.reason == "played"
        assert result.table.score == tuple(sum(card.values()) for card in result.table.plugin.cards)
        proof, record = result.save(tmp_path / "out")
        assert "legal by the referee “yacht”" in cli("verify", record).out
    installed._loaded.clear()
    run = cli("verify", record, "--json")
    assert (run.status, run.json["uncheckedReferee"]) == (3, {"name": "yacht", "version": 1})
    assert "the rules of 'yacht', version 1, could not be checked" in cli("verify", record).text
    assert (
        cli("verify", proof).status == 0 and len((YACHT / "fairdice_yacht/referee.py").read_text().splitlines()) < 150
    )


@pytest.mark.slow
async def test_a_house_that_restarts_without_the_referee_is_not_accused(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(installed, "_loaded", {"pig": Pig})
    async with (
        Embedded(tmp_path / "house", referees=("pig",)) as house,
        two_seats(house.url, Settings(rules=PluginRules(name="pig"))) as seats,
    ):
        for seat in seats:
            await seat.until(lambda: seat.game and seat.game.rolls and seat.table.waiting)  # noqa: B023
        installed._loaded.clear()  # The seats keep their copies.
        house.config["referees"] = ()
        await house.restart()
        with pytest.raises(GameOver):
            await seats[seats[0].table.waiting[0]].move("illegal")
        result = await seats[0].result()
    assert (result.table.closed.reason, result.verdict) == ("aborted", Verdict.VERIFIED)
    assert "this house has not loaded the referee 'pig'" in caplog.text


@pytest.mark.slow
def test_the_yacht_package_installs_and_passes_its_own_tests(tmp_path):
    def run(*command):
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        done = subprocess.run(
            [sys.executable, "-m", *command], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run("build", "--wheel", "--outdir", tmp_path, YACHT)
    run("zipfile", "--extract", next(tmp_path.glob("*.whl")), tmp_path)
    (tmp_path / "test_yacht.py").write_text((YACHT / "test_yacht.py").read_text())
    assert "4 passed" in run("pytest", "-q", "test_yacht.py")


def test_liars_dice_in_python_against_javascript(served):
    node = program("node")
    with subprocess.Popen(
        [sys.executable, ROOT / "examples/liars_dice.py", served.url], stdout=subprocess.PIPE, text=True
    ) as python:
        try:
            command = [node, ROOT / "examples/liars_dice.js", python.stdout.readline().strip()]
            theirs = subprocess.run(command, capture_output=True, text=True, timeout=30)
            assert theirs.stdout.endswith("wins (stated): verified.\n"), theirs.stderr
            assert f"{theirs.stdout[:20]}. Every roll checked (2)." in python.communicate(timeout=30)[0]
        finally:
            python.kill()


def test_bots_roll_other_dice_and_audit_tests_each_size(served, cli, tmp_path):
    assert (
        cli("bots", served.url, "--game", "dice", "--dice", "3d6+1d20", "--rolls", 40, "--out", tmp_path / "out").status
        == 0
    )
    for files in ([tmp_path / "out"], (tmp_path / "out").glob("*.proof.json")):
        audit = cli("audit", *files, "--json").json
        total = audit["players"][0]
        assert (audit["tests"], total["rolls"], sum(face["seen"] for face in total["faces"])) == (27, 40, 120)
        assert [(die["sides"], die["thrown"]) for die in total["otherDice"]] == [(20, 40)]
    assert "d20, thrown 40" in cli("audit", tmp_path / "out", "--html", tmp_path / "page.html").out


def test_audit_does_not_count_a_proof_whose_sides_anyone_could_have_chosen(cli):
    run = cli("audit", ROOT / "vectors/any-dice/sealed-mixed.json", "--json")
    assert (run.status, run.json["players"], run.json["uncountedProofs"]) == (0, [], 1)
