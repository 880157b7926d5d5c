import msgspec
import pytest

from fairdice_protocol.backgammon.board import Board
from fairdice_protocol.backgammon.rules import BackgammonRules, preset


def switched_on(rules):
    return {name for name, value in msgspec.to_builtins(rules).items() if value is True}


def test_presets():
    assert preset("backgammon", 5) == BackgammonRules()
    assert switched_on(preset("nackgammon", 0)) == {"cube", "triple", "jacoby", "beaver", "homeHitAndRun"}
    assert switched_on(preset("tavla", 5)) == {"openingReroll", "winnerStarts", "homeHitAndRun"}
    assert switched_on(preset("backgammon", 7, cube=False)) == {"triple", "homeHitAndRun"}


@pytest.mark.parametrize(
    ("variant", "checkers", "pips"),
    [("backgammon", 15, 167), ("tavla", 15, 167), ("nackgammon", 15, 194), ("hypergammon", 3, 69)],
)
def test_starting_positions(variant, checkers, pips):
    board = Board.start(variant)
    assert (sum(board.mine), board.pips, board.borne_off, board.flip()) == (checkers, pips, 0, board)


@pytest.mark.parametrize(
    "settings",
    [
        {"variant": "plakoto"},
        {"matchLength": -1},
        {"matchLength": 100},
        {"games": 3},
        {"matchLength": 0, "crawford": False},
        {"matchLength": 0, "crawford": False, "games": 1001},
        {"matchLength": 0, "games": 1},
        {"jacoby": True},
        {"beaver": True},
        {"cube": False},
        {"cubeLimit": 48},
        {"cubeLimit": 1},
        {"cubeLimit": 8192},
        {"raccoon": True},
    ],
)
def test_bad_settings_are_refused_on_the_wire(settings):
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert({"referee": "backgammon", **settings}, BackgammonRules)
