import json
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairdice_protocol.dice import blind, rolls, sealed
from fairdice_protocol.dice.canonical import NotCanonical, canonical_json, hash_settings
from fairdice_protocol.dice.proof import InvalidProof, check_proof
from fairdice_protocol.dice.rolls import MAX_ROLLS, Roller
from fairdice_protocol.dice.seal import seal_code, uuid_bytes
from fairdice_protocol.dice.sides import TWO_D6
from tests.support.needs import ROOT, program, shared_data

PRIMITIVES = json.loads((ROOT / "vectors/primitives.json").read_text())
PLAIN = json.loads((ROOT / "vectors/sealed/plain.json").read_text())


def roller_of(proof):
    return sealed.roller(uuid_bytes(proof["gameId"]), *map(bytes.fromhex, [proof["seed"], *proof["contributions"]]))


def scripted(blocks):
    class Scripted(Roller):
        def block(self, index, block):
            return blocks[block]

    return Scripted(b"key", b"")


def test_each_step_matches_the_vectors():
    vector = PRIMITIVES["sealed"]
    proof, roller = vector["proof"], roller_of(vector["proof"])
    seal = bytes.fromhex(proof["commitment"])
    assert seal_code(seal) == vector["sealCode"]
    assert [sealed.pledge(seal, seat, bytes.fromhex(proof["contributions"][seat])).hex() for seat in (0, 1)] == vector[
        "pledges"
    ]
    assert [roller.block(one["index"], one["block"]).hex() for one in vector["blocks"]] == [
        one["hmac"] for one in vector["blocks"]
    ]
    assert list(roller.roll(2**32 - 1)) == vector["largestRoll"]["dice"]
    for case in PRIMITIVES["canonicalJson"]:
        assert canonical_json(case["value"]).decode() == case["text"]
    game_id, links = uuid_bytes(PRIMITIVES["blind"]["gameId"]), PRIMITIVES["blind"]["links"]
    for party in range(3):
        chain = blind.Chain(game_id, party, 2, bytes.fromhex(links[2][party]))
        assert [chain.link(position).hex() for position in range(3)] == [row[party] for row in links]


@pytest.mark.parametrize("case", PRIMITIVES["rejection"])
def test_rejected_bytes_are_skipped_even_across_blocks(case):
    assert list(scripted([bytes.fromhex(block) for block in case["blocks"]]).roll(0, (6, 6))) == case["dice"]


def test_the_short_cut_for_2d6_gives_what_any_dice_would():
    roller, sides = Roller(b"key", b""), (6, 6)
    assert sides is not TWO_D6 and all(roller.roll(index) == roller.roll(index, sides) for index in range(3000))


def test_every_face_has_the_same_number_of_bytes():
    firsts = [scripted([bytes([byte, 0]), b"\0"]).roll(0, (6, 6))[0] for byte in range(252)]
    assert [firsts.count(face) for face in range(1, 7)] == [42] * 6


def test_neither_counter_wraps(monkeypatch):
    with pytest.raises(Exception, match="4294967295"):
        roller_of(PLAIN).roll(2**32)
    monkeypatch.setattr(rolls, "MAX_COUNTER", 2)
    with pytest.raises(OverflowError):
        scripted([b"\xff" * 32] * 3 + [bytes(32)]).roll(0, (6, 6))


@pytest.mark.parametrize("changed", ["seed", 0, 1])
def test_changing_only_an_unrevealed_input_changes_the_dice(changed):
    other = {**PLAIN, "contributions": [*PLAIN["contributions"]]}
    (other if changed == "seed" else other["contributions"])[changed] = "00" * 32
    same = sum(roller_of(PLAIN).roll(n) == roller_of(other).roll(n) for n in range(3600))
    assert 60 < same < 140  # One in 36 agree by chance.


@pytest.mark.parametrize("party", range(3))
def test_changing_only_one_partys_unrevealed_link_changes_the_dice(party):
    game_id = uuid_bytes(PRIMITIVES["blind"]["gameId"])
    links = [bytes.fromhex(link) for link in PRIMITIVES["blind"]["links"][1]]
    other = [*links[:party], bytes(32), *links[party + 1 :]]
    same = sum(blind.roll(game_id, n, links) == blind.roll(game_id, n, other) for n in range(3600))
    assert 60 < same < 140


def test_the_roll_limit_is_exact():
    roller = roller_of(PLAIN)
    made = [{"index": n, "dice": list(roller.roll(n)), "kind": "turn"} for n in range(MAX_ROLLS + 1)]
    assert len(check_proof({**PLAIN, "rolls": made[:-1]}).dice) == MAX_ROLLS
    with pytest.raises(InvalidProof, match="roll_limit_exceeded"):
        check_proof({**PLAIN, "rolls": made})


@pytest.mark.parametrize("value", [float("nan"), float("inf"), 2**53, {1: 2}, b"", {"\ud800": 0}, "x" * (2**20 - 1)])
def test_values_with_no_canonical_form(value):
    with pytest.raises(NotCanonical):
        canonical_json(value)


leaves = st.none() | st.booleans() | st.integers(1 - 2**53, 2**53 - 1) | st.text()
values = st.recursive(leaves, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(), inner, max_size=4))


@settings(max_examples=8)
@given(st.lists(values, min_size=40, max_size=40))
def test_canonical_json_agrees_with_javascript(batch):
    script = """
        const spell = (v) => Array.isArray(v) ? `[${v.map(spell)}]` : v === null || typeof v !== "object"
            ? JSON.stringify(v) : `{${Object.keys(v).sort().map((k) => `${JSON.stringify(k)}:${spell(v[k])}`)}}`;
        process.stdout.write(spell(JSON.parse(require("fs").readFileSync(0, "utf8"))));"""
    node = subprocess.run([program("node"), "-e", script], input=json.dumps(batch).encode(), capture_output=True)
    assert canonical_json(batch) == node.stdout


@given(st.sampled_from(["sealed", "blind"]), st.data())
def test_any_value_in_any_field_gives_a_verdict(scheme, data):
    proof = json.loads((ROOT / f"vectors/{scheme}/plain.json").read_text())
    node = data.draw(st.sampled_from([proof, proof["rolls"][0]]))
    field = data.draw(st.sampled_from(sorted(node.keys() - {"kind"})))
    node[field] = data.draw((values | st.floats()).filter(lambda value: value not in (node[field], [])))
    with pytest.raises(InvalidProof):
        check_proof(proof)


def test_tavlarenas_published_vectors():
    cases = json.loads(shared_data("tavlarena/published-vectors.json").read_text())["cases"]
    for case in cases:
        assert len(check_proof(case["proof"]).dice) == 8
        assert hash_settings(case["proof"]["settings"]).hex() == case["settingsHash"]
        for block in case["blocks"]:
            assert roller_of(case["proof"]).block(block["counter"], block["block"]).hex() == block["hmac"]
    assert seal_code(check_proof(cases[0]["proof"]).seal) == "5J8Z-XF1R"
