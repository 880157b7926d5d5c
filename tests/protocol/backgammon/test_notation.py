import pytest

from fairdice_protocol.backgammon.board import Board
from fairdice_protocol.backgammon.notation import format_play, parse_play
from fairdice_protocol.backgammon.rules import IllegalAction, preset

RULES = preset("backgammon", 5)
START = Board.start("backgammon")
ONE_BLOT = Board.of({13: 2}, {18: 1})  # On the mover's 7-point.
TWO_BLOTS = Board.of({13: 2}, {18: 1, 14: 1})


@pytest.mark.parametrize(
    ("board", "dice", "typed", "standard"),
    [
        (START, (6, 2), "13/11, 24/18", "24/18 13/11"),
        (START, (6, 5), "18/13 24/18", "24/13"),
        (START, (3, 3), "8/5 6/3 (2) 8/5", "8/5(2) 6/3(2)"),
        (START, (3, 3), "13/7(2)", "13/7(2)"),
        (Board.of({25: 2}, {3: 1}), (3, 3), "25/22 BAR/22 22/16", "bar/22*/16 bar/22"),
        (Board.of({25: 2, 9: 2}, {3: 1}), (3, 3), "Bar/22(2)* 9/6(2)", "bar/22*(2) 9/6(2)"),
        (Board.of({6: 1, 2: 1}, {1: 2}), (6, 5), "2/0 6/Off", "6/off 2/off"),
        (ONE_BLOT, (6, 2), "13/5", "13/5"),
        (ONE_BLOT, (6, 2), "13/7/5", "13/7*/5"),
        (ONE_BLOT, (6, 2), "13/5*", "13/7*/5"),
        (Board.of({13: 2}, {18: 1, 14: 2}), (6, 2), "13/5", "13/7*/5"),
        (Board.of({25: 1}, {6: 2}), (6, 6), " ", ""),
    ],
    ids=lambda value: str(value)[:20],
)
def test_typed_plays_come_back_in_standard_form(board, dice, typed, standard):
    assert format_play(board, parse_play(typed, board, dice, RULES)) == standard


@pytest.mark.parametrize(
    ("board", "typed", "reason"),
    [
        (TWO_BLOTS, "13/5", r"say where the checker stops: 13/7\*/5 or 13/11\*/5"),
        (START, "13/4", "13/4 does not fit a roll of 6-2"),
        (START, "13/7 " * 5000, "does not fit"),
        (START, "13/7", "both dice"),
        (START, "6/8 13/7", "6/8 does not move towards"),
        (START, "26/20", "cannot read '26/20'"),
        (START, "13", "cannot read"),
        (START, "8/6(9)", "cannot read"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals(board, typed, reason):
    with pytest.raises(IllegalAction, match=reason):
        parse_play(typed, board, (6, 2), RULES)
