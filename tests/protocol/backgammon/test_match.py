from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairdice_protocol.backgammon.board import BAR, Board
from fairdice_protocol.backgammon.match import Match
from fairdice_protocol.backgammon.rules import VARIANTS, IllegalAction, preset
from tests.protocol.backgammon.games import random_actions


def started(length=7, variant="backgammon", **overrides):
    match = Match(preset(variant, length, **overrides))
    match.start_game()
    return match


def on_roll(match, seat):
    match.set_position(seat, match.board(seat))
    return match


def next_game(match, winner, points):
    match.end_game(winner, points)
    match.start_game()
    return on_roll(match, 0)


def bear_off_last(match, seat, loser, checkers=15):
    match.set_position(seat, Board.of({1: 1}, loser, checkers))
    match.roll((2, 1))
    match.play(seat, ((1, 0),))


def refused(reason):
    return pytest.raises(IllegalAction, match=reason)


def test_a_tied_opening_is_rolled_again_and_the_higher_die_plays_both():
    match = started()
    match.roll((4, 4))
    assert (match.next_kind(), match.turn, match.dice) == ("opening", None, None)
    match.roll((1, 3))
    assert (match.phase, match.actor, match.dice) == ("play", 1, (1, 3))
    with refused("not your turn"):
        match.play(0, ((8, 5), (6, 5)))
    with refused("must be played"):
        match.roll((6, 6))
    match.play(1, ((8, 5), (6, 5)))
    assert (match.next_kind(), match.actor, match.board(1)[5], match.board(0)[5]) == ("turn", 0, 2, 0)


def test_tavla_rolls_afresh_and_the_winner_starts():
    match = started(variant="tavla", cube=True)
    match.roll((5, 2))
    assert (match.next_kind(), match.turn, match.dice) == ("reroll", 0, None)
    match.roll((6, 6))
    assert (match.actor, match.dice) == (0, (6, 6))
    match.end_game(1, 1)
    match.start_game()
    assert (match.next_kind(), match.actor, match.may_double(1)) == ("turn", 1, False)
    match.end_game(None, 0)
    match.start_game()
    assert (match.next_kind(), match.score) == ("opening", (0, 1))


@pytest.mark.parametrize(
    ("variant", "loser", "result"),
    [
        ("backgammon", {24: 14}, (1, 1, "single")),
        ("backgammon", {18: 15}, (1, 2, "gammon")),
        ("backgammon", {6: 14, 19: 1}, (1, 3, "backgammon")),
        ("backgammon", {6: 14, BAR: 1}, (1, 3, "backgammon")),
        ("tavla", {6: 14, BAR: 1}, (1, 2, "gammon")),
    ],
)
def test_what_a_win_is_worth(variant, loser, result):
    match = started(variant=variant)
    bear_off_last(match, 1, loser)
    assert (match.result, match.score, match.phase) == (result, (0, result[1]), "over")


@pytest.mark.parametrize(("loser", "points"), [({6: 2}, 1), ({6: 3}, 2), ({6: 2, 22: 1}, 3)])
def test_a_three_checker_game_ends_with_the_third_checker(loser, points):
    match = started(variant="hypergammon")
    bear_off_last(match, 0, loser, checkers=3)
    assert match.score == (points, 0)


@pytest.mark.parametrize(("before", "over"), [(2, False), (3, True), (4, True)])
def test_a_doubled_gammon_near_the_end_of_the_match(before, over):
    match = next_game(started(7), 0, before)
    match.double(0)
    match.take(1)
    bear_off_last(match, 0, {6: 15})
    assert (match.score, match.over) == ((before + 4, 0), over)


def test_the_cube_changes_hands():
    match = on_roll(started(25, cube_limit=4), 0)
    match.double(0)
    assert (match.turn, match.actor, match.most_at_stake()) == (0, 1, 6)
    with refused("no double"):
        match.take(0)
    with refused("answered first"):
        match.roll((1, 2))
    with refused("no beavers"):
        match.beaver(1)
    match.take(1)
    with refused("opponent owns"):
        match.double(0)
    on_roll(match, 1).double(1)
    match.take(0)
    with refused("above 4"):
        on_roll(match, 0).double(0)
    assert (match.cube, match.cube_owner) == (4, 0)


def test_a_drop_pays_the_cube_before_the_double():
    match = on_roll(started(), 1)
    match.double(1)
    match.drop(0)
    assert (match.result, match.score) == ((1, 1, "drop"), (0, 1))


def test_crawford_comes_once_and_then_the_leader_has_a_dead_cube():
    match = next_game(started(5), 1, 4)
    with refused("Crawford"):
        match.double(0)
    assert next_game(match, None, 0).crawford_game
    assert next_game(match, 0, 1).may_double(0)
    with refused("dead"):
        on_roll(match, 1).double(1)
    assert not next_game(match, 0, 3).crawford_game
    assert next_game(started(5, crawford=False), 1, 4).may_double(0)


def test_the_cube_dies_for_the_side_that_it_would_take_home():
    match = next_game(started(5), 1, 3)
    match.double(0)
    match.take(1)
    assert not on_roll(match, 1).may_double(1)


def test_jacoby_counts_a_gammon_only_after_a_double():
    match = started(0, games=2)
    bear_off_last(match, 0, {6: 15})
    assert (match.score, match.over) == ((1, 0), False)
    match.start_game()
    with refused("until the cube is turned"):
        on_roll(match, 0).resign(0, 2)
    match.double(0)
    match.take(1)
    bear_off_last(match, 0, {6: 15})
    assert (match.score, match.over) == ((5, 0), True)
    with refused("match is over"):
        match.start_game()


def test_a_beaver_keeps_the_cube_within_the_limit():
    match = on_roll(started(0, cube_limit=8), 0)
    match.double(0)
    match.beaver(1)
    assert (match.cube, match.cube_owner, match.phase, match.actor) == (4, 1, "roll", 0)
    on_roll(match, 1).double(1)
    with refused("above 8"):
        match.beaver(0)


def test_resignations_must_rise_within_a_turn():
    match = started(variant="tavla")
    with refused("opening roll"):
        match.resign(0, 1)
    on_roll(match, 0).resign(0, 1)
    match.decline(1)
    match.roll((6, 5))
    for level, reason in ((1, "offer more"), (3, "under these rules"), (0, "a resignation is of")):
        with refused(reason):
            match.resign(0, level)
    match.resign(0, 2)
    match.decline(1)
    match.play(0, ((24, 18), (18, 13)))
    match.resign(1, 2)
    match.accept(0)
    assert match.result == (0, 2, "resignation")


INTRUSIONS = [
    ("start_game", ()),
    ("roll", ((0, 7),)),
    *((name, (seat,)) for name in ("double", "take", "drop", "beaver", "accept", "decline") for seat in (0, 1, 2)),
    *(("play", (seat, ((6, 5), (24, 25)))) for seat in (0, 1)),
    *(("resign", (seat, 4)) for seat in (0, 1)),
]


@pytest.mark.parametrize("variant", VARIANTS)
@settings(max_examples=20)
@given(seed=st.integers(0), length=st.sampled_from([0, 1, 3]), restricted=st.booleans())
def test_matches_end_keep_their_checkers_and_ignore_what_they_refuse(variant, seed, length, restricted):
    rules = preset(
        variant, length, games=0 if length else 2, home_hit_and_run=not restricted, forced_bearoff=restricted
    )
    match, replayed, random = Match(rules), Match(rules), Random(seed)
    checkers = sum(Board.start(variant).mine)
    won = [0, 0]
    for step, (action, arguments) in enumerate(random_actions(match, seed)):
        assert step < 20_000
        name, wrong = random.choice(INTRUSIONS)
        if wrong != (match.actor,) and (name, match.phase) != ("start_game", "over"):
            with pytest.raises(IllegalAction):
                getattr(match, name)(*wrong)
        for each in (match, replayed):
            getattr(each, action)(*arguments)
        assert vars(match) == vars(replayed)
        board = match.board(0)
        assert sum(board.mine) == sum(board.theirs) == checkers
        assert not any(board[point] and board.opposing(point) for point in range(1, BAR))
        if match.phase == "over":
            won[match.result.winner] += match.result.points
    assert match.score == tuple(won)
