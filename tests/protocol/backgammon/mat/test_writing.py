import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from fairdice_protocol.backgammon.mat.replay import replay_mat
from fairdice_protocol.backgammon.mat.writing import MatWriter
from fairdice_protocol.backgammon.match import GameResult, Match
from fairdice_protocol.backgammon.notation import format_play
from fairdice_protocol.backgammon.rules import preset
from tests.protocol.backgammon.games import gnubg, random_actions, written_match

RULES = {
    "match": preset("backgammon", 11),
    "no Crawford": preset("backgammon", 5, crawford=False),
    "money": preset("backgammon", 0, games=8),
    "plain money": preset("backgammon", 0, games=4, jacoby=False, beaver=False, cube=False),
    "nackgammon": preset("nackgammon", 7),
    "hypergammon": preset("hypergammon", 15),
    "tavla": preset("tavla", 5),
    "strict tavla": preset("tavla", 5, home_hit_and_run=False, forced_bearoff=True, winner_starts=False),
}


def imported_score(tmp_path, text):
    path = tmp_path / "export.mat"
    path.write_text(text, encoding="utf-8")
    output = gnubg(f'import mat "{path}"', "show score")
    assert not re.search("warning|unrecognised|invalid|illegal|not a valid", output, re.I), output
    return tuple(map(int, re.findall(r"games?\) is: .* (\d+), .* (\d+) \(", output)[-1]))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", RULES)
def test_we_and_gnubg_read_back_the_same_match(tmp_path, name, seed):
    match, text, rolls = written_match(RULES[name], seed, ("Ayşe Öz", "Bob"))
    replay = replay_mat(text)
    assert (replay.players, replay.score, replay.rolls, replay.notes) == (("Ayşe Öz", "Bob"), match.score, rolls, [])
    assert replace(replay.rules, games=match.rules.games) == match.rules
    assert imported_score(tmp_path, text) == match.score


@pytest.mark.parametrize(
    ("actions", "result"),
    [
        ([("roll", 1, (6, 5))], GameResult(0, 3, "forfeit")),
        ([("double", 1)], GameResult(1, 1, "forfeit")),
        ([("double", 1), ("drop", 0)], GameResult(1, 1, "drop")),
        ([("double", 1), ("beaver", 0)], GameResult(0, 8, "resignation")),
        ([("roll", 1, (6, 5))], None),
    ],
)
def test_games_that_are_not_played_out(tmp_path, actions, result):
    writer = MatWriter(preset("backgammon", 0), ("Ann", "Bob"))
    for _ in range(2):
        for name, *arguments in [("start_game",), ("roll", 0, (3, 1)), ("play", 0, ((8, 5), (6, 5))), *actions]:
            getattr(writer, name)(*arguments)
        writer.end_game(result)
    score = tuple(2 * result.points if result and result.winner == seat else 0 for seat in (0, 1))
    assert replay_mat(writer.text()).score == imported_score(tmp_path, writer.text()) == score


def test_a_forfeit_on_the_winning_roll_stays_a_loss(tmp_path):
    match = Match(preset("hypergammon", 1))
    writer = MatWriter(match.rules, ("Ann", "Bob"))
    for action, arguments in random_actions(match, seed=0, resignations=0):
        getattr(match, action)(*arguments)
        if match.result:
            break
        if action != "roll":
            getattr(writer, action)(*arguments)
        elif match.dice:
            writer.roll(match.turn, match.dice)
    winner = 1 - match.result.winner
    writer.end_game(GameResult(winner, 1, "forfeit"))
    assert replay_mat(writer.text()).score == imported_score(tmp_path, writer.text()) == (1 - winner, winner)


def forfeited(names):
    writer = MatWriter(preset("backgammon", 3), names)
    writer.start_game()
    writer.end_game(GameResult(1, 2, "forfeit"))
    return writer.text()


HOSTILE = [
    "",
    "Ann",
    "; x",
    "# x",
    "Game 2",
    "a : 9   b : 9",
    'x"]\n; [Variation "Fevga',
    "x\r Wins 9 points",
    "é" * 500,
]


@given(st.lists(st.sampled_from(HOSTILE) | st.text(st.characters()), min_size=2, max_size=2))
def test_names_cannot_change_the_file(names):
    text = forfeited(names)
    replay = replay_mat(text)
    assert len(text.splitlines()) == len(forfeited(("Ann", "Bob")).splitlines())
    assert (replay.score, replay.notes) == ((0, 2), [])
    assert all(replay.players) and len(set(replay.players)) == 2


@pytest.mark.parametrize(("variant", "name"), [("backgammon", "standard"), ("nackgammon", "nackgammon")])
def test_gnubg_accepts_our_plays(variant, name):
    """Its import overlooks a play that misfits the dice, and its `move` command does not."""
    match = Match(preset(variant, 0, games=4, cube=False))
    commands = [f"set variation {name}", "set player 0 human", "set player 1 human", "set automatic roll off"]
    commands += ["set automatic game off", "set jacoby off", "set rng manual"]
    for action, arguments in random_actions(match, seed=5, resignations=0):
        opening = match.phase == "opening"
        if action == "play" and arguments[1]:
            commands.append(f"move {format_play(match.board(match.turn), arguments[1])}")
        getattr(match, action)(*arguments)
        if action == "start_game":
            commands.append("new game" if match.games_played else "new session")
        elif action == "roll":
            commands += [] if opening else ["roll"]
            commands.append("{} {}".format(*arguments[0]))
    output = gnubg(*commands, "show score")
    assert not re.search("illegal|unknown", output, re.I)
    assert re.findall(r"after 4 games\) is: \S+ (\d+), \S+ (\d+)", output)[-1] == tuple(map(str, match.score))
