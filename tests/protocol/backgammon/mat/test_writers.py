"""The habits of the programs and people that write match files."""

import pytest

from fairdice_protocol.backgammon.mat.errors import IllegalInMat
from fairdice_protocol.backgammon.mat.replay import replay_mat
from tests.protocol.backgammon.mat.samples import HEAD, RIGHT, ROWS, SHUT_OUT, WINS, head, rows

CUBE_AT_2 = ROWS + f"  3)  Doubles => 2{' ' * 18}Takes\n"
LEFT_ROLLED = ROWS + "  3) 64: 8/2 6/2" + " " * 19


@pytest.mark.parametrize(
    ("game", "score"),
    [
        (ROWS + " Losses 2 point\n\n      Wins 2 point\n", (2, 0)),
        (ROWS + f" Losses 2 point\n{RIGHT}Wins 2 point\n", (0, 2)),
        (LEFT_ROLLED + " 3)  Losses 1 point" + RIGHT + "Wins 1 point\n", (0, 1)),
        (LEFT_ROLLED + " 3)  Losses 1 point\n" + WINS, (1, 0)),
        (LEFT_ROLLED + "\n  3)  Losses 1 point" + RIGHT + "Wins 1 point\n", (0, 1)),
        (LEFT_ROLLED + " Resign\n  4)\n  5)  Wins 1 point\n", (1, 0)),
        (ROWS + f"  3)  Resign Gammon\n  4)\n  5){RIGHT}Wins 2 point\n", (0, 2)),
        (SHUT_OUT.removeprefix(HEAD), (1, 0)),
    ],
)
def test_the_column_of_the_win_names_the_winner(game, score):
    replay = replay_mat(HEAD + game)
    assert (replay.score, replay.notes, replay.unfinished) == (score, [], False)


def test_a_resignation_in_the_winners_column_is_noted():
    replay = replay_mat(HEAD + ROWS + "  3)  Resigns\n" + WINS)
    assert (replay.score, [note.line for note in replay.notes]) == ((1, 0), [8])


@pytest.mark.parametrize(
    ("start", "game", "written", "score", "notes"),
    [
        (head(9, 7, 8), ROWS, 9, (9, 8), 1),
        (head(5, 2, 1), ROWS, 2048, (5, 1), 1),
        (head(5, 2, 1), CUBE_AT_2, 5, (5, 1), 1),  # No multiple of the cube.
        (head(5, 2, 1), CUBE_AT_2, 6, (8, 1), 0),  # A backgammon may pass the match length.
        (head(9, 2, 1), ROWS, 7, (9, 1), 0),  # Exactly the rest of the match.
        (head(0), CUBE_AT_2, 2048, (6, 0), 1),
    ],
)
def test_points_that_a_game_cannot_be_worth(start, game, written, score, notes):
    replay = replay_mat(f"{start}{game}      Wins {written} point and the match\n")
    assert (replay.score, len(replay.notes)) == (score, notes)


def test_impossible_points_do_not_end_a_match_that_goes_on():
    second = f" Game 2\n Ann : 2{RIGHT}Bob : 0\n"
    replay = replay_mat(HEAD + ROWS + "      Wins 2048 point\n" + second + ROWS + WINS)
    assert (replay.score, len(replay.notes)) == ((3, 0), 1)


def test_an_ending_with_only_the_dice_written_is_noted_and_not_illegal():
    replay = replay_mat(HEAD + ROWS + f"  3) 62:{RIGHT}41:\n  4) 55:\n" + WINS)
    assert (replay.score, [note.line for note in replay.notes]) == ((1, 0), [7])


def test_the_plays_of_an_unfinished_game_are_refereed():
    text = HEAD + ROWS + WINS + f" Game 2\n Ann : 1{RIGHT}Bob : 0\n" + ROWS
    replay = replay_mat(text)
    assert (replay.score, len(replay.results), replay.unfinished) == ((1, 0), 1, True)
    with pytest.raises(IllegalInMat, match="line 11"):
        replay_mat(text.removesuffix("13/10\n") + "13/11\n")


@pytest.mark.parametrize(
    ("left", "right", "players"),
    [
        ("Ann,1490", "Bob,1502.25", ("Ann", "Bob")),
        ("Lee, Ann", "Bob 2", ("Lee, Ann", "Bob 2")),
        ("Bot,1", "Bot,2", ("Bot,1", "Bot,2")),
    ],
)
def test_a_rating_is_no_part_of_a_name(left, right, players):
    assert replay_mat(HEAD.replace("Ann", left).replace("Bob", right) + ROWS + WINS).players == players


def marked(dice, points):
    return f"{dice}: Illegal play (5;0;1;0;0;Ann Wins;Bob;0;0;0;1;0;0;{points};0;4;3;) "


@pytest.mark.parametrize("play", [marked(52, ";".join("0" * 24)), "52: 13/9 ???????? 13/11"])
def test_a_play_that_the_file_marks_as_illegal(play):
    with pytest.raises(IllegalInMat) as caught:
        replay_mat(HEAD + ROWS.replace("52: 13/8 13/11", play) + WINS)
    assert (caught.value.line, caught.value.later) == (6, ())


@pytest.mark.parametrize("left_starts", [True, False])
def test_a_nackgammon_set_up_is_no_illegal_play_and_no_roll(left_starts):
    set_up = marked(12, "-2;-2;0;0;0;4;0;3;0;0;0;-4;4;0;0;0;-3;0;-4;0;0;0;2;2")
    game = rows(("", set_up), ("43: 24/20 23/20", "")) if left_starts else rows((set_up, "43: 24/20 23/20"))
    replay = replay_mat(HEAD + game + WINS)
    assert (replay.rules.variant, replay.rolls) == ("nackgammon", [(int(not left_starts), (4, 3), True)])


def test_an_unlimited_game_is_for_money():
    assert replay_mat(HEAD.replace("5 point match", "unlimited game") + ROWS + WINS).match_length == 0
