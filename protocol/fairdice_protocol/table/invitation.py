"""The link that seats a table's second player."""

from hashlib import sha256
from urllib.parse import parse_qsl, urlencode, urlsplit

import msgspec

from ..dice.proof import Scheme
from .state import Table
from .wire import Hex32, Struct, Uuid


def invitation_for(token: str) -> str:
    """The invitation to the table that this token created. Being derived, it survives a lost reply."""
    return sha256(b"fairdice-invitation-v1" + bytes.fromhex(token)).hexdigest()


class Invitation(Struct, frozen=True):
    """All of it travels in the URL's fragment, which is never sent to a server.

    Besides the secret, it tells the guest what the creator saw, so that the house cannot show them something else.
    """

    table: Uuid
    scheme: Scheme
    settings: Hex32
    key: Hex32
    secret: Hex32

    @classmethod
    def to(cls, table: Table, creators_token: str) -> "Invitation":
        settings = table.settings
        return cls(table.id, settings.scheme, settings.digest(), table.house_key, invitation_for(creators_token))

    @classmethod
    def parse(cls, url: str) -> "Invitation":
        try:
            return msgspec.convert(dict(parse_qsl(urlsplit(url.strip()).fragment)), cls)
        except msgspec.ValidationError:
            raise ValueError("that is not a whole invitation; copy it again, in quotes") from None

    def url(self, address: str) -> str:
        return f"{address}/#{urlencode(msgspec.to_builtins(self))}"
