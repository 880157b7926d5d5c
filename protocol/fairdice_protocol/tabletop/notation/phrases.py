"""Turns phrases such as "drop lowest" and "with advantage" into notation."""

import re
from collections.abc import Callable

from .draft import Draft, Match

DIE = re.compile(r"(?<![a-z\d])(?P<count>\d*)\s*d(?P<sides>\d+|%|f(?:\.\d)?|\[[-\d.]+\])", re.IGNORECASE)

_NUMBERS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "bir": 1, "iki": 2, "üç": 3}
_NUMBER = rf"(?:[0-9]+|{'|'.join(_NUMBERS)})"
_TIMES = r"(?:times|kez|kere|defa)\b"
_NOT_A_COUNT = rf"\b(?!\s*(?:d[\d%]|{_TIMES}))"  # In "drop lowest 6 times", the 6 is not how many to drop.
_HIGH, _LOW = "highest|higher|high|best|top", "lowest|lower|low|worst|bottom"


def _phrase(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?:,\s*)?(?<![^\W\d])(?:(?:and|with|at|then)\s+)?(?:{pattern})(?![\w'’])", re.IGNORECASE)


def _number(word: str | None) -> int:
    return int(word) if word and word.isdigit() else _NUMBERS.get((word or "").replace("İ", "i").lower(), 1)


def _selection(match: Match) -> str:
    found = match.groupdict()
    keeps = not found.get("drop")
    is_high = not found.get("low") if found.get("low") or found.get("high") else keeps
    return f"{'k' if keeps else 'd'}{'h' if is_high else 'l'}{_number(found.get('before') or found.get('after'))}"


def _reroll(match: Match) -> str:
    return f"{'ro' if match['once'] else 'r'}{'<=2' if match['twos'] else match['face'] or 1}"


_VERB = r"(?:keep(?:ing)?|tak(?:e|ing)|(?P<drop>drop(?:ping)?|discard(?:ing)?|remov(?:e|ing)))\s+(?:the\s+)?"
_AFTER = rf"(?P<after>{_NUMBER}){_NOT_A_COUNT}"
_NOUN = r"(?:\s+(?:die|dice|rolls?))?"
_MODIFIERS: dict[re.Pattern[str], Callable[[Match], str]] = {
    _phrase(
        rf"{_VERB}(?:(?P<before>{_NUMBER})\s+)?(?:(?P<high>{_HIGH})|(?P<low>{_LOW}))(?:\s*{_AFTER})?{_NOUN}"
    ): _selection,
    _phrase(rf"(?:{_VERB}|best\s+){_AFTER}{_NOUN}"): _selection,
    _phrase(
        r"en\s+(?:(?P<high>yükse|büyü)|(?P<low>düşü|küçü))[kğ]\w*\s+"
        rf"(?:(?P<before>{_NUMBER})(?:['’]\w+)?\s+)?(?:zar\w*\s+)?(?:tut|al|(?P<drop>at|çıkar))"
    ): _selection,
    _phrase(
        r"re-?roll(?:ing)?\s+(?:(?P<twos>(?:1['’]?s?|ones)\s+(?:and|or|&)\s+(?:2['’]?s?|twos))"
        r"|ones|(?P<face>[0-9]+)(?:['’]?s)?)(?P<once>\s+once)?"
    ): _reroll,
    _phrase(r"explod(?:es?|ing)(?:\s+on\s+(?P<face>[0-9]+)(?:['’]?s)?)?"): lambda match: f"!{match['face'] or ''}",
}
_EDGE = _phrase(
    r"(?<!\bno )(?<!\bnot )(?<!without )(?:adv(?:antage)?|avantaj(?:l[ıa])?"
    r"|(?P<dis>dis(?:adv(?:antage)?)?|dezavantaj(?:l[ıa])?))"
)
_SIGN = re.compile(r"(?<![^\W\d])(?:(?P<plus>plus|artı)|minus|eksi)\s+(?=d?\d)", re.IGNORECASE)
_BARE_SELECTION = re.compile(r"(?<=[\d%\s}\]])[kd][hl](?!\w|\s*\d)|(?<=\d)k(?!\w|\s*\d)", re.IGNORECASE)
REPEATS_FIRST = re.compile(r"^\s*(?P<times>[0-9]+)#(?=\d*d[\d%])", re.IGNORECASE)
REPEATS_IN_WORDS = re.compile(
    rf"(?:,\s*|^\s*|(?<=[\w%)\]}}!])\s+)(?P<times>{_NUMBER})\s+{_TIMES}(?!\s*d?\d)", re.IGNORECASE
)
_OPERATOR = re.compile(r"[-+*/^),;]")
_COMPARISON = re.compile(r"(?:\s*[<>=]+-?\d+)?")


def take_repetitions(draft: Draft, pattern: re.Pattern[str]) -> int | None:
    """How many times the whole is to be rolled, if the text says: `6#4d6`, or `4d6 six times`."""
    if match := pattern.search(draft.text):
        draft.put(*match.span(), " ")
    return match and _number(match["times"])


def rewrite_phrases(draft: Draft) -> None:
    draft.rewrite(_SIGN, lambda match: "+" if match["plus"] else "-")
    draft.rewrite(_BARE_SELECTION, lambda match: f"{match[0]}1")
    for pattern, notation_of in _MODIFIERS.items():
        while match := pattern.search(draft.text):
            if not _attach(draft, match, notation_of(match), _dice_before(draft, match)[-1:]):
                break
    for edge in reversed(range(len(_EDGE.findall(draft.text)))):  # Each may move text, so each is looked for afresh.
        for match in list(_EDGE.finditer(draft.text))[edge : edge + 1]:
            _attach_edge(draft, match)


def _attach_edge(draft: Draft, match: Match) -> None:
    """Advantage belongs to the d20, wherever it is said."""
    before = _dice_before(draft, match)
    is_glued = bool(before) and not re.search(r"[\s+\-*/]", draft.text[before[-1].end() : match.end()])
    candidates = before[::-1] or list(DIE.finditer(draft.text))
    dice = candidates[:1] if is_glued else [die for die in candidates if die["sides"] == "20"][:1] or candidates[:1]
    if dice and dice[0]["count"] == "2":
        _attach(draft, match, "kl1" if match["dis"] else "kh1", dice)
    elif not is_glued:
        _attach(draft, match, "dis" if match["dis"] else "adv", dice)
    else:
        draft.put(*match.span(), "dis" if match["dis"] else "adv")


def _dice_before(draft: Draft, match: Match) -> list[Match]:
    return list(DIE.finditer(draft.text, 0, match.start()))


def _attach(draft: Draft, match: Match, notation: str, dice: list[Match]) -> bool:
    """Gives the modifier to those dice. With none, or after a group, it stays where it was said."""
    follows_a_set = draft.text[: match.start()].rstrip().endswith(("}", "]"))
    die = next(iter(dice), None) or DIE.search(draft.text)
    if die is None and not follows_a_set:
        return False
    place = draft.place_of(*match.span())
    if die is None or follows_a_set or (dice and die.end() <= match.start() and not _has_operator(draft, die, match)):
        draft.put(*match.span(), f" {notation} ")
        return True
    draft.put(*match.span(), " " * len(match[0]))
    # After a success's comparison, which an explosion would otherwise take for its own test.
    at = _COMPARISON.match(draft.text, die.end()).end()  # type: ignore[union-attr]  # It can match nothing.
    draft.put(at, at, notation, place)
    return True


def _has_operator(draft: Draft, die: Match, match: Match) -> bool:
    return _OPERATOR.search(draft.text, die.end(), match.start()) is not None
