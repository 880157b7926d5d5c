import json
import subprocess

import pytest

from fairdice_cli.computer.reviewer import review_in_process
from fairdice_client.review.steps import judge
from fairdice_protocol.backgammon.board import Board
from fairdice_protocol.backgammon.mat.reading import Entry
from fairdice_protocol.backgammon.mat.replay import Step, follow_mat
from fairdice_protocol.backgammon.rules import preset
from fairdice_protocol.table.matfile import mat_text
from fairdice_server.config import CannotReview
from tests.client.bots.strategies.test_strategies import on_roll
from tests.support.engines import use_engine
from tests.support.needs import ROOT, shared_data
from tests.support.network import FAIRDICE
from tests.support.tables import Bench
from tests.web.test_same_verdict import text_of

# Ann makes the best point and Bob misses his. Then he doubles, and she drops.
BLUNDERS = """ 3 point match

 Game 1
 <b>Ann : 0                         Bob : 0
  1) 31: 8/5 6/5                    42: 13/9 13/11
  2) 61: 13/7 8/7                    Doubles => 2
  3)  Drops                         Wins 1 point
"""


@pytest.fixture
def blunders(tmp_path, monkeypatch):
    use_engine(monkeypatch)
    (path := tmp_path / "match.mat").write_text(BLUNDERS)
    return path


def test_errors_are_found_with_the_better_choice_and_the_parts_add_up(cli, blunders):
    review = cli("review", blunders, "--json", "--jobs", 1).json
    errors = [(move["number"], one) for move in review["moves"] for one in move["decisions"] if one["error"] > 0.02]
    choices = [(number, one["made"], one["best"]) for number, one in errors]
    assert choices == [(2, "13/11 13/9", "8/4 6/4"), (4, "double", "no double"), (5, "drop", "take")]
    assert errors[0][1]["xgid"].startswith("XGID=-b----E-C---eE---b-db---B-:0:0:1:42:0:0:0:3")
    ann, bob = review["players"]
    assert ann["pr"] == pytest.approx(500 * errors[2][1]["error"] / ann["decisions"]) and ann["luck"] > 0 < bob["luck"]
    split = review["split"]  # Behind 0-1 in a match to 3, she has 40%.
    assert split["total"] == pytest.approx(-0.1, abs=0.01) and split["play"] < -0.05 and abs(split["rest"]) < 0.02
    assert review["sentence"].startswith("Bob has gained +") and review["moves"][0]["chance"] == pytest.approx(0.5)


def test_the_text_and_the_page_say_the_same_and_names_stay_text(cli, blunders, tmp_path):
    done = cli("review", blunders, "--jobs", 1, "--html", tmp_path / "review.html")
    page = (tmp_path / "review.html").read_text()
    assert done.status == 0 and "<b>" not in page and "&lt;b&gt;Ann" in page and "<polyline" in page
    for said in ("Game 1, move 2: 4-2 13/11 13/9; better is 8/4 6/4", done.out.splitlines()[-1]):
        assert said in done.out and said in page


def test_an_illegal_play_is_noted_and_not_judged():
    replay, steps, _ = follow_mat(BLUNDERS.replace("13/9 13/11", "13/9 13/10"))
    assert [note.line for note in replay.notes] == [5] and replay.score == (0, 1)
    assert [step.after is not None for step in steps] == [True, False, True, False, False]


def test_what_cannot_be_reviewed_is_refused_with_the_cause(cli, blunders, tmp_path, monkeypatch):
    (variant := tmp_path / "variant.mat").write_text(f'; [Variation "HyperGammon (3)"]\n{BLUNDERS.split("  1)")[0]}')
    causes = {
        variant: "does not know hypergammon, so it gives no figures",
        ROOT / "vectors/sealed/plain.json": "holds no plays",
        ROOT / "vectors/records/sealed-dice.json": "no backgammon was played",
        ROOT / "LICENSE": "could not read",
    }
    for path, cause in causes.items():
        assert (refused := cli("review", path)).status == 2 and cause in refused.text
    assert "would overwrite" in cli("review", blunders, "--html", blunders).text
    monkeypatch.setenv("FAIRDICE_ENGINE", "none")
    assert "needs an engine" in cli("review", blunders).text


def run(*arguments):
    return json.loads(subprocess.run([*FAIRDICE, *map(str, arguments), "--json"], capture_output=True).stdout)


@pytest.mark.slow
def test_a_record_and_its_match_file_get_one_review_and_count_once_in_an_audit(tmp_path, monkeypatch):
    use_engine(monkeypatch)
    bench = Bench(2, rules=preset("backgammon", 1)).play_out()
    (record := tmp_path / "table.record.json").write_text(text_of(bench))
    (mat := tmp_path / "table.mat").write_text(mat_text(bench.table.log.events))
    review = run("review", record)
    assert review == run("review", mat, "--jobs", 1) and abs(review["split"]["total"]) == pytest.approx(0.5)
    luck = {one["player"]: one for one in run("audit", record, mat, "--luck")["luck"]["players"]}
    left, right = (luck[player["name"]] for player in review["players"])
    assert left["luck"] == pytest.approx(review["split"]["dice"]) == -right["luck"]
    assert left["rolls"] == len(review["moves"]) and not left["unusual"]


@pytest.mark.slow
def test_a_real_match_is_explained_by_its_luck_and_errors(monkeypatch):
    use_engine(monkeypatch)
    review = run("review", shared_data("backgammon/matches/galaxy-3pt.mat"))
    assert review["split"]["total"] == pytest.approx(-0.5) and abs(review["split"]["rest"]) < 0.25
    assert all(0 < player["pr"] < 30 for player in review["players"])


def test_waiting_a_roll_to_cash_is_a_small_error_when_the_market_can_hardly_come_back(monkeypatch):
    use_engine(monkeypatch)
    match = on_roll(Board.of({6: 5, 5: 5, 4: 5}, {11: 4, 6: 5, 5: 3, 4: 3}))
    [missed] = judge(2, Step(match, Entry(1, 0, "roll", "", dice=(2, 1)), None)).decisions
    assert (missed.made, missed.error < 0.01) == ("no double", True)


@pytest.mark.slow
async def test_a_house_does_not_blame_a_match_for_its_engine_failing(monkeypatch):
    use_engine(monkeypatch)
    with pytest.raises(CannotReview, match="does not know matches of over 25 points"):
        await review_in_process(BLUNDERS.replace("3 point", "31 point"))
    with pytest.raises(CannotReview, match="no roll was played"):
        await review_in_process(BLUNDERS.partition("  1)")[0])
    monkeypatch.setenv("FAIRDICE_ENGINE", "none")
    with pytest.raises(RuntimeError, match="needs an engine"):
        await review_in_process(BLUNDERS)
