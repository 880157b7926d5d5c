import pytest

from tests.protocol.backgammon.mat.samples import HEAD, ROWS, WINS
from tests.support.needs import shared_data


@pytest.mark.parametrize(
    ("name", "status", "score", "notes"),
    [
        ("left-wins-below-losses.mat", 0, [3, 0], 0),
        ("match-length-as-points.mat", 0, [7, 6], 1),
        ("thousands-of-points.mat", 0, [1, 5], 1),
        ("row-number-twice.mat", 0, [0, 1], 0),
        ("bare-resign.mat", 0, [1, 0], 0),
        ("latin-1-name.mat", 0, [1, 0], 0),
        ("unfinished.mat", 3, [0, 0], 0),
        ("match-as-text.txt", 0, [1, 0], 0),
    ],
)
def test_files_that_were_misread(cli, name, status, score, notes):
    run = cli("replay", shared_data(f"found/{name}"), "--json")
    assert (run.status, run.json["score"], len(run.json["notes"])) == (status, score, notes)


def test_a_play_that_the_file_marks_is_illegal(cli):
    run = cli("replay", shared_data("found/marked-illegal-play.mat"), "--json")
    assert (run.status, [fault["line"] for fault in run.json["illegal"]]) == (1, [6])


def test_an_unfinished_match_is_said_to_be(cli, tmp_path):
    (path := tmp_path / "live.mat").write_text(HEAD + ROWS)
    run = cli("replay", path)
    assert run.status == 3 and "The match is unfinished" in run.out and "wins" not in run.out
    reply = cli("replay", path, "--json").json
    assert (reply["ok"], reply["errorCode"], reply["games"]) == (False, "unfinished", 0)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1", "cp1254"])
def test_a_name_in_any_encoding(cli, tmp_path, encoding):
    (path := tmp_path / "match.mat").write_text(HEAD.replace("Bob", "Göz") + ROWS + WINS, encoding=encoding)
    run = cli("replay", path)
    assert run.status == 0 and "Score: 1-0, with no winner of the match in this file" in run.out
