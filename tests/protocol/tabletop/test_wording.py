from string import Formatter

import msgspec
import pytest

from fairdice_protocol.tabletop.hidden.journal import Journal
from fairdice_protocol.tabletop.notation.errors import NotationError
from fairdice_protocol.tabletop.notation.sentences import SENTENCES
from fairdice_protocol.tabletop.notation.wording import understand
from fairdice_protocol.tabletop.rounds.sheets import Attack, Sheets, Spell, sheet_dice, with_sheet_dice


@pytest.mark.parametrize(
    ("typed", "expression", "label"),
    [
        ("4d6 drop lowest", "4d6dl1", None),
        ("4d6 keep highest 3", "4d6kh3", None),
        ("2d20kh", "2d20kh1", None),
        ("d20 advantage", "2d20kh1", None),
        ("d20+5 adv", "2d20kh1+5", None),
        ("d20 + 5 with disadvantage", "2d20kl1+5", None),
        ("2d6 fire", "2d6", "fire"),
        ("d20+5 stealth", "1d20+5", "stealth"),
        ("/r 1d20+5 # Stealth", "1d20+5", "Stealth"),
        ("[[2d6]]", "2d6", None),
        ("1d12 + 3[Dex]", "1d12+3", "Dex"),
        ("1d20 – 1", "1d20-1", None),
        ("\ufeff２d６\u00a0×\u00a02\r\n", "2d6*2", None),
        ("Roll 4d6 and drop the lowest die", "4d6dl1", None),
        ("4d6+2, drop the two highest", "4d6dh2+2", None),
        ("4d6 best 3", "4d6kh3", None),
        ("4d6 drop lowest 6 times", "repeat(4d6dl1, 6)", None),
        ("6#4d6dl1", "repeat(4d6dl1, 6)", None),
        ("d20 # said 3 times", "1d20", "said 3 times"),
        ("{4d6, 2d10} keep highest", "{4d6, 2d10}kh1", None),
        ("d20+1d4+2 advantage", "2d20kh1+1d4+2", None),
        ("d20+d4adv bless", "1d20+2d4kh1", "bless"),
        ("advantage d20+3", "2d20kh1+3", None),
        ("2d20 disadvantage", "2d20kl1", None),
        ("d20 (adv)", "2d20kh1", None),
        ("2d6+3 reroll 1s and 2s once", "2d6ro<=2+3", None),
        ("4d6 reroll ones", "4d6r1", None),
        ("6d10>=7+1 exploding", "6d10!10>=7+1", None),
        ("d20 plus 5 minus d4", "1d20+5-1d4", None),
        ("[[1d6+1]]*2", "(1d6+1)*2", None),
        ("Stealth - d20+5", "1d20+5", "Stealth"),
        ("Stealth: d20+5", "1d20+5", "Stealth"),
        ("d20+5, stealth", "1d20+5", "stealth"),
        ("2d6 fire + 1d4 cold", "2d6+1d4", "fire, cold"),
        ("d20+5 vs DC 15", "1d20+5", "vs DC 15"),
        ("d20 to hit a goblin", "1d20", "to hit a goblin"),
        ("2d6 to", "2d6", "to"),
        ("d20 Perception (Wis)", "1d20", "Perception (Wis)"),
        ("d20 two-handed 🗡️", "1d20", "two-handed 🗡️"),
        ("4d6 en düşüğü at", "4d6dl1", None),
        ("4d6 en yüksek 3'ü tut", "4d6kh3", None),
        ("d20+3 avantajlı gizlilik", "2d20kh1+3", "gizlilik"),
    ],
)
def test_the_usual_wording(typed, expression, label):
    understood = understand(typed)
    assert (understood.expression, understood.label, understood.suggestion) == (expression, label, None)


@pytest.mark.parametrize(
    ("typed", "code", "marked", "suggestion"),
    [
        ("2d2o", "letter_for_digit", "o", "2d20"),
        ("d1oo luck", "letter_for_digit", "o", "d100 luck"),
        ("2f6", "expected_operator", "f", "2d6"),
        ("2d6 3", "expected_operator", "3", "2d6 + 3"),
        ("2d6 x 10", "unknown_wording", "x", "2d6*10"),
        ("(2d6", "expected_symbol", "", "(2d6)"),
        ("/r  1d20 –  3d1001 fire", "bad_sides", "3d1001", None),
        ("2d6 keep highest 3", "bad_selection", "2d6 keep highest 3", None),
        ("3d20 advantage", "edge_needs_one", "3d20 advantage", None),
        ("advantage", "unknown_wording", "advantage", None),
        ("d20" + " " * 500, "too_long", None, None),
        # Each of these would roll something other than what was meant, if its words were taken for a label.
        ("d20 advantge", "unknown_wording", "advantge", "d20 advantage"),
        ("4d6 drop lowset", "unknown_wording", "lowset", "4d6 drop lowest"),
        ("d20 without advantage", "unknown_wording", "advantage", None),
        ("8d6 half", "unknown_wording", "half", None),
        ("d20 + strength - 2", "expected_dice", "strength", None),
        ("2d6 fire 1d4 cold", "expected_operator", "1", None),
        ("7//2", "expected_dice", "/", None),
        ("/gmroll d20", "expected_dice", "/", None),
    ],
)
def test_an_error_has_a_code_and_a_place_in_what_was_typed(typed, code, marked, suggestion):
    with pytest.raises(NotationError) as refusal:
        understand(typed)
    error = refusal.value
    assert (error.code, error.span and typed[slice(*error.span)], error.suggestion) == (code, marked, suggestion)
    assert error.reason("tr") != error.reason("en") and (suggestion or "") in str(error)


@pytest.mark.parametrize(
    ("typed", "expression", "suggestion"),
    [("20", "20", "d20"), ("20+5", "20+5", "d20+5"), ("7", "7", None), ("d20+1d4 adv", "1d20+2d4kh1", "d20adv+1d4")],
)
def test_notation_keeps_its_meaning_but_may_be_questioned(typed, expression, suggestion):
    understood = understand(typed)
    assert (understood.expression, understood.suggestion) == (expression, suggestion) and understood.notes("tr")


@pytest.mark.parametrize(
    ("typed", "meaning", "note"),
    [
        ("5d10cs>7", "5d10: mark 8 or more as a critical success", "In Foundry it counts successes"),
        ("5d10>7", "5d10: count the dice that show 8 or more", "In Roll20 it includes 7"),
        ("2d6ro<2", "2d6: reroll once on 1 or less", "In Roll20 it includes 2"),
        ("2d6r1", "2d6: reroll on 1, as often as needed", "In Foundry it rerolls once"),
        ("3d6!(2)kh2", "3d6: roll another die on the highest face (limit for each die: 2); keep the highest 2", ""),
        ("9d6o3[4..6]", "9d6: count the sets of 3 or more matching dice (4 to 6)", ""),
        ("3d6f[1|6]c[all:6]", "3d6: keep only the dice that show [1|6]; judge the dice together by [all:6]", ""),
    ],
)
def test_meanings_are_given_in_words(typed, meaning, note):
    understood = understand(typed)
    assert understood.meanings() == [meaning] != understood.meanings("tr")
    assert note in " ".join(understood.notes()) and bool(note) == bool(understood.notes())


def test_both_languages_use_the_same_facts():
    for code, pair in SENTENCES.items():
        english, turkish = ({name for _, name, _, _ in Formatter().parse(text) if name} for text in pair)
        assert english == turkish, code


def test_a_journal_keeps_the_canonical_form_and_hides_the_label():
    journal = Journal("cave")
    opening = journal.roll("d20+5 adv stealth", bytes(32), "2027-01-04T20:15:03.250000Z", context="The troll")
    assert (opening["expression"], opening["context"]) == ("2d20kh1+5", "The troll, stealth")
    assert "stealth" not in journal.export()


def test_sheets_take_the_usual_wording():
    assert (Spell("Bolt", "d10").dice, Attack(3, "8D6", "8d6 + 3 fire")) == ("1d10", Attack(3, "8d6", "8d6+3"))
    foe = {"ref": "wolf", "name": "d4", "attacks": [{"bonus": 1, "damage": "d10 – 1", "rider": "1d6+0"}]}
    (wolf,) = msgspec.convert(with_sheet_dice({"foes": [foe]}), Sheets).foes
    assert (wolf.name, wolf.attacks[0].damage, wolf.attacks[0].rider) == ("d4", "1d10-1", "1d6+0")
    with pytest.raises(msgspec.ValidationError):  # A message has the one spelling.
        msgspec.convert({"foes": [foe]}, Sheets)
    with pytest.raises(ValueError, match=r"a sheet takes dice such as .* at `\$.heroes\[0\].weapon`"):
        with_sheet_dice({"heroes": [{"weapon": "4d6 drop lowest"}]})
    with pytest.raises(NotationError, match=r"Did you mean d8\?"):
        sheet_dice("8")
