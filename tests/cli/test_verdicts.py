"""What `verify` and a client's result say must be true, and no more than was checked."""

import json

import pytest

from fairdice_client.checking.table import TableChecker
from fairdice_client.scenes.result import SceneResult
from fairdice_client.witness import parse_witness
from fairdice_protocol.backgammon.rules import preset
from fairdice_protocol.log.record import Record
from fairdice_protocol.scene.files import scene_files
from fairdice_protocol.table import actions, commands
from fairdice_protocol.table.record import proof_files
from tests.fuzz.seeds import Witnessed
from tests.support.needs import ROOT
from tests.support.scenes import Stage
from tests.support.tables import KEY

PLAIN = json.loads((ROOT / "vectors/sealed/plain.json").read_text())
MAT = '; [Site "Café"]\n\n 7 point match\n\n Game 1\n Ann : 0      Bob : 0\n  1) 31: 8/5 6/5\n'


@pytest.fixture
def saved(tmp_path):
    def save(name, data):
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())
        return tmp_path / name

    return save


def gap_of(bench, seat):
    return TableChecker.recall(*parse_witness(bench.witness(seat=seat))).gap()


def with_one_secret_given(scheme):
    """North's is in, and South's is awaited."""
    bench = Witnessed(scheme=scheme)
    if scheme == "blind":
        bench.give_all().ask(0)
    else:
        for seat in (0, 1, 0):
            bench.give(seat)
    return bench


def test_a_proofs_headline_claims_only_the_rolls_that_it_lists(cli, saved):
    cut = saved("cut", PLAIN | {"rolls": PLAIN["rolls"][:4]})
    headline, beside = cli("verify", cut).out.splitlines()[:2]
    assert headline == "Verified. These 4 rolls follow from the seal." and "cut from the end" in beside
    assert cli("verify", cut, "--lang", "tr").out.startswith("Doğrulandı. Bu 4 atış")
    assert "lists no rolls" in cli("verify", saved("none", PLAIN | {"rolls": []})).out


def test_only_a_signed_end_shows_that_a_proof_is_whole(cli, saved):
    bench = Witnessed().give_all().roll().roll()
    bench.send(0, commands.Stop)
    proof = saved("proof", *proof_files(bench.table).values())
    signed = cli("verify", proof, "--witness", saved("record", bench.record().to_json())).out
    assert "Every roll checked: 2" in signed and "cut from the end" not in signed and KEY.public in signed
    unsigned = cli("verify", proof, "--witness", saved("record", Record.of(bench.table.log.events[:-1]).to_json())).out
    assert "These 2 rolls" in unsigned and "cut from the end" in unsigned


def test_rolls_before_their_reveal_are_said_to_be_unchecked(cli, saved):
    run = cli("verify", saved("record", Witnessed().give_all().roll().roll().record().to_json()))
    assert run.status == 3 and "none of its rolls (2) could be checked" in run.text and "Proved" not in run.text


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("beacon.json", {"round": 5, "signature": "ab"}, "--beacon"),
        ("package.json", {"name": "a", "version": "1.0.0", "tape": True}, "looks like a package.json"),
        ("keys", {"houseKey": KEY.public, "successions": []}, "--house-key"),
        ("keys.json", {"signing": []}, "secret keys"),
        ("openings.json", {"v": 2, "opened": []}, "--openings"),
        ("a.witness", Witnessed().witness(), "--witness"),
        ("new.witness", Witnessed().witness().splitlines()[0], "--witness"),
        ("match.txt", MAT.encode(), "fairdice replay"),
        ("match.mat", MAT.encode("latin-1"), "fairdice replay"),
        *(("other", one, "no proof, record") for one in ({}, [], 7, None, {"version": 1, "settings": {}, "seed": 4})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_another_kind_of_file_is_named_and_accuses_nobody(name, content, advice, cli, saved):
    path = saved(name, content)
    english, turkish, export = cli("verify", path), cli("verify", path, "--lang", "tr"), cli("export", path)
    assert english.status == turkish.status == export.status == 2
    assert advice in english.text and (advice in export.text or "not a record" in export.text)


@pytest.mark.parametrize("scheme", ["blind", "sealed"])
@pytest.mark.parametrize("how", ["timeout", "left"])
def test_the_seat_that_wins_by_a_forfeit_lost_nothing(scheme, how, cli, saved):
    bench = with_one_secret_given(scheme)
    if how == "left":
        bench.send(1, commands.Leave)
    else:
        bench.dealer.halt("deadline", bench.table.deadline)
    record, proof = saved("record", bench.record().to_json()), saved("proof", *proof_files(bench.table).values())
    winner, loser = (("--witness", saved(f"seat{seat}", bench.witness(seat=seat))) for seat in (0, 1))
    assert gap_of(bench, 0) is None and "South in seat 1 was charged" in gap_of(bench, 1).message
    assert [cli("verify", record, *given).status for given in (winner, winner + loser, loser, ())] == [0, 0, 3, 3]
    assert cli("verify", proof, *winner).status == 0
    assert "North wins by forfeit" in cli("verify", record, *winner).out
    assert "South was charged" in cli("verify", record).text
    assert "South hükmen yenik" in cli("verify", record, "--lang", "tr").text

    unsigned = saved("unsigned", Record.of(bench.table.log.events[:-1]).to_json())
    assert cli("verify", unsigned, "--witness", saved("early", bench.witness(-1))).status == 3


@pytest.mark.parametrize("scheme", ["blind", "sealed"])
def test_a_charged_seat_that_sent_its_secret_stays_incomplete(scheme, cli, saved):
    bench = with_one_secret_given(scheme)
    bench.sent.append((len(bench.table.log.events), 1, bench.owed(1)))  # The house drops it.
    bench.dealer.halt("deadline", bench.table.deadline)
    assert gap_of(bench, 1).message.startswith("South in seat 1 gave a secret")
    witnesses = [word for seat in (0, 1) for word in ("--witness", saved(f"seat{seat}", bench.witness(seat=seat)))]
    run = cli("verify", saved("record", bench.record().to_json()), *witnesses)
    assert run.status == 3 and "South gave a secret" in run.text and "South was charged" in run.text


@pytest.mark.parametrize("scheme", ["blind", "sealed"])
def test_an_ending_with_no_score_stays_incomplete(scheme, cli, saved):
    bench = with_one_secret_given(scheme)
    bench.dealer.halt("operator", bench.now)
    run = cli("verify", saved("record", bench.record().to_json()), "--witness", saved("witness", bench.witness()))
    assert run.status == 3 and "Nobody was charged" in run.text and "nobody was charged" in gap_of(bench, 0).message


@pytest.mark.parametrize("rules", [preset("backgammon", 7), preset("backgammon", 0, games=9, jacoby=False)])
def test_a_leader_who_forfeits_is_not_the_winner(rules, cli, saved):
    bench = Witnessed(rules=rules)
    while len(bench.table.games) < 3:
        if bench.give_all().match.actor == 1:
            bench.act(actions.Resign(3)).act(actions.Accept())
        else:
            bench.act(actions.Resign(1)).act(actions.Decline()).take_turn()
    bench.give_all().send(0, commands.Leave)
    record = saved("record", bench.record().to_json())
    assert "South wins by forfeit.\nScore: North 6, South 0 (before the forfeit)" in cli("verify", record).out
    reply = cli("verify", record, "--json").json
    assert (reply["ending"], reply["winner"], reply["forfeited"]) == ("left", 1, 0)
    for cut in (-1, -2):
        unsigned = saved("unsigned", Record.of(bench.table.log.events[:cut]).to_json())
        assert "Score: North 6, South 0 (before the forfeit)" in cli("verify", unsigned).text


def test_a_withheld_roll_is_never_said_to_be_checked(cli, saved):
    stage = Stage(beacon="none")
    stage.hide()
    stage.close(())
    record, journal = saved("record", stage.record().to_json()), saved("journal", *scene_files(stage.scene).values())
    report, result = cli("verify", record).out, str(SceneResult(stage.record(), None, None, stage.scene))
    assert "withheld: 1" in report.splitlines()[0] and "every roll" not in (report + result).lower()
    assert "her zar denetlendi" not in cli("verify", record, "--lang", "tr").out
    assert "seed" not in cli("verify", journal, "--witness", record).out.partition("Held against")[0]
