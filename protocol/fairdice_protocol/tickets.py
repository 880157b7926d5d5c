"""What a site says in a ticket. The house checks the ticket's signature; a client only reads what it was promised."""

from contextlib import suppress
from typing import Annotated, Literal
from uuid import NAMESPACE_URL, UUID, uuid5

import msgspec
from msgspec import Meta

from .log.wire import Name
from .scene.settings import SceneSettings
from .scene.state import MAX_PLAYERS
from .table.settings import DiceRules, Settings

AUDIENCE = "fairdice"

Id = Annotated[str, Meta(min_length=1, max_length=200)] | int
Role = Literal["seat", "spectator", "host", "master"]


class Ticket(msgspec.Struct, frozen=True, omit_defaults=True):
    """With `scene` it is for a scene, whose first player is the game master. `sub` is the bearer's id, for a seat."""

    iss: Annotated[str, Meta(min_length=1)]
    table: Id
    players: Annotated[tuple[Id, ...], Meta(min_length=1, max_length=1 + MAX_PLAYERS)]
    role: Role
    sub: Id | None = None
    names: tuple[Name, ...] = ()
    settings: Settings | None = None
    scene: SceneSettings | None = None

    def __post_init__(self) -> None:
        ids, rules = self.player_ids, self.settings and self.settings.rules
        for fault, why in (
            (self.scene and self.settings, "a ticket has `settings` or `scene`, not both"),
            (not self.scene and len(ids) != 2, "a table has two players"),
            (len(set(ids)) != len(ids), "each player needs an id of their own"),
            (len(self.names) not in (0, len(ids)), "`names` has one name for each player"),
            (self.role == "master" and not self.scene, "only a scene has a game master"),
            (
                self.role == "host" and not (isinstance(rules, DiceRules) and rules.turns == "host"),
                'a host needs the rules {"referee": "dice", "turns": "host"}',
            ),
            (
                self.role == "seat" and (self.sub is None or self.uuid(self.sub) not in ids[bool(self.scene) :]),
                "a seat's `sub` must be one of `players`, and not a scene's game master",
            ),
        ):
            if fault:
                raise ValueError(why)

    @property
    def table_id(self) -> str:
        return self.uuid(self.table)

    @property
    def player_ids(self) -> list[str]:
        return list(map(self.uuid, self.players))

    @property
    def terms(self) -> Settings | SceneSettings:
        return self.scene or self.settings or Settings()

    @property
    def seat(self) -> int | None:
        if self.role == "seat" and self.sub is not None:
            return self.player_ids.index(self.uuid(self.sub))
        return 0 if self.role == "master" else None

    def uuid(self, given: str | int) -> str:
        """A UUID in its usual spelling stands for itself. Any other id is hashed, with the issuer."""
        text = str(given)
        with suppress(ValueError):
            if str(UUID(text)) == text.lower():
                return text.lower()
        return str(uuid5(uuid5(NAMESPACE_URL, self.iss), text))
