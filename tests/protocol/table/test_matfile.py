import pytest

from fairdice_client.bots.strategies.heuristic import HeuristicStrategy
from fairdice_protocol.backgammon.mat.replay import replay_mat
from fairdice_protocol.backgammon.rules import VARIANTS, preset
from fairdice_protocol.table import actions, commands
from fairdice_protocol.table.matfile import mat_text
from tests.support.tables import Bench


@pytest.mark.parametrize("variant", VARIANTS)
def test_an_exported_match_replays_to_the_same_score(variant):
    bench = Bench(rules=preset(variant, 5)).play_out(HeuristicStrategy())
    replay = replay_mat(mat_text(bench.table.log.events))
    assert (replay.players, replay.score, replay.notes) == (("North", "South"), bench.match.score, [])


def test_beavers_resignations_and_a_forfeit_survive_export():
    bench = Bench(rules=preset("backgammon", 0, games=3)).take_turn().act(actions.Double()).act(actions.Beaver())
    bench.roll().act(actions.Resign(1)).act(actions.Decline()).act(actions.Resign(2)).act(actions.Accept())
    bench.take_turn().roll().send(0, commands.Leave)
    assert sum(bench.match.score) == 8 + 3
    assert replay_mat(mat_text(bench.table.log.events)).score == bench.match.score


@pytest.mark.parametrize("scheme", ["sealed", "blind"])
@pytest.mark.parametrize("length", [0, 7])
@pytest.mark.parametrize("leaver", [0, 1])
def test_a_forfeit_at_any_moment_keeps_its_winner(scheme, length, leaver):
    for turns in range(5):
        bench = Bench(names=("N" * 30, "S,12"), scheme=scheme, rules=preset("backgammon", length))
        for _ in range(turns):
            bench.take_turn()
        bench.send(leaver, commands.Leave)
        replay = replay_mat(mat_text(bench.table.log.events))
        assert (replay.score, replay.notes, replay.unfinished) == (bench.match.score, [], False)
        assert replay.players == ("N" * 28, "S 12")
