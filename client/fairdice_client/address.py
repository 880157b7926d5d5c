"""A house's address, and the invitation that carries one."""

from hashlib import sha256
from urllib.parse import parse_qsl, urlencode, urlsplit

import msgspec

from fairdice_protocol.dice.proof import Scheme
from fairdice_protocol.table.settings import Settings
from fairdice_protocol.table.wire import Hex32, Struct, Uuid
from fairdice_protocol.text import printable

_HTTP_SCHEMES = {"http": "http", "https": "https", "ws": "http", "wss": "https"}


def house_address(url: str) -> str:
    """One spelling for each house: http or https, with no query, fragment or final slash."""
    parts = urlsplit(url.strip())
    if parts.scheme not in _HTTP_SCHEMES or not parts.hostname or parts.port == 0:
        shown = printable(url.partition("#")[0])
        raise ValueError(f"'{shown}' is not a house's address, which looks like http://127.0.0.1:8765")
    return f"{_HTTP_SCHEMES[parts.scheme]}://{parts.netloc.lower()}{parts.path.rstrip('/')}"


def settings_digest(settings: Settings) -> str:
    return sha256(settings.canonical()).hexdigest()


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
    def parse(cls, url: str) -> "Invitation":
        try:
            return msgspec.convert(dict(parse_qsl(urlsplit(url.strip()).fragment)), cls)
        except msgspec.ValidationError:
            raise ValueError("that is not a whole invitation; copy it again, in quotes") from None

    def url(self, address: str) -> str:
        return f"{address}/#{urlencode(msgspec.to_builtins(self))}"
