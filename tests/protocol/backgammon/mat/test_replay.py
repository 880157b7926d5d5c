import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairdice_protocol.backgammon.mat.errors import IllegalInMat, MatError, UnreadableMat
from fairdice_protocol.backgammon.mat.reading import read_mat
from fairdice_protocol.backgammon.mat.replay import replay_mat
from fairdice_protocol.backgammon.rules import preset
from tests.protocol.backgammon.games import gnubg, written_match
from tests.support.needs import shared_data

SCORES = {
    "galaxy-16pt-one-game": (0, 4),
    "galaxy-1pt": (1, 0),
    "galaxy-3pt": (2, 3),
    "galaxy-5pt": (5, 2),
    "galaxy-7pt": (8, 5),
    "galaxy-7pt-losses": (7, 4),
    "gnubg-7pt": (9, 2),
    "server-5pt": (2, 5),
    "server-7pt": (6, 8),
    "server-money": (7, 1),
    "server-money-forfeit": (7, 6),
    "studio-11pt": (8, 12),
    "studio-5pt": (4, 5),
    "studio-5pt-resigned": (5, 3),
    "xg-7pt": (7, 4),
    "xg-mobile-money": (34, 18),
}
SAMPLE = """\
 3 point match

 Game 1
 Ayşe Öz : 0                    J. R. 2 : 0
  1)                            31: 8/5 6/5
  2) 65: 24/13                   Doubles => 2
  3)  Takes                     42: 8/4 6/4
  4) 21: ????
                                 Wins 2 points

 Game 2
 Ayşe Öz : 0                    J. R. 2 : 2
  1) 61: 13/7 8/7               53: 8/3 6/3
  2) 43: 13/9 13/10
      Wins 3 points and the match
"""


def shared(name):
    return shared_data(f"backgammon/matches/{name}.mat").read_bytes().decode("utf-8-sig")


@pytest.mark.parametrize("name", SCORES)
def test_real_matches_replay_to_their_scores(name):
    replay = replay_mat(shared(name))
    assert (replay.players, replay.score) == (("Alpha", "Bravo"), SCORES[name])
    assert [note.line for note in replay.notes] == ([179] if name == "server-7pt" else [])
    assert sum(roll.is_opening for roll in replay.rolls) == len(replay.results) - (name == "server-money-forfeit")


@pytest.mark.parametrize(
    ("name", "lines"),
    [("illegal-extra-pips-7pt", [25]), ("illegal-backwards-9pt", [71, 98, 104]), ("illegal-long-hop-9pt", [232])],
)
def test_illegal_plays_are_found_and_the_rolls_can_still_be_read(name, lines):
    text = shared(name)
    with pytest.raises(IllegalInMat) as caught:
        replay_mat(text)
    assert [fault.line for fault in (caught.value, *caught.value.later)] == lines
    assert len(read_mat(text).rolls) == len(re.findall(r"\s[1-6][1-6]:", text))


@pytest.mark.parametrize(
    "retyped",
    [
        SAMPLE,
        SAMPLE.replace("\n", "\r\n"),
        SAMPLE.replace("\n", "\r"),
        SAMPLE.replace("\n", " \n\n").rstrip(),
        SAMPLE.replace(" " * 8, "\t"),
        "Last night's match\n" + SAMPLE.replace("Wins", "WINS"),
    ],
)
def test_layouts(retyped):
    replay = replay_mat(retyped)
    assert (replay.players, replay.match_length, replay.score) == (("Ayşe Öz", "J. R. 2"), 3, (3, 2))
    assert replay.results == [(1, 2, "resignation"), (0, 3, "resignation")]
    assert replay.rolls[:2] == [(1, (3, 1), True), (0, (6, 5), False)]


def test_lost_columns_matter_only_for_a_resignation():
    assert replay_mat(re.sub(" +", " ", shared("galaxy-3pt"))).score == (2, 3)
    with pytest.raises(UnreadableMat, match="line 9: the columns are lost"):
        replay_mat(re.sub(" +", " ", SAMPLE))


@pytest.mark.parametrize(
    ("old", "new", "error", "message"),
    [
        ("24/13", "24/14", IllegalInMat, "line 6: .* does not fit"),
        ("24/13", "     ", IllegalInMat, "line 6: .* both dice"),
        ("43: 13/9 13/10", "43: Cannot Move", IllegalInMat, "line 14: .* both dice"),
        ("31: 8/5 6/5", "11: 8/6 6/4", IllegalInMat, "line 5: .* opening roll"),
        ("=> 2", "=> 4", IllegalInMat, "line 6: .* the cube goes to 2"),
        ("Takes", "Drops", IllegalInMat, "line 7: .* dropped"),
        ("Takes", "Beavers", IllegalInMat, "line 7: .* no beavers"),
        ("Takes", "     ", IllegalInMat, "line 7: .* answered first"),
        ("65: 24/13", "         ", IllegalInMat, "line 6: .* not your turn"),
        ("43: 13/9 13/10", " Doubles => 2", IllegalInMat, "line 14: .* Crawford"),
        ("24/13", "????", UnreadableMat, "line 6: a play was not recorded"),
        ("24/13", "24/l3", UnreadableMat, "line 6: cannot read"),
        ("65:", "75:", UnreadableMat, "line 6: cannot read"),
        ("  3)", "  4)", UnreadableMat, "line 7: expected move 3"),
        ("Game 2", "Game 3", UnreadableMat, "line 11: expected game 2"),
        ("R. 2 : 2", "R. 3 : 2", UnreadableMat, "line 12: the players"),
        ("Wins 2", "Wins 4", UnreadableMat, "line 12: a game starts after the match was won"),
        ("Wins 2 points", "", UnreadableMat, "line 8: .* no 'Wins' line"),
        (" 3 point", "300 point", UnreadableMat, "line 1: .* at most 99"),
        (" 3 point", '; [Variation "Fevga"]\n3 point', UnreadableMat, "line 1: the variation 'Fevga'"),
        ("point match", "points", UnreadableMat, "no match file"),
        ("the match\n", "the match\n 5 point match", UnreadableMat, "line 16: a second match"),
    ],
)
def test_one_defect(old, new, error, message):
    with pytest.raises(error, match=message):
        replay_mat(SAMPLE.replace(old, new))


def test_a_cut_file_is_never_illegal():
    for end in range(len(SAMPLE)):
        if not re.search(r"Wins \d point.*\s*$", SAMPLE[:end]):
            with suppress(UnreadableMat):
                assert replay_mat(SAMPLE[:end]).unfinished
    with pytest.raises(UnreadableMat, match="cut off"):
        replay_mat(SAMPLE[: SAMPLE.index("=> 2")] + "=> 1")


@pytest.mark.parametrize(
    ("answer", "score"),
    [("  3)  Takes", (0, 4)), ("  3)  Drops", (0, 2)), ("  3)  Raccoons => 8              Takes", (0, 8))],
)
def test_a_doubler_may_answer_a_beaver(answer, score):
    head = (
        " 0 point match\n Game 1\n A : 0   B : 0\n  1) 31: 8/5 6/5    31: 8/5 6/5\n  2)  Doubles => 2  Beavers => 4\n"
    )
    replay = replay_mat(f"{head}{answer}\n{' ' * 30}Wins {score[1]} points\n")
    assert (replay.score, replay.notes) == (score, [])


GENERATED = written_match(preset("hypergammon", 0, games=3), seed=2)[1]


@settings(max_examples=300)
@given(st.integers(0, len(GENERATED)), st.integers(0, 12), st.text("0123456789/:*() \n?", max_size=4) | st.text())
def test_garbling_raises_only_our_errors(start, length, inserted):
    with suppress(MatError):
        replay_mat(GENERATED[:start] + inserted + GENERATED[start + length :])


@pytest.mark.parametrize(
    ("seed", "setup"),
    [
        (1, ["set automatic game on", "new match 5"]),
        (2, ["set automatic game on", "set variation nackgammon", "new match 3"]),
        (3, ["set automatic game off", "new session", *["new game"] * 3]),
        (4, ["set automatic game off", "set cube use off", "set jacoby off", "new session", "new game"]),
    ],
)
def test_gnubg_self_play_replays(tmp_path, seed, setup):
    path = tmp_path / "played.mat"
    levels = [
        f"set player {seat} {setting}"
        for seat in (0, 1)
        for setting in ("gnubg", "chequer evaluation plies 0", "cube evaluation plies 0")
    ]
    output = gnubg("set rng mersenne", f"set seed {seed}", *levels, *setup, f'export match mat "{path}"', "show score")
    games, *score = map(int, re.findall(r"after (\d+) games?\) is: \S+ (\d+), \S+ (\d+)", output)[-1])
    replay = replay_mat(path.read_text())
    assert (replay.score, len(replay.results), replay.notes) == (tuple(score), games, [])


def test_an_untagged_money_session_may_be_under_the_jacoby_rule():
    match, text, _ = written_match(preset("hypergammon", 0, games=20), seed=1)
    assert replay_mat(text.replace('; [Jacoby "On"]', "")).score == match.score
    assert replay_mat(text.replace('Jacoby "On"', 'Jacoby "Off"')).score != match.score
