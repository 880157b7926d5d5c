"""Takes the words that are no part of the dice, such as `fire` in `2d6 fire`, as the roll's label."""

import re
from difflib import get_close_matches

from .draft import Draft
from .errors import Unsupported
from .tokens import WORDS

_LETTER = r"(?:[^\W\d_]|[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff])"  # Or an emoji.
_SYMBOL = rf"(?:{WORDS}|uo|[abcdfgkmorstu])"
# A word is notation if it is one symbol, or several that lead on to a number or a bracket. DC15 is neither.
_NOTATION = rf"(?:{_SYMBOL}(?!{_LETTER}|['’])|df|(?!dc)(?>{_SYMBOL}+)[\d%(\[<>=])"
_WORD = rf"{_LETTER}(?:{_LETTER}|[\d_'’\u0300-\u036f]|-(?={_LETTER})(?!d[\d%f]))*[.:?!]*"
_NEXT_WORD = rf"(?!(?!dc)(?>{_SYMBOL}+)[\d%(\[<>=]){_WORD}|\d+(?:st|nd|rd|th)?\b(?!\s*d[\d%])[.:?]?|&"
_PLAIN_LABEL = re.compile(
    rf"(?:^|(?<=[\s,;]))(?!{_NOTATION})(?![^\[]*\])"  # Words that are still in brackets are notation.
    rf"(?P<label>{_WORD}(?:\s+(?:{_NEXT_WORD})|,\s*(?={_LETTER})(?:{_NEXT_WORD}))*)",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"(?:#|(?<=\s)//(?!\s*\d))(?P<label>[^\n]*)")
_BRACKETED = re.compile(
    rf"(?<!look)(?<!look )\[(?![^\]]*(?:die|all|any|total):)(?P<label>[^\[\]]*{_LETTER}[^\[\]]*)\]", re.IGNORECASE
)
_IN_PARENTHESES = re.compile(rf"(?<=\s)\((?={_LETTER}{{3}}[^()+\-*/]*\))(?P<words>[^()]*)\)")
_LAST_SEPARATOR = re.compile(r"[,.]\s*$")

# In a label, one of these more likely means a rule that was not understood, and the dice would be rolled without it.
_MISSPELT = ("advantage", "disadvantage", "highest", "lowest", "exploding", "reroll", "avantaj", "dezavantaj")
_RULE_WORDS = re.compile(
    r"keep|drop|discard|best|worst|re-?roll\w*|explod\w*|adv|dis|k[hl]|d[hl]|times|twice|half|halved|doubled?|plus"
    r"|minus|divided|x\d*|düşü[kğ]\w*|yükse[kğ]\w*|(?:dez)?avantaj\w*|kez|kere|defa|artı|eksi|yarısı",
    re.IGNORECASE,
)


def take_comments(draft: Draft) -> None:
    for match in reversed(list(_COMMENT.finditer(draft.text))):
        draft.take_label(match)


def take_bracketed(draft: Draft) -> None:
    for match in reversed(list(_BRACKETED.finditer(draft.text))):
        draft.take_label(match)
    for match in _IN_PARENTHESES.finditer(draft.text):
        for at in (match.start(), match.end() - 1):
            draft.put(at, at + 1, " ")


def take_words(draft: Draft) -> None:
    """Words where a number belongs, as in `d20 + strength - 1`, are an error and no label."""
    for match in reversed(list(_PLAIN_LABEL.finditer(draft.text))):
        before, after = draft.text[: match.start()].rstrip(), draft.text[match.end() :]
        _refuse_rules(draft, *match.span())
        begins = not before or before[-1] in ",;"
        if begins and (dash := re.match(r"\s+-\s", after)):
            draft.put(match.end(), match.end() + dash.end(), " ")
        elif before.endswith(tuple("+-*/^(<>=")) or (begins and after.lstrip().startswith("-")):
            raise Unsupported("expected_dice", draft.place_of(*match.span()))
        draft.take_label(match)
    draft.rewrite(_LAST_SEPARATOR, lambda match: "")


def _refuse_rules(draft: Draft, start: int, end: int) -> None:
    refusals = []
    for word in re.compile(r"[\w-]+").finditer(draft.text, start, end):
        close = get_close_matches(word[0].lower(), _MISSPELT, 1, 0.82) if len(word[0]) > 4 else []
        if close or _RULE_WORDS.fullmatch(word[0]):
            first, last = draft.place_of(*word.span())
            refusal = Unsupported("unknown_wording", (first, last), word=draft.typed[first:last])
            if close and close[0] != word[0].lower():
                refusal.suggestion = draft.typed[:first] + close[0] + draft.typed[last:]
                raise refusal
            refusals.append(refusal)
    if refusals:
        raise refusals[0]
