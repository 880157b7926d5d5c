"""One run of dice under one seal, and the proof that it leaves."""

from typing import Any

import msgspec

from ..dice.canonical import hash_settings
from ..dice.seal import GameTerms, seal_code, uuid_bytes
from .events import Ended, Rolled
from .schemes.base import Scheme
from .schemes.blind import BlindScheme
from .schemes.sealed import SealedScheme

_SCHEMES: dict[str, type[Scheme]] = {"sealed": SealedScheme, "blind": BlindScheme}


class Game:
    __slots__ = ("ended", "id", "number", "player_ids", "rolls", "scheme", "settings")

    def __init__(self, number: int, game_id: str, player_ids: list[str], settings: dict[str, Any]) -> None:
        self.number = number
        self.id = game_id
        self.player_ids = player_ids
        self.settings = settings
        terms = GameTerms(uuid_bytes(game_id), hash_settings(settings), *map(uuid_bytes, player_ids))
        self.scheme = _SCHEMES[settings["scheme"]](terms, settings["maxRolls"])
        self.rolls: list[Rolled] = []
        self.ended: Ended | None = None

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
        version, openings = self.scheme.proof_fields()
        return {
            **version,
            "gameId": self.id,
            "playerIds": self.player_ids,
            "settings": self.settings,
            "commitment": self.seal,
            **openings,
            "rolls": listed(self.rolls) if rolls is None else rolls,
        }


def listed(rolls: list[Rolled]) -> list[dict[str, Any]]:
    """As a proof lists them."""
    return [{"index": roll.index, "dice": [*roll.dice], "kind": roll.kind} for roll in rolls]
