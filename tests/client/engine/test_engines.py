"""Both engines, held against each other and against bgsage's own analyser, in the places where conventions differ."""

from random import Random
from statistics import fmean

import pytest

from fairdice_client.bots.strategies.engine import EngineStrategy
from fairdice_client.bots.strategies.heuristic import HeuristicStrategy
from fairdice_client.bots.strategies.selfplay import play_match
from fairdice_client.engine.base import EngineError, signed_points
from fairdice_client.engine.judging import after_plays, cube_equities, rank
from fairdice_client.engine.loading import VARIABLE, engine_name, open_engine
from fairdice_client.engine.luck import luck_of, roll_values
from fairdice_client.engine.stakes import PLAIN_MONEY, Stakes
from fairdice_protocol.backgammon.board import Board
from fairdice_protocol.backgammon.match import Match
from fairdice_protocol.backgammon.notation import format_play
from fairdice_protocol.backgammon.plays import legal_plays
from fairdice_protocol.backgammon.rules import preset
from tests.client.bots.strategies.test_strategies import FAIR_LEAD, HOPELESS, START, on_roll
from tests.support.engines import either_engine, use_engine

BOTH_ON_THE_BAR = Board.of({25: 1, 24: 1, 13: 4, 8: 3, 6: 4, 5: 2}, {25: 2, 24: 2, 13: 4, 8: 3, 6: 4})
STAKES = [
    PLAIN_MONEY._replace(**changes)
    for changes in (
        {},
        {"jacoby": True, "beaver": True},
        {"cube": 2, "owner": "mine"},
        {"away": (2, 4)},
        {"away": (4, 2)},
        {"away": (4, 1)},
        {"away": (5, 3), "cube": 2, "owner": "mine"},
    )
]


@pytest.mark.parametrize("stakes", STAKES, ids=str)
def test_the_engines_agree_on_the_cube_and_so_does_bgsages_analyser(monkeypatch, stakes):
    gnubg, sage = use_engine(monkeypatch, "gnubg"), use_engine(monkeypatch, "bgsage")
    from bgsage import BgBotAnalyzer

    owner = {"centre": "centered", "mine": "player"}[stakes.owner]
    terms = {"away1": stakes.away[0], "away2": stakes.away[1], "jacoby": stakes.jacoby, "beaver": False}
    for board in (START, FAIR_LEAD, BOTH_ON_THE_BAR):
        ours = cube_equities(sage, board, stakes._replace(beaver=False), 2)[:2]
        theirs = BgBotAnalyzer(eval_level="2ply").cube_action(signed_points(board), stakes.cube, owner, **terms)
        assert ours == pytest.approx((theirs.equity_nd, theirs.equity_dt), abs=0.03)
        assert ours == pytest.approx(cube_equities(gnubg, board, stakes, 2)[:2], abs=0.06)


@either_engine
def test_finished_games_and_match_scores_have_their_known_values(monkeypatch, name):
    engine, backgammon = use_engine(monkeypatch, name), Board.of({}, {25: 1, 13: 14})
    cubeless = PLAIN_MONEY._replace(frozen=True)
    values = {PLAIN_MONEY: 3, STAKES[1]: 1, cubeless: 3, cubeless._replace(triple=False): 2}
    assert {stakes: after_plays(engine, [backgammon], stakes, 1)[0] for stakes in values} == pytest.approx(values)
    # From the Kazaross XG2 table: 2-away 4-away, the Crawford game, and the game after it.
    chances = {(2, 4): (0.59947, 0.81436), (2, 2): (0.32264, 0.67736), (3, 1): (0, 0.48803)}
    for away, expected in chances.items():
        assert engine.match_chances(PLAIN_MONEY._replace(away=away)) == pytest.approx(expected, abs=1e-4)


@either_engine
@pytest.mark.parametrize("plies", [1, 2])
def test_the_engine_plays_the_book_and_handles_the_cube(monkeypatch, name, plies):
    strategy = EngineStrategy(plies, use_engine(monkeypatch, name))
    match = on_roll(START, 1)
    match.roll((3, 1))
    assert format_play(START, strategy.choose_play(match, 1, legal_plays(START, (3, 1), match.rules))) == "8/5 6/5"
    for board, double, take in ((START, False, True), (FAIR_LEAD, True, True), (HOPELESS, True, False)):
        assert (strategy.double(on_roll(board, 1), 1), strategy.take(on_roll(board, 1), 0)) == (double, take)
    assert strategy.double(on_roll(START, 0, 5, [(1, 4), (0, 2)]), 0)  # After the Crawford game.


@either_engine
@pytest.mark.parametrize("rules", [preset("tavla", 2), preset("backgammon", 99), preset("hypergammon", 2)], ids=str)
def test_it_plays_legally_under_rules_for_which_it_gives_no_figures(monkeypatch, name, rules):
    engine = use_engine(monkeypatch, name)
    with pytest.raises(EngineError, match=r"does not know .* no figures"):
        engine.check_rules(rules)
    if rules.match_length == 99:
        assert Stakes.of(on_roll(START, 0, 99, [(0, 90)]), 0).away == (9, 25)
    else:
        assert play_match(rules, (EngineStrategy(1, engine), HeuristicStrategy()), Random(1)).over


def test_a_poor_play_that_is_kept_is_judged_as_deeply_as_the_best(monkeypatch):
    engine, plays = use_engine(monkeypatch), legal_plays(START, (3, 1), preset("backgammon", 0))
    worst = rank(engine, plays, PLAIN_MONEY, 1)[-1].after
    assert rank(engine, plays, PLAIN_MONEY, 2, keep=worst)[-1] == (*after_plays(engine, [worst], PLAIN_MONEY, 2), worst)


@either_engine
def test_luck_averages_zero_and_has_the_sign_of_the_seat(monkeypatch, name):
    engine, opening = use_engine(monkeypatch, name), Match(preset("backgammon", 5))
    opening.start_game()
    for match, rolls, good, bad in (
        (opening, 30, (3, 1), (1, 3)),
        (on_roll(FAIR_LEAD, 0), 36, (6, 6), (1, 2)),
        (on_roll(FAIR_LEAD, 1, 5), 36, (1, 2), (6, 6)),
    ):
        values = roll_values(engine, match)
        assert len(values) == rolls and fmean(luck_of(dice, values) for dice in values) == pytest.approx(0)
        assert luck_of(good, values) > 0 > luck_of(bad, values)


def test_gnubg_is_started_again_after_it_dies(monkeypatch):
    use_engine(monkeypatch, "gnubg")
    engine = open_engine("gnubg")
    before = engine.cubeless([START], 1)
    engine._program._process.kill()
    engine._program._process.wait()
    with pytest.raises(EngineError, match="has stopped"):
        engine.cubeless([START], 1)
    assert engine.cubeless([START], 1) == before
    engine.close()


@pytest.mark.parametrize(
    ("wanted", "message"),
    [("", r"pip install 'fairdice-house\[engine\]'"), ("gnubg", "not installed"), ("xg", "must be bgsage, gnubg")],
)
def test_a_missing_engine_is_explained(monkeypatch, wanted, message):
    monkeypatch.setenv(VARIABLE, wanted)
    monkeypatch.setattr("shutil.which", lambda *_, **__: None)
    monkeypatch.setattr("fairdice_client.engine.loading.find_spec", lambda _: None)
    with pytest.raises(EngineError, match=message):
        engine_name()
