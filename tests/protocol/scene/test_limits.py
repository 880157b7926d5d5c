"""Who may enter a scene and what each may do there, and the order of its log."""

import uuid

import pytest
from msgspec.structs import replace

from fairdice_protocol.log.errors import RuleError
from fairdice_protocol.log.wire import encode
from fairdice_protocol.scene import commands
from fairdice_protocol.scene.gaps import find_scene_gap
from fairdice_protocol.scene.peeking import Peek
from fairdice_protocol.scene.state import MAX_PLAYERS, Scene
from fairdice_protocol.tabletop.drand import CHAINS
from tests.support.scenes import Stage


def refusal(work, *arguments):
    with pytest.raises(RuleError) as caught:
        work(*arguments)
    return caught.value.code


def test_a_scene_seats_each_player_once_and_only_so_many():
    stage = Stage()
    assert refusal(stage.dealer.seat, stage.scene.members[1].player_id, "Twin", stage.now) == "duplicate_player"
    for _ in range(MAX_PLAYERS - 1):
        stage.dealer.seat(str(uuid.uuid4()), "", stage.now)
    assert refusal(stage.dealer.seat, str(uuid.uuid4()), "", stage.now) == "scene_full"
    assert len(stage.audited().members) == 1 + MAX_PLAYERS


def test_a_log_out_of_order_is_refused():
    founded, master, player = Stage().scene.log.events
    entered = Scene.decode(player)
    for lines in (
        [master, player],
        [founded, player],
        [founded, master, encode(replace(entered, seat=2))],
        [founded, master, encode(replace(entered, at=entered.at - 1))],
    ):
        assert refusal(Scene.replay, lines) == "out_of_order"


def test_only_the_game_master_peeks_and_only_at_what_exists():
    stage = Stage()
    roll = stage.hide()
    assert stage.dealer.answer(0, Peek(roll)).what == roll
    assert refusal(stage.dealer.answer, 1, Peek(roll)) == "not_seated"
    assert refusal(stage.dealer.answer, 0, Peek(1)) == "not_allowed"
    stage.lock()
    assert refusal(stage.dealer.answer, 0, Peek(1)) == "not_allowed"  # Its beacon has not come.


def test_a_spectator_gives_no_command():
    stage = Stage()
    throw = commands.Throw(stage.scene.steps[1], stage.nonce(), "d6")
    assert refusal(stage.dealer.decide, None, throw, stage.now) == "not_allowed"


def test_half_of_the_log_is_kept_for_the_game_master():
    dealer = Stage().dealer
    dealer.check_share(1, 0.49)
    dealer.check_share(0, 0.99)
    assert refusal(dealer.check_share, 1, 0.5) == "log_full"


def test_there_must_be_something_to_reveal():
    with pytest.raises(RuleError, match="nothing to reveal"):
        Stage().send(0, commands.Reveal, None)


def test_an_open_scene_is_incomplete_only_while_the_house_owes_an_event():
    events = Stage().lock().scene.log.events
    assert find_scene_gap(Scene.replay(events), CHAINS) is None
    assert find_scene_gap(Scene.replay(events[:-1]), CHAINS).code == "table_unfinished"
