import json
import os
import random
import shutil
import signal

import pytest

from fairdice_cli.auditing import file as auditing
from fairdice_cli.auditing.file import AuditedFile, audit_file
from fairdice_cli.auditing.findings import FALSE_ALARM_RATE, Audit
from fairdice_cli.auditing.games import GameDice, Sample
from fairdice_client import Result, preset
from fairdice_protocol.dice.statistics import binomial_p_value
from fairdice_protocol.log.wire import encode
from fairdice_protocol.scene.files import scene_files
from fairdice_protocol.table import commands
from fairdice_protocol.table.matfile import mat_text
from fairdice_protocol.verdict import Verdict
from tests.protocol.backgammon.mat.samples import HEAD, ROWS, SHUT_OUT, WINS
from tests.support.needs import ROOT, shared_data
from tests.support.scenes import Stage
from tests.support.tables import Bench
from tests.web.node import in_node
from vectors.kit import SealedGame


def thrown(chance, rolls, six=1 / 6):
    faces = bytes(chance.choices(range(1, 7), [(1 - six) / 5] * 5 + [six], k=2 * rolls))
    return Sample(faces, bytes(map(int.__eq__, faces[::2], faces[1::2], strict=False)))


def flagged(*samples):
    game = GameDice(b"seal", ("first", "second"), [*samples, Sample(b"", b"")])
    return {
        finding.player: finding.sentence
        for finding in Audit([AuditedFile("", Verdict.VERIFIED, "", (game,))]).findings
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
    left, right, unknown = audit_file(str(path)).games[0].samples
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
        assert audit_file(str(proof)).games[0].samples == audit_file(str(record)).games[0].samples


@pytest.mark.parametrize("label", ["opening", "discard", "reroll"])
@pytest.mark.parametrize("rules", ["dice", "backgammon", "another site's"])
def test_relabelling_a_proofs_rolls_makes_no_dice_unusual(cli, tmp_path, rules, label):
    referees = {"dice": {"referee": "dice", "turns": "alternate"}, "backgammon": {"referee": "backgammon"}}
    proof = SealedGame("relabelled", {"rules": referees.get(rules), "game": 1}).proof(600)
    (path := tmp_path / "game.json").write_text(json.dumps(proof))
    honest = listed(cli, path)
    for roll in proof["rolls"][20:]:
        roll["kind"] = label if len(set(roll["dice"])) == 2 else "turn"
    path.write_text(json.dumps(proof))
    run = cli("audit", path, "--json")
    assert (run.status, run.json["unusual"]) == (0, False)
    assert rules not in referees or listed(cli, path) == honest
    on_the_page = in_node("core/audit.js", "m.audit([m.gameOfProof(given)]).sides", proof)
    assert [(side["player"], side["rolls"], side["unusual"]) for side in on_the_page] == [
        (player["player"], player["rolls"], False) for player in run.json["players"]
    ]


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
    assert rolls["Işık", True] == own and len(rolls) == 3
    page = (tmp_path / "audit.html").read_text()
    assert "<script>" not in page and "&lt;script&gt;" in page and page.count("<svg") == 3

    for name, status in (("records/unfinished", 3), ("sealed/cut-off", 2), ("sealed/last-die-changed", 1)):
        shutil.copy(ROOT / f"vectors/{name}.json", tmp_path / "in")
        run = cli("audit", tmp_path / "in")
        assert run.status == status and name.split("/")[1] in run.out
    assert cli("audit", tmp_path / "missing").status == 2


def listed(cli, *paths):
    players = cli("audit", *paths, "--json").json["players"]
    return [(player["player"], player["proved"], player["rolls"], player["faces"]) for player in players]


@pytest.mark.parametrize(
    ("variant", "turns", "leaves"),
    [("backgammon", None, False), ("tavla", None, False), ("backgammon", 7, True), ("tavla", 9, True)],
)
def test_a_record_its_copies_its_proofs_and_its_exports_count_once(cli, tmp_path, variant, turns, leaves):
    bench = Bench(names=("Ann: the first,12", "B" * 40), rules=preset(variant, 2))
    for _ in range(6):
        bench.take_turn()
    early_record, early_export = bench.record().to_json(), mat_text(bench.table.log.events)
    for _ in range(turns or 0):
        bench.take_turn()
    bench.send(0, commands.Leave) if leaves else bench.play_out()
    *_, record = saved(bench, tmp_path / "north")
    alone = listed(cli, record)
    saved(bench, tmp_path / "south")
    (tmp_path / "early.json").write_bytes(early_record)
    (tmp_path / "early.mat").write_text(early_export)
    for name in ("match.mat", "match.txt"):
        (tmp_path / name).write_text(cli("export", record).out)
    assert len(alone) == 3 and listed(cli, tmp_path) == alone
    assert listed(cli, *tmp_path.glob("*.mat"), tmp_path / "match.txt") == listed(cli, tmp_path / "match.mat")


def test_proofs_and_their_export_count_once_without_the_record(cli, tmp_path):
    bench = Bench(rules=preset("backgammon", 1)).play_out()
    proof, _ = saved(bench, tmp_path)
    (tmp_path / "match.mat").write_text(mat_text(bench.table.log.events))
    assert listed(cli, proof, tmp_path / "match.mat") == listed(cli, proof)


def test_a_player_has_one_name_in_a_cut_record_and_in_a_proof(cli, tmp_path):
    bench = Bench(rules=preset("backgammon", 1)).take_turn().take_turn()
    cut = bench.record().to_json()
    *_, record = saved(bench.play_out(), tmp_path)
    whole = listed(cli, record)
    record.write_bytes(cut)
    assert listed(cli, tmp_path) == whole


def test_ratings_make_no_new_players_and_other_games_are_no_copies(cli, tmp_path):
    for rating, rows in (("1490", ROWS), ("1502.5", ROWS.replace("43: 13/9 13/10", "64: 24/14"))):
        (tmp_path / f"{rating}.mat").write_text(HEAD.replace(" : ", f",{rating} : ") + rows + WINS)
    assert [row[:3] for row in listed(cli, tmp_path)] == [(None, False, 6), ("Bob", False, 4), ("Ann", False, 2)]


def test_the_turns_of_a_player_who_is_shut_out_are_not_counted(cli, tmp_path):
    (tmp_path / "live.mat").write_text(SHUT_OUT)
    reply = cli("audit", tmp_path, "--json").json
    # Bob's failures to enter count while a point is open, and his ten fillers do not.
    assert not reply["unusual"] and [player["rolls"] for player in reply["players"]] == [21, 15, 6]
    (tmp_path / "live.mat").write_text(SHUT_OUT.replace("31: 8/5 6/5", "31: 9/5    "))  # The board is lost.
    assert not cli("audit", tmp_path, "--json").json["unusual"]


def test_files_that_were_misread(cli):
    found = shared_data("found")
    run = cli("audit", found, "--json")
    assert (run.status, run.json["files"], run.json["skipped"], run.json["unusual"]) == (0, {"unproved": 12}, 1, False)
    assert not cli("audit", found / "closed-board-sixes.mat", "--json").json["unusual"]
    assert listed(cli, found / "marked-illegal-play.mat")[0][2] == 4
    assert {row[0] for row in listed(cli, *found.glob("rated-names-*"))} == {None, "Left", "Right"}


def test_skipped_files_are_counted_and_known_formats_named(cli, tmp_path):
    for name in ("a.sgf", "b.SGF", "c.xg", "notes.txt", "photo.png", "._match.mat"):
        (tmp_path / name).write_bytes(b"\xff(;FF[4]GM[6])")
    os.mkfifo(tmp_path / "pipe.json")
    run = cli("audit", tmp_path)
    assert run.status == 2 and "2 SGF, 1 XG, 4 other" in run.text
    (tmp_path / "match.txt").write_bytes((HEAD + ROWS + WINS).replace("Ann", "Änn").encode("latin-1"))
    reply = cli("audit", tmp_path, "--json").json
    assert (reply["files"], reply["skipped"], reply["skippedKinds"]["SGF"]) == ({"unproved": 1}, 7, 2)
    run = cli("audit", tmp_path, "--html", tmp_path / "page.html")
    assert run.status == 0
    for text in (run.out, (tmp_path / "page.html").read_text()):
        assert "Skipped 7 files: 2 SGF, 1 XG, 4 other. Audit does not read SGF or XG files" in text


def test_a_saved_scene_has_nothing_unreadable(cli, tmp_path):
    stage = Stage(beacon="none").lock().land().close()
    files = scene_files(stage.scene) | {"record.json": stage.record().to_json()}
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    (tmp_path / "beacon.json").write_bytes(encode(stage.relay.beacon(1)))
    reply = cli("audit", tmp_path, "--json").json
    assert reply["skippedKinds"] == {"sealed round": 3} and "unreadable" not in reply["files"]
    assert sum(reply["files"].values()) == 2


def test_json_that_is_not_ours_is_skipped_unless_its_name_says_that_it_is(cli, tmp_path):
    for name, text in (("package", '{"name": "site", "version": "1.0.0"}'), ("list", "[]"), ("empty", "{}")):
        (tmp_path / f"{name}.json").write_text(text)
    (tmp_path / "game.json").write_bytes((ROOT / "vectors/sealed/plain.json").read_bytes())
    run = cli("audit", tmp_path, "--json")
    assert (run.status, run.json["files"], run.json["skipped"]) == (0, {"verified": 1}, 3)
    (tmp_path / "game.proof.json").write_text("{}")
    assert cli("audit", tmp_path, "--json").json["files"] == {"verified": 1, "unreadable": 1}


def test_a_forfeit_is_charged_to_the_seat_that_left(cli, tmp_path):
    bench = Bench(scheme="blind", rules=preset("backgammon", 3))
    while not bench.table.game.scheme.given:
        bench.give(bench.table.waiting[0]) if bench.table.game.scheme.owing else bench.ask(bench.table.waiting[0])
    bench.send(leaver := bench.table.waiting[0], commands.Leave)
    saved(bench, tmp_path)
    run = cli("audit", tmp_path)
    assert run.status == 3 and f"{('North', 'South')[leaver]} in seat {leaver} was charged" in run.out


def test_an_ordinary_total_does_not_deny_a_flagged_player():
    chance = random.Random(4)
    game = GameDice(b"seal", ("first", "second"), [thrown(chance, 600, six=six) for six in (1 / 3, 0)])
    total, *players = Audit([AuditedFile("", Verdict.VERIFIED, "", (game,))]).findings
    assert total.sentence.startswith("Nothing unusual in the total") and all(player.unusual for player in players)


@pytest.mark.parametrize("error", [MemoryError, ZeroDivisionError])
def test_our_own_failure_costs_one_file(cli, tmp_path, monkeypatch, error):
    def fail(file):
        raise error

    monkeypatch.setattr(auditing, "games_in_mat", fail)
    (tmp_path / "a.mat").write_text(HEAD + ROWS)
    run = cli("audit", tmp_path, ROOT / "vectors/sealed/tied-opening.json", "--json")
    assert (run.status, run.json["files"]) == (2, {"unreadable": 1, "verified": 1})


def audit_or_die(path):
    if path.endswith("203.json"):
        os.kill(os.getpid(), signal.SIGKILL)
    return audit_file(path)


@pytest.mark.slow
def test_a_process_that_dies_costs_one_file(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("fairdice_cli.commands.audit.audit_file", audit_or_die)
    for number in range(410):
        shutil.copy(ROOT / "vectors/sealed/tied-opening.json", tmp_path / f"{number:03}.json")
    run = cli("audit", tmp_path, "--json")
    assert (run.status, run.json["files"]) == (2, {"unreadable": 1, "verified": 409})
    assert run.json["problems"][0]["path"].endswith("203.json")
