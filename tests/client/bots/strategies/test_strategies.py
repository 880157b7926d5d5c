import sys
from contextlib import closing
from random import Random

import pytest

from fairdice_client.bots.strategies.base import StrategyError
from fairdice_client.bots.strategies.gnubg import GnubgStrategy
from fairdice_client.bots.strategies.heuristic import HeuristicStrategy
from fairdice_client.bots.strategies.loading import load_strategy
from fairdice_client.bots.strategies.random import RandomStrategy
from fairdice_client.bots.strategies.selfplay import play_match
from fairdice_protocol.backgammon.board import Board
from fairdice_protocol.backgammon.match import Match
from fairdice_protocol.backgammon.notation import format_play
from fairdice_protocol.backgammon.plays import legal_plays
from fairdice_protocol.backgammon.rules import VARIANTS, preset
from tests.support.needs import program

START = Board.start("backgammon")
HOME = {6: 5, 5: 5, 4: 5}
FAIR_LEAD = Board.of(HOME, {7: 2, 6: 5, 5: 5, 4: 3})  # 75 to 81.
HOPELESS = Board.of(HOME, {11: 4, 6: 5, 5: 3, 4: 3})


@pytest.fixture(params=["heuristic", "gnubg"])
def strategy(request):
    if request.param == "gnubg":
        program("gnubg")
    with closing(load_strategy(request.param)()) as strategy:
        yield strategy


def on_roll(board, seat=0, length=0, wins=()):
    match = Match(preset("backgammon", length))
    for winner, points in wins:
        match.start_game()
        match.end_game(winner, points)
    match.start_game()
    match.set_position(seat, board)
    return match


@pytest.mark.slow
def test_the_heuristic_wins_95_percent_against_random():
    players, dice = (HeuristicStrategy(), RandomStrategy(1)), Random(1)
    assert sum(play_match(preset("backgammon", 1), players, dice).score[0] > 0 for _ in range(500)) >= 475


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_variant_is_played_legally_and_better_than_at_random(strategy, variant):
    games = 10 if variant == "hypergammon" else 3
    rules = preset(variant, 0, games=games, home_hit_and_run=False, forced_bearoff=True)
    score = play_match(rules, (RandomStrategy(2), strategy), Random(2)).score
    assert score[1] > score[0]


@pytest.mark.parametrize(("dice", "best"), [((3, 1), "8/5 6/5"), ((6, 1), "13/7 8/7"), ((4, 2), "8/4 6/4")])
def test_book_openings(strategy, dice, best):
    match = on_roll(START)
    match.roll(dice)
    assert format_play(START, strategy.choose_play(match, 0, legal_plays(START, dice, match.rules))) == best


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize("owned", [False, True])
@pytest.mark.parametrize(
    ("board", "double", "take"),
    [(START, False, True), (FAIR_LEAD, True, True), (HOPELESS, True, False)],
    ids=["start", "lead", "hopeless"],
)
def test_money_cube(strategy, seat, owned, board, double, take):
    match = on_roll(board, seat)
    if owned:
        match.cube, match.cube_owner = 2, seat
    assert strategy.double(match, seat) == double
    match.double(seat)
    assert strategy.take(match, 1 - seat) == take


@pytest.mark.parametrize("length", [5, 99])
def test_the_trailer_doubles_at_once_after_crawford(strategy, length):
    assert strategy.double(on_roll(START, 0, length, [(1, length - 1), (0, length - 3)]), 0)
    assert not strategy.double(on_roll(START, 0, length), 0)


def test_gnubg_weighs_the_score():
    program("gnubg")
    with closing(GnubgStrategy()) as strategy:
        # The same race is a take when two points from winning against three, and a drop the other way round.
        assert strategy.take(on_roll(FAIR_LEAD, 1, 9, [(0, 7), (1, 6)]), 0)
        assert not strategy.take(on_roll(FAIR_LEAD, 1, 9, [(0, 6), (1, 7)]), 0)


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are shell scripts")
@pytest.mark.parametrize(
    ("script", "message"),
    [
        (None, "cannot start"),
        ("echo no weights; exit 1", "has stopped: no weights"),
        ("exec sleep 60", "did not answer within 1 seconds"),
    ],
)
def test_a_broken_gnubg_is_reported(tmp_path, script, message):
    path = tmp_path / "gnubg"
    if script:
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
    with pytest.raises(StrategyError, match=message):
        GnubgStrategy(program=str(path), timeout=1)


def test_a_missing_gnubg_is_reported_before_any_game(monkeypatch):
    monkeypatch.setattr("shutil.which", lambda *_, **__: None)
    with pytest.raises(ValueError, match="not installed"):
        load_strategy("gnubg")


USER_MODULE = """
from fairdice_client.bots.strategies.base import Strategy

class First(Strategy):
    def choose_play(self, match, seat, plays):
        return next(iter(plays.values()))

class Unfinished(Strategy): ...

class Needy(First):
    def __init__(self, depth): ...
"""


@pytest.fixture
def user_modules(tmp_path, monkeypatch):
    (tmp_path / "my_bots.py").write_text(USER_MODULE)
    (tmp_path / "broken_bots.py").write_text("1 / 0")
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("my_bots", None)


def test_a_users_strategy_plays(user_modules):
    first = load_strategy("my_bots:First")()
    assert max(play_match(preset("hypergammon", 3), (first, first), Random(0)).score) >= 3


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("clever", "use random, heuristic, .* gnubg, or module:Class"),
        ("absent_bots:First", "cannot import 'absent_bots'"),
        ("broken_bots:First", "ZeroDivisionError"),
        ("my_bots:Second", "has no 'Second'"),
        ("json:loads", "not a subclass"),
        ("my_bots:Unfinished", "must define choose_play"),
        ("my_bots:Needy", "no arguments"),
    ],
)
def test_bad_names(user_modules, name, message):
    with pytest.raises(ValueError, match=message):
        load_strategy(name)
