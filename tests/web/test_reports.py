"""What the JavaScript verifier reports beside its verdict: which checks it made, and what an unreadable file is."""

import json

from fairdice_protocol.log.record import Record
from fairdice_web.site import STATIC
from tests.support.needs import ROOT
from tests.support.tables import Bench
from tests.web.node import in_node

DICE_CHECKS = {"check_secrets", "check_seal", "check_rolls"}


def reports(*files):
    """A file is its text, or its start and a piece that is repeated up to some MiB and its end."""
    body = """Promise.all(given.map(async ({text, filler = " ", mib = 0, end = "", ...options}) => {
        const file = Buffer.concat([Buffer.from(text), Buffer.alloc((mib << 20) - (mib << 20) % filler.length, filler),
            Buffer.from(end)]);
        const {verdict, finding, passed = [], failed = null, left = []} = await m.verify(file, options);
        return {verdict, cause: finding?.facts.cause ?? null, passed, failed, left};
    }))"""
    return in_node("fairdice.js", body, [{"text": file} if isinstance(file, str) else file for file in files])


def vector(name):
    return (ROOT / "vectors" / name).read_text()


def cut_after_a_roll(scheme, change_a_die):
    *earlier, last = Bench(scheme=scheme).give_all().roll().table.log.events
    rolled = json.loads(last)
    if change_a_die:
        rolled["dice"][0] = rolled["dice"][0] % 6 + 1
    return Record.of([*earlier, json.dumps(rolled).encode()]).to_json().decode()


def test_a_record_that_is_cut_short_has_ticks_only_for_what_could_be_checked():
    sealed, blind, false_blind, unsigned, whole = reports(
        cut_after_a_roll("sealed", change_a_die=True),
        cut_after_a_roll("blind", change_a_die=False),
        cut_after_a_roll("blind", change_a_die=True),
        vector("records/last-signature-missing.json"),
        vector("records/sealed-dice.json"),
    )
    assert (sealed["verdict"], sealed["passed"]) == ("incomplete", ["check_order", "check_secrets"])
    assert sealed["left"] == ["check_seal", "check_rolls", "check_signatures", "check_whole"]
    for report in (blind, unsigned):
        assert set(report["passed"]) == {"check_order", *DICE_CHECKS}
    assert (false_blind["passed"], false_blind["failed"]) == ([], "check_rolls")
    assert set(whole["passed"]) == {"check_order", *DICE_CHECKS, "check_signatures", "check_whole"}
    assert not whole["left"]


def test_a_proof_has_ticks_only_for_the_checks_before_its_fault():
    seal = json.loads(vector("sealed/plain.json"))["commitment"]
    cases = [
        ({"text": vector("sealed/plain.json"), "seal": "0" * 64}, [], "check_seen"),
        ({"text": vector("sealed/roll-dropped.json"), "seal": seal}, ["check_seen"], "check_shape"),
        (vector("sealed/other-seed.json"), ["check_shape"], "check_seal"),
        (vector("blind/last-roll-cut.json"), ["check_shape", "check_seal"], "check_links"),
        (vector("blind/die-changed.json"), ["check_shape", "check_seal", "check_links"], "check_rolls"),
        (vector("sealed/no-rolls-no-contributions.json"), ["check_shape", "check_seal"], None),
    ]
    found = reports(*(file for file, *_ in cases))
    assert [[one["passed"], one["failed"]] for one in found] == [expected for _, *expected in cases]


def test_a_file_that_is_no_proof_is_unreadable_and_is_named():
    record = '{"format":"fairdice-record/1","length":1,"events":['
    witness = '{"type":"intended","format":"fairdice-witness/1"}\n'
    cases = [
        ((ROOT / "package.json").read_text(), "file_is_other_json"),
        ('{"name":"dice","version":"1.0.0"}', "file_is_package"),
        ('{"version":1,"settings":{},"seed":42,"tape":"blue","entries":[]}', "file_is_other_json"),
        ('{"format":{"toString":1}}', "file_is_other_json"),
        ("[]", "file_is_other_json"),
        ("null", "file_is_other_json"),
        (json.dumps({"round": 7, "signature": "ab" * 48}), "file_is_beacon"),
        (json.dumps({"storage": "00" * 32, "signing": ["11" * 32]}), "file_is_keys"),
        (json.dumps({"houseKey": "00" * 32, "successions": []}), "file_is_keys"),
        ('{"v":2,"opened":[]}', "openings_for_manifest"),
        ('; [Site "Home"]\n\n 5 point match\n\n Game 1\n', "file_is_match"),
        (witness, "file_is_witness"),
        ({"text": witness, "filler": "\n", "mib": 17}, "file_is_witness"),
        ({"text": record, "filler": "[],", "mib": 20, "end": "[]]}"}, "too_many_values"),
        ({"text": '{"scene":"cave","entries":[', "filler": "{},", "mib": 20, "end": "{}]}"}, "too_many_values"),
        ({"text": record + '"', "filler": "x", "mib": 5, "end": '"]}'}, "event_too_large"),
        ({"text": "", "filler": "x", "mib": 17}, "too_large"),
    ]
    found = reports(*(file for file, _ in cases))
    assert [(one["verdict"], one["cause"]) for one in found] == [("unreadable", cause) for _, cause in cases]
    sentences = {key for path in STATIC.glob("strings/*en.json") for key in json.loads(path.read_text())}
    assert {cause for _, cause in cases} <= sentences
