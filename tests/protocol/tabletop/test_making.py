import json
import random
import subprocess
import uuid

import pytest

from fairdice_client import Attack, Foe, Hero, SealedRound, Sheets, Spell
from fairdice_protocol.log.wire import checked
from fairdice_protocol.tabletop.rounds.checking import check_round
from fairdice_protocol.tabletop.rounds.derivation import Stream, digest
from fairdice_protocol.tabletop.rounds.files import BeaconUsed
from fairdice_protocol.tabletop.rounds.sheets import Declaration, Terms
from fairdice_server.testing.relay import Relay
from tests.support.needs import program, shared_data
from tests.support.scenes import BO, MARA, PARTY

RELAY = Relay()


def varied(seed):
    rng = random.Random(seed)

    def dice():
        return f"{rng.choice([1, 1, 2, 8])}d{rng.choice([2, 4, 6, 8, 12, 100])}{rng.choice(['', '+3', '-2'])}"

    def maybe(value):
        return rng.choice([None, value])

    def some_id():
        return str(uuid.UUID(bytes=rng.randbytes(16)))

    traits = ("lucky", "savage", "great_weapon", "fighter", "dying")
    heroes = [
        Hero(
            some_id(),
            f"Héro {n}",
            weapon=dice(),
            working=maybe(Spell("Ay “ışığı”", dice())),
            **{trait: rng.random() < 0.5 for trait in traits},
        )
        for n in range(rng.randint(1, 6))
    ]
    foes = [
        Foe(
            f"f{n}",
            f"Foe {n}",
            12,
            tuple(Attack(3, dice(), maybe(dice())) for _ in range(rng.randint(0, 3))),
            rng.randint(0, 2),
        )
        for n in range(rng.randint(0, 3))
    ]
    actors = rng.sample(heroes, rng.randint(0, len(heroes)))
    declarations = tuple(Declaration(hero.id, "", maybe(Spell("Bolt", dice()))) for hero in actors)
    secret, at = rng.randbytes(32).hex(), 1_800_000_000_000 + rng.choice([0, 29_999, rng.randrange(10**9)])
    terms = checked(
        Terms(some_id(), seed, some_id(), at, digest(secret), Sheets(tuple(heroes), tuple(foes)), declarations)
    )
    beacon = RELAY.beacon(RELAY.chain.first_round_after(at // 1000)) if seed % 10 else None
    sealed = SealedRound(terms, secret, beacon and BeaconUsed("drand-default", beacon.round, beacon.randomness))
    return sealed, beacon, [hero.id for hero in actors if rng.random() < 0.1]


def test_tableds_reference_verifier_accepts_200_varied_rounds_and_so_does_ours():
    page = shared_data("tabled-dice.txt", "sources").read_text()
    verifier = page[page.index("// Tabled dice verifier") : page.index("6. Test vectors")]
    cases = []
    for sealed, beacon, veiled in map(varied, range(200)):
        cases.append([sealed.manifest, sealed.openings(veiled), sealed.seal, sealed.tape.terms.commit])
        anchors = {"seal": sealed.seal, "commitment": cases[-1][3], "beacon": beacon}
        unchecked = check_round(*cases[-1][:2], **anchors, chains={"drand-default": RELAY.chain}).unchecked
        assert set(unchecked) == {
            *["round_no_beacon"] * (not beacon),
            *["round_veiled", "round_secret_withheld"] * bool(veiled),
        }
    cases.append([cases[1][0].replace('"round":1,', '"round":2,'), cases[1][1], None, None])
    script = f"""{verifier}
        const cases = JSON.parse(require("fs").readFileSync(0, "utf8"));
        Promise.all(cases.map((one) => verifyRound(...one))).then((all) => console.log(JSON.stringify(all)));"""
    node = subprocess.run(
        [program("node"), "-e", script], input=json.dumps(cases), capture_output=True, text=True, check=True
    )
    *ours, altered = json.loads(node.stdout)
    assert len(ours) == 200 and [one["lines"] for one in ours if not one["ok"]] == [] and not altered["ok"]
    assert sum('"luck"' in openings for _, openings, _, _ in cases) > 10


DECLARED = (Declaration(MARA.id),)


def sealed_round(declarations=DECLARED, sheets=PARTY, secret="ab" * 32):
    return SealedRound(Terms(MARA.id, 1, BO.id, 0, digest("ab" * 32), sheets, declarations), secret, None)


def test_the_death_save_follows_the_tape_and_a_side_stream_is_its_own():
    sealed = sealed_round()
    stream = Stream(sealed.tape.seed_text)
    for lane in json.loads(sealed.manifest)["tape"]:
        assert [[sides, stream.die(sides)] for sides, _ in lane["dice"]] == lane["dice"]
    assert sealed.tape.death_saves == {BO.id: stream.die(20)}
    assert sealed.tape.side("bless", MARA.id).state == Stream(f"{sealed.tape.seed_text}:bless:{MARA.id}").state
    assert sealed.manifest == sealed_round().manifest


def test_a_veiled_hero_leaves_no_salt_key_or_secret_in_the_files():
    sealed = sealed_round()
    opening = json.loads(sealed.openings())["opened"][0]
    public = sealed.manifest + sealed.openings([MARA.id])
    assert not [one for one in (opening["salt"], opening["key"], sealed.secret) if one in public]


def test_a_round_that_cannot_be_rolled_names_its_cause():
    horde = tuple(Foe(f"f{n}", f"F{n}", attacks=(Attack(0, "20d6", "20d6"),) * 6) for n in range(9))
    for fields, cause in (
        ({"secret": "cd" * 32}, "not the round's secret"),
        ({"declarations": (Declaration(MARA.id),) * 2}, "a hero of its own"),
        ({"sheets": Sheets((MARA,), horde)}, "at most 2,000"),
    ):
        with pytest.raises(ValueError, match=cause):
            sealed_round(**fields)
    for hero in (Hero("main", "M"), Hero(MARA.id, "M", weapon="1d1"), Hero(MARA.id, "M", weapon="1d8\n1")):
        with pytest.raises(ValueError, match=r"Expected (a lower-case UUID|dice such as 2d6\+3)"):
            checked(hero)
