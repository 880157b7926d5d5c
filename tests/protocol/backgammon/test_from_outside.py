"""Ending a game, or setting its position, other than by play."""

import pytest

from fairdice_protocol.backgammon.board import Board
from fairdice_protocol.backgammon.rules import IllegalAction, preset
from tests.support.tables import Bench


@pytest.fixture
def match():
    return Bench(rules=preset("backgammon", 5)).give_all().match


@pytest.mark.parametrize(("winner", "points"), [(2, 1), (0, 0)])
def test_a_win_needs_a_seat_and_a_point(match, winner, points):
    with pytest.raises(IllegalAction, match="at least one point"):
        match.end_game(winner, points)
    assert tuple(match.score) == (0, 0)


def test_a_game_that_has_ended_is_neither_scored_again_nor_reopened(match):
    match.end_game(1, 2)
    with pytest.raises(IllegalAction):
        match.end_game(1, 2)
    with pytest.raises(IllegalAction):
        match.set_position(0, Board.start("backgammon"))
    assert (tuple(match.score), match.phase) == ((0, 2), "over")
