"""The settings of a backgammon table, and the presets that most players start from."""

from typing import Any, Literal

import msgspec

Variant = Literal["backgammon", "nackgammon", "hypergammon", "tavla"]

VARIANTS: tuple[Variant, ...] = ("backgammon", "nackgammon", "hypergammon", "tavla")
MAX_MATCH_LENGTH = 99
MAX_GAMES = 1000
MAX_CUBE = 4096
MONEY_GAMES = 10


class IllegalAction(Exception):
    """The rules forbid a play, a cube action or a resignation. The message tells the player why."""


class BackgammonRules(
    msgspec.Struct,
    frozen=True,
    kw_only=True,
    rename="camel",
    forbid_unknown_fields=True,
    tag_field="referee",
    tag="backgammon",
):
    """`variant` fixes only the starting position: every other rule is a setting of its own."""

    variant: Variant = "backgammon"
    match_length: int = 5  # 0 is a money session.
    games: int = 0  # The length of a money session.
    cube: bool = True
    cube_limit: int = 64
    crawford: bool = True
    triple: bool = True
    jacoby: bool = False
    beaver: bool = False
    opening_reroll: bool = False
    winner_starts: bool = False
    home_hit_and_run: bool = True
    forced_bearoff: bool = False

    def __post_init__(self) -> None:
        if self.variant not in VARIANTS:
            raise ValueError(f"the variant must be one of {', '.join(VARIANTS)}")
        if not 0 <= self.match_length <= MAX_MATCH_LENGTH:
            raise ValueError(f"a match has 1 to {MAX_MATCH_LENGTH} points, or 0 for a money session")
        if not 2 <= self.cube_limit <= MAX_CUBE or self.cube_limit.bit_count() != 1:
            raise ValueError(f"the cube limit must be a power of two from 2 to {MAX_CUBE}")
        if not self.cube and (self.crawford or self.jacoby or self.beaver):
            raise ValueError("the Crawford rule, the Jacoby rule and beavers need the cube")
        if self.match_length:
            if self.games:
                raise ValueError("only a money session has a fixed number of games")
            if self.jacoby or self.beaver:
                raise ValueError("the Jacoby rule and beavers belong to money sessions, not to matches")
        else:
            if not 1 <= self.games <= MAX_GAMES:
                raise ValueError(f"a money session has 1 to {MAX_GAMES} games")
            if self.crawford:
                raise ValueError("the Crawford rule belongs to matches, not to money sessions")


def preset(variant: Variant, length: int, **overrides: Any) -> BackgammonRules:
    """The usual rules of a variant for a match to `length` points, or for a money session if that is 0."""
    tavla = variant == "tavla"
    money = length == 0
    cube = overrides.get("cube", not tavla)
    usual = {
        "games": MONEY_GAMES if money else 0,
        "cube": cube,
        "crawford": cube and not money,
        "jacoby": cube and money,
        "beaver": cube and money,
        "triple": not tavla,
        "opening_reroll": tavla,
        "winner_starts": tavla,
    }
    return BackgammonRules(variant=variant, match_length=length, **(usual | overrides))
