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
