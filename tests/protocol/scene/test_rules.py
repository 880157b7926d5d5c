"""A scene's state machine against a house that cheats and signs what it has done."""

import json

import pytest
from msgspec.structs import replace

from fairdice_client import Attack, Check, Claims, Foe, Hero, Sheets, Spell, Wound
from fairdice_protocol.log.digest import Log
from fairdice_protocol.log.envelope import Halted, Signed
from fairdice_protocol.log.errors import RuleError
from fairdice_protocol.log.wire import checked, encode
from fairdice_protocol.messages import MAX_EVENT_BYTES
from fairdice_protocol.scene import commands, events
from fairdice_protocol.scene import dealer as dealing
from fairdice_protocol.scene.dealer import SceneDealer
from fairdice_protocol.scene.gaps import find_scene_gap
from fairdice_protocol.scene.state import Scene
from fairdice_protocol.tabletop.drand import CHAINS, trusting
from fairdice_protocol.tabletop.rounds import making, tape
from fairdice_protocol.tabletop.rounds.derivation import key_for
from fairdice_protocol.tabletop.rounds.making import SealedRound
from fairdice_protocol.tabletop.rounds.sheets import Declaration
from tests.support.scenes import BO, MARA, PARTY, TAM, WOLF, Stage
from tests.support.tables import KEY

TOLD = Claims("The wolf lunges.", (Check("Mara", "attack", foe="wolf"), Check("Tam", "medicine", 5, stabilises="Bo")))
LUCKY_SEED = next(
    seed for seed in range(200) if '"luck"' in Stage(seed, beacon="none").lock().land().scene.rounds[0].openings
)


def played(seed=0, **settings):
    stage = Stage(seed, **settings)
    stage.send(1, commands.Throw, stage.nonce(), "4d6kh3")
    stage.hide(context="Does the bridge hold?")
    return stage.lock().draw().land(TOLD, (TAM.id,)).close()


def resigned(stage, kind, change):
    """The log with its first event of that kind changed, and every signature made again."""
    lines, changed = [], False
    for event in map(Scene.decode, stage.scene.log.events):
        if isinstance(event, kind) and not changed:
            event, changed = change(event), True
        if isinstance(event, Signed):
            event = replace(event, signature=KEY.receipt(stage.scene.id, event.n, Log(lines).digest(event.n)).signature)
        lines.append(encode(event))
    return lines


def refusal(work):
    with pytest.raises(RuleError) as caught:
        work()
    return caught.value.code


def test_an_honest_scene_replays_and_is_complete_only_under_a_trusted_key_and_a_beacon():
    stage = played()
    scene = Scene.replay(resigned(stage, Signed, lambda event: event))
    assert scene.over and scene.settled == {BO.id: "stable"} and not scene.rounds[0].veiled
    assert find_scene_gap(scene, trusting(stage.relay.key)) is None
    assert "not drand's" in find_scene_gap(scene, CHAINS).message
    assert "backdated" in find_scene_gap(scene, trusting(stage.relay.key), late={1}).message
    assert "no beacon" in find_scene_gap(played(beacon="none").audited(), CHAINS).message


@pytest.mark.parametrize(
    ("kind", "change", "code"),
    [
        (events.Thrown, lambda e, s: replace(e, totals=(19,)), "dice_mismatch"),
        (events.Thrown, lambda e, s: replace(e, share="0" * 64), "commitment_mismatch"),
        (events.Thrown, lambda e, s: replace(e, step=e.step + 1), "stale"),
        (events.Hid, lambda e, s: replace(e, nonce="0" * 64), "commitment_mismatch"),
        (events.Hid, lambda e, s: replace(e, roller="someone"), "dice_mismatch"),
        (events.Hid, lambda e, s: replace(e, seat=1, step=3), "not_allowed"),
        (events.Revealed, lambda e, s: replace(e, entry=e.entry.replace("bridge", "rope")), "commitment_mismatch"),
        (events.Revealed, lambda e, s: replace(e, entry=e.entry.replace('"total":', '"total":1')), "dice_mismatch"),
        (events.Declared, lambda e, s: replace(e, declaration=Declaration(TAM.id)), "not_allowed"),
        (events.Locked, lambda e, s: replace(e, committed_at=e.committed_at - 60_000), "bad_beacon"),
        (events.Locked, lambda e, s: replace(e, beacon_round=e.beacon_round + 1), "bad_beacon"),
        (events.Drawn, lambda e, s: replace(e, beacon=None), "bad_beacon"),
        (events.Drawn, lambda e, s: replace(e, beacon=s.relay.beacon(e.beacon.round + 1)), "bad_beacon"),
        (events.Drawn, lambda e, s: replace(e, beacon=Stage().relay.beacon(e.beacon.round)), "bad_beacon"),
        (events.Drawn, lambda e, s: replace(e, seal="0" * 64), "dice_mismatch"),
        (
            events.Landed,
            lambda e, s: replace(e, turn=replace(e.turn, wounds=(Wound("wolf", MARA.id, 9),))),
            "wrong_correction",
        ),
        (events.Landed, lambda e, s: replace(e, openings='{"v":2,"opened":[]}'), "dice_mismatch"),
        (
            events.Unveiled,
            lambda e, s: replace(e, openings=json.dumps(json.loads(e.openings) | {"secret": None})),
            "dice_mismatch",
        ),
        (events.Unveiled, lambda e, s: events.Adjourned(e.n, e.at, ""), "out_of_turn"),
        (events.Mustered, lambda e, s: Halted(e.n, e.at, "deadline"), "early_timeout"),
    ],
)
def test_a_false_event_is_refused(kind, change, code):
    stage = played()
    assert refusal(lambda: Scene.replay(resigned(stage, kind, lambda event: change(event, stage)))) == code


def with_terms(change):
    return lambda patch: patch.setattr(dealing, "SealedRound", lambda terms, *rest: SealedRound(change(terms), *rest))


def with_heroes(*heroes):
    return with_terms(lambda terms: replace(terms, sheets=Sheets((*heroes, BO), (WOLF,))))


def with_manifest(change):
    honest = making.manifest_of
    return lambda patch: patch.setattr(making, "manifest_of", lambda *given: change(honest(*given)))


def with_key(holder):
    return lambda patch: patch.setattr(
        making, "key_for", lambda secret, one: key_for(secret, one + "!" * (one == holder))
    )


def with_beacon(change):
    return lambda patch: patch.setattr(
        dealing, "SealedRound", lambda terms, secret, used: SealedRound(terms, secret, change(used))
    )


def with_padding(patch):
    honest = tape.lanes_of
    patch.setattr(tape, "lanes_of", lambda *given: {"foe:pad:saves": [20]} | honest(*given))


FORGERIES = {
    "seed-id-ground": with_terms(lambda terms: replace(terms, id=BO.id)),
    "beacon-shopping": with_terms(lambda terms: replace(terms, at=terms.at + 30_000)),
    "beacon-randomness": with_beacon(lambda used: replace(used, randomness="0" * 64)),
    "beacon-dropped": with_beacon(lambda used: None),
    "main-key-withheld": with_key("main"),
    "hero-key-withheld": with_key(MARA.id),
    "padding-lane": with_padding,
    "action-order": with_terms(lambda terms: replace(terms, declarations=terms.declarations[::-1])),
    "hero-omitted": with_terms(lambda terms: replace(terms, declarations=terms.declarations[1:])),
    "die-sides": with_heroes(replace(MARA, weapon="1d2+3"), TAM),
    "strike-prose": with_manifest(lambda text: text.replace("damage ", "damage 1")),
    "downgrade-to-v7": with_manifest(lambda text: text.replace('"v":8', '"v":7')),
}


@pytest.mark.parametrize("forgery", FORGERIES)
def test_a_forgery_that_tableds_files_cannot_show_is_caught_in_a_scene(forgery):
    with pytest.MonkeyPatch.context() as patch:
        FORGERIES[forgery](patch)
        stage = played()
    assert refusal(stage.audited) == "dice_mismatch"


@pytest.mark.parametrize("lucky", [False, True], ids=["denied", "granted"])
def test_luck_follows_the_sheet(lucky):
    with pytest.MonkeyPatch.context() as patch:
        with_heroes(MARA, replace(TAM, lucky=lucky))(patch)
        stage = Stage(LUCKY_SEED, beacon="none").lock(Sheets((MARA, replace(TAM, lucky=not lucky), BO), (WOLF,))).land()
    with pytest.raises(RuleError, match="luck is not what Tam's sheet gives"):
        stage.audited()


def test_a_refused_command_appends_nothing():
    stage = Stage()
    roll = stage.hide()
    stage.lock()
    before = list(stage.scene.log.events), dict(stage.dealer.secrets)
    for seat, command, fields, code in (
        (0, commands.Hide, (stage.nonce(), "2d{bone}"), "bad_expression"),
        (0, commands.Hide, (stage.nonce(), "101d6"), "bad_expression"),
        (0, commands.Hide, (stage.nonce(), "1/0"), "bad_expression"),
        (0, commands.Hide, (stage.nonce(), "d6", "Sideways"), "bad_expression"),
        (0, commands.Hide, (stage.nonce(), "d6", "HalfEven", "a\nb"), "not_allowed"),
        (1, commands.Throw, (stage.nonce(), "d6", "HalfEven", "x" * 1025), "not_allowed"),
        (1, commands.Hide, (stage.nonce(), "d6"), "not_allowed"),
        (1, commands.Reveal, (None,), "not_allowed"),
        (0, commands.Reveal, ((roll, "0" * 32),), "not_allowed"),
        (0, commands.Reveal, (None, True), "not_allowed"),
        (1, commands.Declare, (2, Declaration(MARA.id)), "out_of_turn"),
        (0, commands.Muster, (PARTY,), "out_of_turn"),
        (0, commands.Lock, (2,), "out_of_turn"),
        (0, commands.Land, (1, Claims()), "out_of_turn"),
        (0, commands.Unveil, (1, (MARA.id,)), "not_allowed"),
    ):
        assert refusal(lambda: stage.send(seat, command, *fields)) == code, (command, fields)  # noqa: B023
    assert before == (stage.scene.log.events, stage.dealer.secrets)


def test_a_round_resolved_again_gets_the_same_dice():
    stage = Stage().lock()
    again = SceneDealer(stage.audited(), KEY, None, dict(stage.dealer.secrets))
    again.draw(stage.relay.beacon(stage.scene.awaited_beacon), stage.now + 10**7)
    assert again.state.rounds[0].seal == stage.draw().scene.rounds[0].seal


@pytest.mark.parametrize("drawn", [False, True])
def test_a_halt_reveals_every_round_and_no_hidden_roll(drawn):
    stage = Stage()
    roll = stage.hide()
    stage.lock().draw().land(TOLD, (TAM.id,)).lock()
    (stage.draw() if drawn else stage).dealer.halt("deadline", stage.scene.deadline)
    scene = stage.audited()
    assert scene.closed and scene.journal.withheld == [roll] and '"secret"' in scene.rounds[0].openings
    assert (find_scene_gap(scene, trusting(stage.relay.key)) is None) == drawn == (not scene.rounds[1].dropped)
    assert stage.send(0, commands.Reveal, (roll,)).audited().over


def test_best_effort_waits_half_a_minute_and_required_for_ever():
    for policy in ("best-effort", "required"):
        stage = Stage(beacon=policy).lock()
        due = 1000 * stage.scene.chain.due(stage.scene.awaited_beacon)
        assert not stage.scene.may_go_without_beacon(due + 29_999)
        assert stage.scene.may_go_without_beacon(due + 30_000) == (policy == "best-effort")


def test_a_veil_cannot_cost_a_hero_its_rescue():
    stage = Stage(beacon="none").lock().land(replace(TOLD, settles={"Bo": "dead"}), (TAM.id,))
    assert stage.scene.settled == {} and stage.close().audited().settled == {BO.id: "stable"}


def test_the_largest_round_fits_in_a_frame():
    def long(n, length):  # U+1D160 grows most when it is folded: to 12 bytes.
        return f"{n:02}" + "\U0001d160" * (length - 2) if length == 60 else f"{n:02}" + "🎲" * (length - 2)

    spell = Spell(long(0, 40), "1d100")
    heroes = [Hero(f"{n:08}{MARA.id[8:]}", long(n, 40), weapon="5d100", working=spell, savage=True) for n in range(24)]
    foes = [Foe(f"{n:024}", long(n + 50, 40), attacks=(Attack(30, "4d100"),) * 6) for n in range(24)]
    stage = Stage(beacon="none").send(0, commands.Muster, checked(Sheets(tuple(heroes), tuple(foes))))
    for hero in heroes:
        stage.send(0, commands.Declare, 1, Declaration(hero.id, spell=spell))
    checks = tuple(Check(hero.id, "🎲" * 60, foe=foes[0].ref, stabilises=hero.id) for hero in heroes * 2)
    wounds = tuple(Wound(hero.id, heroes[n // 24].id, 99) for n, hero in enumerate(heroes * 2))
    facts = [{long(n + first, 60): long(n, 60) for n in range(16)} for first in (0, 20)]
    stage.send(0, commands.Lock, 1).land(checked(Claims("🎲" * 4000, checks, wounds, *facts)))
    assert MAX_EVENT_BYTES / 2 < max(map(len, stage.audited().log.events)) < MAX_EVENT_BYTES * 3 / 4
