"""The arena runs as a process of its own here, since its workers inherit the environment only once."""

import json
import os
import shlex
import signal
import subprocess
import sys

import psutil
import pytest

from fairdice_protocol.backgammon.mat.replay import replay_mat
from tests.support.engines import use_engine
from tests.support.needs import ROOT, program
from tests.support.network import FAIRDICE, eventually

BOTS = """
import os, signal, time
from fairdice_client.bots.strategies.heuristic import HeuristicStrategy

class Raises(HeuristicStrategy):
    def choose_play(self, *_):
        print("thinking")
        return 1 / 0

class Loops(HeuristicStrategy):
    def choose_play(self, *_):
        while True: pass

class Shrugs(HeuristicStrategy):
    def choose_play(self, match, seat, plays):
        try:
            time.sleep(60)
        except Exception:
            return next(iter(plays.values()))

class Pops(HeuristicStrategy):
    def __init__(self):
        print("loading")

    def choose_play(self, match, seat, plays):
        return plays.popitem()[1]

class Unready(HeuristicStrategy):
    def __init__(self):
        {}["weights"]

class Quits(HeuristicStrategy):
    def __init__(self):
        raise SystemExit("weights")

class MissesASignal(HeuristicStrategy):
    def choose_play(self, *_):
        usual = signal.signal(signal.SIGTERM, lambda *_: signal.signal(signal.SIGTERM, usual))
        open("waiting", "w").close()
        time.sleep(60)

class Dies(HeuristicStrategy):
    def choose_play(self, *_):
        os._exit(9)
"""


def python(code):
    return f"exec:{shlex.join([sys.executable, '-uc', code])}"


def answering(answer):
    return python(f"import sys\nfor _ in sys.stdin: print({answer!r})")


def arena(*arguments, cwd=None, **environment):
    command = [*FAIRDICE, "arena", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, env=os.environ | environment, timeout=200)


def figures(*arguments, **options):
    reply = json.loads(arena(*arguments, "--json", **options).stdout)
    del reply["seconds"]
    return reply


def test_a_seed_repeats_a_run_on_any_number_of_cores_and_its_files_bear_out_the_figures(tmp_path):
    run = "beginner", "random", "--games", 12, "--seed", 7, "--no-adjust"
    reply = figures(*run, "--jobs", 3, "--out", tmp_path)
    assert reply == figures(*run, "--jobs", 1) and reply["games"] == 12 and reply["adjusted"] is None
    replays = [replay_mat(path.read_text()) for path in tmp_path.glob("*.mat")]
    seats = [replay.players.index("A beginner") for replay in replays]
    points = [replay.score[seat] - replay.score[1 - seat] for replay, seat in zip(replays, seats, strict=True)]
    low, high = reply["raw"]["interval"]
    assert set(seats) == {0, 1} and low < reply["raw"]["mean"] == sum(points) / 12 < high


def test_without_an_engine_it_says_why_and_stops_when_the_raw_figures_are_clear():
    done = arena("random", "heuristic", "--until-clear", "--length", 1, "--seed", 1, FAIRDICE_ENGINE="none")
    assert (done.returncode, done.stderr) == (0, "") and " of 30 backgammon matches to 1" in done.stdout
    assert "Not adjusted for luck: this needs an engine" in done.stdout and done.stdout.endswith("B is better.\n")


@pytest.mark.slow
def test_the_adjustment_cuts_the_variance_and_is_withheld_for_unknown_rules(monkeypatch):
    use_engine(monkeypatch)
    reply = figures("engine", "engine", "--games", 12, "--seed", 1)
    assert reply["raw"]["variance"] > 10 * reply["adjusted"]["variance"] > 0
    reply = figures("engine", "random", "--games", 2, "--game", "tavla")
    assert reply["adjusted"] is None and "does not know" in reply["notAdjusted"]


@pytest.mark.slow
def test_the_example_in_javascript_plays_like_the_one_in_python_here_and_at_a_house(served):
    example, run = f"exec:{program('node')} own_bot.js", ("heuristic", "--games", 10, "--seed", 3, "--no-adjust")
    folder = ROOT / "examples"
    assert figures(example, *run, cwd=folder)["raw"] == figures("own_bot:Bruiser", *run, cwd=folder)["raw"]
    command = [*FAIRDICE, "bots", served.url, "--bot", example, "--length", "1", "--json"]
    assert json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout)["verified"] == 1


@pytest.mark.parametrize(
    ("bot", "reason"),
    [
        (python("import sys; input(); sys.exit(3)"), "has stopped: its exit status is 3"),
        *(
            pytest.param(*case, marks=pytest.mark.slow)
            for case in (
                (python("import time; time.sleep(9876)"), "did not answer within 2 seconds"),
                (answering('{"play": "6/13", "double": false, "take": true}'), 'the illegal play "6/13"'),
                (answering('{"play": -1, "double": false, "take": true}'), "the illegal play -1"),
                (answering('{"play": 0, "double": "no", "take": "no"}'), "must give true or false"),
                (answering("hello"), "wrote 'hello' in place of a JSON object"),
                ("faulty:Raises", "raised ZeroDivisionError"),
                ("faulty:Loops", "did not answer within 2 seconds"),
                ("faulty:Shrugs", "did not answer within 2 seconds"),
            )
        ),
    ],
)
def test_a_faulty_bot_is_reported_with_its_position_and_nothing_is_scored(tmp_path, bot, reason):
    (tmp_path / "faulty.py").write_text(BOTS)
    timeout = 2 if "did not answer" in reason else 60
    done = arena("random", bot, "--no-adjust", "--seed", 5, "--timeout", timeout, "--json", cwd=tmp_path)
    reply = json.loads(done.stdout)
    assert done.returncode == 2 and "raw" not in reply and "game 1 of --seed 5, so nothing is scored" in done.stderr
    assert reply["fault"]["bot"] == "B" and reason in reply["fault"]["reason"] and "XGID=" in reply["fault"]["reason"]
    assert not [
        one
        for one in psutil.process_iter(["cmdline"])
        if "import time; time.sleep(9876)" in (one.info["cmdline"] or ())
    ]


@pytest.mark.slow
def test_a_bot_that_takes_its_process_down_is_no_loser(tmp_path):
    (tmp_path / "faulty.py").write_text(BOTS)
    done = arena("faulty:Dies", "random", "--no-adjust", cwd=tmp_path)
    assert done.returncode == 2 and "the process that ran the bots died" in done.stderr and not done.stdout


@pytest.mark.parametrize(
    ("bot", "message"),
    [("engine:9", "takes 1 to 4 plies"), ("exec:", "give the command"), ("exec:/no/such", "cannot start the program")],
)
def test_a_bot_that_cannot_play_is_refused_at_once(cli, bot, message):
    refused = cli("arena", bot, "random")
    assert refused.status == 2 and message in refused.text


@pytest.mark.slow
@pytest.mark.parametrize("stop", ["SIGKILL", "SIGTERM"])
async def test_killing_the_arena_leaves_no_worker_behind(tmp_path, stop):
    command = [*FAIRDICE, "arena", "random", "random", "--no-adjust", "--games", "999999", "--out", tmp_path / "out"]
    with psutil.Popen(command, stderr=subprocess.PIPE) as parent:
        await eventually(lambda: any(tmp_path.glob("out/*.mat")), 60)
        workers = parent.children(recursive=True)
        parent.send_signal(signal.Signals[stop])
        complaints = parent.communicate(timeout=30)[1]
    assert stop == "SIGKILL" or (parent.returncode == 143 and b"Warning" not in complaints)
    _, alive = psutil.wait_procs(workers, 30)
    assert workers and [one for one in alive if one.status() != psutil.STATUS_ZOMBIE] == []


@pytest.mark.slow
def test_a_bot_may_print_as_it_starts_and_use_up_its_plays(tmp_path):
    (tmp_path / "faulty.py").write_text(BOTS)
    assert figures("faulty:Pops", "random", "--games", 2, "--no-adjust", cwd=tmp_path)["ok"]


@pytest.mark.slow
@pytest.mark.parametrize("bot", ["faulty:Unready", "faulty:Quits"])
def test_a_constructor_that_fails_is_reported_with_its_line(tmp_path, bot):
    (tmp_path / "faulty.py").write_text(BOTS)
    done = arena(bot, "random", cwd=tmp_path)
    assert done.returncode == 2 and f"cannot start {bot}" in done.stderr and "faulty.py, line" in done.stderr


@pytest.mark.slow
async def test_a_worker_that_misses_one_signal_still_ends_with_the_arena(tmp_path):
    (tmp_path / "faulty.py").write_text(BOTS)
    command = [*FAIRDICE, "arena", "faulty:MissesASignal", "random", "--no-adjust", "--jobs", "1", "--timeout", "99"]
    with psutil.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE) as parent:
        await eventually((tmp_path / "waiting").exists, 60)
        parent.kill()
        parent.communicate(timeout=20)  # Its workers hold the pipe open until they end.
