"""The rules of a match, to and from the `; [Name "value"]` lines at the top of its file."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..rules import MAX_CUBE, MAX_GAMES, BackgammonRules, Variant, preset
from .errors import UnreadableMat

# GNU Backgammon knows the first three, by these exact spellings.
_VARIATIONS: dict[Variant, str] = {
    "backgammon": "Backgammon",
    "nackgammon": "NackGammon",
    "hypergammon": "HyperGammon (3)",
    "tavla": "Tavla",
}
_VARIANTS = {text.lower(): variant for variant, text in _VARIATIONS.items()} | {name: name for name in _VARIATIONS}
_COMMON_SWITCHES = {"Crawford": "crawford", "Jacoby": "jacoby", "Beaver": "beaver"}
_OUR_SWITCHES = {
    "Cube": "cube",
    "Triple": "triple",
    "OpeningReroll": "opening_reroll",
    "WinnerStarts": "winner_starts",
    "HomeHitAndRun": "home_hit_and_run",
    "ForcedBearoff": "forced_bearoff",
}
_STATES = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}


class Tag(NamedTuple):
    line: int
    value: str


def tags_for(rules: BackgammonRules) -> dict[str, str]:
    usual = preset(rules.variant, rules.match_length)
    unusual = {name: field for name, field in _OUR_SWITCHES.items() if getattr(rules, field) != getattr(usual, field)}
    switches = {name: "On" if getattr(rules, field) else "Off" for name, field in (_COMMON_SWITCHES | unusual).items()}
    return {"Variation": _VARIATIONS[rules.variant], **switches, "CubeLimit": str(rules.cube_limit)}


def no_score_tag(game: int) -> str:
    """The format cannot end a game without a winner, and GNU Backgammon warns of a comment inside a game."""
    return f"NoScore {game}"


def last_turn_tag(game: int, seat: int) -> str:
    """Holds a final turn that would make GNU Backgammon score the game by rules other than the table's."""
    return f"LastTurn {game} Player {seat + 1}"


def rules_from(tags: Mapping[str, Tag], length: int) -> BackgammonRules:
    """`tags` are keyed in lower case. Without its tag, the Jacoby rule is off and the cube has no practical limit."""
    variation = tags.get("variation", Tag(0, "backgammon"))
    variant = _VARIANTS.get(variation.value.lower())
    if variant is None:
        known = ", ".join(_VARIATIONS.values())
        raise UnreadableMat(variation.line, f"the variation {variation.value[:40]!r} is not one of {known}")
    settings: dict[str, Any] = {"jacoby": False, "cube_limit": MAX_CUBE, "games": 0 if length else MAX_GAMES}
    for name, field in (_COMMON_SWITCHES | _OUR_SWITCHES).items():
        if tag := tags.get(name.lower()):
            if tag.value.lower() not in _STATES:
                raise UnreadableMat(tag.line, f'the {name} tag must be "On" or "Off"')
            settings[field] = _STATES[tag.value.lower()]
    if (tag := tags.get("cubelimit")) and re.fullmatch("[0-9]{1,9}", tag.value) and int(tag.value) >= 2:
        settings["cube_limit"] = min(1 << int(tag.value).bit_length() - 1, MAX_CUBE)
    # Sites write every tag, also those that mean nothing in this kind of match.
    cube = settings.get("cube", preset(variant, length).cube)
    for field, applies in (("crawford", length), ("jacoby", not length), ("beaver", not length)):
        if not (cube and applies):
            settings[field] = False
    return preset(variant, length, **settings)
