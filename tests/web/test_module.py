"""The JavaScript module in Node, against the vectors and against Python."""

import json
import subprocess
import sys

import msgspec
import pytest

from fairdice_protocol.backgammon.rules import VARIANTS, preset
from fairdice_protocol.dice.statistics import binomial_p_value
from fairdice_protocol.table import commands
from fairdice_protocol.table.actions import Beaver, Resign
from fairdice_protocol.table.record import find_gap
from fairdice_protocol.table.settings import DiceRules, Settings
from fairdice_protocol.table.state import CLOSED
from tests.support.needs import ROOT, program, shared_data
from tests.support.tables import Bench
from tests.web.node import in_node


def verdicts(files):
    body = """Promise.all(given.map(async ({file, text, seal, houseKey}) => {
        const {verdict, finding} = await m.verify(text ?? fs.readFileSync(file), {seal, houseKey});
        return [verdict, finding?.code ?? null, finding?.facts.roll ?? null];
    }))"""
    return in_node("fairdice.js", body, files)


def test_every_vector():
    cases = json.loads((ROOT / "vectors/index.json").read_text())
    files = [
        {
            "file": str(ROOT / "vectors" / one["file"]),
            "seal": one.get("expectedCommitment", ""),
            "houseKey": one.get("houseKey", ""),
        }
        for one in cases
    ]
    expected = [[one["verdict"], one.get("errorCode"), one.get("rollIndex")] for one in cases]
    assert [
        (one["file"], got) for one, got, wanted in zip(cases, verdicts(files), expected, strict=True) if got != wanted
    ] == []


def test_byte_rejection_across_blocks():
    cases = json.loads((ROOT / "vectors/primitives.json").read_text())["rejection"]
    body = "Promise.all(given.map(({blocks}) => m.diceFrom(async (n) => Buffer.from(blocks[n], 'hex'))))"
    assert in_node("core/dice.js", body, cases) == [case["dice"] for case in cases]


def test_tavlarenas_verdicts():
    cases = json.loads(shared_data("tavlarena/verdicts.json").read_text())["files"]
    expected = [[case["reply"].get("errorCode"), case["reply"].get("rollIndex")] for case in cases]
    assert [got[1:] for got in verdicts([{"text": case["text"]} for case in cases])] == expected


def test_it_raises_no_false_alarm_on_what_the_python_referee_allows():
    """Random cube actions, resignations, pauses and early ends, under every variant and scheme."""
    benches = []
    for seed in range(96):
        rules = preset(VARIANTS[seed % 4], (0, 3, 7)[seed % 3], **({"games": 3} if seed % 3 == 0 else {}))
        benches.append(bench := Bench(seed, rules=rules, scheme=("sealed", "blind")[seed // 48]))
        while bench.table.phase is not CLOSED:
            bench.now += bench.random.randrange(14_000)
            luck, match = bench.random.random(), bench.match
            if luck < 0.003:
                bench.dealer.halt("deadline", max(bench.now, bench.table.deadline))
            elif luck < 0.006:
                bench.send(seed % 2, commands.Leave)
            elif luck < 0.02:
                bench.dealer.pause(bench.now - 5000, bench.now)
            elif bench.table.game.scheme.owing:
                bench.give(bench.random.choice(bench.table.waiting))
            elif luck < 0.04 and match.phase in ("roll", "play") and match.resignation < match.highest_level():
                bench.act(Resign(match.resignation + 1))
            elif luck < 0.3 and match.may_beaver(match.actor):
                bench.act(Beaver())
            else:
                bench.take_turn()
    assert {bench.table.closed.reason for bench in benches} >= {"played", "left", "timeout"}
    got = verdicts([{"text": bench.record().to_json().decode()} for bench in benches])
    assert [one[0] for one in got] == ["incomplete" if find_gap(bench.table) else "verified" for bench in benches]


def test_it_knows_as_well_as_the_referee_when_the_cube_may_be_turned():
    cases = []
    for seed in range(12):
        bench, allowed = Bench(seed, rules=preset("hypergammon", (0, 2, 5, 9)[seed % 4], cube_limit=8)), {}
        while bench.give_all().table.phase is not CLOSED:
            allowed[len(bench.table.log.events)] = [
                bench.match.may_double(bench.match.actor),
                bench.match.may_beaver(bench.match.actor),
            ]
            bench.take_turn()
        cases.append((bench.record().events, allowed))
    body = """Promise.all(given.map(async ([[first, ...rest], moments]) => {
        const table = new m.Table(JSON.parse(first), first), found = [];
        for (const line of rest) {
            await table.apply(JSON.parse(line), line);
            if (table.log.length in moments) found.push([table.turns.mayDouble, table.turns.mayBeaver]);
        }
        return found;
    }))"""
    assert in_node("core/table.js", body, cases) == [list(allowed.values()) for _, allowed in cases]


def test_its_defaults_are_the_houses():
    body = "given.map(([name, length, scheme]) => m.withDefaults({scheme, rules: name && m.preset(name, length)}))"
    asked = [
        (variant, length, scheme)
        for variant in (*VARIANTS, None)
        for length in (0, 7)
        for scheme in ("sealed", "blind")
    ]
    expected = [
        Settings(rules=preset(variant, length) if variant else DiceRules(), scheme=scheme)
        for variant, length, scheme in asked
    ]
    assert in_node("core/settings.js", body, asked) == msgspec.to_builtins(expected)


def test_its_p_values_are_the_audits():
    cases = [(0, 0), (0, 30), (5, 30), (12, 30), (130, 1000), (210, 1000), (167_900, 1_000_000)]
    assert in_node("core/statistics.js", "given.map((one) => m.pValue(...one))", cases) == pytest.approx(
        [binomial_p_value(*one) for one in cases], rel=1e-6
    )


def test_the_example_plays_the_python_example(served, tmp_path):
    with subprocess.Popen(
        [sys.executable, ROOT / "examples/two_players.py", served.url], cwd=tmp_path, stdout=subprocess.DEVNULL
    ) as python:
        try:
            command = [program("node"), ROOT / "examples/two_players.js", served.url]
            node = subprocess.run(command, capture_output=True, text=True, timeout=30)
            assert python.wait(30) == 0, node.stderr
        finally:
            python.kill()
    (proof,) = (tmp_path / "proofs").glob("*.proof.json")
    assert node.stdout.endswith(f"verified {json.loads(proof.read_text())['commitment']}\n")
