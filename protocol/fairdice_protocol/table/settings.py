"""What two seats agree on before they sit down. Every seal binds all of it."""

import json
from hashlib import sha256
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta
from msgspec.structs import force_setattr

from ..backgammon.rules import BackgammonRules
from ..dice.canonical import canonical_json
from ..dice.proof import Scheme
from ..dice.rolls import MAX_ROLLS
from ..log.wire import Struct

RULES_VERSION = "fairdice/1"
MAX_APP_BYTES = 16 * 1024
DEFAULT_CHAIN_LENGTH = 1024

SECOND = 1000
MINUTE = 60 * SECOND
WEEK = 7 * 24 * 60 * MINUTE


class DiceRules(Struct, frozen=True, kw_only=True, tag_field="referee", tag="dice"):
    """No referee: the application keeps its own rules and only takes dice."""

    turns: Literal["alternate", "either", "host"] = "alternate"
    games: Annotated[int, Meta(ge=1, le=1000)] = 1


class Timing(Struct, frozen=True, kw_only=True):
    """A seat has `delayMs` afresh on each turn, then draws on `reserveMs`, which lasts the whole table."""

    delay_ms: Annotated[int, Meta(ge=1, le=WEEK)] = 10 * MINUTE
    reserve_ms: Annotated[int, Meta(ge=0, le=WEEK)] = 0
    join_ms: Annotated[int, Meta(ge=1, le=WEEK)] = 60 * MINUTE


class Settings(Struct, frozen=True, kw_only=True):
    """A `timing` of null and a `maxRolls` of 0 ask for the defaults, which depend on the rules and the scheme."""

    rules: DiceRules | BackgammonRules = DiceRules()
    scheme: Scheme = "sealed"
    timing: Timing | None = None
    max_rolls: Annotated[int, Meta(ge=0, le=MAX_ROLLS)] = 0
    app: Any = None

    def __post_init__(self) -> None:
        if not isinstance(self.rules, (DiceRules, BackgammonRules)):
            raise ValueError("the rules must be DiceRules(...) or preset(variant, length)")
        if isinstance(self.rules, DiceRules) and self.rules.turns == "host" and self.scheme != "sealed":
            raise ValueError("a host can roll only sealed dice")
        force_setattr(self, "timing", self.timing or default_timing(self.rules))
        if not self.max_rolls:
            force_setattr(self, "max_rolls", MAX_ROLLS if self.scheme == "sealed" else DEFAULT_CHAIN_LENGTH)
        if isinstance(self.rules, BackgammonRules) and self.max_rolls < DEFAULT_CHAIN_LENGTH:
            # A game that reaches the limit is not scored, so a low one would let the loser play for it.
            raise ValueError(f"a refereed game needs a maxRolls of at least {DEFAULT_CHAIN_LENGTH}")
        # Wrapped in a list because it is sealed one level below the root, and depth is limited.
        app = canonical_json([self.app])
        if len(app) - len("[]") > MAX_APP_BYTES:
            raise ValueError("the application's settings are over 16 KiB")
        force_setattr(self, "app", json.loads(app)[0])

    def canonical(self) -> bytes:
        """Compare these rather than the objects, for which `true` equals 1."""
        return canonical_json(msgspec.to_builtins(self))

    def digest(self) -> str:
        return sha256(self.canonical()).hexdigest()

    def for_game(self, house_key: str, table_id: str, game: int, score: tuple[int, int]) -> dict[str, Any]:
        """The value that one game's seal binds, and that its proof shows."""
        place = {"houseKey": house_key, "tableId": table_id, "game": game, "score": list(score)}
        return {"rulesVersion": RULES_VERSION, **msgspec.to_builtins(self), **place}


def default_timing(rules: DiceRules | BackgammonRules) -> Timing:
    if isinstance(rules, DiceRules):
        return Timing()
    return Timing(delay_ms=12 * SECOND, reserve_ms=2 * MINUTE * (rules.match_length or rules.games))
