"""One run of dice under one seal, and the proof that it leaves."""

from itertools import starmap
from operator import attrgetter
from typing import Any

import msgspec

from ..dice.canonical import hash_settings
from ..dice.rolls import MAX_DICE
from ..dice.seal import GameTerms, seal_code, uuid_bytes
from ..dice.sides import MOST_DICE, TWO_D6, Faces, Sides
from ..log.wire import encode
from .events import Ended, Moved, Rolled, Stated
from .schemes.base import Scheme
from .schemes.blind import BlindScheme
from .schemes.sealed import SealedScheme

_SCHEMES: dict[str, type[Scheme]] = {"sealed": SealedScheme, "blind": BlindScheme}


class Game:
    __slots__ = (
        "ended", "extra_dice", "has_other_dice", "id", "limit", "moves", "number", "player_ids", "rolls", "scheme",
        "settings", "statements",
    )  # fmt: skip

    def __init__(self, number: int, game_id: str, player_ids: list[str], settings: dict[str, Any]) -> None:
        self.number = number
        self.id = game_id
        self.player_ids = player_ids
        self.settings = settings
        terms = GameTerms(uuid_bytes(game_id), hash_settings(settings), *map(uuid_bytes, player_ids))
        self.scheme = _SCHEMES[settings["scheme"]](terms, settings["maxRolls"])
        self.rolls: list[Rolled] = []  # A private roll gains its `dice` when it is shown, or when the game ends.
        self.moves: list[Moved] = []
        self.statements: list[Stated] = []
        self.ended: Ended | None = None
        self.limit = self.scheme.max_rolls  # No roll may have this number.
        self.has_other_dice = False  # Than 2d6.
        self.extra_dice = 0  # Beyond two for each roll.

    def count_dice(self, sides: Sides) -> None:
        """Of the latest roll, unless it is 2d6. The game ends while a proof still has room for the largest roll."""
        self.has_other_dice = self.has_other_dice or sides != TWO_D6
        self.extra_dice += len(sides) - 2
        self.limit = min(self.scheme.max_rolls, (MAX_DICE - MOST_DICE - self.extra_dice) // 2 + 1)

    def hidden_roll(self, seat: int, index: int) -> Rolled | None:
        """That seat's private roll, while the log lacks its faces."""
        roll = self.rolls[index] if index < len(self.rolls) else None
        return roll if roll and roll.seat == seat and not roll.dice else None

    @property
    def seal(self) -> str | None:
        return None if self.scheme.seal is None else self.scheme.seal.hex()

    @property
    def seal_code(self) -> str | None:
        return None if self.scheme.seal is None else seal_code(self.scheme.seal)

    def proof(self, rolls: msgspec.Raw | None = None) -> dict[str, Any] | None:
        """None while the game goes on, and for a blind game that ended before it was sealed.

        `rolls` is the list of rolls, for a caller that has encoded it already.
        """
        if self.ended is None or self.seal is None:
            return None
        version, openings = self.scheme.proof_fields(self.has_other_dice)
        return {
            **version,
            "gameId": self.id,
            "playerIds": self.player_ids,
            "settings": self.settings,
            "commitment": self.seal,
            **openings,
            "rolls": msgspec.json.decode(listed(self.rolls, self.has_other_dice)) if rolls is None else rolls,
        }


class _ListedRoll(msgspec.Struct, gc=False):
    index: int
    dice: Faces
    kind: str


class _ListedRollWithSides(msgspec.Struct, gc=False):
    index: int
    sides: Sides
    dice: Faces
    kind: str


def listed(rolls: list[Rolled], with_sides: bool) -> bytes:
    """As a proof lists them, in JSON."""
    shape = _ListedRollWithSides if with_sides else _ListedRoll
    return encode(list(starmap(shape, map(attrgetter(*shape.__struct_fields__), rolls))))
