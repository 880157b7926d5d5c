"""A round's two files, read strictly: a loose shape is room for a second set of dice."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from ...log.wire import Hex32, Uuid
from .derivation import seed_text

Derivation = Literal["fnv1a-mulberry32-v1"]
D20 = Annotated[int, Meta(ge=1, le=20)]


class Veil(Struct):
    commit: Hex32
    at: Annotated[datetime, Meta(tz=True)]
    main: Hex32 | None = None


class BeaconUsed(Struct):
    chain: str
    round: Annotated[int, Meta(ge=1, le=2**53)]
    randomness: Hex32


class NamedRolls(Struct):
    rolls: list[int]


class Action(Struct):
    id: Uuid
    d20c: Hex32
    damage: list[int]
    working: NamedRolls | None = None
    spell: NamedRolls | None = None


class Lane(Struct):
    lane: str
    dice: list[tuple[Annotated[int, Meta(ge=2, le=100)], int]]  # Sides and face.

    @property
    def faces(self) -> list[int]:
        return [face for _, face in self.dice]

    @property
    def sides(self) -> list[int]:
        return [sides for sides, _ in self.dice]


class SideStream(Struct):
    drv: Derivation


class Manifest(Struct):
    v: Literal[7, 8]
    drv: Derivation
    seed_id: Uuid
    party: Uuid
    round: Annotated[int, Meta(ge=0, le=2**53)]
    actions: list[Action]
    tape: list[Lane]
    salt: object = None
    veil: Veil | None = None
    beacon: BeaconUsed | None = None
    debut: list[int] | None = None
    strikes: list[object] | None = None
    d20: SideStream | None = None
    zones: SideStream | None = None
    working: SideStream | None = None
    initiative: SideStream | None = None

    @property
    def seed_text(self) -> str:
        randomness, main = self.beacon.randomness if self.beacon else None, self.veil.main if self.veil else None
        return seed_text(self.seed_id, self.party, self.round, randomness, main)


class Opening(Struct, omit_defaults=True):
    id: Uuid
    d20: tuple[D20, D20, D20]
    salt: Annotated[str, Meta(pattern="^[ -{}~]+$")]  # With a bar in it, one commitment could be read as other dice.
    key: Hex32 | None = None
    luck: list[Literal[0, 1, 2]] | None = None


class Openings(Struct, omit_defaults=True):
    v: Literal[2]
    opened: list[Opening]
    secret: Hex32 | None = None
