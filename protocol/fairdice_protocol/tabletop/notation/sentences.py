"""All that is said about an expression, in English and Turkish, for the page, the command and the library alike."""

from typing import Literal

Language = Literal["en", "tr"]

_LEFT_OUT = {
    "custom_dice": ("custom dice, such as d{{name}}, are not supported", "d{{ad}} gibi özel zarlar desteklenmiyor"),
    "text_lists": ("text lists, such as L[a,b], are not supported", "L[a,b] gibi metin listeleri desteklenmiyor"),
    "quoted_text": ("quoted text is not supported", "tırnak içindeki metin desteklenmiyor"),
    "conditionals": ("conditionals, i[…]{{…}}, are not supported", "koşullar, yani i[…]{{…}}, desteklenmiyor"),
    "switches": ("switches, S[…]{{…}}, are not supported", "seçimler, yani S[…]{{…}}, desteklenmiyor"),
    "macros": ("macros, such as $attack, are not supported", "$attack gibi makrolar desteklenmiyor"),
}
_ERRORS = {
    "expected_dice": ("expected dice, such as 2d6, or a number", "burada 2d6 gibi bir zar ya da bir sayı olmalı"),
    "expected_sides": ("expected the number of sides", "burada zarın yüz sayısı olmalı"),
    "expected_number": ("expected a number", "burada bir sayı olmalı"),
    "expected_test": ("expected a number or a comparison", "burada bir sayı ya da karşılaştırma olmalı"),
    "expected_symbol": ("expected '{symbol}'", "burada '{symbol}' olmalı"),
    "expected_operator": ("expected +, -, a modifier or the end", "burada +, - ya da bir zar kuralı olmalı"),
    "letter_for_digit": ("that is the letter O, not a zero", "bu sıfır değil, O harfi"),
    "unknown_wording": (
        "'{word}' is not understood here. If it is part of a label, put the label after #",
        "'{word}' burada anlaşılamadı. Etiketin parçasıysa etiketi # işaretinden sonra yazın",
    ),
    "too_long": ("an expression has at most {most} characters", "bir ifade en çok {most} karakter olabilir"),
    "too_deep": (
        "parentheses and minus signs nest at most {most} deep",
        "parantezler ve eksi işaretleri en çok {most} kat iç içe olabilir",
    ),
    "too_many_instructions": ("there are at most {most} instructions", "bir atışta en çok {most} sonuç olabilir"),
    "too_many_dice": ("an expression rolls at most {most} dice", "bir atışta en çok {most} zar olabilir"),
    "too_many_rerolls": ("it needs more than {most} rerolls", "yeniden atış sayısı {most} sınırını aşıyor"),
    "too_many_explosions": ("it needs more than {most} explosions", "patlama sayısı {most} sınırını aşıyor"),
    "too_much_work": ("it judges too many dice over again", "çok fazla zar yeniden değerlendiriliyor"),
    "number_too_large": ("a number is at most {most:,}", "bir sayı en çok {most} olabilir"),
    "bad_sides": ("a die has 1 to 1000 sides", "bir zarın 1 ile 1000 arasında yüzü olur"),
    "bad_fudge": ("Fudge dice are dF, dF.1 or dF.2", "Fudge zarları dF, dF.1 ya da dF.2 diye yazılır"),
    "no_dice": ("a set has at least one die", "en az bir zar atılmalı"),
    "modifier_twice": ("these dice already have a modifier of that kind", "bu zarlarda bu türden bir kural zaten var"),
    "edge_needs_one": ("advantage and disadvantage apply to one die", "avantaj ve dezavantaj tek zara uygulanır"),
    "bad_selection": (
        "a selection names at least one die, no more than there are, and leaves one",
        "en az bir zar seçilmeli, olandan fazlası seçilemez ve en az bir zar kalmalı",
    ),
    "endless_reroll": ("every face would be rerolled", "her yüz yeniden atılırdı"),
    "endless_explosion": (
        "an explosion needs a face that stops it, or a cap of at least 1",
        "patlamayı durduran bir yüz ya da en az 1 olan bir sınır gerekir",
    ),
    "failure_alone": (
        "failures are counted only beside successes, die by die",
        "başarısızlıklar ancak zar zar sayılan başarılarla birlikte sayılır",
    ),
    "bounds_crossed": ("the lower bound is above the upper bound", "alt sınır üst sınırdan büyük"),
    "range_backwards": ("a range goes from low to high", "aralık küçükten büyüğe yazılır"),
    "counted_twice": (
        "a set counts only one of successes, matching dice and groups",
        "başarılar, eş zarlar ve gruplardan yalnız biri sayılabilir",
    ),
    "empty_group": ("a group's size or sum is at least 1", "bir grubun boyu ya da toplamı en az 1 olur"),
    "alike_needs_two": ("it takes two dice to be all alike", "hepsinin aynı gelmesi için en az iki zar gerekir"),
    "too_few_faces": ("there are too few faces for all the dice to differ", "zarların hepsine yetecek farklı yüz yok"),
    "not_rolled": (
        "only dice that are rolled here can reroll or explode",
        "bu değerler yeniden atılamaz",
    ),
    "transform_scope": ("a transformation judges each die by itself", "dönüşüm her zara tek tek uygulanır"),
    "bad_look": ("a look is written like look[2:accent,muted]", "görünüm look[2:accent,muted] gibi yazılır"),
    "one_argument": ("{function} takes one value", "{function} tek değer alır"),
    "several_arguments": ("{function} takes two or more values", "{function} en az iki değer alır"),
    "repeat_arguments": ("repeat takes the dice and how many times", "repeat, zarları ve tekrar sayısını alır"),
    "bad_repetitions": ("an expression repeats 1 to {most} times", "bir ifade 1 ile {most} kez tekrarlanabilir"),
    "list_as_number": ("repeat gives a list, which is not a number", "repeat sayı değil, liste verir"),
    "no_dice_before": ("no dice come before '@'", "'@' işaretinden önce zar yok"),
    "not_earlier": ("that instruction does not come earlier", "bu numaralı sonuç daha önce gelmiyor"),
    "dice_taken": ("that instruction's dice are already taken", "bu sonucun zarları zaten alındı"),
    "no_such_item": ("that result has no such item", "bu sonuçta böyle bir öğe yok"),
    "zero_divisor": ("it divides by zero", "sıfıra bölüyor"),
    "overflow": ("a value does not fit in 64 bits", "bir değer 64 bite sığmıyor"),
    "bad_rounding": ("the rounding is one of {names}", "yuvarlama şunlardan biri olmalı: {names}"),
    "other_faces": ("these are not the faces of that roll", "bunlar o atışın yüzleri değil"),
    "not_for_sheets": (
        "a sheet takes dice such as 2d6+3: up to 20, of 2 to 100 sides",
        "karakter kâğıdına 2d6+3 gibi zarlar yazılır: 2 ile 100 yüzlü, en çok 20 zar",
    ),
}
# By a modifier's symbol.
_MEANINGS = {
    "r": ("reroll on {test}, as often as needed", "{test} geldikçe yeniden at"),
    "ro": ("reroll once on {test}", "{test} gelirse bir kez yeniden at"),
    "u": ("reroll until all the dice differ", "zarların hepsi farklı olana dek yeniden at"),
    "uo": ("reroll a repeated face once", "tekrar eden yüzü bir kez yeniden at"),
    "!": ("roll another die on {test}", "{test} geldikçe bir zar daha at"),
    "!!": ("roll again and add it to the die on {test}", "{test} geldikçe yeniden atıp aynı zara ekle"),
    "!p": ("roll another die, less 1, on {test}", "{test} geldikçe bir zar daha at, 1 eksik say"),
    "!!p": ("roll again and add it, less 1, on {test}", "{test} geldikçe yeniden atıp 1 eksiğini ekle"),
    "t": ("roll as many again while all are alike", "hepsi aynı geldikçe bir o kadar daha at"),
    "min": ("count each die as at least {number}", "her zarı en az {number} say"),
    "max": ("count each die as at most {number}", "her zarı en çok {number} say"),
    "t[": ("give matching dice another value", "uyan zarlara başka bir değer ver"),
    "f[": ("keep only the dice that show {test}", "yalnız {test} gelen zarları tut"),
    "kh": ("keep the highest {number}", "en yüksek {number} zarı tut"),
    "kl": ("keep the lowest {number}", "en düşük {number} zarı tut"),
    "dh": ("drop the highest {number}", "en yüksek {number} zarı çıkar"),
    "dl": ("drop the lowest {number}", "en düşük {number} zarı çıkar"),
    "c[": ("count the dice that show {test}", "{test} gelen zarları say"),
    "f": ("take one away for each {test}", "{test} gelen her zar için bir eksilt"),
    "o": ("count the sets of {number} or more matching dice", "en az {number} eş zardan oluşan takımları say"),
    "g": ("count the groups that add up to {number} or more", "toplamı en az {number} olan grupları say"),
    "cs": ("mark {test} as a critical success", "{test} gelirse kritik başarı diye işaretle"),
    "cf": ("mark {test} as a critical failure", "{test} gelirse kritik başarısızlık diye işaretle"),
    "look": ("tag the dice for display", "zarları görünüm için etiketle"),
    "sa": ("sort from low to high", "küçükten büyüğe sırala"),
    "sd": ("sort from high to low", "büyükten küçüğe sırala"),
    "together": ("judge the dice together by {test}", "zarları {test} koşuluyla birlikte değerlendir"),
    "capped": ("{meaning} (limit for each die: {cap})", "{meaning} (her zar için sınır: {cap})"),
    "or_more": ("{number} or more", "{number} ya da üstü"),
    "or_less": ("{number} or less", "{number} ya da altı"),
    "from_to": ("{low} to {high}", "{low} ile {high} arası"),
    "highest_face": ("the highest face", "en yüksek yüz"),
    "lowest_face": ("the lowest face", "en düşük yüz"),
}
_NOTES = {
    "strict_comparison": (
        "Here {sign}{number} leaves {number} out, as in Foundry. In Roll20 it includes {number}.",
        "Burada {sign}{number}, Foundry'deki gibi {number} değerini kapsamaz. Roll20'de kapsar.",
    ),
    "mark_only": (
        "Here cs only marks dice, and the result is their sum, as in Roll20. In Foundry it counts successes.",
        "Burada cs, Roll20'deki gibi zarları yalnız işaretler; sonuç toplamdır. Foundry'de başarıları sayar.",
    ),
    "repeated_reroll": (
        "Here r rerolls again and again, as in Roll20. In Foundry it rerolls once, which is ro here.",
        "Burada r, Roll20'deki gibi tekrar tekrar atar. Foundry'de bir kez atar; onun karşılığı burada ro.",
    ),
    "edge_on_last": (
        "Here {word} applies to the die just before it, not to the d20.",
        "Burada {word}, d20'ye değil hemen önündeki zara uygulanır.",
    ),
    "rolls_nothing": ("This rolls no dice.", "Bu ifade hiç zar atmaz."),
}
SENTENCES = _LEFT_OUT | _ERRORS | _MEANINGS | _NOTES


def say(code: str, language: str = "en", /, **facts: object) -> str:
    return SENTENCES[code][language == "tr"].format(**facts)


def is_left_out(code: str) -> bool:
    """Whether the code names a part of tilttek's language that this package does not roll."""
    return code in _LEFT_OUT
