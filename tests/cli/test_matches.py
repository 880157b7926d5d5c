"""demo, bots, play, export and replay, as a user runs them."""

import json
import re
import subprocess

import pytest

from fairdice_cli.terminal.board import draw
from fairdice_protocol.backgammon.board import Board
from tests.support.needs import ROOT, program, shared_data
from tests.support.network import FAIRDICE


class Terminal:
    """Reads up to each prompt, and answers it."""

    def __init__(self, *arguments):
        self.process = subprocess.Popen(
            [*FAIRDICE, "play", *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        self.transcript = ""

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.__exit__(*exception)

    def read(self, until=b" > "):
        data = b""
        while (not data.endswith(until) or data.endswith(b".json > ")) and (byte := self.process.stdout.read(1)):
            data += byte
        self.transcript += data.decode()
        return data.decode()

    def say(self, line):
        self.process.stdin.write(f"{line}\n".encode())
        self.process.stdin.flush()
        return self.read()

    def hint(self):
        return re.search(r"Hint: (.*)", self.say("hint"))[1]

    def first_move(self):
        return self.say("moves").strip().splitlines()[0]

    def play_out(self, shown, choose):
        while shown.endswith(" > ") and "Rematch?" not in shown:
            choice = choose()
            shown = self.say(choice)
            if "/" in choice:
                shown = self.say("")
        self.process.stdin.close()
        self.read(b"\0")
        return self.process.wait()


def test_an_offline_match_with_a_mistake_an_undo_and_hints(tmp_path, cli):
    with Terminal("--length", 1, "--out", tmp_path) as terminal:
        first = terminal.read()
        assert "this device holds the secret" in first and re.search(r"seal \w{4}-\w{4}", first)
        assert "No: " in terminal.say("6/13") and "No: " in terminal.say("\x1b[2J") and "No: " in terminal.say("take")
        play = terminal.first_move()
        assert f"Enter sends {play}, or undo" in terminal.say(play.upper())
        assert "Enter sends" not in (shown := terminal.say("undo")) and "Player plays" not in terminal.transcript
        assert terminal.play_out(shown, terminal.hint) == 0
    assert "Every roll checked" in terminal.transcript and "\x1b" not in terminal.transcript
    assert cli("audit", tmp_path, "--json").json["files"] == {"verified": 2}


@pytest.mark.slow
def test_a_person_invites_a_bot_goes_away_and_comes_back(served):
    with Terminal(served.url, "--game", "tavla", "--length", 1, "--scheme", "blind") as terminal:
        invitation = re.search(r"'(http.*)'", terminal.read(b"'\n"))[1]
        refused = subprocess.run([*FAIRDICE, "bots", invitation, "--scheme", "sealed"], capture_output=True, text=True)
        assert refused.returncode == 2 and "has not been used" in refused.stderr
        with subprocess.Popen([*FAIRDICE, "bots", invitation, "--json"], stdout=subprocess.PIPE) as bot:
            try:
                terminal.read()
                assert "No: hints are only" in terminal.say("hint") and "hint" not in terminal.say("help")
                terminal.process.stdin.close()
                assert "fairdice play --resume" in terminal.read(b"\0") and terminal.process.wait() == 3
                with Terminal("--resume") as resumed:
                    resumed.read()
                    assert "No: hints are only" in (shown := resumed.say("hint"))
                    assert (
                        resumed.play_out(shown, resumed.first_move) == 0 and "Every roll checked" in resumed.transcript
                    )
                assert json.loads(bot.communicate(timeout=30)[0])["verified"] == 1
            finally:
                bot.kill()


def test_a_person_quits_a_match_from_the_lobby(served):
    with (
        subprocess.Popen(
            [*FAIRDICE, "bots", served.url, "--lobby", "--length", "5"], stdout=subprocess.PIPE, text=True
        ) as bot,
        Terminal(served.url, "--lobby") as terminal,
    ):
        try:
            terminal.read()
            assert "Forfeit" in terminal.say("quit") and "Player left, and forfeits" in terminal.say("yes")
            assert "heuristic wins the match by forfeit" in terminal.transcript
            report = bot.communicate(timeout=30)[0]
            assert "the opponent forfeited 1 table by leaving" in report and " won " not in report
        finally:
            bot.kill()


def test_the_board_shows_tall_stacks_and_both_bars():
    rows = draw(Board.of({25: 1, 13: 7, 1: 2}, {25: 2, 1: 1}), []).plain.splitlines()
    assert rows[2] == "│ X  ·  ·  ·  ·  · │ X │ ·  ·  ·  ·  ·  O │" and rows[6].startswith("│ 7 ")
    assert rows[-4] == "│                  │ O │                X │"


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["sealed", "blind"])
def test_a_match_from_the_demo_goes_home_to_gnu_backgammon(scheme, cli, tmp_path):
    assert cli("demo", "--out", tmp_path, "--scheme", scheme, "--length", 7).status == 0
    (record,) = tmp_path.glob("*.record.json")
    score = cli("verify", record, "--json").json["score"]
    (tmp_path / "match.mat").write_text(cli("export", record).out)
    assert cli("replay", tmp_path / "match.mat", "--json").json["score"] == score
    assert cli("export", record, "--proofs", tmp_path / "again").status == 0
    assert {p.name: p.read_bytes() for p in tmp_path.glob("*.proof.json")} == {
        p.name: p.read_bytes() for p in (tmp_path / "again").iterdir()
    }
    script = "import mat match.mat\nshow score\n"
    shown = subprocess.run(
        [program("gnubg"), "-t", "-q", "-r"], input=script, cwd=tmp_path, capture_output=True, text=True
    )
    assert "WARNING" not in shown.stdout + shown.stderr
    assert re.search(rf"White bot {score[0]}, Black bot {score[1]}\b", shown.stdout)


@pytest.mark.parametrize(
    ("name", "status"), [("records/sealed-dice", 2), ("sealed/plain", 2), ("records/illegal-play", 1)]
)
def test_only_a_true_record_of_backgammon_is_exported(name, status, cli):
    run = cli("export", ROOT / f"vectors/{name}.json")
    assert (run.status, run.out) == (status, "")


def test_replay_names_the_line_of_an_illegal_play(cli):
    run = cli("replay", shared_data("backgammon/matches/illegal-backwards-9pt.mat"), "--json")
    assert (run.status, run.json["line"], [fault["line"] for fault in run.json["illegal"]]) == (1, 71, [71, 98, 104])
    assert cli("replay", shared_data("backgammon/matches/xg-mobile-money.mat"), "--json").json["score"] == [34, 18]
    assert cli("replay", ROOT / "README.md").status == 2


@pytest.mark.parametrize(
    ("cheat", "status", "code"), [("swap-seed", 1, "commitment_mismatch"), ("abort-after-link", 3, "secret_unanswered")]
)
def test_the_demo_of_a_cheat_exits_with_the_verdict(cheat, status, code, cli, tmp_path):
    run = cli("demo", "--cheat", cheat, "--out", tmp_path)
    assert run.status == status and f"({code})" in run.out and str(tmp_path) in run.out


def test_bots_fail_at_a_dishonest_house(cli):
    with subprocess.Popen([*FAIRDICE, "cheat", "change-die"], stdout=subprocess.PIPE, text=True) as house:
        try:
            run = cli("bots", house.stdout.readline().split()[-1], "--tables", 2, "--json")
        finally:
            house.terminate()
    assert (run.status, run.json["ok"], run.json["invalid"]) == (1, False, 2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["bots", "localhost:1"], "not a house's address"),
        (["bots", "http://127.0.0.1:1", "--tables", "0"], "from 1 to"),
        (["bots", "http://127.0.0.1:1", "--bot", "nobody:Here"], "cannot import"),
        (["bots", "http://127.0.0.1:1", "--bot", "bots/mine.py:Here"], "a module and not its file"),
        (["bots", "http://127.0.0.1:1", "--game", "tavla", "--rolls", "5"], "--rolls is for"),
        (["bots", "http://127.0.0.1:1", "--patience", "1"], "cannot reach"),
        (["bots", "http://127.0.0.1:1", "--lobby", "--parallel", "2"], "--parallel is for"),
        (["demo", "--cheat", "downgrade", "--scheme", "sealed"], "needs --scheme blind"),
        (["demo", "--out", ROOT / "README.md"], "cannot make the folder"),
        (["serve", "--database", "mysql://user:hunter2@127.0.0.1/db"], "sqlite:///PATH"),
        (["serve", "--database", "host=db password=hunter2"], "sqlite:///PATH"),
        (["play", "--resume"], "no unfinished match"),
        (["dance"], "no command 'dance'"),
    ],
)
def test_a_bad_call_is_one_clear_error(arguments, cause, cli):
    run = cli(*arguments)
    assert run.status == 2 and cause in run.text and "hunter2" not in run.text
