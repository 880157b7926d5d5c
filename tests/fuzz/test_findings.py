"""One case for each input that once crashed a parser, or cost out of proportion to its size."""

import time
from contextlib import suppress

import pytest

from fairdice_client import checker
from fairdice_client.witness import Sent, parse_witness
from fairdice_protocol.backgammon.mat.errors import IllegalInMat
from fairdice_protocol.backgammon.mat.reading import read_mat
from fairdice_protocol.backgammon.mat.replay import replay_mat
from fairdice_protocol.table import commands
from fairdice_protocol.table.errors import RuleError
from fairdice_protocol.table.record import Record, check_record, proof_files
from fairdice_protocol.table.wire import encode
from fairdice_protocol.tabletop.hidden.entries import read_journal
from fairdice_protocol.tabletop.hidden.php_json import UnreadableJournal
from tests.fuzz import targets
from tests.fuzz.seeds import Witnessed
from tests.support.needs import ROOT
from tests.support.tables import KEY, Bench

MONEY_GAME = "0 point match\nGame 1\nAnn : 0  Bob : 0\n"


def cost(function, *arguments):
    """Processor time, to be compared only with that of a like input."""
    times = []
    for _ in range(3):
        start = time.process_time()
        function(*arguments)
        times.append(time.process_time() - start)
    return min(times)


def test_raccoons_stop_at_the_cube_limit():
    # Unchecked, the cube grew until Python would not print it.
    text = MONEY_GAME + "31: 8/5 6/5  Doubles\n" + "Beavers  Raccoons\n" * 8000 + "Drops\n"
    with pytest.raises(IllegalInMat, match=r"line 10: .* may not go above 4096"):
        replay_mat(text)


def test_a_match_is_not_followed_through_endless_illegal_plays():
    with pytest.raises(IllegalInMat) as caught:
        replay_mat(MONEY_GAME + "31: 8/5 6/5  31: 8/5 6/5\n" + "21:  21:\n" * 500)
    assert (caught.value.line, len(caught.value.later)) == (5, 100)


def test_spaces_in_an_unfinished_tag_cost_no_more_than_letters():
    spaces, letters = (f";[{filler * 390}x\n" * 300 + MONEY_GAME for filler in " x")
    assert cost(read_mat, spaces) <= 10 * cost(read_mat, letters) + 0.02


def test_a_journal_with_an_unescaped_lone_surrogate_is_unreadable():
    with pytest.raises(UnreadableJournal, match="surrogate"):
        read_journal('{"scene":"cave","entries":[],"note":"\ud800"}')


@pytest.mark.xfail(strict=True, raises=KeyError, reason="a blind proof has no contributions")
def test_a_witness_that_contributes_to_blind_dice():
    bench = Witnessed(scheme="blind").give_all()
    witness = bench.witness() + encode(Sent(commands.Contribute(*bench.place, "0" * 64)))
    bench.send(1, commands.Leave)
    (proof,) = proof_files(bench.table).values()
    targets.witnesses(witness + targets.BETWEEN_FILES + proof)


@pytest.mark.xfail(strict=True, raises=AttributeError, reason="the table has no game to name")
def test_a_witness_that_gives_a_secret_before_any_game():
    bench = Witnessed(names=("North",))
    bench.send(0, commands.Leave)
    witness = bench.witness() + encode(Sent(commands.Contribute(0, 0, "0" * 64)))
    targets.witnesses(witness + targets.BETWEEN_FILES + bench.record().to_json())


@pytest.mark.xfail(strict=True, raises=AssertionError, reason="each event is compared with every waiting command")
def test_a_witness_of_many_commands_and_pauses_takes_linear_work(monkeypatch):
    bench, comparisons = Witnessed().give_all(), []
    bench.sent += [(len(bench.table.log.events), 0, commands.Stop(*bench.place))] * 200
    for now in range(bench.now, bench.now + 200):
        bench.dealer.pause(now, now + 1)
    monkeypatch.setattr(checker, "resulted_in", lambda *both: comparisons.append(1) or commands.resulted_in(*both))
    checker.Checker.recall(*parse_witness(bench.witness()))
    assert len(comparisons) < 2000


@pytest.mark.xfail(strict=True, raises=AssertionError, reason="each receipt hashes the long event again")
def test_receipts_cost_no_more_after_a_long_event():
    def record(padding, receipts):
        table = Bench(names=("North",)).table
        table.log.events[1] += b" " * padding
        return Record.of(table.log.events, [KEY.receipt(table.id, 2, table.log.digest(2))] * receipts)

    def check(record):
        with suppress(RuleError):  # Refusing so long an event would do too.
            check_record(record)

    assert cost(check, record(4 << 20, 40)) <= 3 * (cost(check, record(4 << 20, 1)) + cost(check, record(0, 40))) + 0.02


@pytest.mark.xfail(strict=True, raises=UnicodeError, reason="only ValidationError is caught")
def test_published_keys_with_a_lone_surrogate_are_unreadable(cli, tmp_path):
    (tmp_path / "keys").write_text('{"\\ud800":1}')
    assert cli("verify", ROOT / "vectors/records/sealed-dice.json", "--house-key", tmp_path / "keys").status == 2
