"""A file full of nothing is refused before it fills the memory, and no crash reads as a verdict."""

import asyncio
import json
import os
import resource
import subprocess
import tracemalloc

import pytest

from fairdice_cli import files
from fairdice_cli.commands import verify
from fairdice_client.witness import parse_witness
from tests.fuzz.seeds import Witnessed
from tests.support.needs import ROOT
from tests.support.network import FAIRDICE

RECORD, PROOF = ROOT / "vectors/records/timeout.json", ROOT / "vectors/sealed/plain.json"
RECORD_START = b'{"format":"fairdice-record/1","length":1,"events":['
MANIFEST_START = b'{"v":8,"drv":"x","seed_id":"x","actions":[],"tape":['


def swollen(path, start, item, end, mib):
    path.write_bytes(start + item * ((mib << 20) // len(item)) + end)
    return path


def capped(*arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))

    return subprocess.run([*FAIRDICE, *arguments], preexec_fn=cap, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize(
    ("start", "item", "end", "mib", "before", "cause"),
    [
        (RECORD_START, b'"ab",', b'""]}', 40, [], "millions of values"),
        (RECORD_START + b'"', b"[],", b'"]}', 13, [], "an event of more than 4 MiB"),
        (b'{"scene":"a","entries":[', b"{},", b"{}]}", 31, [], "millions of values"),
        (PROOF.read_bytes().partition(b'"rolls"')[0] + b'"rolls":[', b"[],", b"[]]}", 15, [], "millions of values"),
        (MANIFEST_START, b"0,", b"0]}", 5, [], "limit of 4 MiB"),
        (b'{"successions":[', b"[],", b"[]]}", 5, [RECORD, "--house-key"], "limit of 4 MiB"),
    ],
    ids=["record", "event", "journal", "proof", "round", "keys"],
)
@pytest.mark.slow
def test_a_swollen_file_is_unreadable_in_little_memory(start, item, end, mib, before, cause, tmp_path):
    run = capped("verify", *before, swollen(tmp_path / "file", start, item, end, mib))
    assert run.returncode == 2 and cause in run.stderr


def test_blank_lines_in_a_witness_take_no_memory():
    witness = Witnessed().witness()
    padded = witness.replace(b"\n", b"\n" * (1 << 20), 1)
    tracemalloc.start()
    entries, peak = parse_witness(padded), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert entries == parse_witness(witness) and peak < 100_000


def test_one_swollen_file_does_not_end_an_audit(tmp_path):
    swollen(tmp_path / "a.record.json", RECORD_START, b"[],", b"[]]}", 30)
    (tmp_path / "b.proof.json").write_bytes(PROOF.read_bytes())
    run = capped("audit", tmp_path)
    assert run.returncode == 2 and "1 verified" in run.stdout and "millions of values" in run.stdout + run.stderr


def test_long_honest_files_get_their_usual_verdicts(cli, monkeypatch, tmp_path):
    monkeypatch.setattr(files, "MAX_VALUES", 150)
    resaved = tmp_path / "record"  # The typed decoder takes no `9.0`, and commas inside its events must not count.
    record = json.loads(RECORD.read_text())
    resaved.write_text(json.dumps(record | {"length": float(record["length"])}))
    assert [cli("verify", path).status for path in (RECORD, resaved, PROOF)] == [0, 0, 0]


@pytest.mark.parametrize(
    ("error", "status"), [(KeyError("a"), 70), (asyncio.CancelledError(), 70), (MemoryError(), 2), (OSError("full"), 2)]
)
def test_no_crash_exits_as_invalid(error, status, cli, monkeypatch):
    def crash(*_):
        raise error

    monkeypatch.setattr(verify, "verify_file", crash)
    run = cli("verify", PROOF)
    assert run.status == status and ("Traceback" in run.text) == (status == 70)


def test_a_closed_standard_error_changes_no_status():
    run = subprocess.run([*FAIRDICE, "verify", "nothing"], preexec_fn=lambda: os.close(2), stdout=subprocess.DEVNULL)
    assert run.returncode == 2
