"""A record from a newer house is unreadable. Without the house's signature, the same file is invalid."""

import json

import pytest

from fairdice_protocol.log.digest import Log
from fairdice_protocol.log.record import Record
from fairdice_protocol.table import commands
from tests.support.tables import KEY, Bench


def record_with(path, n, *, signed, **changes):
    bench = Bench().give_all()
    bench.send(0, commands.Leave)
    lines = bench.table.log.events[:]
    lines[n] = json.dumps(json.loads(lines[n]) | changes).encode()
    receipt = KEY.receipt(bench.table.id, len(lines), Log(lines).digest(len(lines)))
    path.write_bytes(Record.of(lines, [receipt] * signed).to_json())
    return path


@pytest.mark.parametrize("n", [0, 2], ids=["kind of log", "event"])
def test_an_unknown_type_that_the_house_signed_is_unreadable(cli, tmp_path, n):
    path = record_with(tmp_path / "new.json", n, signed=True, type="juggled")
    assert cli("verify", path, "--json").json == {"ok": False, "errorCode": "unsupported_format"}
    for command in ("verify", "export", "audit"):
        run = cli(command, path)
        assert run.status == 2 and "too old" in run.text and "'juggled'" in run.text
    assert "çok eski" in cli("verify", path, "--lang", "tr").text
    assert cli("verify", path, "--house-key", "00" * 32).status == 1


@pytest.mark.parametrize(
    ("n", "signed", "changes"),
    [(0, False, {"type": "juggled"}), (2, False, {"type": "juggled"}), (2, True, {"seat": "north"})],
)
def test_an_unsigned_unknown_type_or_a_bad_field_is_invalid(cli, tmp_path, n, signed, changes):
    run = cli("verify", record_with(tmp_path / "bad.json", n, signed=signed, **changes), "--json")
    assert (run.status, run.json["errorCode"]) == (1, "malformed_event")


def test_an_unknown_event_in_place_of_the_mixing_is_incomplete(cli, tmp_path):
    path = record_with(tmp_path / "new.json", 10, signed=True, type="juggled")
    for command in ("verify", "audit"):
        run = cli(command, path)
        assert run.status == 3 and "'juggled'" in run.text
