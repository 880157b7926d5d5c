import random

import pytest

from fairdice_protocol.backgammon.board import Board
from fairdice_protocol.backgammon.plays import apply_play, legal_plays, ways_on
from fairdice_protocol.backgammon.rules import IllegalAction, preset


def reachable(board, dice, rules, made=()):
    runs = ways_on(board, dice, made, rules)
    if not runs:
        return {apply_play(board, dice, made, rules)}
    return set().union(*(reachable(board, dice, rules, made + run) for run in runs if len(run) == 1))


@pytest.mark.parametrize(
    "rules", [preset("hypergammon", 1), preset("hypergammon", 1, home_hit_and_run=False, forced_bearoff=True)]
)
def test_following_the_runs_reaches_every_legal_play_and_no_other(rules):
    chance = random.Random(1)
    for _ in range(25):
        board = Board.start("hypergammon")
        while board.rearmost and board.flip().rearmost:
            dice = chance.randint(1, 6), chance.randint(1, 6)
            plays = set(legal_plays(board, dice, rules)) or {board}
            assert reachable(board, dice, rules) == plays
            board = chance.choice(sorted(plays)).flip()


def test_a_first_move_that_would_waste_the_other_die_is_not_offered():
    board, rules = Board.of({24: 1}, {12: 2}), preset("backgammon", 1)
    assert ways_on(board, (6, 5), (), rules) == [((24, 18),)]
    with pytest.raises(IllegalAction):
        ways_on(board, (6, 5), ((24, 19),), rules)
