"""What an expression does, in words, and where other dice rollers would do something else with it."""

from .conditions import Between, Comparison, plain
from .sentences import say
from .syntax import EACH_DIE, Dice, Modifier, Pool


def meanings_of(pool: Pool, language: str = "en") -> list[str]:
    """A line for each set of dice that has modifiers, such as `4d6: drop the lowest 1`."""
    lines = []
    for dice in pool.sets:
        if given := dice.modifiers.given:
            head = str(dice).removesuffix(dice.modifiers.notation)
            lines.append(f"{head}: {'; '.join(_meaning(modifier, language) for modifier in given)}")
    return list(dict.fromkeys(lines))


def notes_on(pool: Pool, language: str = "en") -> list[str]:
    notes = [] if pool.sets else [say("rolls_nothing", language)]
    for dice in pool.sets:
        modifiers = dice.modifiers
        if modifiers.high_mark and not modifiers.success and isinstance(dice, Dice) and dice.count != 1:
            notes.append(say("mark_only", language))
        if modifiers.reroll and modifiers.reroll.symbol == "r":
            notes.append(say("repeated_reroll", language))
        for test in (plain(modifier.test) for modifier in modifiers.given):
            if test and test.sign in ("<", ">"):
                notes.append(say("strict_comparison", language, sign=test.sign, number=test.value))
    return list(dict.fromkeys(notes))


def _meaning(modifier: Modifier, language: str) -> str:
    if modifier.scope not in EACH_DIE:
        return say("together", language, test=f"[{modifier.condition}]")
    meaning = say(modifier.symbol, language, test=_faces(modifier, language), number=modifier.number)
    if modifier.symbol == "o" and modifier.test:
        return f"{meaning} ({_faces(modifier, language)})"
    return meaning if modifier.cap is None else say("capped", language, meaning=meaning, cap=modifier.cap)


def _faces(modifier: Modifier, language: str) -> str:
    """Without `<` and `>`, which is where dice rollers differ."""
    match modifier.test:
        case None:
            return say("lowest_face" if modifier.symbol == "cf" else "highest_face", language)
        case Comparison("=", value):
            return str(value)
        case Comparison(">" | ">=" as sign, value):
            return say("or_more", language, number=value + (sign == ">"))
        case Comparison("<" | "<=" as sign, value):
            return say("or_less", language, number=value - (sign == "<"))
        case Between(low, high):
            return say("from_to", language, low=low, high=high)
    return f"[{modifier.test}]"
