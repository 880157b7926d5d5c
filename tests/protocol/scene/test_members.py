"""Members, marks, titles and dropped rounds."""

import uuid

import pytest
from msgspec.structs import replace

from fairdice_client import Check, Claims, SceneSettings, Wound
from fairdice_protocol.log.errors import RuleError
from fairdice_protocol.scene import commands
from fairdice_protocol.scene.counts import counts_of
from fairdice_protocol.scene.gaps import find_scene_gap
from fairdice_protocol.scene.marks import bears_mark, marked
from fairdice_protocol.scene.peeking import Draft, Peek
from fairdice_protocol.scene.state import Scene
from fairdice_protocol.tabletop.drand import trusting
from fairdice_protocol.tabletop.rounds.sheets import Declaration
from tests.support.scenes import MARA, PARTY, TAM, Stage

KEY = "ab" * 32


def with_players(*names):
    stage = Stage()
    for n, name in enumerate(names):
        stage.dealer.seat(str(uuid.UUID(int=n)), name, stage.now)
    return stage


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("The Lost Mine, session 3", "the-lost-mine-session-3"),
        ("Dragon's Lair", "dragons-lair"),
        ("Kayıp Mağara", "kayip-magara"),
        ("龍の巣", "scene"),
    ],
)
def test_any_title_gives_a_name(title, name):
    assert (SceneSettings.titled(title).name, SceneSettings.titled(title).heading) == (name, title)


def test_a_title_that_is_a_name_gives_the_settings_of_the_first_release():
    assert SceneSettings.titled("cave ") == SceneSettings("cave") and b"title" not in Stage().scene.log.events[0]
    with pytest.raises(ValueError, match="needs a title"):
        SceneSettings.titled(" ")


def test_a_lost_seat_is_given_back():
    stage = with_players("New phone").send(0, commands.Muster, PARTY).send(0, commands.Remove, 1, 2)
    stage.send(2, commands.Declare, 1, Declaration(MARA.id))
    assert stage.audited().members[2].name == "Ada"
    with pytest.raises(RuleError, match="removed this seat"):
        stage.send(1, commands.Throw, stage.nonce(), "d20")
    stage.send(0, commands.Remove, 2, None).send(0, commands.Declare, 1, Declaration(MARA.id))


@pytest.mark.parametrize(
    ("seat", "command", "fields"),
    [
        (1, commands.Rename, (2, "Fool")),
        (0, commands.Rename, (3, "Nobody")),
        (1, commands.Remove, (2, 1)),
        (1, commands.Admit, (False,)),
        (0, commands.Remove, (0, None)),
        (0, commands.Remove, (1, 0)),
        (0, commands.Remove, (1, 1)),
        (0, commands.Remove, (1, 3)),
    ],
)
def test_a_change_of_members_is_refused(seat, command, fields):
    stage = with_players("Bo")
    with pytest.raises(RuleError) as caught:
        stage.send(seat, command, *fields)
    assert caught.value.code == "not_allowed" and not stage.scene.roster.removed


def test_nobody_enters_while_the_game_master_admits_nobody():
    stage = Stage().send(0, commands.Admit, False)
    with pytest.raises(RuleError, match="admits no more"):
        stage.dealer.seat(str(uuid.uuid4()), "", stage.now)
    assert not stage.scene.has_vacancy and stage.send(0, commands.Admit, True).scene.has_vacancy


def test_no_two_members_have_the_same_label():
    names = "ada", "\u0410da", "Ada (seat 1)", "", "Seat 5", "The game master", "Bo", "Ian", "lan"
    roster = with_players(*names).scene.roster
    labels = enumerate(map(roster.label, range(len(roster.members))))
    assert [label for seat, label in labels if not label.endswith(f"(seat {seat})")] == ["Master", "Seat 5", "Bo"]


def test_a_round_is_dropped_only_while_its_beacon_is_overdue_and_its_dice_unseen():
    stage = Stage().lock()
    overdue = 1000 * stage.scene.chain.due(stage.scene.awaited_beacon) + 30_000
    with pytest.raises(RuleError, match="no such hidden roll or drawn round"):
        stage.dealer.answer(0, Peek(1))
    assert stage.dealer.answer(0, Peek(1, Draft(0, Claims()))) is None
    stage.now = overdue - 8
    with pytest.raises(RuleError, match="30 seconds late"):
        stage.send(0, commands.Drop, 1)
    with pytest.raises(RuleError, match="only the game master"):
        stage.send(1, commands.Drop, 1)
    scene = stage.send(0, commands.Drop, 1).audited()
    assert list(scene.declarations) == [MARA.id, TAM.id] and counts_of(scene.log.events)["scene dropped"] == 1
    assert "never rolled" in find_scene_gap(scene, trusting(stage.relay.key)).message
    stage.send(0, commands.Lock, 2).draw()
    stage.now += 60_000
    with pytest.raises(RuleError, match="not waiting for dice"):
        stage.send(0, commands.Drop, 2)


def test_a_rehearsal_is_the_turn_that_lands_and_changes_nothing():
    stage = Stage(beacon="none").lock()
    told = Claims("Snap.", (Check("Mara", "attack", foe="wolf"),), (Wound("wolf", "Mara", 99),))
    length, rehearsal = len(stage.scene.log.events), stage.dealer.answer(0, Peek(1, Draft(7, told))).rehearsal
    with pytest.raises(RuleError, match="only the game master"):
        stage.dealer.answer(1, Peek(1, Draft(7, told)))
    assert (rehearsal.id, len(stage.scene.log.events)) == (7, length)
    assert stage.land(told).scene.rounds[0].turns == [rehearsal.turn]
    assert rehearsal.dice.heroes[0].d20s[0] == rehearsal.turn.checks[0].die


def test_a_mark_binds_the_key_the_scene_and_every_public_field():
    stage = Stage(beacon="none").lock()
    scene, told = stage.scene, Claims("Snap.", (Check("Tam", "medicine"),))
    land = commands.Land(scene.steps[0], 1, told, (TAM.id,))
    stage.dealer.decide(0, marked(land, KEY, bytes(16), scene_id=scene.id, seat=0, sheets=PARTY), stage.now)
    event = Scene.decode(scene.log.events[-2])
    assert bears_mark(event, KEY, scene.id)
    assert not bears_mark(event, "cd" * 32, scene.id) and not bears_mark(event, KEY, str(uuid.uuid4()))
    changes = {"seat": 1, "step": 0, "round": 2, "told": told, "veiled": (), "mark": None}
    assert [name for name, value in changes.items() if bears_mark(replace(event, **{name: value}), KEY, scene.id)] == []
    assert [Scene.is_newer(line) for line in scene.log.events].count(True) == 1
