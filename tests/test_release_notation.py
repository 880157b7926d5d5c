"""Every expression that the last release could roll means what it did."""

import json
import random

import pytest

from fairdice_protocol.tabletop.notation.wording import understand
from tests.release import expressions
from tests.test_release import released, run  # noqa: F401

pytestmark = pytest.mark.slow

# The released grammar's pieces. Each is a token, so that spaces can come between any two.
TESTS = "1", "2", "= 6", "> 4", ">= 5", "< 3", "<= 2", "= - 1"
MODIFIERS = [
    *(f"{name} {test}" for name in ("r", "ro", "!", "!!", "!p", "!!p", "f", "cs", "cf") for test in TESTS),
    *(f"{name} {count}" for name in ("k", "kh", "kl", "d", "dh", "dl", "min", "max") for count in (1, 2, 3)),
    *(f"c [ {test} ]" for test in TESTS),
    *TESTS[2:] * 3,
    *("!", "!!", "!p", "!!p", "! ( 2 )", "! > 1 ( 3 )", "adv", "dis", "cs", "cf", "s", "sa", "sd", "min - 1") * 3,
]
SIDES = "d 1", "d 2", "d 4", "d 6", "d 10", "d 20", "d 20", "d 1000", "d %", "df", "df . 1", "df . 2"


def term(draw, depth):
    match draw.randrange(10 if depth else 6):
        case 0:
            return draw.choice(["0", "1", "2", "007", "20", "100", "1000000000"])
        case 6 | 7:
            return f"{term(draw, depth - 1)} {draw.choice('+-+-*/%^')} {term(draw, depth - 1)}"
        case 8:
            return f"{draw.choice(['', '-', 'floor', 'ceil', 'round', 'abs'])} ( {term(draw, depth - 1)} )"
        case 9:
            return f"{draw.choice(['min', 'max'])} ( {term(draw, depth - 1)} , - {term(draw, depth - 1)} )"
    modifiers = draw.choices(MODIFIERS, k=draw.choice([0, 1, 1, 2, 3]))
    return " ".join([draw.choice(["", "1", "2", "4", "30"]), draw.choice(SIDES), *modifiers])


def expression(draw):
    tokens = f" {draw.choice(',;')} ".join(term(draw, 3) for _ in range(draw.choice([1, 1, 1, 2]))).split()
    if draw.random() < 0.3:  # A slip can give an expression that no rule above would.
        del tokens[draw.randrange(len(tokens))]
    gaps, case = draw.choice([[""], [""], ["", "", " ", "\t"]]), draw.choice([str.lower, str.lower, str.upper])
    return case("".join(token + draw.choice(gaps) for token in tokens))


def test_the_same_text_and_seed_give_the_same_opening(released, tmp_path):  # noqa: F811
    draw = random.Random(0)
    texts = sorted({expression(draw) for _ in range(12_000)})
    (tmp_path / "texts").write_text(json.dumps(texts))
    openings = json.loads(run(released.python, "-I", expressions.__file__, tmp_path / "texts"))
    valid = {typed: opening for typed, opening in zip(texts, openings, strict=True) if opening}
    assert len(valid) > 2000
    for typed, opening in valid.items():
        dice = understand(typed)
        assert dice.label is None, typed
        for text in typed, dice.expression:  # As a released client sends it, and as today's does.
            assert json.dumps(expressions.opening_of(typed, text)) == json.dumps(opening), typed
