import copy
import re

import pytest

from fairdice_protocol.backgammon.board import Board
from fairdice_protocol.backgammon.ids import gnubg_id, xgid
from fairdice_protocol.backgammon.match import Match
from fairdice_protocol.backgammon.rules import preset
from tests.protocol.backgammon.games import gnubg, random_actions


def test_the_opening_position_has_its_well_known_ids():
    match = Match(preset("backgammon", 0))
    match.start_game()
    with pytest.raises(ValueError, match="nobody's turn"):
        xgid(match)
    match.roll((1, 3))
    assert xgid(match) == "XGID=-b----E-C---eE---c-e----B-:0:0:1:31:0:0:3:0:6"
    assert gnubg_id(match).startswith("4HPwATDgc/ABMA:")


def test_each_bar_and_the_cube_are_on_the_side_of_the_player_on_turn():
    match = Match(preset("backgammon", 7))
    match.score = (2, 4)
    match.start_game()
    match.set_position(1, Board.of({25: 1, 6: 14}, {25: 2, 1: 3}))
    match.cube, match.cube_owner = 2, 1
    match.double(1)
    assert xgid(match) == "XGID=b-----N-----------------cA:1:1:1:D:4:2:0:7:6"


def positions():
    for seed, length in enumerate((0, 5, 5, 5, 25)):
        match = Match(preset("backgammon", length))
        for count, (action, arguments) in enumerate(random_actions(match, seed)):
            getattr(match, action)(*arguments)
            if match.phase == "double" or (match.phase in ("roll", "play") and count % 23 == 0):
                yield copy.copy(match)


def test_gnubg_reads_either_id_and_gives_back_the_same_position():
    matches = list(positions())
    assert any(match.crawford_game for match in matches) and any(match.phase == "double" for match in matches)
    asked = [command for match in matches for command in (f"set gnubgid {gnubg_id(match)}", f"set xgid {xgid(match)}")]
    setup = "set player 0 human", "set player 1 human", "set automatic roll off", "set confirm default no"
    output = gnubg(*setup, *(command for one in asked for command in (one, "show prompt", "show board")))
    pattern = r"The prompt is.*?Position ID: (\S+).*?Match ID +: (\S+)"
    shown = [":".join(ids) for ids in re.findall(pattern, output, re.DOTALL)]
    for match in matches:  # It opens a double at the moment before, as the doubler's decision.
        match.phase = "play" if match.dice else "roll"
    assert len(matches) > 100 and shown == [gnubg_id(match) for match in matches for _ in range(2)]
