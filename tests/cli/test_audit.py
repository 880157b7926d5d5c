import json
import random
import shutil

import pytest

from fairdice_cli.auditing.examination import Examined, GameDice, Sample, examine
from fairdice_cli.auditing.findings import FALSE_ALARM_RATE, Audit
from fairdice_client import Result, preset
from fairdice_protocol.dice.statistics import binomial_p_value
from fairdice_protocol.table.matfile import mat_text
from fairdice_protocol.verdict import Verdict
from tests.support.needs import ROOT
from tests.support.tables import Bench


def thrown(chance, rolls, six=1 / 6):
    faces = bytes(chance.choices(range(1, 7), [(1 - six) / 5] * 5 + [six], k=2 * rolls))
    return Sample(faces, bytes(map(int.__eq__, faces[::2], faces[1::2], strict=False)))


def flagged(*samples):
    game = GameDice(b"", (True, 0), ("first", "second"), [*samples, Sample(b"", b"")], True)
    return {
        finding.player: finding.sentence
        for finding in Audit([Examined("", Verdict.VERIFIED, "", (game,))]).findings
        if finding.unusual
    }


def saved(bench, folder):
    return Result(bench.record(), None, None, bench.table).save(folder)


def test_sixes_a_tenth_too_often_are_flagged_over_25000_rolls():
    chance = random.Random(1)
    for _ in range(20):
        assert "sixes" in flagged(thrown(chance, 25_000, six=1.1 / 6), thrown(chance, 25_000))["first"]


def test_false_alarms_stay_within_the_binomial_bound_of_the_stated_rate():
    chance, trials = random.Random(2), 3000
    alarms = sum(bool(flagged(*(thrown(chance, chance.choice((10, 100, 1000))) for _ in "ab"))) for _ in range(trials))
    assert 0 < alarms <= trials * FALSE_ALARM_RATE or binomial_p_value(alarms, trials, FALSE_ALARM_RATE) > 0.05


def test_a_long_streak_of_doubles_is_flagged_though_their_number_is_usual():
    fair = thrown(random.Random(3), 600)
    assert "in a row" in flagged(Sample(fair.faces, bytes(sorted(fair.doubles))), fair)["first"]


def test_each_seats_doubles_are_counted_without_opening_rolls():
    proof = json.loads((path := ROOT / "vectors/sealed/tied-opening.json").read_text())
    turns = [roll["dice"] for roll in proof["rolls"] if roll["kind"] == "turn"]
    left, right, unknown = examine(str(path)).games[0].samples
    assert sorted(left.doubles + right.doubles) == sorted(first == second for first, second in turns)
    assert (len(left.faces + right.faces), unknown.faces) == (2 * len(proof["rolls"]), b"")


def test_each_seat_is_told_its_doubles_seen_and_expected(cli, tmp_path):
    bench = Bench(rules=preset("backgammon", 0, games=12, cube=False)).play_out()
    rolls = [roll for game in bench.table.games for roll in game.rolls]
    assert any(roll.kind == "opening" and roll.dice[0] == roll.dice[1] for roll in rolls)
    saved(bench, tmp_path)
    players = {player["player"]: player for player in cli("audit", tmp_path, "--json").json["players"]}
    printed = cli("audit", tmp_path).out
    for seat, name in enumerate(("North", "South")):
        turns = [roll.dice for roll in rolls if roll.seat == seat and roll.kind != "opening"]
        seen, doubles = sum(first == second for first, second in turns), players[name]["doubles"]
        assert (doubles["seen"], doubles["expected"]) == (seen, pytest.approx(len(turns) / 6))
        assert f"{seen} doubles in {len(turns)} rolls, against {len(turns) / 6:.0f} expected" in printed


def test_a_proof_gives_each_roll_to_the_seat_that_the_record_does(tmp_path):
    for variant in ("backgammon", "tavla"):
        proof, record = saved(Bench(rules=preset(variant, 1)).play_out(), tmp_path)
        assert examine(str(proof)).games[0].samples == examine(str(record)).games[0].samples


def test_a_folder_of_everything(cli, tmp_path):
    bench = Bench(names=("<script>alert(1)</script>", "Işık"), rules=preset("backgammon", 3)).play_out()
    files = saved(bench, tmp_path / "in")
    for copy in range(250):  # Enough for several processes. A game counts once, however many copies there are.
        shutil.copy(files[0], tmp_path / "in" / f"copy {copy}.JSON")
    (tmp_path / "in/match.mat").write_text(mat_text(bench.table.log.events))
    run = cli("audit", tmp_path / "in", "--json", "--html", tmp_path / "audit.html")
    assert (run.status, run.json["files"]) == (0, {"verified": len(files) + 250, "unproved": 1})
    rolls = {(player["player"], player["proved"]): player["rolls"] for player in run.json["players"]}
    own = sum(roll.seat == 1 for game in bench.table.games for roll in game.rolls)
    assert rolls["Işık", True] == rolls["Işık", False] == own
    page = (tmp_path / "audit.html").read_text()
    assert "<script>" not in page and "&lt;script&gt;" in page and page.count("<svg") == 6

    for name, status in (("records/unfinished", 3), ("sealed/cut-off", 2), ("sealed/last-die-changed", 1)):
        shutil.copy(ROOT / f"vectors/{name}.json", tmp_path / "in")
        run = cli("audit", tmp_path / "in")
        assert run.status == status and name.split("/")[1] in run.out
    assert "Işık (unproved)" in run.out
    assert cli("audit", tmp_path / "missing").status == 2
