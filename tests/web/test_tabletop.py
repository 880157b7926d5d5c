"""Journals, rounds and scenes' records in the JavaScript verifier, against the shared files and against Python."""

import json
from hashlib import sha256

from fairdice_client import Check, Claims
from fairdice_protocol.log.errors import RuleError
from fairdice_protocol.log.record import Record
from fairdice_protocol.scene import commands
from fairdice_protocol.scene.state import Scene
from fairdice_protocol.tabletop.drand import CHAINS
from fairdice_protocol.tabletop.rounds.checking import InvalidRound, check_round
from fairdice_web.site import STATIC
from tests.support.needs import shared_data
from tests.support.scenes import MARA, TAM, Stage
from tests.web.node import in_node

# Their hashes all hold. Only rolling the seed shows the forgery, or that the notation is unknown.
NEED_THE_NOTATION = {
    "forged total",
    "total as a float",
    "expression not canonical",
    "expression past a limit",
    "unknown rounding",
    "outside the core",
}
# The command too gives up on these before it checks anything.
UNREADABLE_ROUNDS = {
    "tampered-truncated-openings": "invalid_arguments",
    "forged-unknown-labels": "unsupported_format",
    "forged-empty": "unsupported_format",
}


def reports(files):
    """Each file's verdict, code and report. Every sentence that a report names must exist."""
    body = """Promise.all(given.map(async ({text, ...options}) => {
        const {verdict, finding: {code, facts}, passed, failed = null, left} = await m.verify(text, options);
        return {verdict, code, facts, passed, failed, left};
    }))"""
    found = in_node("fairdice.js", body, files)
    known = {key for path in STATIC.glob("strings/*en.json") for key in json.loads(path.read_text())}
    named = {key for one in found for key in (one["facts"].get("cause", one["code"]), *one["passed"], *one["left"])}
    assert named | {one["failed"] for one in found} <= known | {None}
    return found


def test_json_is_spelled_as_php_spells_it_and_the_chains_are_pythons():
    cases = json.loads(shared_data("hidden-rolls/php-json.json").read_text())["json"]
    body = "given.map((text) => { try { return m.spelled(m.readExactly(text)) } catch { return null } })"
    spelled = in_node("core/tabletop/php-json.js", body, [case["input"] for case in cases])
    assert spelled == [None if "error" in case else case["canonical"] for case in cases]
    assert in_node("core/tabletop/drand.js", "m.CHAINS", None) == {
        name: {"genesis": chain.genesis, "period": chain.period, "key": chain.key} for name, chain in CHAINS.items()
    }


def test_each_shared_journal_gets_its_first_fault_or_is_left_to_the_command():
    cases = json.loads(shared_data("hidden-rolls/journals.json").read_text())["journals"]
    for case, got in zip(cases, reports([{"text": case["export"]} for case in cases]), strict=True):
        if case["expect"] == "unreadable":
            assert got["verdict"] == "unreadable", case["name"]
        elif case["expect"] and case["name"] not in NEED_THE_NOTATION:
            assert [got["verdict"], got["facts"]["entry"], got["code"]] == ["invalid", *case["expect"][0]], case["name"]
            assert got["failed"] and not got["passed"], case["name"]
        else:
            assert (got["verdict"], got["code"]) == ("incomplete", "left_to_command"), case["name"]
            assert "left_notation" in got["left"] or not case["expect"]


def test_each_shared_round_is_judged_as_python_judges_it_without_the_beacon():
    cases = json.loads(shared_data("tabled/rounds.json").read_text())["rounds"]
    first = cases[0]
    cases += [
        first | {"manifest": json.dumps(json.loads(first["manifest"]), indent=2).replace("\n", "\r\n")},
        first | {"openings": None},
        first | {"seal": first["openCommit"], "openCommit": first["seal"], "honest": False},
    ]
    anchors = [{"seal": case.get("seal") or None, "commitment": case.get("openCommit") or None} for case in cases]
    files = [
        {"text": case["manifest"], "openings": case["openings"]} | {name: hex for name, hex in seen.items() if hex}
        for case, seen in zip(cases, anchors, strict=True)
    ]
    for case, seen, got in zip(cases, anchors, reports(files), strict=True):
        try:
            expected = check_round(case["manifest"], case["openings"], **seen) and "left_to_command"
        except InvalidRound as error:
            expected = error.code if type(error) is InvalidRound else "invalid_arguments"
        expected = UNREADABLE_ROUNDS.get(case["name"], expected)
        assert got["code"] == expected and (got["verdict"] == "incomplete" or not case["honest"]), case["name"]
        assert bool(got["failed"]) == (got["verdict"] == "invalid"), case["name"]


def played(seed=0, **settings):
    stage = Stage(seed, **settings)
    first, _ = stage.hide("999999999*999999999+d6", context="a\u2028b", roller="gm"), stage.hide("4d6!kh3")
    stage.send(1, commands.Throw, stage.nonce(), "999999999*999999999+d6").send(0, commands.Reveal, (first,))
    told = Claims("Snap.\n", (Check("Mara", "stealth", 12, die=99), Check("Tam", "medicine")), settles={"1": "x"})
    stage.lock().draw().land(told, (MARA.id, TAM.id)).send(0, commands.Unveil, 1, (TAM.id,))
    stage.dealer.pause(stage.now, stage.now + 1)
    return stage


def test_no_honest_scene_is_invalid_however_it_ends():
    records, codes = [], []
    for seed, ending in enumerate(("open", "closed", "revealed later", "dropped", "halted")):
        stage = played(seed, beacon=("required", "none")[seed == 2]).lock()
        if ending != "dropped":
            stage.draw()
        if ending in ("dropped", "halted"):
            stage.dealer.halt("operator", stage.now + 1)
        elif ending != "open":
            stage.land().close(())
        if ending == "revealed later":
            stage.send(0, commands.Reveal, None)
        records.append(stage.record())
        codes.append("round_unchecked")
    plain = Stage()
    plain.hide()
    found = reports([{"text": one.to_json().decode()} for one in (*records, plain.close().record())])
    assert [(one["verdict"], one["code"]) for one in found] == [("incomplete", c) for c in (*codes, "left_to_command")]
    assert {"left_notation", "left_signature", "left_lanes", "left_corrections"} <= set(found[1]["left"])
    assert [one["facts"].get("cause") for one in found[1:3]] == ["foreign_key", "round_no_beacon"]


def test_nothing_withheld_or_veiled_is_called_checked_or_left_to_the_command():
    hiding = Stage()
    hiding.hide()
    scene, veiled = reports([{"text": one.record().to_json().decode()} for one in (hiding.close(()), played())])
    assert "left_withheld" in scene["left"] and "left_notation" not in scene["left"]
    assert not {"check_journal_openings", "check_promises"} & set(scene["passed"])
    assert {"left_d20s", "check_signatures"} <= set(veiled["left"])


def test_a_round_keeps_the_ticks_that_it_earned_before_a_false_die():
    landed = next(event for event in map(json.loads, played().scene.log.events) if event["type"] == "landed")
    manifest = json.loads(landed["manifest"])
    die = manifest["tape"][0]["dice"][0]
    die[1] = die[1] % die[0] + 1
    (got,) = reports([{"text": json.dumps(manifest), "commitment": manifest["veil"]["commit"]}])
    assert (got["passed"], got["failed"]) == (["check_round_commitment", "check_round_beacon"], "check_round_tape")


def test_a_false_event_gets_pythons_code_without_the_help_of_a_signature():
    log, other = played().close().scene.log.events, "ab" * 32
    events, records = [json.loads(line) for line in log], []

    def change(kind, **fields):
        n = next(event["n"] for event in events if event["type"] == kind)
        new = {name: value(events[n][name]) if callable(value) else value for name, value in fields.items()}
        records.append(Record.of([*log[:n], json.dumps(events[n] | new).encode()]))

    change("hid", roller="someone")
    change("hid", seat=1, step=2)
    change("thrown", share=other)
    change("thrown", step=0)
    change("revealing", rolls=["0" * 32])
    change("revealed", share=other)
    change("revealed", entry=lambda text: text.replace("a\\u2028b", "ab"))
    change("declared", seat=0, step=next(event["n"] for event in events if event["type"] == "mustered"))
    change("locked", beaconRound=lambda number: number + 1)
    change("locked", committedAt=lambda at: at - 1)
    change("drawn", beacon=None)
    change("drawn", beacon=lambda beacon: beacon | {"round": beacon["round"] + 1})
    change("landed", manifest=lambda text: text.replace('"debut":[', '"debut":[1,'))
    change("landed", openings=next(event["openings"] for event in events if event["type"] == "unveiled"))
    change("unveiled", openings='{"v":2,"opened":[]}')
    change("adjourned", at=lambda at: at + 1)
    change("signed", signature=sha256(b"").hexdigest() * 2)

    def code(record):
        try:
            Scene.replay(record.lines())
        except RuleError as error:
            return "invalid", error.code

    found = reports([{"text": record.to_json().decode()} for record in records])
    assert [(one["verdict"], one["code"]) for one in found] == list(map(code, records))
