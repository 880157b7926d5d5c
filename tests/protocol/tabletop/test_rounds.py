import json

import msgspec
import pytest

from fairdice_protocol.tabletop.drand import CHAINS, Beacon, Chain
from fairdice_protocol.tabletop.rounds.derivation import Stream, digest, key_for
from fairdice_protocol.tabletop.rounds.files import Manifest
from tests.support.needs import shared_data

PLACE = "11111111-1111-4111-8111-111111111111:22222222-2222-4222-8222-222222222222:7"


def data(name, key):
    return json.loads(shared_data(f"tabled/{name}.json").read_text())[key]


@pytest.fixture
def verify(cli, tmp_path):
    """Checks a shared round with every anchor that there is for it."""

    def run(case, *more):
        wanted = (json.loads(case["manifest"].encode()).get("beacon") or {}).get("round")
        beacon = next(
            (one for one in data("drand-beacons", "beacons") if (one["chain"], one["round"]) == ("default", wanted)),
            None,
        )
        flags = {"--seal": case.get("seal"), "--expected-commitment": case.get("openCommit")}
        for name, text in (
            ("manifest", case["manifest"]),
            ("openings", case["openings"]),
            ("beacon", beacon and json.dumps(beacon)),
        ):
            if text:
                (tmp_path / name).write_bytes(text.encode())
                flags[f"--{name}"] = tmp_path / name
        return cli(
            "verify", flags.pop("--manifest"), *(word for flag in flags.items() if flag[1] for word in flag), *more
        )

    return run


def test_tableds_published_vectors():
    assert (Stream("").state, Stream("a").state, Stream(PLACE).state) == (2166136261, 3826002220, 1383934312)
    stream = Stream(PLACE)
    assert [stream.output() for _ in range(4)] == [2329461047, 2899305605, 2139454796, 3515870596]
    assert list(map(Stream(PLACE).die, [20, 20, 20, 8, 6, 10, 4, 12])) == [11, 14, 10, 7, 1, 4, 4, 7]
    secret, hero = "0123456789abcdef" * 4, "33333333-3333-4333-8333-333333333333"
    text = f"{PLACE}:a7f2b1c3d4e5f60718293a4b5c6d7e8f90a1b2c3d4e5f60718293a4b5c6d7e8f:{key_for(secret, 'main')}"
    assert list(map(Stream(text).die, [20] * 4)) == [15, 18, 8, 7]
    assert list(map(Stream(f"{text}:d20:{hero}:{key_for(secret, hero)}").die, [20] * 3)) == [3, 12, 15]


def test_real_beacons_verify_and_fail_with_one_bit_changed():
    beacons = data("drand-beacons", "beacons")
    assert {one["chain"] for one in beacons} == {"default", "quicknet"}
    for one in beacons:
        chain, signature, previous = (
            CHAINS[f"drand-{one['chain']}"],
            one["signature"],
            one.get("previous_signature") or "",
        )
        assert chain.randomness_of(Beacon(one["round"], signature, previous)) == one["randomness"]
        assert chain.randomness_of(Beacon(one["round"] ^ 1, signature, previous)) is None
        assert chain.randomness_of(Beacon(one["round"], signature, previous, "0" * 64)) is None
        for bit in (0, 4 * len(signature) - 3):  # The second gives the opposite point, which is on the curve.
            assert chain.randomness_of(Beacon(one["round"], f"{int(signature, 16) ^ 1 << bit:x}", previous)) is None


@pytest.mark.parametrize(("chained", "key_bytes", "signature_bytes"), [(True, 48, 96), (False, 96, 48)])
def test_the_identity_is_no_key(chained, key_bytes, signature_bytes):
    chain = Chain(0, 3, "c0".ljust(2 * key_bytes, "0"), chained)
    assert chain.randomness_of(Beacon(1, "c0".ljust(2 * signature_bytes, "0"))) is None


def test_no_honest_round_is_invalid_and_what_the_files_can_show_is_refused(verify):
    for case in data("rounds", "rounds"):
        run = verify(case)
        if case["honest"]:
            assert run.status in (0, 3), (case["name"], run.text)
        elif case["caught_by"] in ("reference", "files"):
            assert run.status in (1, 2), (case["name"], run.text)
        elif case["caught_by"] in ("beacon", "secret"):
            assert run.status != 0, case["name"]
        assert verify(case, "--lang", "tr").status == run.status


def test_a_round_is_verified_only_with_every_anchor_however_it_was_saved(verify):
    (case,) = (one for one in data("rounds", "rounds") if one["name"] == "v8-real-beacon")
    resaved = "\ufeff" + json.dumps(json.loads(case["manifest"]), indent=2).replace("\n", "\r\n")
    assert verify(case, "--json").json == {"ok": True, "diceVerified": 52}
    for lacking, code in (
        ("seal", "round_no_seal"),
        ("openCommit", "round_no_commitment"),
        ("openings", "round_secret_withheld"),
    ):
        assert verify(case | {lacking: None}, "--json").json["errorCode"] == code
    assert verify(case | {"manifest": resaved}).status == 0


def redrawn(case, change):
    """The first sample with other lanes after the heroes', drawn honestly from the stream and sealed again."""
    manifest = json.loads(case["manifest"])
    heroes = [(lane["lane"], [die[0] for die in lane["dice"]]) for lane in manifest["tape"] if lane["lane"][0] == "h"]
    stream = Stream(msgspec.convert(manifest, Manifest).seed_text)
    manifest["tape"] = [{"lane": name, "dice": [[n, stream.die(n)] for n in sides]} for name, sides in heroes + change]
    text = json.dumps(manifest | {"debut": [], "strikes": []})
    return case | {"manifest": text, "seal": digest(text)}


@pytest.mark.parametrize(
    ("lanes", "status"),
    [
        ([], 0),
        ([("foe:a:strikes", [20, 20, 8, 6]), ("foe:a:saves", []), ("debut", [20] * 4)], 0),
        ([("foe:a:saves", [20]), ("foe:a:strikes", [20, 20, 8])], 1),
        ([("foe:a:strikes", [20, 20, 8]), ("foe:b:strikes", [20, 20, 8]), ("foe:a:saves", [20])], 1),
        ([("foe:a:strikes", [2])], 1),
        ([("debut", [6] * 7)], 1),
        ([("padding", [20])], 1),
    ],
)
def test_lanes_have_the_order_and_the_dice_that_the_format_fixes(verify, lanes, status):
    assert verify(redrawn(data("rounds", "rounds")[0], lanes)).status == status


def test_a_mix_up_never_reads_as_cheating(verify):
    case = data("rounds", "rounds")[0]
    others = {"v": 2, "opened": [one | {"salt": "other"} for one in json.loads(case["openings"])["opened"]]}
    for mix_up in (
        {"seal": case["openCommit"], "openCommit": case["seal"]},
        {"openings": json.dumps(others)},
        {"manifest": case["openings"]},
    ):
        assert verify(case | mix_up).status == 2
