"""Notation beyond the core. Scripted rolls and their outcomes are from the unit tests of tilttek/dice (MIT)."""

import json
import random
from itertools import combinations

import pytest

from fairdice_protocol.tabletop.hidden.checking import Checked
from fairdice_protocol.tabletop.hidden.entries import read_journal
from fairdice_protocol.tabletop.hidden.journal import Journal
from fairdice_protocol.tabletop.notation.errors import Invalid, RollFailed, Unsupported
from fairdice_protocol.tabletop.notation.faces import faces_text, replayed
from fairdice_protocol.tabletop.notation.grouping import reaching
from fairdice_protocol.tabletop.notation.parsing import parse
from fairdice_protocol.tabletop.notation.results import sets_in, totals_of
from fairdice_protocol.tabletop.notation.rolling import roll
from fairdice_protocol.tabletop.notation.stream import Stream
from fairdice_protocol.tabletop.notation.wording import understand

from .documented import CANONICAL, LEFT_OUT, ROLLED

AT = "2027-01-04T20:15:03.250000Z"


def last_set(text, faces):
    return list(sets_in(replayed(text, faces)[-1]["detail"]))[-1]


def test_the_documented_examples_are_rolled_and_verify():
    journal = Journal("cave")
    journal.close(AT, [journal.roll(text, bytes(32), AT)["roll"] for text in sorted(ROLLED)])
    checked = Checked(*read_journal(journal.export()))
    assert (checked.problems, len(checked.revealed)) == ([], 97)
    assert {text: understand(text).expression for text in CANONICAL} == CANONICAL


def test_what_is_left_out_is_refused_by_name():
    for code, texts in (LEFT_OUT | {"quoted_text": ['2d6; "%1"'], "macros": ["$attack"]}).items():
        for text in texts:
            for read in (parse, understand):
                with pytest.raises(Unsupported, match="not supported") as refusal:
                    read(text)
                assert refusal.value.code == code


@pytest.mark.parametrize(
    ("text", "faces", "totals"),
    [
        ("2d[-1..1]", [-1, 1], [0]),
        ("(1d4)d6", [2, 1, 6], [7]),
        ("(1d4)d(1d6)", [2, 4, 1, 4], [5]),
        ("(1d2)dF", [2, 1, 0], [1]),
        ("[10,25,43,8]kh1", [], [43]),
        ("2d6min2max5t[5:9]", [1, 6], [11]),
        ("1d6!(1d4)", [1, 6, 6], [12]),
        ("1d6!(1d4-4)", [1, 6], [6]),
        ("1d10a10", [10, 10], [20]),
        ("3d6u", [1, 1, 2, 2, 3], [6]),
        ("2d6uo", [1, 1, 1], [2]),
        ("2d6ro6u", [6, 3, 6, 6], [9]),
        ("2d6t", [3, 3, 5, 5, 1, 4], [21]),
        ("3d6t[>4:10,1:0,1..6:3]", [6, 1, 3], [13]),
        ("2d6min3t[die:1:0]", [1, 2], [3]),
        ("2d6min3t[3:0]", [1, 2], [0]),
        ("4d6f[!=6]", [1, 6, 3, 6], [4]),
        ("2d6min5f[die:>4]", [1, 6], [6]),
        ("2d6f[all:>2], 2d6f[all:>2]", [3, 4, 3, 1], [7, 0]),
        ("2d6f[any:6], 2d6f[any:6]", [6, 1, 2, 1], [7, 0]),
        ("2d6f[total:>=10], 2d6f[total:>=10]", [5, 6, 1, 1], [11, 0]),
        ("2d6ro1f[all:6]", [1, 6, 6], [12]),
        ("3d6c[all:>1], 3d6c[any:6], 3d6c[total:>=10]", [2, 3, 4, 2, 1, 4, 6, 3, 1], [1, 0, 1]),
        ("2d6kh1c[all:6]", [6, 1], [1]),
        ("2d6min4c[die:4], 2d6min4c[4]", [4, 1, 4, 1], [1, 2]),
        ("4d10>=7-@=1", [7, 1, 10, 1], [0]),
        ("3d6kh2+@", [1, 6, 3], [18]),
        ("[1,2,3]kh2*0+@kh1", [], [3]),
        ("3d6; $1+1; $1[0]; $1[2]*10", [1, 6, 3], [10, 11, 1, 30]),
        ("8d10; @1c[>=6]; @1c[=1]; b[2,3]kh2", [1, 6, 10, 1, 7, 3, 4, 8], [40, 4, 2, 20]),
        ("3; @1", [], [3, 0]),
        ("1d6; @1+@", [3], [3, 6]),
        ("1d6; 1d8; 1d4; m[1,2]kh1", [5, 2, 4], [4, 5]),
        ("{2d6, 1d10+1}kh1cs; @1kh1", [1, 2, 10], [11, 11]),
        ("{1d6, 1d6, 1d6}>=4", [4, 6, 1], [2]),
        ("{1d6+@}kh1", [2], [4]),
        ("{1d6, 1d6}kh1+@", [6, 1], [12]),
        ("repeat(1d6, 3); repeat(1d6, 1d4)", [1, 2, 3, 2, 5, 6], [1, 2, 3, 5, 6]),
        # The rest follow from the documentation.
        ("repeat(1d6, 2); $1[1]", [4, 5], [4, 5, 5]),
        ("[1,2,3,4,5,6]c[>2&<6], [1,2,6]c[1|6], [2,5,6]c[%2=0^>4], [-1,3]c[%3!=0]", [], [3, 2, 2, 1]),
        ("[1,2,3]c[1|2&3], [1,2,3]c[(1|2)&2], 2d6r[1|2]", [1, 2, 3, 4], [1, 1, 7]),
    ],
)
def test_scripted_rolls(text, faces, totals):
    assert totals_of(replayed(text, faces)) == totals
    assert totals_of(replayed(str(parse(text)), faces)) == totals and not parse(text).is_core


@pytest.mark.parametrize(
    ("text", "faces", "field", "expected"),
    [
        ("2d6t", [3, 3, 5, 5, 1, 4], "origin", ["initial"] * 2 + ["explosion"] * 4),
        ("2d6ro1t", [1, 3, 3, 5, 6], "exploded", [False, True, True, False, False]),
        ("3d6u", [1, 1, 2, 2, 3], "kept", [True, False, True, False, True]),
        ("2d6c[all:1]", [1, 1], "success", [None, None]),
        ("2d10>=7f1cs+@", [10, 1], "critical", [None, None]),
        ("1d20+@cs", [20], "critical", ["critical-success"]),
        ("[1,5]+@cs", [], "critical", [None, "critical-success"]),
        ("1d6!!+@", [6, 6, 2], "rolls", [[6, 6, 2]]),
        ("3d6; @1cscf", [1, 4, 6], "critical", ["critical-failure", None, "critical-success"]),
        ("4d6look[1:accent,2:muted]", [1] * 4, "look", ["accent", "muted", "muted", None]),
        ("2d6ro1look[2:a,b]", [1, 2, 2], "look", ["a", "a", "b"]),
    ],
)
def test_what_becomes_of_each_die(text, faces, field, expected):
    assert [record[field] for record in last_set(text, faces)["dice"]] == expected


@pytest.mark.parametrize(
    ("text", "groups"),
    [
        ("[7,7,7,3,3,10]o2", [[7, 7, 7], [3, 3]]),
        ("[7,7,7,3,3,10]o2[>=5]", [[7, 7, 7]]),
        ("[3,3,7,7]o", [[7, 7], [3, 3]]),
        ("[7,3,7,3,3]o", [[3, 3, 3], [7, 7]]),
        ("[10,7,3,5,1]g10", [[10], [7, 3]]),
        ("[1,2,6,1]g10", [[6, 2, 1, 1]]),
        ("[4,5,5,6]g10", [[6, 4], [5, 5]]),
        ("[7,5,3,1]g10", [[7, 3]]),
        ("[6,5,4,4,1]g10", [[6, 4], [5, 4, 1]]),
        ("[9,8,2,1]g10", [[9, 1], [8, 2]]),
        ("[5,-1,6]g5", [[6], [5]]),
        ("[9,9,9,9,9,9,1,1,1,1,1,1]g10", [[9, 1]] * 6),
        ("[15,12,1,1,1,1,1,1,1,1,1,1,1]g10", [[15], [12], [1] * 10]),
        ("[7,5,3,1,1,1,1,1,1,1,1,1,1]g10", [[7, 3], [5, 1, 1, 1, 1, 1]]),
    ],
)
def test_groups(text, groups):
    found = last_set(text, [])
    assert (found["groups"], found["value"]) == (groups, len(groups))
    assert found["notices"] == ["greedy-groups"] * (len(found["dice"]) > 12)


def test_the_quick_search_for_groups_agrees_with_trying_every_choice():
    def every_choice(dice, target):
        """Dice are (place, value), highest first. Choices with later places are tried first."""
        best = every_choice(dice[1:], target) if dice else []
        choices = [(dice[0], *rest) for size in range(len(dice)) for rest in combinations(dice[1:], size)]
        for choice in sorted(choices, key=lambda choice: -sum(2**place for place, _ in choice)):
            values = [value for _, value in choice]
            if sum(values) >= target > sum(values) - min(values):
                found = [values, *every_choice([die for die in dice if die not in choice], target)]
                best = max(best, found, key=len)
        return best

    draw = random.Random(1)
    for _ in range(300):
        values, target = [draw.randint(-1, 10) for _ in range(draw.randint(0, 7))], draw.randint(1, 16)
        expected = every_choice(list(enumerate(sorted(values, reverse=True))), target)
        assert reaching(values, target, lambda steps: None) == expected, (values, target)


def test_the_shapes_of_results():
    computed, repeated, merged, merge, reference = replayed("1d(1d4+2), repeat(1, 1d4), 5, m[3], $2", [2, 4, 2])
    assert (computed["expression"], computed["detail"]["notation"]) == ("1d(1d4+2)", "1d4")
    assert list(computed["detail"]["parts"]) == ["count", "sides"]
    assert (repeated["total"], repeated["output"], repeated["detail"]["count"]["value"]) == (None, [1, 1], 2)
    assert list(repeated["detail"]) == ["type", "items", "joined", "draws", "rolls", "count", "parts"]
    assert (merged["total"], merged["output"], merged["merged_into"], merge["total"]) == (None, 5, 4, 0)
    assert json.dumps(reference["detail"]) == '{"type": "reference", "instruction": 2, "index": null, "output": [1, 1]}'
    assert list(last_set("{1, 2}", [])["parts"]) == ["expression-1", "expression-2"]


@pytest.mark.parametrize(
    ("code", "texts"),
    [
        ("bad_sides", ["d[0..1000]", "(1d4)d0", "d(1001)"]),
        ("range_backwards", ["4d6r[3..1]"]),
        ("too_few_faces", ["7d6u"]),
        ("alike_needs_two", ["1d6t"]),
        ("endless_reroll", ["d6r[%1=0]", "d6r[1..3|>3]"]),
        ("endless_explosion", ["d6![!=7]"]),
        ("not_rolled", ["[1,2]!", "{1d6}r1", "1d6+@u"]),
        ("bad_selection", ["[1,2]kh3", "{1, 2}dl2"]),
        ("edge_needs_one", ["[1,2]adv", "(1d4)d6adv"]),
        ("failure_alone", ["4d6c[all:6]f1"]),
        ("counted_twice", ["4d6>3o", "4d6og5"]),
        ("empty_group", ["4d6o0", "4d6g0"]),
        ("transform_scope", ["4d6t[all:1:2]"]),
        ("bad_look", ["4d6look[a,b]", "4d6look[0:a]", f"4d6look[{'a' * 33}]"]),
        ("zero_divisor", ["4d6c[%0=0]"]),
        ("no_dice_before", ["@", "1d6, @", "1d6+{@}"]),
        ("not_earlier", ["$1", "1d6, @2", "1d6, b[0]"]),
        ("dice_taken", ["1d6, b[1,1]", "1d6, m[1], @1"]),
        ("list_as_number", ["repeat(1, 2)+1", "abs(repeat(1, 2))", "{repeat(1, 2)}", "(repeat(1, 2))d6"]),
        ("repeat_arguments", ["repeat(1)"]),
        ("bad_repetitions", ["repeat(1, 0)", "repeat(1, 101)"]),
        ("too_many_dice", ["repeat(4d6, 26)", "99d6+[1,2]"]),
    ],
)
def test_contradictions_are_refused_before_a_roll(code, texts):
    for text in texts:
        with pytest.raises(Invalid) as refusal:
            parse(text)
        assert refusal.value.code == code, text


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("(1-1)d6", "no_dice"),
        ("1d(9^19)", "bad_sides"),
        ("(9^19)d6", "too_many_dice"),
        ("2d1t", "too_many_explosions"),
        ("repeat(repeat(1, 100), 100)", "bad_repetitions"),
        ("repeat(1d6, @)", "no_dice_before"),
        ("repeat(1, 2), $1+1", "list_as_number"),
        ("3d6, $1[3]", "no_such_item"),
    ],
)
def test_rolls_that_fail(text, code):
    with pytest.raises(RollFailed) as failure:
        roll(parse(text), Stream(bytes(range(32))).draw)
    assert failure.value.code == code


def test_work_is_bounded_without_calling_the_roll_forged():
    doubling = ",".join(["99d6", *("+".join([f"@{n}"] * 8) for n in range(1, 10))])
    lists = ",".join(["1", *(f"repeat(${n},11)" for n in range(1, 10))])
    for text in (doubling, lists, "100d6" + "+@" * 120, f"repeat({'+'.join('1' * 50)}, 100)"):
        with pytest.raises(Unsupported, match="too many dice over again"):
            roll(parse(text), Stream(bytes(range(32))).draw)
    with pytest.raises(ValueError, match="too large to read"):
        Journal("cave").roll("100d6" + "+@" * 9, bytes(32), AT)


def test_faces_are_shown_with_what_became_of_them():
    result = replayed("3d6r1!dl1+1d6!!, 2d10min2>=7f2cscf", [1, 6, 2, 3, 4, 6, 1, 10, 1])
    expected = "[1 rerolled, 6!, 2 dropped, 3, 4] [6+1] [10 success critical, 1 as 2 failure fumble]"
    assert faces_text(result) == expected
    for faces in ([], [7], [1, 1]):
        with pytest.raises(Invalid, match="not the faces"):
            replayed("1d6", faces)
