import json
import re
import subprocess

import pytest

from fairdice_cli.wording import sentences
from fairdice_protocol.log.digest import Log
from fairdice_protocol.log.errors import Code
from fairdice_protocol.log.record import Record
from fairdice_protocol.log.signing import HouseKey
from fairdice_protocol.verdict import Verdict
from tests.support.needs import ROOT, shared_data
from tests.support.network import FAIRDICE, roll_in_turn, two_seats

VECTORS = ROOT / "vectors"
PLAIN = VECTORS / "sealed/plain.json"
TEXT = PLAIN.read_text()


@pytest.mark.parametrize("case", json.loads((VECTORS / "index.json").read_text()), ids=lambda case: case["file"])
def test_each_vector_gets_its_verdict_and_a_reason_in_both_languages(case, cli):
    flags = {"--expected-commitment": case.get("expectedCommitment"), "--house-key": case.get("houseKey")}
    call = ["verify", VECTORS / case["file"], *(word for flag in flags.items() if flag[1] for word in flag)]
    run = cli(*call, "--json")
    assert str(Verdict(run.status)) == case["verdict"]
    for field in ("errorCode", "rollIndex", "rollsVerified", "commitment"):
        assert run.json.get(field) == case.get(field)
    in_english, in_turkish = cli(*call), cli(*call, "--lang", "tr")
    assert in_english.status == in_turkish.status == run.status
    assert in_english.text.splitlines()[1] != in_turkish.text.splitlines()[1]


def test_tavlarenas_verdicts(cli, tmp_path):
    cases = json.loads(shared_data("tavlarena/verdicts.json").read_text())["files"]
    assert len(cases) == 21
    for case in cases:
        (tmp_path / "proof.json").write_bytes(case["text"].encode())
        run = cli("verify", tmp_path / "proof.json", "--json")
        assert (run.status, run.out) == (case["exit"], json.dumps(case["reply"], separators=(",", ":")) + "\n"), case[
            "name"
        ]


def test_the_blind_example(cli):
    assert cli("verify", shared_data("blind-example.proof.json"), "--json").json["rollsVerified"] == 4


@pytest.mark.parametrize(
    ("content", "code", "cause"),
    [
        (lambda: TEXT.encode("utf-16"), "input_unreadable", "UTF-16"),
        (lambda: TEXT.encode("utf-16-be"), "invalid_json", "UTF-16"),
        (lambda: b'{"a": "\xe9"}', "input_unreadable", "not UTF-8"),
        (lambda: b"[" * 200_000, "invalid_json", "nested too deeply"),
        (lambda: b"\n<html></html>", "invalid_json", "HTML"),
        (lambda: b"1" * 5000, "invalid_json", "thousands of digits"),
        (lambda: TEXT.replace('"seed"', "seed").encode(), "invalid_json", "line 25, column 2"),
        (lambda: TEXT.encode().ljust((16 << 20) + 1), "input_too_large", "16 MiB"),
        (lambda: b'{"format": "fairdice-record/2"}', "unsupported_format", "does not know"),
    ],
)
def test_an_unreadable_file_gets_its_cause(content, code, cause, cli, tmp_path):
    (tmp_path / "file").write_bytes(content())
    assert cli("verify", tmp_path / "file", "--json").json == {"ok": False, "errorCode": code}
    run = cli("verify", tmp_path / "file")
    assert run.status == 2 and cause in run.text


def test_a_file_cut_anywhere_is_said_to_be_cut(cli, tmp_path):
    for length in range(1, len(TEXT) - 2, 13):
        (tmp_path / "file").write_text(TEXT[:length])
        assert "cut off" in cli("verify", tmp_path / "file").text, length


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([PLAIN, "--expected-commitment", "5J8Z-XF1R"], "short seal code"),
        ([PLAIN, "--expected-commitment", "ab" * 31], "64 hex digits"),
        ([PLAIN, "--expected-commitment", ""], "64 hex digits"),
        ([PLAIN, "--house-key", "ab" * 32], "no signature"),
        ([PLAIN, "--witness", VECTORS / "blind/plain.json"], "neither a witness nor a record"),
        ([PLAIN, "--witness", VECTORS / "records/timeout.json", "--lang", "de"], "invalid choice"),
        ([PLAIN, PLAIN], "unrecognized"),
        ([], "required"),
    ],
)
def test_a_typing_mistake_never_reads_as_cheating(arguments, cause, cli):
    run = cli("verify", *arguments)
    assert run.status == 2 and cause in run.text
    assert cli("verify", *arguments, "--json").json == {"ok": False, "errorCode": "invalid_arguments"}


def test_the_report_says_what_was_not_proved_and_never_shows_the_seed(cli):
    proof = json.loads(TEXT)
    alone, anchored = (
        cli("verify", PLAIN).out,
        cli("verify", PLAIN, "--expected-commitment", proof["commitment"].upper()).out,
    )
    assert "Nothing outside the file" in alone and "That the seal came before the game" in alone
    assert "The seal that you saw" in anchored and "That the seal came before the game" not in anchored
    assert "cut from the end" in anchored and proof["seed"] not in alone + anchored


def test_text_from_the_file_cannot_steer_the_terminal(cli, tmp_path):
    (tmp_path / "file").write_text(json.dumps({**json.loads(TEXT), "\x1b[2J\nVerified.\ud800": 1}))
    run = cli("verify", tmp_path / "file")
    assert run.status == 1 and "\x1b" not in run.text and "\nVerified" not in run.text


def test_standard_input_in_a_terminal_that_has_only_ascii():
    command = [*FAIRDICE, "verify", "-", "--lang", "tr"]
    run = subprocess.run(command, input=PLAIN.read_bytes(), capture_output=True, env={"PYTHONIOENCODING": "ascii"})
    assert run.returncode == 0 and run.stdout.startswith(b"Do?ruland?.")


def test_both_languages_have_every_sentence():
    def shape(language):
        return {key: sorted(re.findall(r"{\w+}", text)) for key, text in sentences(language).items() if ":" not in key}

    assert shape("en") == shape("tr")
    codes = list(Code)
    assert set(codes[codes.index(Code.DUPLICATE_PLAYER) : -1]) <= sentences("en").keys()


async def test_a_witness_anchors_a_proof_and_a_record_with_the_server_stopped(house, cli, tmp_path):
    async with two_seats(house.url) as seats, two_seats(house.url) as strangers:
        await roll_in_turn(seats, 0, 3)
        await seats[0].stop()
        proof, record = (await seats[1].result()).save(tmp_path)
    await house.stop()
    witnesses = [word for seat in seats for word in ("--witness", seat.witness_path)]
    assert "asserts" in cli("verify", record).out and "asserts" not in cli("verify", record, *witnesses[:2]).out
    assert (
        "same log" in cli("verify", record, *witnesses[:2]).out
        and "same log" not in cli("verify", record, *witnesses).out
    )
    run = cli("verify", record, *witnesses[:2], "--house-key", seats[0].table.house_key, "--json")
    assert (run.status, run.json["anchors"]) == (0, ["houseKey", "witness"])
    assert "cut from the end" not in cli("verify", proof, *witnesses).out
    for file in (proof, record):
        assert cli("verify", file, "--witness", strangers[0].witness_path).status == 2

    honest = json.loads(proof.read_text())
    for altered in ({"rolls": honest["rolls"][:2]}, {"rolls": [], "contributions": ["00" * 32, None]}):
        proof.write_text(json.dumps(honest | altered))
        assert [cli("verify", proof, *anchor).status for anchor in ([], witnesses[:2], ["--witness", record])] == [
            0,
            1,
            1,
        ]

    resaved = tmp_path / "resaved"
    resaved.write_bytes(b"\xef\xbb\xbf" + seats[0].witness_path.read_bytes().replace(b"\n", b"\r\n"))
    record.write_text(json.dumps(json.loads(record.read_text()), indent=4, sort_keys=True), "utf-8-sig", newline="\r\n")
    assert cli("verify", record, "--witness", resaved).status == 0


async def test_a_damaged_or_old_witness_never_reads_as_cheating(house, cli, tmp_path):
    async with two_seats(house.url) as seats:
        await roll_in_turn(seats, 0, 4)
        await seats[0].stop()
        record = (await seats[0].result()).save(tmp_path)[-1]
    lines = seats[0].witness_path.read_bytes().splitlines(keepends=True)
    for n in range(1, len(lines) - 3):
        for kept, verdicts in ((lines[:n] + lines[n + 1 :], (0, 2)), (lines[:n], (0, 2, 3))):
            (tmp_path / "copy").write_bytes(b"".join(kept))
            assert cli("verify", record, "--witness", tmp_path / "copy").status in verdicts, n
    assert cli("verify", record, "--witness", record).status == 2


def test_a_strangers_signature_accuses_no_house(cli, tmp_path):
    genuine, forged = VECTORS / "records/sealed-dice.json", json.loads((VECTORS / "records/timeout.json").read_text())
    assert (
        cli("verify", genuine, "--witness", VECTORS / "records/timeout.json", "--json").json["errorCode"]
        == "log_forked"
    )
    key, stranger = json.loads(forged["events"][0])["houseKey"], HouseKey(bytes(32))
    lines = [line.replace(key, stranger.public).encode() for line in forged["events"]]
    receipt = stranger.receipt(json.loads(lines[0])["tableId"], len(lines), Log(lines).digest(len(lines)))
    (tmp_path / "forged").write_bytes(Record.of(lines, [receipt]).to_json())
    (tmp_path / "unsigned").write_bytes(Record.of([forged["events"][0].encode(), b"junk"]).to_json())
    assert [cli("verify", genuine, "--witness", tmp_path / name).status for name in ("forged", "unsigned")] == [2, 2]
    assert cli("verify", tmp_path / "forged", "--house-key", key, "--json").json == {
        "ok": False,
        "errorCode": "wrong_house_key",
    }
