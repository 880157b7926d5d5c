import asyncio
import json
import re
from contextlib import asynccontextmanager

import msgspec
import pytest

import fairdice_client as fairdice
from fairdice_client import Check, Claims, HouseCaught, Refused, SceneSettings, UntrustedHouse, Verdict, Wound, sync
from fairdice_protocol.log.wire import encode
from fairdice_protocol.scene import dealer as dealing
from fairdice_protocol.scene.rolls import Asked
from fairdice_protocol.table.invitation import SceneInvitation
from fairdice_server.beacons import Relays
from fairdice_server.testing.relay import Clock, Relay
from tests.support.needs import ROOT
from tests.support.network import Embedded, Wire, eventually, get
from tests.support.scenes import MARA, PARTY, TAM


@pytest.fixture
async def stage(tmp_path):
    """A house with a relay of its own, and a clock that they share."""
    clock = Clock()
    with Relay(clock) as relay:
        async with Embedded(tmp_path / "house", relays=(relay.url,), beacon_key=relay.key, clock=clock) as house:
            house.relay, house.clock, house.trust = relay, clock, {"beacon_key": relay.key, "clock": clock}
            yield house


@asynccontextmanager
async def company(house, settings="cave", **options):
    options = getattr(house, "trust", {}) | options
    async with (
        fairdice.found_scene(house.url, settings, **options) as master,
        fairdice.join_scene(master.invitation, name="Ada", **options) as player,
    ):
        yield master, player


async def locked(house, master, player, skip=32):
    await master.muster(PARTY)
    await player.until(lambda: player.scene.sheets.heroes)
    await player.declare("Mara", "I strike")
    await master.declare("Tam", "I tend to Bo")
    locking = asyncio.create_task(master.lock())
    await player.until(lambda: player.scene.round_in_flight)
    await master.until(lambda: master.scene.round_in_flight)
    house.clock.skip(skip)
    return locking


async def test_a_whole_scene_verifies_in_every_format(stage, cli, tmp_path):
    async with company(stage) as (master, player):
        early = await player.receipt()
        bridge, troll = await master.hide("2d6+1", context="Bridge?", roller="gm"), await master.hide("d20adv")
        assert (await player.throw("4d6kh3")).totals[0] in range(3, 19)
        dice = await (await locked(stage, master, player))
        told = Claims(
            "Snap.", (Check("Mara", "stealth", 12, die=99), Check("Tam", "medicine")), (Wound("wolf", "Mara", 99),)
        )
        turn = await master.land(told, veiled=["Tam"])
        assert turn.checks[0].die == max(dice.d20s[MARA.id][:2]) and turn.checks[1].die == dice.d20s[TAM.id][0]
        assert (await master.unveil(1)).checks == turn.checks[1:]
        await master.close([bridge["roll"]])
        result = await player.result()
        assert (result.verdict, await player.show(bridge["roll"])) == (Verdict.VERIFIED, bridge)
        journal, manifest, openings, beacon, record = result.save(tmp_path)
        await master.reveal([troll["roll"]])
        later = (await master.result()).save(tmp_path / "later")[-1]
    trust, terms = ("--beacon-key", stage.relay.key), dice.tape.terms
    assert cli("verify", journal, "--json").json["withheld"] == [troll["roll"]]
    assert cli("verify", journal, "--witness", record).status == 0
    assert cli("verify", journal, "--witness", later, "--json").json["errorCode"] == "journal_cut_off"
    forged = json.loads(later.read_text())
    forged |= {"events": [*forged["events"][:4]], "length": 4, "receipts": [msgspec.to_builtins(early)]}
    (tmp_path / "unsigned").write_text(json.dumps(forged))
    assert "not signed all of it" in cli("verify", journal, "--witness", tmp_path / "unsigned").text
    anchors = "--openings", openings, "--beacon", beacon, "--seal", dice.seal, "--expected-commitment", terms.commit
    assert (cli("verify", manifest, *anchors, *trust).status, cli("verify", manifest, *anchors).status) == (0, 3)
    assert (cli("verify", later, *trust, "--witness", player.witness_path).status, cli("verify", later).status) == (
        0,
        3,
    )
    assert (
        "locked before its beacon" in cli("verify", record, *trust).out
        and cli("verify", record, *trust, "--lang", "tr").out
    )
    assert (
        json.loads((await get(f"{stage.url}/records/{terms.party}"))[1])["events"]
        == json.loads(later.read_text())["events"]
    )
    counters = json.loads((await get(f"{stage.url}/counters"))[1])["scenes"]
    assert (counters["hidden"], counters["rounds"], counters["beaconless"], sum(counters["margins"])) == (2, 1, 0, 2)
    assert {kind for kind, times in counters["corrections"].items() if times} == {"advantage", "damage"}


async def test_a_scene_survives_sigkill_and_no_player_is_sent_an_unrevealed_opening(served):
    async with fairdice.found_scene(served.url, SceneSettings("cave", "none")) as master:
        player, spectator = await Wire.dial(served.url), await Wire.dial(served.url)
        await player.open("join", invitation=SceneInvitation.parse(master.invitation).secret)
        await spectator.open("watch", tableId=master.scene.id)
        hidden = [await master.hide("3d17+4321", context=f"The butler did it {n}") for n in range(3)]
        await master.muster(PARTY)
        await master.declare("Tam")
        dice = await master.lock()
        for wire in (player, spectator):
            for what in (hidden[0]["roll"], 1):
                assert await wire.refusal("peek", what=what) == "not_seated"
        await master.land(Claims(checks=(Check("Tam", "a veiled ability"),)), veiled=["Tam"])
        await asyncio.gather(player.next("landed"), spectator.next("landed"))
        witness = master.witness_path
    served.kill()
    stored = b"".join(path.read_bytes() for path in served.data.glob("fairdice.*"))
    served.start()
    again = await Wire.dial(served.url)
    await again.open("resume", token=player.token)
    await again.next("landed")
    seen = "".join([*player.frames, *spectator.frames, *again.frames, stored.decode("latin-1"), served.output])
    key = json.loads(dice.openings())["opened"][0]["key"]
    secrets = ["butler", "3d17+", "a veiled ability", dice.secret, key, *(one["seed"] for one in hidden)]
    assert hidden[0]["roll"] in seen and [secret for secret in secrets if secret in seen] == []
    async with fairdice.resume_scene(witness) as master:
        assert [await master.show(one["roll"]) for one in hidden] == hidden
        await master.close(None)
    assert json.loads((await again.next("revealed"))["entry"])["opening"] == hidden[0]


async def test_a_refusal_names_its_cause_and_is_not_sent_again_after_a_restart(stage):
    async with company(stage) as (master, player):
        with pytest.raises(ValueError, match="at character 4"):
            await master.hide("2d6~")
        with pytest.raises(ValueError, match="scene's name"):
            SceneSettings("no spaces")
        with pytest.raises(Refused, match="only the game master"):
            await player.hide("d6")
        locking = await locked(stage, master, player, skip=0)
        with pytest.raises(Refused, match="must land first"):
            await master.close()
        locking.cancel()
    stage.clock.skip(32)
    async with fairdice.resume_scene(master.witness_path) as master:
        assert (await master.lock()).seal == (await master.lock()).seal and not master._checker.unanswered()
        await master.land()
        await master.close()
        with pytest.raises(Refused, match="closed"):
            await master.throw("d6")


async def test_a_test_key_is_trusted_only_when_given(stage):
    with pytest.raises(UntrustedHouse, match="not drand's key"):
        await fairdice.found_scene(stage.url, "cave").__aenter__()


async def test_a_backdated_lock_is_incomplete_by_the_members_own_clock(stage, cli, tmp_path):
    async with company(stage, clock=lambda: stage.clock() + 60_000) as (master, player):
        await (await locked(stage, master, player))
        await master.land()
        await master.close()
        result = await player.result()
    assert result.verdict is Verdict.INCOMPLETE and "backdated" in str(result)
    flags = "--beacon-key", stage.relay.key, "--witness", player.witness_path
    assert cli("verify", result.save(tmp_path)[-1], *flags).status == 3


async def test_with_the_relays_down_a_required_round_waits_and_a_best_effort_one_is_flagged(stage):
    answer, stage.relay.answer = stage.relay.answer, lambda number: (500, b"")
    async with company(stage) as patient, company(stage, SceneSettings("cave", "best-effort")) as hasty:
        waiting, going = await locked(stage, *patient, skip=0), await locked(stage, *hasty, skip=62)
        assert (await going).tape.beacon is None and not waiting.done()
        stage.relay.answer = answer
        assert (await waiting).tape.beacon
    assert json.loads((await get(f"{stage.url}/counters"))[1])["scenes"]["beaconless"] == 1


@pytest.mark.parametrize("chain", ["drand-default", "drand-quicknet"])
async def test_the_drand_client_passes_over_relays_that_fail_or_lie(chain):
    with Relay(chain=chain) as honest, Relay(chain=chain) as bad:
        replies = [
            (200, encode(bad.beacon(7))),
            (200, encode(honest.beacon(8))),
            (200, b""),
            (404, b""),
            (200, b'{"x":' + b"[" * 9999),
        ]
        bad.answer = lambda number: replies.pop()
        assert await Relays([bad.url], pause=0).fetch(honest.chain, 7, tries=5) is None and not replies
        bad.answer = lambda number: (425, b"")
        relays = Relays([bad.url, honest.url])
        assert [await relays.fetch(honest.chain, 7) for _ in range(2)] == [honest.beacon(7)] * 2 and bad.requests == 6


async def test_a_house_that_hides_another_roll_than_was_asked_for_is_caught_at_once(house, monkeypatch):
    honest = dealing.hidden_opening
    monkeypatch.setattr(dealing, "hidden_opening", lambda *given: honest(*given[:4], Asked("1d6+20", "HalfEven", None)))
    async with fairdice.found_scene(house.url, "cave") as master:
        with pytest.raises(HouseCaught, match="commitment_mismatch"):
            await master.hide("1d6")


async def test_a_roll_forged_in_a_members_name_is_caught(house):
    async with company(house) as (master, player):
        thief = await Wire.dial(house.url)
        room = house.server.rooms.live[master.scene.id]
        room.dealer.decide(1, dealing.commands.Throw(room.dealer.state.steps[1], thief.token, "d20"), 0)
        house.server.pending.changed(room)
        with pytest.raises(HouseCaught, match="forged_decision"):
            await player.result()


async def test_a_roll_that_was_refused_cannot_be_logged_after_all(house):
    async with company(house) as (master, player):
        room = house.server.rooms.live[master.scene.id]
        dealer, room.dealer = room.dealer, None
        house.server.rooms.live.pop(room.id)
        with pytest.raises(Refused):
            await player.throw("d20")
        room.dealer = dealer
        dealer.decide(1, player._checker.sent[0].command, 0)
        house.server.pending.changed(room)
        with pytest.raises(HouseCaught, match="forged_decision"):
            await player.result()


async def test_an_overdue_beacon_ends_the_wait_and_not_the_round(stage, monkeypatch):
    monkeypatch.setattr("fairdice_client.scenes.member.BEST_EFFORT_MS", -33_000)
    async with company(stage, patience=1) as (master, _):
        with pytest.raises(Refused, match="overdue"):
            await master.lock()
        monkeypatch.undo()
        stage.clock.skip(32)
        assert (await master.lock()).tape.beacon


async def test_members_roll_at_once_through_dropped_connections_and_each_roll_happens_once(house):
    async def rolls(member):
        for n in range(15):
            throwing = asyncio.create_task(member.throw("d20", context=str(n)))
            await asyncio.sleep(0)
            if n % 7 == 3:
                member.reconnect()
            await throwing

    async with company(house) as members:
        await asyncio.gather(*map(rolls, members))
        await eventually(lambda: sum(b'"thrown"' in line for line in members[0].scene.log.events) == 30)
        await members[0].close()
        assert sum('"thrown"' in line for line in (await members[1].result()).record.events) == 30


def test_without_await(fairdice_house):
    with sync.found_scene(fairdice_house.url, "cave") as master:
        roll = master.hide("d6")["roll"]
        master.close()
        assert master.scene.journal.withheld == [roll] and "withheld: 1" in str(master.result())


def test_the_command(served, cli, tmp_path):
    def scene(*words, status=0):
        run = cli("scene", *words)
        assert run.status == status, run.text
        return run

    (tmp_path / "party").write_text((ROOT / "examples/party.json").read_text(), "utf-8-sig", newline="\r\n")
    (tmp_path / "told").write_text(
        json.dumps({"story": "Snap\x1b[2J", "checks": [{"hero": "Mara", "ability": "stealth", "die": 0}]})
    )
    scene("hide", "d6", status=2)
    invitation = scene("open", served.url, "cave", "--beacon", "none", "--as", "GM", "--json").json["invitation"]
    first, second = (scene("hide", "2d6+1", "--context", "Bridge?", "--json").json["roll"] for _ in range(2))
    assert "at character 4" in scene("hide", "2d6~", status=2).text
    scene("muster", tmp_path / "party")
    scene("join", invitation, "--as", "Ada")
    assert "--scene or --as" in scene("roll", "d20", status=2).text
    assert re.search(r"Ada rolls 1d20 = (\d+) \[\1\]", scene("roll", "d20", "--as", "Ada").out)
    assert "Bridge?" in scene("show", "--as", "GM").out and "Bridge?" not in scene("show", "--as", "Ada").out
    scene("declare", "Mara", "I strike", "--spell", "Bolt", "2d6", "--as", "Ada")
    assert "Mara's d20s" in scene("lock", "--as", "GM").out
    assert "land it first" in scene("muster", tmp_path / "party", "--as", "GM", status=2).text
    for typed, cause in (
        ([1], "Expected `object`"),
        ({"check": []}, "unknown field `check`"),
        ({"checks": [{"hero": "Marra", "ability": "stealth"}]}, "'Marra', who is not in the sheets"),
        ({"checks": [{"hero": "wolf", "ability": "stealth"}]}, "only a hero who has declared"),
        ({"story": "\x1b"}, "prose with no control characters"),
    ):
        (tmp_path / "typo").write_text(json.dumps(typed))
        assert cause in scene("land", tmp_path / "typo", "--as", "GM", status=2).text
    assert "Corrected: advantage 1" in scene("land", tmp_path / "told", "--salvage", "--veil", "Mara", "--as", "GM").out
    assert "Mara, stealth with advantage" in scene("unveil", 1, "--as", "GM").out
    scene("reveal", first[:6], "ffffffffff", "--as", "GM", status=2)
    assert f"Withheld: {second[:8]}" in scene("close", first[:6], "--as", "GM").out
    log = scene("log", "--as", "Ada").out
    assert log.count("Bridge?") == 1 and "\x1b" not in log and "WITHOUT A BEACON" in log and log.endswith("is closed\n")
    assert "had no beacon" in scene("save", tmp_path / "out", "--as", "Ada", status=3).out
    assert scene("log").out.endswith("is closed\n") and "--as" in scene("reveal", second, status=2).text
    (record,) = (tmp_path / "out").glob("*.record.json")
    assert len(cli("export", record, "--proofs", tmp_path / "again").out.split()) == 3
