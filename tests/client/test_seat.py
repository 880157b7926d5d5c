import asyncio
import json
import shutil
import socket
import threading

import pytest

import fairdice_client as fairdice
from fairdice_client import Device, DiceRules, Settings, Timing, Verdict, preset, sync
from fairdice_client.bots.bot import Bot
from fairdice_client.bots.duel import duel
from fairdice_client.bots.habits import HABITS
from fairdice_client.following.reconnect import pause_before_retry
from fairdice_protocol.table import actions
from fairdice_server.storage.keys import Keys
from tests.support.network import Embedded, get, roll_in_turn, two_seats

both_schemes = pytest.mark.parametrize("scheme", ["sealed", "blind"])


@both_schemes
async def test_a_restarted_process_resumes_its_seat(house, tmp_path, scheme):
    def program():
        return fairdice.create(house.url, Settings(scheme=scheme), witness=tmp_path / "seat.witness")

    async with program() as first:
        invitation = first.invitation
    async with fairdice.join(invitation) as second:
        for rolls in (0, 2, 4):
            async with program() as first:
                await roll_in_turn((first, second), 0, rolls)  # Going through old steps again rolls nothing twice.
            with (tmp_path / "seat.witness").open("ab") as witness:
                witness.write(b'{"type":"saw","ev')  # Torn by a crash.
        async with fairdice.resume(tmp_path / "seat.witness") as first:
            await first.stop()
    await house.stop()
    async with fairdice.resume(tmp_path / "seat.witness") as first:
        result = await first.result()
    assert (result.verdict, result.rolls) == (Verdict.VERIFIED, 4)
    assert (tmp_path / "seat.witness").stat().st_mode & 0o777 == 0o600


async def test_a_restarted_process_catches_a_swapped_seal(tmp_path):
    """The house goes back to a copy from before the seal, and seals the game again."""
    async with Embedded(tmp_path / "house") as house:
        async with fairdice.create(house.url, witness=tmp_path / "seat.witness") as first:
            await house.stop()
            shutil.copytree(house.data, tmp_path / "copy")
            await house.start()
            async with fairdice.join(first.invitation, device=Device(remember=False)):
                await first.until(lambda: first.game and first.game.seal)
        await house.stop()
        house.data = tmp_path / "copy"
        await house.start()
        async with fairdice.join(first.invitation, device=Device(remember=False)) as second:
            await second.until(lambda: second.game and second.game.seal)
            assert second.game.seal != first.game.seal
            for _ in range(2):  # It stays caught.
                with pytest.raises(fairdice.HouseCaught) as caught:
                    async with fairdice.resume(tmp_path / "seat.witness"):
                        pass
                assert caught.value.code == "log_forked" and caught.value.evidence.exists()


async def test_one_process_at_a_time_holds_a_witness_and_no_other_file_is_overwritten(house, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("my notes")
    async with fairdice.create(house.url) as seat:
        with pytest.raises(fairdice.WitnessError, match="another process"):
            await fairdice.resume(seat.witness_path).__aenter__()
    for way_in, cause in [
        (fairdice.create(house.url, witness=notes), "not a fairdice witness"),
        (fairdice.create(house.url, Settings(scheme="blind"), witness=seat.witness_path), "another table"),
        (fairdice.resume(tmp_path / "missing"), "No such file"),
    ]:
        with pytest.raises(fairdice.WitnessError, match=cause):
            await way_in.__aenter__()
    assert notes.read_text() == "my notes"


@both_schemes
async def test_a_device_without_the_witness_says_what_it_cannot_check(house, scheme):
    async with two_seats(house.url, Settings(scheme=scheme)) as (first, second):
        await roll_in_turn((first, second), 0, 2)
        async with fairdice.take_over(house.url, first.token) as moved:
            with pytest.raises(fairdice.Refused, match="newer connection"):
                await first.result()
            if scheme == "blind":
                with pytest.raises(fairdice.WitnessError, match="can only watch"):
                    await moved.roll()
            else:
                await moved.roll()
            await second.stop()
            assert "did not witness" in str(await moved.result())


async def test_a_device_whose_seat_was_taken_over_does_not_accuse_the_house(house, tmp_path):
    async with two_seats(house.url) as (first, second):
        await roll_in_turn((first, second), 0, 2)
    async with fairdice.take_over(house.url, first.token) as moved:
        await moved.roll()
    elsewhere = fairdice.take_over(house.url, first.token, witness=tmp_path / "elsewhere.witness")
    for way_back in (fairdice.resume(first.witness_path), elsewhere):
        with pytest.raises(fairdice.Refused, match="taken this seat over"):
            await way_back.__aenter__()
    async with fairdice.take_over(house.url, first.token) as again:
        assert (again.token, again.table.roll_count) == (moved.token, 3)
    async with fairdice.take_over(house.url, moved.token) as third:
        await third.stop()
        assert (await third.result()).verdict is Verdict.VERIFIED
    with pytest.raises(fairdice.WitnessError, match="another table"):
        await fairdice.take_over(house.url, second.token, witness=third.witness_path).__aenter__()


@both_schemes
async def test_every_game_and_rematch_has_fresh_randomness(house, scheme):
    settings, secrets = Settings(scheme=scheme, rules=DiceRules(games=2)), set()
    async with two_seats(house.url, settings) as seats:
        results = await asyncio.gather(*(Bot(rolls=1).play(seat) for seat in seats))
    again = [seat.rematch() for seat in reversed(seats)]

    async def play(seat):
        async with seat:
            return await Bot(rolls=1).play(seat)

    results += await asyncio.gather(*map(play, again))
    assert [seat.number for seat in again] == [1, 0]
    assert results[0].table.id != results[2].table.id
    for result in results:
        for proof in result.proofs:
            secrets.update(proof.get("contributions") or proof["tips"][:2])
    assert len(secrets) == 8
    entries = [json.loads(line) for line in seats[0].witness_path.read_text().splitlines()]
    drawn = next(n for n, entry in enumerate(entries) if entry["type"] == "drew")
    assert json.loads(entries[drawn - 1]["event"])["type"] == {"sealed": "signed", "blind": "started"}[scheme]


async def test_with_no_referee_only_the_applications_call_releases_a_link(house):
    async with two_seats(house.url, Settings(scheme="blind")) as (first, second):
        roll = asyncio.create_task(first.roll("discard"))
        later = asyncio.create_task(second.expect(1, "discard"))
        with pytest.raises(fairdice.Refused, match="of the kind 'discard'"):
            await second.expect(0, "turn")
        await second.until(lambda: second.table.ask)
        await second.receipt()
        await asyncio.sleep(0.1)
        assert not roll.done() and second.table.waiting == (1,)
        with pytest.raises(fairdice.Refused, match="link has been sent"):
            await first.act(actions.Double())
        assert await second.expect(0, "discard") == await roll
        later.cancel()


async def test_crossed_blind_asks_refuse_the_later_instead_of_hanging(house):
    async with two_seats(house.url, Settings(scheme="blind", rules=DiceRules(turns="either"))) as seats:
        calls = [asyncio.create_task(seat.roll()) for seat in seats]
        (lost,), (won,) = await asyncio.wait(calls, return_when=asyncio.FIRST_COMPLETED)
        assert "asked for this roll first" in str(lost.exception())
        assert await seats[calls.index(lost)].expect(0) == await won


async def test_a_link_does_not_overtake_a_stop_that_is_on_its_way(house):
    async with two_seats(house.url, Settings(scheme="blind", rules=DiceRules(games=2))) as (first, _):
        await first.my_turn()
        stopped, rolled = await asyncio.gather(first.stop(), first.roll(), return_exceptions=True)
        assert stopped is None and isinstance(rolled, fairdice.GameOver)
        await first.until(lambda: len(first.table.games) == 2)
    async with fairdice.resume(first.witness_path) as again:
        games = again.games()
        assert [(await anext(games)).number] == [1]


async def test_when_either_may_roll_two_calls_at_once_give_two_rolls(house):
    async with two_seats(house.url, Settings(rules=DiceRules(turns="either"))) as seats:
        rolls = await asyncio.gather(*(seat.roll() for seat in seats))
        assert ([roll.seat for roll in rolls], {roll.index for roll in rolls}) == ([0, 1], {0, 1})
        await asyncio.gather(*(seat.stop() for seat in seats))
        with pytest.raises(fairdice.GameOver):
            await seats[0].roll()


async def test_the_clock_runs_out_on_a_player_who_is_away(house):
    settings = Settings(rules=preset("backgammon", 3), timing=Timing(delay_ms=2500, reserve_ms=500))
    async with two_seats(house.url, settings) as seats:
        await seats[0].until(lambda: seats[0].game and seats[0].game.rolls and seats[0].table.waiting)
        away = seats[0].table.waiting[0]
        with pytest.raises(fairdice.Refused, match=r"checker|move") as refused:
            await seats[away].act(actions.Play(((1, 2),)))
        assert refused.value.code == "illegal_action"
        await seats[away].__aexit__()
        result = await seats[1 - away].result()
    assert (result.table.closed.reason, result.table.closed.seat, result.verdict) == ("timeout", away, Verdict.VERIFIED)


async def test_a_key_is_pinned_and_followed_through_its_replacement(house, tmp_path, cli):
    async with two_seats(house.url) as seats:
        await roll_in_turn(seats, 0, 1)
        old, new = seats[0].table.house_key, cli("key", "replace", "--data", house.data).out.strip()
        await house.restart()
        await roll_in_turn(seats, 1, 2)
        await seats[0].stop()
        *_, record = (await seats[0].result()).save(tmp_path)
    assert old != new == Keys.load(house.data / "keys.json").current.public
    assert [cli("verify", record, "--house-key", key).status for key in (old, new, "00" * 32)] == [0, 0, 1]
    record.write_text(json.dumps(json.loads(record.read_text()) | {"successions": []}))  # As if saved beforehand.
    (tmp_path / "keys").write_bytes((await get(f"{house.url}/keys"))[1])
    assert [cli("verify", record, "--house-key", key).status for key in (old, tmp_path / "keys")] == [0, 0]
    async with fairdice.create(house.url) as seat:
        assert seat.table.house_key == new

    await house.stop()
    house.data = tmp_path / "impostor"
    await house.start()
    unpinned = Device(remember=False)
    for way_in in (
        fairdice.create(house.url),
        fairdice.join(seat.invitation, device=unpinned),
        fairdice.create(house.url, device=unpinned, house_key=new),
    ):
        with pytest.raises(fairdice.UntrustedHouse):
            await way_in.__aenter__()
    assert not house.server.rooms.live
    async with fairdice.create(house.url, house_key=house.server.house_key):
        pass


async def test_no_house_and_a_house_that_goes_away_are_told_apart(house):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(fairdice.Unreachable):
            await fairdice.create(f"http://127.0.0.1:{unused.getsockname()[1]}", patience=0.3).__aenter__()
    async with two_seats(house.url, patience=3) as (first, _):
        await house.stop()
        with pytest.raises(fairdice.HouseSilent) as silent:
            await first.roll()
    assert silent.value.verdict is Verdict.INCOMPLETE


def test_retries_are_eager_for_five_seconds_and_then_back_off():
    assert max(pause_before_retry(outage / 100) for outage in range(500)) <= 0.25
    assert 0.25 < pause_before_retry(6) < pause_before_retry(30) <= 10
    assert pause_before_retry(1e6) <= 10


@pytest.mark.parametrize(
    "call",
    [
        lambda: fairdice.create("example.com"),
        lambda: fairdice.create("http://127.0.0.1:1", name="a\nb"),
        lambda: fairdice.create("http://127.0.0.1:1", player_id="7"),
        lambda: fairdice.create("http://127.0.0.1:1", Settings(scheme="loaded")),
        lambda: fairdice.join("http://127.0.0.1:1/#table=cut"),
    ],
)
def test_bad_arguments_fail_before_any_connection(call):
    with pytest.raises(ValueError):
        call()


@pytest.mark.parametrize("rules", [DiceRules(), preset("hypergammon", 9)], ids=["dice", "backgammon"])
@pytest.mark.parametrize(("habit", "ending"), [("flaky", None), ("illegal", None), ("quitting", "left")])
async def test_bots_with_bad_habits(house, rules, habit, ending):
    result = await duel(house.url, Settings(rules=rules), (Bot(habit=HABITS[habit], rolls=30), Bot(rolls=30)))
    assert result.table.closed.reason == (ending or ("stopped" if isinstance(rules, DiceRules) else "played"))
    assert result.verdict is Verdict.VERIFIED


async def test_a_slow_bot_loses_on_time(house):
    result = await duel(house.url, Settings(timing=Timing(delay_ms=400)), (Bot(habit=HABITS["slow"]), Bot()))
    assert result.table.closed.reason in ("timeout", "abandoned") and result.rolls < 60


def test_the_sync_client_plays_several_games(served):
    results, settings = [], Settings(scheme="blind", rules=DiceRules(games=2))

    def play():
        with sync.match(served.url, settings) as seat:
            for _ in seat.games():
                for index in range(4):
                    seat.roll() if index % 2 == seat.number else seat.expect(index)
                if seat.number == 0:
                    seat.stop()
            results.append(seat.result())

    other = threading.Thread(target=play, daemon=True)
    other.start()
    play()
    other.join(20)
    assert [(result.verdict, result.rolls) for result in results] == [(Verdict.VERIFIED, 8)] * 2
    assert not any(thread.name == "fairdice" for thread in threading.enumerate())
