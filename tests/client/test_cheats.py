"""The real client against the dishonest house, held to what docs/cheats.md promises."""

import asyncio
import json
import random
from types import SimpleNamespace
from uuid import UUID

import pytest
from msgspec.structs import replace

import fairdice_client as fairdice
from fairdice_client import Device, DiceRules, Settings, Verdict, preset
from fairdice_client.bots.bot import Bot
from fairdice_client.bots.duel import duel
from fairdice_client.bots.habits import Flaky
from fairdice_client.checking.table import TableChecker
from fairdice_client.errors import Accusation
from fairdice_client.witness import FORMAT, Agreement, Saw, parse_witness
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.messages import Guide, Hello, Resume, Welcome
from fairdice_protocol.table import actions, commands, events
from fairdice_protocol.table.guidance import guidance
from fairdice_server.dishonest import table as crooked_tables
from fairdice_server.dishonest.cheat import Cheat
from fairdice_server.dishonest.cheats import CHEATS
from fairdice_server.dishonest.house import DishonestHouse
from tests.support.needs import ROOT
from tests.support.network import eventually, get, roll_in_turn, two_seats
from tests.support.promises import ALL_PROMISES, PROMISES
from tests.support.tables import KEY, Bench

GAMES = {"dice": DiceRules(games=2), "backgammon": preset("backgammon", 2, cube=False)}


def test_every_cheat_has_a_promise_under_each_of_its_schemes():
    possible = [(name, scheme) for name in CHEATS for scheme in CHEATS[name].schemes]
    assert sorted(row[:2] for row in ALL_PROMISES) == sorted(possible)


@pytest.mark.parametrize(
    ("game", "name", "scheme", "code", "when"),
    [(game, *row) for game in GAMES for row in PROMISES if game != "dice" or not CHEATS[row[0]].needs_referee],
)
async def test_the_client_catches_the_cheat_in_time(game, name, scheme, code, when, cli):
    async with DishonestHouse(CHEATS[name]) as house:
        bots, patience = (Bot(rolls=8), Bot(rolls=8)), 3 if code == "house_silent" else 30
        try:
            result = await duel(house.url, Settings(scheme=scheme, rules=GAMES[game]), bots, patience=patience)
            caught, verdict, seen = result.gap.code, result.verdict, result.record.events
        except Accusation as error:
            caught, verdict = error.code, error.verdict
            seen = [entry.event for entry in parse_witness(error.witness.read_bytes())[1] if isinstance(entry, Saw)]
            assert str(error.evidence) in str(error)
            assert cli("verify", error.evidence).status in ((0, 1) if name == "split-log" else (1, 3))
            run = cli("verify", error.evidence, "--witness", error.witness, "--json")
            assert (run.status, run.json["errorCode"]) == (verdict, code)
    assert caught == code
    assert verdict is (Verdict.INCOMPLETE if code in ("secret_unanswered", "house_silent") else Verdict.INVALID)
    kinds = [json.loads(event)["type"] for event in seen]
    if when == "before any roll":
        assert "rolled" not in kinds
    elif when == "at once":
        assert "ended" not in kinds and kinds.count("rolled") < 20
    elif when != "when the seats compare receipts":
        assert when in ("at the game's end", "when its patience ends") and kinds.count("started") == 1


async def test_evidence_keeps_the_signature_that_followed_the_false_event(monkeypatch, cli):
    def no_receipt(*_):
        raise RuleError(Code.NOT_ALLOWED, "this house signs nothing on request")

    monkeypatch.setattr(crooked_tables.CrookedTable, "receipt", no_receipt)
    monkeypatch.setattr("fairdice_client.following.evidence._WAIT_SECONDS", 0.3)
    async with DishonestHouse(CHEATS["change-die"]) as house:
        with pytest.raises(fairdice.HouseCaught) as caught:
            await duel(house.url, Settings(), (Bot(rolls=8), Bot(rolls=8)))
    reply = cli("verify", caught.value.evidence, "--json").json
    assert (reply["errorCode"], reply["signedByHouse"]) == ("dice_mismatch", True)
    # What it caught says nothing about another table.
    for other in ("records/timeout.json", "sealed/plain.json"):
        assert cli("verify", ROOT / "vectors" / other, "--witness", caught.value.witness).status == 2


async def test_an_honest_script_raises_no_alarm():
    async with DishonestHouse(Cheat) as house:
        assert (await duel(house.url, Settings(scheme="blind"), (Bot(), Bot()))).verdict is Verdict.VERIFIED


@pytest.mark.parametrize("scheme", ["sealed", "blind"])
async def test_a_house_that_reuses_its_ids_and_its_secret_cannot_repeat_the_dice(scheme, monkeypatch):
    no_randomness = SimpleNamespace(token_bytes=bytes, token_hex=lambda size: "00" * size)
    for module in ("dishonest.table", "rooms.registry", "storage.keys"):
        monkeypatch.setattr(f"fairdice_server.{module}.secrets", no_randomness)
    games = []
    for _ in range(2):
        async with (
            DishonestHouse(Cheat) as house,
            fairdice.create(house.url, Settings(scheme=scheme), player_id=UUID(int=1)) as first,
            fairdice.join(first.invitation, player_id=UUID(int=2)) as second,
        ):
            await roll_in_turn((first, second), 0, 12)
            await first.stop()
            games += (await second.result()).proofs
    one, other = games
    assert one["gameId"] == other["gameId"]
    assert (one["commitment"] == other["commitment"]) is (scheme == "sealed")  # A blind seal binds the seats' tips.
    drawn = [secret for proof in games for secret in proof.get("contributions") or proof["tips"][:2]]
    assert len(set(drawn)) == 4
    assert [roll["dice"] for roll in one["rolls"]] != [roll["dice"] for roll in other["rolls"]]


async def test_a_self_consistent_proof_fails_against_the_witness_that_was_saved_unasked(tmp_path, cli):
    class CutProof(Cheat):
        proof = CHEATS["cut-rolls"].proof

    async with DishonestHouse(CutProof) as house, two_seats(house.url) as seats:
        await roll_in_turn(seats, 0, 4)
        await seats[0].stop()
        (tmp_path / "proof.json").write_bytes((await get(f"{house.url}/proofs/{seats[0].game.id}"))[1])
    assert cli("verify", tmp_path / "proof.json").status == 0
    reply = cli("verify", tmp_path / "proof.json", "--witness", seats[0].witness_path, "--json").json
    assert reply == {"ok": False, "errorCode": "proof_differs"}


async def test_two_logs_show_only_when_verify_is_given_both(tmp_path, cli):
    async with DishonestHouse(CHEATS["split-log"]) as house, two_seats(house.url) as seats:
        results = await asyncio.gather(*(Bot(rolls=2).play(seat) for seat in seats))
    first, second = (result.save(tmp_path / str(n))[-1] for n, result in enumerate(results))
    assert cli("verify", first, "--witness", seats[0].witness_path).status == 0
    for other in (second, seats[1].witness_path):
        assert cli("verify", first, "--witness", other, "--json").json["errorCode"] == "log_forked"


async def test_a_false_refusal_does_not_let_the_house_choose_after_seeing_the_link():
    """The house refuses a double, waits for the link that comes with the roll, and then logs the double after all."""

    class KeepsTheDouble(Cheat):
        kept = None

        def command(self, table, seat, command):
            if isinstance(command, commands.Act) and command.action == actions.Double():
                self.kept = command
                raise RuleError(Code.ILLEGAL_ACTION, "not now")
            return self.kept or command

    settings = Settings(scheme="blind", rules=preset("backgammon", 5))
    async with DishonestHouse(KeepsTheDouble) as house, two_seats(house.url, settings) as seats:
        await seats[0].until(lambda: seats[0].game and seats[0].table.referee.match.dice)
        opener = seats[seats[0].table.waiting[0]]
        playing, victim = asyncio.create_task(Bot().play(opener)), seats[1 - opener.number]
        await victim.my_turn()
        with pytest.raises(fairdice.Refused):
            await victim.act(actions.Double())
        with pytest.raises(fairdice.HouseCaught, match="link_misused"):
            await victim.roll()
        playing.cancel()


@pytest.mark.parametrize("seat", [0, 1])
async def test_the_house_and_one_seat_get_the_honest_link_only_after_their_last_decision(seat):
    """They pool all that they have received. At each of their decisions, the next roll's link is not among it."""
    decisions, releases = [], []

    class Pooling(Cheat):
        def command(self, crooked, sender, command):
            table = crooked.table
            links = {one.link for who, one in house.received if who != seat and getattr(one, "link", None)}
            used = {roll.links[1 - seat] for game in table.games for roll in game.rolls}
            if sender == seat and isinstance(command, (commands.Act, commands.Roll)):
                decisions.append(links - used)
            elif sender != seat and getattr(command, "link", None):
                # Once the link is theirs, the rules must leave them nothing to decide before the dice.
                releases.append((len(links - used), table.ask is not None or table.waiting == (sender,)))
            return command

    async with DishonestHouse(Pooling) as house:
        result = await duel(house.url, Settings(scheme="blind", rules=preset("backgammon", 3)), (Bot(), Bot()))
    assert len(decisions) > 5 and not any(decisions)
    assert releases == [(1, True)] * result.rolls


async def test_asking_early_gets_no_link():
    async with DishonestHouse(CHEATS["early-link"]) as house:
        with pytest.raises(fairdice.HouseCaught):
            await duel(house.url, Settings(scheme="blind", rules=preset("backgammon", 1)), (Bot(), Bot()))
        (crooked,) = house.tables.values()
        assert isinstance(events.decode_event(crooked.views[0][-1]), events.Asked)
        assert all(command.step < len(crooked.views[0]) - 1 for _, command in house.received)


@pytest.mark.slow
async def test_no_false_alarm_in_a_thousand_honest_games_with_dropped_connections_and_restarts(house):
    chance, device, restarts, seated = random.Random(4), Device(remember=False), 0, []

    async def play(number):
        scheme = ("sealed", "blind")[number % 2]
        rules = preset("hypergammon", 0, games=10) if number % 10 < 2 else DiceRules(games=10)
        bots = Bot(habit=Flaky, rolls=chance.randrange(8)), Bot(habit=Flaky, rolls=8)
        settings = Settings(scheme=scheme, rules=rules)
        return await duel(house.url, settings, bots, on_seated=seated.append, device=device, patience=60)

    playing = asyncio.gather(*map(play, range(100)))
    await eventually(lambda: len(seated) == 100, 60)  # A client that has never reached the house soon gives up.
    while restarts < 12 and not (await asyncio.wait([playing], timeout=chance.uniform(0.3, 1)))[0]:
        await house.restart()
        restarts += 1
    results = await playing
    assert {result.verdict for result in results} == {Verdict.VERIFIED}
    assert sum(len(result.proofs) for result in results) == 1000 and restarts >= 2


async def test_a_proof_without_the_roll_that_a_link_was_sent_for_is_incomplete(tmp_path, cli):
    class TakesTheLinkAndFallsSilent(Cheat):
        def command(self, table, seat, command):
            if not isinstance(command, commands.Roll):
                return command
            table.freeze()
            table.halt("operator", 0)
            return None

    async with (
        DishonestHouse(TakesTheLinkAndFallsSilent) as house,
        two_seats(house.url, Settings(scheme="blind"), patience=3) as (victim, _),
    ):
        with pytest.raises(fairdice.HouseSilent):
            await victim.roll()
        (tmp_path / "proof.json").write_bytes((await get(f"{house.url}/proofs/{victim.game.id}"))[1])
    run = cli("verify", tmp_path / "proof.json", "--witness", victim.witness_path, "--json")
    assert (run.status, run.json["errorCode"]) == (3, "secret_unanswered")


async def test_a_welcome_with_no_log_ends_in_patience_not_in_a_hang():
    class ShowsNothing(Cheat):
        def show(self, table, seat, event):
            return None

    async with DishonestHouse(ShowsNothing) as house:
        with pytest.raises(fairdice.HouseSilent):
            await fairdice.create(house.url, patience=0.3).__aenter__()


def test_a_house_cannot_overstate_the_log_to_a_device_that_takes_over():
    bench = Bench().give_all()
    bench.send(0, commands.Leave)
    checker = TableChecker(Agreement(FORMAT, "http://127.0.0.1", Resume(version=1, token="00" * 32)))
    entries = [
        Hello(1, KEY.public, ()),
        Welcome(bench.table.id, 0, 1000),
        *(Saw(e.decode()) for e in bench.table.log.events),
    ]
    with pytest.raises(RuleError, match="but it had 1000"):
        for entry in entries:
            checker.take(entry)


def test_a_browsers_witness_shows_a_play_that_the_house_kept_from_it():
    bench = Bench(rules=preset("backgammon", 1)).give_all()
    told = guidance(bench.table, bench.table.waiting[0], Guide(bench.table.step))
    agreement = Agreement(FORMAT, "http://127.0.0.1", Resume(version=1, token="00" * 32))
    log = bench.table.log.events
    seen = [
        Hello(1, KEY.public, ()),
        Welcome(bench.table.id, bench.table.waiting[0], len(log)),
        *(Saw(e.decode()) for e in log),
    ]
    assert TableChecker.recall(agreement, [*seen, told]).caught is None
    assert (
        TableChecker.recall(agreement, [*seen, replace(told, runs=told.runs[1:]), told]).caught.code == "false_guidance"
    )
