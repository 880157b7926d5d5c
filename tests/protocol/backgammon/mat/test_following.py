"""Which rolls of a match file were really thrown."""

import pytest

from fairdice_protocol.backgammon.mat.following import thrown
from fairdice_protocol.backgammon.mat.reading import read_mat
from fairdice_protocol.backgammon.rules import preset
from tests.protocol.backgammon.mat.samples import HEAD, ROWS, SHUT_OUT, WINS, rows


def left_out(text):
    """The places of the rolls that do not count, from 0."""
    (game,) = read_mat(text).games
    return [place for place, counts in enumerate(thrown(game, preset("backgammon", 5))) if not counts]


def test_every_roll_counts_where_nobody_is_shut_out():
    assert left_out(HEAD + ROWS + WINS) == []


def test_a_failure_to_enter_counts_but_a_shut_out_players_filler_does_not():
    assert left_out(SHUT_OUT) == list(range(13, 32, 2))


def test_a_play_that_does_not_fit_its_dice_is_still_followed():
    assert left_out(SHUT_OUT.replace("31: 8/5 6/5", "62: 8/5 6/5")) == list(range(13, 32, 2))


@pytest.mark.parametrize("play", ["20/17 6/5", "Illegal play"], ids=["from an empty point", "not written"])
def test_once_the_board_is_lost_nothing_counts_after_the_first_pass(play):
    text = HEAD + rows((f"31: {play}", "21: 24/21"), ("55: 8/3(2) 6/1*(2)", "63:"), ("33: 13/4", "21: bar/23")) + WINS
    assert left_out(text) == [4, 5]
