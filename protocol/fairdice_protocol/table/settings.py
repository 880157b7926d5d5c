"""What two seats agree on before they sit down. Every seal binds all of it."""

import json
from hashlib import sha256
from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, Meta, UnsetType
from msgspec.structs import force_setattr

from ..backgammon.rules import BackgammonRules
from ..dice.canonical import canonical_json
from ..dice.proof import Scheme
from ..dice.rolls import MAX_ROLLS
from ..dice.sides import TWO_D6, Sides, sides_of
from ..log.wire import DiceList, Struct, encode, pattern

RULES_VERSION = "fairdice/1"
MAX_APP_BYTES = 16 * 1024
DEFAULT_CHAIN_LENGTH = 1024

SECOND = 1000
MINUTE = 60 * SECOND
WEEK = 7 * 24 * 60 * MINUTE

Games = Annotated[int, Meta(ge=1, le=1000)]


class DiceRules(Struct, frozen=True, kw_only=True, tag_field="referee", tag="dice"):
    """No referee: the application keeps its own rules. The last four settings are left out at their defaults.

    `dice` is "any", or the most that one roll may hold and what it gets if it names none. By default, exactly 2d6.
    """

    turns: Literal["alternate", "either", "host", "held"] = "alternate"
    games: Games = 1
    dice: DiceList | str | UnsetType = UNSET
    moves: bool | UnsetType = UNSET
    results: bool | UnsetType = UNSET
    private: bool | UnsetType = UNSET

    def __post_init__(self) -> None:
        if self.dice is not UNSET and self.dice != "any":
            force_setattr(self, "dice", sides_of(self.dice))
        for flag in ("moves", "results", "private"):
            if getattr(self, flag) is False:
                force_setattr(self, flag, UNSET)
        if self.private and self.turns == "host":
            raise ValueError("a host's rolls belong to no seat, so they cannot be private")

    @property
    def usual_dice(self) -> Sides:
        return self.dice if isinstance(self.dice, tuple) else TWO_D6


class PluginRules(Struct, frozen=True, kw_only=True, tag_field="referee", tag="plugin"):
    """The referee that a package adds under this name. `options` are that referee's own settings."""

    name: Annotated[str, pattern("^[a-z][a-z0-9_-]*$(?!\\n)", "a lower-case name"), Meta(max_length=40)]
    version: Annotated[int, Meta(ge=1, le=1_000_000)] = 1
    games: Games = 1
    options: Any = None

    def __post_init__(self) -> None:
        force_setattr(self, "options", _sealable(self.options, "the referee's options", depth=2))


Rules = DiceRules | BackgammonRules | PluginRules


class Timing(Struct, frozen=True, kw_only=True):
    """A seat has `delayMs` afresh on each turn, then draws on `reserveMs`, which lasts the whole table."""

    delay_ms: Annotated[int, Meta(ge=1, le=WEEK)] = 10 * MINUTE
    reserve_ms: Annotated[int, Meta(ge=0, le=WEEK)] = 0
    join_ms: Annotated[int, Meta(ge=1, le=WEEK)] = 60 * MINUTE


class Settings(Struct, frozen=True, kw_only=True):
    """A `timing` of null and a `maxRolls` of 0 ask for the defaults, which depend on the rules and the scheme."""

    rules: Rules = DiceRules()
    scheme: Scheme = "sealed"
    timing: Timing | None = None
    max_rolls: Annotated[int, Meta(ge=0, le=MAX_ROLLS)] = 0
    app: Any = None

    def __post_init__(self) -> None:
        if not isinstance(self.rules, Rules):
            raise ValueError("the rules must be DiceRules(...), PluginRules(...) or preset(variant, length)")
        if isinstance(self.rules, DiceRules) and self.rules.turns == "host" and self.scheme != "sealed":
            raise ValueError("a host can roll only sealed dice")
        if isinstance(self.rules, DiceRules) and self.rules.private and self.scheme != "sealed":
            raise ValueError("private dice need the sealed scheme: anyone can work out a blind roll from its links")
        force_setattr(self, "timing", self.timing or default_timing(self.rules))
        if not self.max_rolls:
            force_setattr(self, "max_rolls", MAX_ROLLS if self.scheme == "sealed" else DEFAULT_CHAIN_LENGTH)
        if not isinstance(self.rules, DiceRules) and self.max_rolls < DEFAULT_CHAIN_LENGTH:
            # A game that reaches the limit is not scored, so a low one would let the loser play for it.
            raise ValueError(f"a refereed game needs a maxRolls of at least {DEFAULT_CHAIN_LENGTH}")
        force_setattr(self, "app", _sealable(self.app, "the application's settings", depth=1))

    def canonical(self) -> bytes:
        """Compare these rather than the objects, for which `true` equals 1."""
        return canonical_json(msgspec.to_builtins(self))

    def digest(self) -> str:
        return sha256(self.canonical()).hexdigest()

    def for_game(self, house_key: str, table_id: str, game: int, score: tuple[int, int]) -> dict[str, Any]:
        """The value that one game's seal binds, and that its proof shows."""
        place = {"houseKey": house_key, "tableId": table_id, "game": game, "score": list(score)}
        return {"rulesVersion": RULES_VERSION, **msgspec.json.decode(encode(self)), **place}


def default_timing(rules: Rules) -> Timing:
    if not isinstance(rules, BackgammonRules):
        return Timing()
    return Timing(delay_ms=12 * SECOND, reserve_ms=2 * MINUTE * (rules.match_length or rules.games))


def _sealable(value: object, what: str, depth: int) -> Any:
    """The value as it is sealed, `depth` levels below the root."""
    text = canonical_json(value, depth)
    if len(text) > MAX_APP_BYTES:
        raise ValueError(f"{what} are over 16 KiB")
    return json.loads(text)
