"""The browser's tests of shape, against the structs that they are generated from."""

import json

from fairdice_protocol.backgammon.rules import preset
from fairdice_protocol.log.errors import RuleError
from fairdice_protocol.log.wire import encode
from fairdice_protocol.messages import decode_from_house
from fairdice_web.schema import javascript
from fairdice_web.site import STATIC
from tests.support.needs import ROOT
from tests.support.tables import Bench
from tests.web.node import in_node

READS = "given.map((line) => { try { return Boolean(m.readEvent(line)); } catch { return false; } })"
ODD_VALUES = [None, True, -1, 0, 2, 100, 5000, 2**32, "", "a\n", "ğ" * 40, "😀" * 40, "😀" * 41, "\ud800", [], {}]


def test_the_generated_file_is_current():
    assert (STATIC / "core/schema.js").read_text(encoding="utf-8") == javascript(), "run `make generated`"


def variants(value):
    """Each with one value changed, left out or added."""
    if isinstance(value, dict):
        yield value | {"extra": 1}
        for key, inner in value.items():
            yield {name: kept for name, kept in value.items() if name != key}
            yield from (value | {key: other} for other in [*ODD_VALUES, *variants(inner)])
    elif isinstance(value, list) and value:
        yield from ([other, *value[1:]] for other in [*ODD_VALUES, *variants(value[0])])


def python_reads(line):
    try:
        decode_from_house(line.encode())
    except RuleError:
        return False
    return True


def test_both_languages_refuse_the_same_damaged_events():
    samples = {}
    for path in ROOT.glob("vectors/**/*.json"):
        if b"fairdice-record/1" in (data := path.read_bytes()) and b"founded" not in data:
            events = [json.loads(line) for line in json.loads(data).get("events", [])]
            samples = {event["type"]: event for event in events if python_reads(json.dumps(event))} | samples
    del samples["opened"]  # The browser is stricter there: see the next test.
    lines = [json.dumps(variant) for event in samples.values() for variant in variants(event)]
    assert len(samples) > 12
    read = in_node("core/shapes.js", READS, lines)
    assert [line for line, got in zip(lines, read, strict=True) if got != python_reads(line)] == []


def test_a_table_must_open_with_every_setting_spelled_out_and_valid():
    opened = json.loads(Bench(rules=preset("backgammon", 5)).table.log.events[0])
    events = [opened | {"settings": settings} for settings in variants(opened["settings"])]
    lines = [json.dumps(event) for event in events]
    expected = [
        python_reads(line) and json.loads(encode(decode_from_house(line.encode()))) == event
        for line, event in zip(lines, events, strict=True)
    ]
    read = in_node("core/shapes.js", READS, lines)
    assert (
        any(expected) and [line for line, got, wanted in zip(lines, read, expected, strict=True) if got != wanted] == []
    )
