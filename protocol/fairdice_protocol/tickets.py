"""What a site says in a ticket. The house checks the ticket's signature; a client only reads what it was promised."""

from collections.abc import Sequence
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


def issuer_id(issuer: str) -> UUID:
    return uuid5(NAMESPACE_URL, issuer)


def uuid_of(issuer: str, given: str | int) -> str:
    """A UUID in its usual spelling stands for itself. Any other id is hashed, with the issuer."""
    text = str(given)
    with suppress(ValueError):
        if str(UUID(text)) == text.lower():
            return text.lower()
    return str(uuid5(issuer_id(issuer), text))


def check_players(ids: Sequence[str], names: Sequence[str]) -> None:
    if len(set(ids)) != len(ids):
        raise ValueError("each player needs an id of their own")
    if len(names) not in (0, len(ids)):
        raise ValueError("`names` has one name for each player")


class Ticket(msgspec.Struct, frozen=True, omit_defaults=True):
    """With `scene` it is for a scene, whose first player is the game master. `sub` is the bearer's id, for a seat.

    Without `players` it opens nothing, and is for a table that the site has opened already.
    """

    iss: Annotated[str, Meta(min_length=1)]
    table: Id
    role: Role
    players: Annotated[tuple[Id, ...], Meta(min_length=1, max_length=1 + MAX_PLAYERS)] = ()
    sub: Id | None = None
    names: tuple[Name, ...] = ()
    settings: Settings | None = None
    scene: SceneSettings | None = None

    def __post_init__(self) -> None:
        ids, rules = self.player_ids, self.settings and self.settings.rules
        for fault, why in (
            (self.scene and self.settings, "a ticket has `settings` or `scene`, not both"),
            (not ids and (self.scene or self.settings), "a ticket with `settings` or `scene` needs `players`"),
            (not self.scene and len(ids) not in (0, 2), "a table has two players"),
            (self.role == "master" and not self.scene, "only a scene has a game master"),
            (
                self.role == "host" and ids and not (isinstance(rules, DiceRules) and rules.turns == "host"),
                'a host needs the rules {"referee": "dice", "turns": "host"}',
            ),
            (
                self.role == "seat" and (self.sub is None or (ids and self.player_id not in ids[bool(self.scene) :])),
                "a seat's `sub` must be one of `players`, and not a scene's game master",
            ),
        ):
            if fault:
                raise ValueError(why)
        check_players(ids, self.names)

    @property
    def table_id(self) -> str:
        return self.uuid(self.table)

    @property
    def player_ids(self) -> list[str]:
        return list(map(self.uuid, self.players))

    @property
    def player_id(self) -> str | None:
        """The bearer's, for a seat."""
        return self.uuid(self.sub) if self.role == "seat" and self.sub is not None else None

    @property
    def terms(self) -> Settings | SceneSettings:
        return self.scene or self.settings or Settings()

    @property
    def seat(self) -> int | None:
        """None also for a seat whose ticket leaves out `players`."""
        if self.players and self.player_id:
            return self.player_ids.index(self.player_id)
        return 0 if self.role == "master" else None

    def uuid(self, given: str | int) -> str:
        return uuid_of(self.iss, given)
