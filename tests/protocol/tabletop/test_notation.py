import json
import re
from contextlib import nullcontext, suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairdice_protocol.tabletop.hidden.php_json import digest
from fairdice_protocol.tabletop.notation.arithmetic import calculate
from fairdice_protocol.tabletop.notation.errors import Invalid, NotationError, RollFailed, Unsupported
from fairdice_protocol.tabletop.notation.parsing import parse
from fairdice_protocol.tabletop.notation.rolling import roll
from fairdice_protocol.tabletop.notation.stream import Stream
from tests.support.needs import shared_data


def data(name):
    return json.loads(shared_data(f"hidden-rolls/{name}.json").read_text())


def test_the_stream_is_phps():
    cases = data("php-random")
    for case in cases["streams"]:
        fresh = (Stream.of(bytes.fromhex(case["seed"]), case["client_seed"], case["nonce"]) for _ in range(100))
        stream = next(fresh)
        assert [f"{stream.output():016x}" for _ in case["outputs"]] == case["outputs"]
        for draws, stream in zip(case["draws"], fresh, strict=False):
            assert [stream.draw(draws["low"], draws["high"]) for _ in draws["values"]] == draws["values"]
        stream = next(fresh)
        assert [[low, high, stream.draw(low, high)] for low, high, _ in case["mixed"]] == case["mixed"]
    for case in cases["rejection"]:
        stream, counted = Stream(bytes.fromhex(case["state"])), Stream(bytes.fromhex(case["state"]))
        assert stream.draw(case["low"], case["high"]) == case["value"]
        assert stream.output() == [counted.output() for _ in range(case["outputs_used"] + 1)][-1]


def test_the_packages_own_expectations_of_parsing():
    cases = data("package-expectations")
    assert [str(parse(case["input"])) for case in cases["canonical"]] == [
        case["canonical"] for case in cases["canonical"]
    ]
    for group, error in (("invalid", Invalid), ("malformed", Unsupported)):
        for text in cases[group]:
            with pytest.raises(error):
                parse(text)
                pytest.fail(text)
    for text in set(cases["outside_core"]) - {"3d{chromatic}"}:
        assert str(parse(text)) == text and not parse(text).is_core
    assert all(parse(case["input"]).is_core for case in cases["canonical"])


def test_the_packages_own_expectations_of_rolling():
    cases = data("package-expectations")
    for case in cases["scripted"]:
        offsets = iter(case["offsets"])
        result = roll(parse(case["expression"]), lambda low, high: low + next(offsets), case["rounding"])  # noqa: B023
        assert "totals" not in case or [item["total"] for item in result] == case["totals"], case
        assert json.dumps(result) == json.dumps(case.get("result", result))
        for field, values in case.get("records", {}).items():
            assert [record[field] for record in result[0]["detail"]["dice"]] == values, case
    for text in cases["fails"]:
        with pytest.raises(RollFailed):
            roll(parse(text), Stream(bytes(range(32))).draw)
    for operator, group, left, right in (
        ("/", "divisions", "left", "right"),
        ("^", "negative_powers", "base", "exponent"),
    ):
        for case in cases[group]:
            assert [calculate(operator, case[left], case[right], mode) for mode in cases["modes"]] == case["by_mode"]


def test_seeded_rolls():
    for case in data("rolls")["rolls"]:
        pool, draw = parse(case["input"]), Stream.of(bytes.fromhex(case["seed"]), case["roll"]).draw
        assert str(pool) == case["expression"]
        with pytest.raises(RollFailed) if case.get("fails") else nullcontext():
            assert digest(roll(pool, draw, case["rounding"])) == case["result_sha256"]


@pytest.mark.parametrize(
    ("text", "position"), [("2d6 + x", 7), ("2d", 3), ("1+3d1001", 3), ("2d6kh1kl1", 7), ("２d6", 1)]
)
def test_a_refusal_gives_its_position(text, position):
    with pytest.raises(NotationError, match=f"at character {position}$"):
        parse(text)


def test_a_huge_power_or_an_endless_explosion_fails_at_once():
    for text in ("9^999999999^9", "100d6!>1"):
        with pytest.raises(RollFailed):
            roll(parse(text), Stream(bytes(range(32))).draw)


modifiers = st.sampled_from(
    [
        *("r1", "ro<3", "!", "!!p", "!>4(2)", "min-1", "max4", "k1", "dl1", ">=5", "c[-1]", "f1", "cs", "cf", "sa"),
        *(
            "u",
            "uo",
            "t",
            "a6",
            "!(d4)",
            "r[1|2&(3^4)]",
            "t[die:1:2]",
            "f[!=1]",
            "c[%2=0]",
            "o",
            "o1[>1]",
            "g5",
            "look[a]",
        ),
    ]
)
dice = st.builds(
    "{}{}".format,
    st.sampled_from(["3d6", "2dF", "2d%", "(d4)d[0..9]", "{d6,2}"]),
    st.lists(modifiers, max_size=4).map("".join),
)
expressions = st.recursive(
    dice | st.sampled_from(["0", "7"]),
    lambda inner: st.builds(
        "{}({}{}{})".format, st.sampled_from(["", "-", "abs"]), inner, st.sampled_from("+-*/%^"), inner
    ),
    max_leaves=5,
)


@settings(max_examples=400)
@given(expressions, st.booleans())
def test_the_canonical_form_means_the_same_and_is_its_own_canonical_form(text, portable):
    with suppress(Invalid):
        parse(text)
        pool = parse(text, portable=portable)
        assert parse(str(pool)).instructions == pool.instructions
        assert not (portable and re.search(r"!p?c\[[<>\d-]", str(pool)))
