"""The links that seat a table's second player, and a scene's players."""

from hashlib import sha256
from typing import ClassVar, Self
from urllib.parse import parse_qsl, urlencode, urlsplit

import msgspec

from ..dice.proof import Scheme
from ..log.wire import Count, Hex32, MemberNumber, Struct, Uuid
from .settings import Settings
from .state import Table


def invitation_for(token: str) -> str:
    """The invitation to the table that this token created. Being derived, it survives a lost reply."""
    return sha256(b"fairdice-invitation-v1" + bytes.fromhex(token)).hexdigest()


class Link(Struct, frozen=True):
    """All of it travels in the URL's fragment, which is never sent to a server.

    Besides the secret, it tells the guest what the creator saw, so that the house cannot show them something else.
    """

    page: ClassVar[str] = ""

    @classmethod
    def parse(cls, url: str) -> Self:
        try:
            return msgspec.convert(dict(parse_qsl(urlsplit(url.strip()).fragment)), cls, strict=False)
        except msgspec.ValidationError:
            raise ValueError("that is not a whole invitation; copy it again, in quotes") from None

    def url(self, address: str) -> str:
        return f"{address}/{self.page}#{urlencode(msgspec.to_builtins(self))}"


class SceneInvitation(Link, frozen=True):
    """Every player of a scene gets the same one."""

    page: ClassVar[str] = "scene"

    scene: Uuid
    settings: Hex32
    key: Hex32
    secret: Hex32


class SeatLink(Link, frozen=True):
    """Takes a member's seat to another of their devices. `digest` is of the first `since` events of the log."""

    page: ClassVar[str] = "scene"

    move: Uuid
    member: MemberNumber
    settings: Hex32
    key: Hex32
    token: Hex32
    marks: Hex32
    since: Count
    digest: Hex32


class Invitation(Link, frozen=True):
    table: Uuid
    scheme: Scheme
    settings: Hex32
    key: Hex32
    secret: Hex32

    @classmethod
    def to(cls, table: Table, creators_token: str) -> Invitation:
        return cls.of(table.id, table.house_key, table.settings, creators_token)

    @classmethod
    def of(cls, table_id: str, house_key: str, settings: Settings, creators_token: str) -> Invitation:
        return cls(table_id, settings.scheme, settings.digest(), house_key, invitation_for(creators_token))
