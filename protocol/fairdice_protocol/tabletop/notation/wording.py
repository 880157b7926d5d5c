"""Understands dice as people type them. It is input only: what is rolled and logged is the canonical form."""

import re
from contextlib import suppress
from typing import NamedTuple

from .draft import Draft
from .errors import Invalid, NotationError, Unsupported
from .labels import take_bracketed, take_comments, take_words
from .limits import MAX_TYPED
from .meanings import meanings_of, notes_on
from .parsing import parse
from .phrases import REPEATS_FIRST, REPEATS_IN_WORDS, rewrite_phrases, take_repetitions
from .sentences import is_left_out, say
from .syntax import Pool

# What phones and documents put in place of ASCII.
_LOOKALIKES = {
    **dict.fromkeys("‐‑‒–—―−﹣", "-"),
    **dict.fromkeys("\u00a0\u2002\u2003\u2007\u2009\u200a\u202f\u3000`", " "),
    **dict.fromkeys("\u200b\u200e\u200f\u2060\ufeff", ""),
    **{chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)},
    "×": "*", "÷": "/", "≥": ">=", "≤": "<=", "≠": "!=",
}  # fmt: skip
_LOOKALIKE = re.compile(f"[{''.join(_LOOKALIKES)}]")
# Not /gmroll and its kin, which ask for a secrecy that an open roll would not give.
_COMMAND = re.compile(r"(?:^\s*|(?<=\[\[))(?:[/!]r(?:oll)?|roll(?:\s+an?(?=\s))?)(?=[\s\d]|d\d)", re.IGNORECASE)
_INLINE = re.compile(r"\[\[(?:[^\[\]]|\[[^\[\]]*\])*\]\]")
# `o` counts matching dice, but nobody looks for matches in one die, or among d1s and d2s.
_LETTER_O = re.compile(r"(?:d[12]o{1,2}|(?<!\d)1?d10o)(?![\w\[])", re.IGNORECASE)
_EDGE_ON_LAST = re.compile(r"(?P<d20>\b1?d20)(?P<rest>\s*[-+].*d\d+)\s+(?P<word>adv|dis)\s*$", re.IGNORECASE)
_BARE_SIDES = re.compile(r"\s*(?=(?:[23468]|10|12|20|100)\s*(?:[-+]\s*\d+\s*)?$)")
_REPAIRS = [
    (re.compile(pattern, re.IGNORECASE), repaired)
    for pattern, repaired in (
        (r"(?<=d\d)oo\b|(?<=d\d0)oo\b", "00"),
        (r"(?<=\d)o\b", "0"),
        (r"(?<![a-z])[li](?=d\d)|(?<=d)[li](?=\d)", "1"),
        (r"(?<![\w])(\d*)[sfcezw](?=\d)", r"\1d"),  # The keys around D, and its Turkish and German counterparts.
        (r"\b(\d+)d\b", r"d\1"),
        (r"dd(?=\d)", "d"),
        (r"(?<=\d)\s*x\s*(?=\d)", "*"),
        (r"(?<=\d)x\b", "!"),
        (r"(?<=\d)(?=[^\W\d]{3})", " "),
        (r"(?<=\d)\s+(?=\d*d?\d)", " + "),
        (r"\s*[-+*/(]\s*$", ""),
        (r"$", ")"),
    )
]


class Understood(NamedTuple):
    """`expression` is the canonical form, and `label` the words that were no part of the dice."""

    expression: str
    label: str | None
    typed: str
    pool: Pool

    @property
    def suggestion(self) -> str | None:
        """Another text that was more likely meant."""
        if bare := _BARE_SIDES.match(self.typed):
            text = f"d{self.typed[bare.end() :]}"
        elif edge := self._edge_on_last:
            text = f"{self.typed[: edge.start()]}{edge['d20']}{edge['word']}{edge['rest']}"
        else:
            return None
        return text if _rolls_dice(text) else None

    def meanings(self, language: str = "en") -> list[str]:
        """What the modifiers do, in words."""
        return meanings_of(self.pool, language)

    def notes(self, language: str = "en") -> list[str]:
        """Warnings that it may not mean what its writer expects."""
        edge = self._edge_on_last
        return notes_on(self.pool, language) + ([say("edge_on_last", language, word=edge["word"])] if edge else [])

    def context(self, given: str | None) -> str | None:
        """The label, after a context that was given apart from it."""
        return f"{given}, {self.label}" if given and self.label else self.label or given

    @property
    def _edge_on_last(self) -> re.Match[str] | None:
        """`d20+1d4 adv` is notation already, in which the advantage is the d4's."""
        edge = _EDGE_ON_LAST.search(self.typed)
        return edge if edge and not edge["rest"].endswith("d20") and _core(self.typed) else None


def understand(typed: str) -> Understood:
    """Raises `NotationError`, whose `span` is a place in `typed`, and which may have a `suggestion`."""
    if len(typed) > MAX_TYPED:
        raise Invalid("too_long", most=MAX_TYPED)
    try:
        return _understand(typed)
    except NotationError as error:
        repairs = (pattern.sub(repaired, typed) for pattern, repaired in _REPAIRS)
        worth_repairing = isinstance(error, Unsupported) and not is_left_out(error.code)
        candidates = [error.suggestion] if error.suggestion else repairs if worth_repairing else ()
        error.suggestion = next((text for text in candidates if text != typed and _rolls_dice(text)), None)
        raise


def _understand(typed: str) -> Understood:
    pool, label = _core(typed), None  # No wording may change what the core notation means.
    if pool is None:
        draft = Draft(typed)
        pool, label = _from_words(draft), draft.label
    expression = str(pool)
    return Understood(expression, label, typed, parse(expression))  # The canonical form can be past the length limit.


def _core(text: str) -> Pool | None:
    with suppress(NotationError):
        pool = parse(text, portable=True)
        return pool if pool.is_core else None
    return None


def _rolls_dice(text: str) -> bool:
    with suppress(NotationError):
        return len(text) <= MAX_TYPED and bool(_understand(text).pool.sets)
    return False


def _from_words(draft: Draft) -> Pool:
    draft.rewrite(_LOOKALIKE, lambda match: _LOOKALIKES[match[0]])
    draft.rewrite(_COMMAND, lambda match: " ")
    times = take_repetitions(draft, REPEATS_FIRST)
    take_comments(draft)
    for inline in _INLINE.finditer(draft.text):
        draft.put(inline.start(), inline.start() + 2, " (")
        draft.put(inline.end() - 2, inline.end(), ") ")
    _refuse_left_out(draft)
    take_bracketed(draft)
    if slip := _LETTER_O.search(draft.text):
        raise Unsupported("letter_for_digit", draft.place_of(slip.end() - 1, slip.end()))
    times = take_repetitions(draft, REPEATS_IN_WORDS) if times is None else times
    rewrite_phrases(draft)
    take_words(draft)
    if times is not None:
        whole, end = (0, len(draft.typed)), len(draft.text)
        draft.put(end, end, f", {times})", whole)
        draft.put(0, 0, "repeat(", whole)
    return _parse(draft)


def _refuse_left_out(draft: Draft) -> None:
    """Before its words can be taken for a label."""
    try:
        _parse(draft)
    except NotationError as error:
        if is_left_out(error.code):
            raise


def _parse(draft: Draft) -> Pool:
    draft.rewrite(re.compile(r"\s{2,}"), lambda match: " ")
    try:
        return parse(draft.text, portable=True)
    except NotationError as error:
        error.span = error.span and draft.place_of(*error.span)
        raise
