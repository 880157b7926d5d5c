import json

import pytest

from fairdice_protocol.tabletop.hidden import openings, php_json
from fairdice_protocol.tabletop.hidden.checking import Checked
from fairdice_protocol.tabletop.hidden.entries import is_text, is_time, read_journal
from fairdice_protocol.tabletop.hidden.journal import Journal
from tests.support.needs import shared_data

AT, SEED = "2027-01-04T20:15:03.250000Z", bytes(range(32))


def test_json_times_and_texts_are_read_as_php_reads_them():
    cases = json.loads(shared_data("hidden-rolls/php-json.json").read_text())
    for case in cases["json"]:
        if "error" in case:
            with pytest.raises(php_json.UnreadableJournal):
                php_json.spelled(php_json.read(case["input"]))
        else:
            value = php_json.read(case["input"])
            assert (php_json.spelled(value), php_json.digest(value)) == (case["canonical"], case["sha256"])
    assert [is_time(case["text"]) for case in cases["times"]] == [case["valid"] for case in cases["times"]]
    assert [is_text(case["text"], 320) for case in cases["texts"]] == [case["valid"] for case in cases["texts"]]


def test_each_shared_journal_gets_its_listed_result(cli, tmp_path):
    for case in json.loads(shared_data("hidden-rolls/journals.json").read_text())["journals"]:
        (tmp_path / "journal.json").write_bytes(case["export"].encode())
        run = cli("verify", tmp_path / "journal.json", "--json")
        # The cases are listed for a reader that takes no byte-order mark, and knows only the core notation.
        expected = [] if case["export"].startswith("\ufeff") or case["name"] == "outside the core" else case["expect"]
        assert ("unreadable" if run.status == 2 else run.json.get("problems", [])) == expected, case["name"]
        if expected != "unreadable":
            assert run.status == (1 if any(code != "not-supported" for _, code in expected) else 3 if expected else 0)
        assert cli("verify", tmp_path / "journal.json", "--lang", "tr").status == run.status


def test_what_is_written_verifies_and_shows_nothing_early(cli, tmp_path):
    journal = Journal("scene:12")
    rolls = [
        journal.roll(text, SEED, AT, roller="gm", context="a\u2028b")["roll"]
        for text in ("d20adv", "3d6!c[>=5]", "7/2")
    ]
    assert SEED.hex() not in journal.export() and "a\\u2028b" not in journal.export()
    journal.close(AT, reveal=[rolls[1], rolls[1]])
    journal.reveal([rolls[2]], AT)
    assert "3d6!6>=5" in journal.export() and journal.withheld == rolls[:1]
    (tmp_path / "file").write_text(json.dumps(json.loads(journal.export()), indent=2), "utf-8-sig", newline="\r\n")
    reply = cli("verify", tmp_path / "file", "--json").json
    assert reply == {"ok": True, "scene": "scene:12", "rollsVerified": 2, "closed": True, "withheld": rolls[:1]}
    assert rolls[0] in cli("verify", tmp_path / "file").out


def test_changing_what_was_handed_out_changes_nothing(cli, tmp_path):
    journal = Journal("cave")
    opening = journal.roll("d20", SEED, AT)
    assert journal.opening(opening["roll"]) == opening
    opening["result"][0]["total"] += 2
    journal.opening(opening["roll"]).clear()
    journal.reveal(opening["roll"], AT)
    (tmp_path / "file").write_text(json.dumps(json.loads(journal.export()) | {"rolls": 1}))
    assert cli("verify", tmp_path / "file", "--json").json["rollsVerified"] == 1


def test_a_refusal_appends_nothing():
    journal = Journal("cave")
    first, second = (journal.roll("d6", SEED, AT)["roll"] for _ in range(2))
    journal.reveal([second], AT)
    before = journal.export()
    for call, cause in [
        (lambda: journal.roll("2d6~", SEED, AT), "character 4"),
        (lambda: journal.roll("1/0", SEED, AT), "zero"),
        (lambda: journal.roll("1d6" + "+1" * 54, SEED, AT), "too deep"),
        (lambda: journal.roll("+".join(["d%"] * 50), SEED, AT), "256 characters"),
        (lambda: journal.roll("d6", SEED, AT, context="a\nb"), "control"),
        (lambda: journal.roll("d6", SEED, AT, rounding="down"), "rounding"),
        (lambda: journal.roll("d6", SEED, "today"), "UTC"),
        (lambda: journal.reveal([first, second], AT), "revealed already"),
        (lambda: journal.close(AT, [first, "0" * 32]), "unknown"),
        (lambda: Journal("a cave"), "name"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()
        assert (journal.export(), journal.withheld, journal.closed) == (before, [first], False)


@pytest.mark.parametrize(("expression", "most_bytes"), [("d6", openings.MAX_BYTES), ("100d6", 200_000)])
def test_a_journal_stops_taking_rolls_while_all_can_still_be_revealed(expression, most_bytes, monkeypatch):
    monkeypatch.setattr(openings, "MAX_BYTES", most_bytes)
    journal = Journal("s" * 128)
    with pytest.raises(ValueError, match=r"no room|too large"):
        for _ in range(5000):
            journal.roll(expression, SEED, AT, roller='"' * 320)
    journal.close(AT, journal.withheld)
    assert len(journal.export().encode()) <= most_bytes and Checked(*read_journal(journal.export())).problems == []
    assert (len(json.loads(journal.export())["entries"]) == 9999) == (expression == "d6")
