"""One case for each input that once crashed a parser, or cost out of proportion to its size."""

from hashlib import sha256

import pytest

from fairdice_client.checking.table import TableChecker
from fairdice_client.witness import Sent, parse_witness
from fairdice_protocol.backgammon.mat.errors import IllegalInMat
from fairdice_protocol.backgammon.mat.reading import read_mat
from fairdice_protocol.backgammon.mat.replay import replay_mat
from fairdice_protocol.log.digest import Log
from fairdice_protocol.log.wire import encode
from fairdice_protocol.table import commands
from fairdice_protocol.table.record import proof_files
from fairdice_protocol.table.state import Table
from fairdice_protocol.tabletop.hidden.entries import read_journal
from fairdice_protocol.tabletop.hidden.php_json import UnreadableJournal
from tests.fuzz import targets
from tests.fuzz.seeds import Witnessed
from tests.support.needs import ROOT

MONEY_GAME = "0 point match\nGame 1\nAnn : 0  Bob : 0\n"


def test_raccoons_stop_at_the_cube_limit():
    # Unchecked, the cube grew until Python would not print it.
    text = MONEY_GAME + "31: 8/5 6/5  Doubles\n" + "Beavers  Raccoons\n" * 8000 + "Drops\n"
    with pytest.raises(IllegalInMat, match=r"line 10: .* may not go above 4096"):
        replay_mat(text)


def test_a_match_is_not_followed_through_endless_illegal_plays():
    with pytest.raises(IllegalInMat) as caught:
        replay_mat(MONEY_GAME + "31: 8/5 6/5  31: 8/5 6/5\n" + "21:  21:\n" * 500)
    assert (caught.value.line, len(caught.value.later)) == (5, 100)


def test_an_unfinished_tag_full_of_spaces_is_a_comment():
    # The tag's pattern once backtracked over the spaces. benchmarks/breadth.py times such a file.
    assert read_mat(f";[{' ' * 390}x\n" + MONEY_GAME).rolls == read_mat(MONEY_GAME).rolls


def test_a_journal_with_an_unescaped_lone_surrogate_is_unreadable():
    with pytest.raises(UnreadableJournal, match="surrogate"):
        read_journal('{"scene":"cave","entries":[],"note":"\ud800"}')


def test_a_witness_that_contributes_to_blind_dice():
    bench = Witnessed(scheme="blind").give_all()
    witness = bench.witness() + encode(Sent(commands.Contribute(*bench.place, "0" * 64)))
    bench.send(1, commands.Leave)
    (proof,) = proof_files(bench.table).values()
    targets.witnesses(witness + targets.BETWEEN_FILES + proof)


def test_a_witness_that_gives_a_secret_before_any_game():
    bench = Witnessed(names=("North",))
    bench.send(0, commands.Leave)
    witness = bench.witness() + encode(Sent(commands.Contribute(0, 0, "0" * 64)))
    targets.witnesses(witness + targets.BETWEEN_FILES + bench.record().to_json())


def test_a_witness_of_many_commands_and_pauses_takes_linear_work(monkeypatch):
    bench, comparisons = Witnessed().give_all(), []
    bench.sent += [(len(bench.table.log.events), 0, commands.Stop(*bench.place))] * 200
    for now in range(bench.now, bench.now + 200):
        bench.dealer.pause(now, now + 1)
    monkeypatch.setattr(
        Table, "resulted_in", staticmethod(lambda *all_: comparisons.append(1) or commands.resulted_in(*all_))
    )
    TableChecker.recall(*parse_witness(bench.witness()))
    assert len(comparisons) < 2000


def test_receipts_do_not_each_hash_a_long_event_again():
    class Counting(list):
        def __getitem__(self, span):
            read.extend(map(len, found := super().__getitem__(span)))
            return found

    log, read = Log(), []
    log.events = Counting([b"x" * (1 << 20), *[b"y"] * 200])
    digests = [log.digest(count) for count in range(1, 202)]
    assert sum(read) < 2 << 20 and digests[-1] == sha256(b"\n".join([*log.events, b""])).hexdigest()


def test_published_keys_with_a_lone_surrogate_are_unreadable(cli, tmp_path):
    (tmp_path / "keys").write_text('{"\\ud800":1}')
    assert cli("verify", ROOT / "vectors/records/sealed-dice.json", "--house-key", tmp_path / "keys").status == 2
