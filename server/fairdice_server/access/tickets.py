"""Checks the signature and the age of a site's ticket."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Annotated

import jwt
import msgspec

from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.wire import in_words
from fairdice_protocol.tickets import AUDIENCE, Ticket, uuid_of

from .ticket_keys import JWS, TicketKey, public_keys, shared_secret

MAX_LIFE_SECONDS = 3600
_SKEW_SECONDS = 60  # By which a site's clock may differ from the house's.


class _Validity(msgspec.Struct):
    iss: str
    exp: float
    nbf: float = 0
    aud: str | list[str] = AUDIENCE


class _Bearer(msgspec.Struct):
    iss: Annotated[str, msgspec.Meta(min_length=1)]
    role: str


class TicketChecker:
    def __init__(self, secret: bytes | None, key_files: Sequence[bytes], now: Callable[[], float] = time.time) -> None:
        """`now` gives seconds since 1970."""
        self._keys = [key for text in key_files for key in public_keys(text)]
        if secret is not None:
            self._keys.append(shared_secret(secret))
        self._kept_apart = {key.issuer for key in self._keys}
        self._now = now

    def check(self, text: str) -> Ticket:
        ticket = self._claims(text, Ticket, "ticket")
        self.check_table(ticket.iss, str(ticket.table), Code.BAD_TICKET)
        return ticket

    def check_table(self, issuer: str, table: str, code: Code) -> None:
        """A UUID stands for itself, so with one a site could read another's scene, or use up its ids."""
        if issuer in self._kept_apart and uuid_of(issuer, table) == table.lower():
            raise RuleError(code, "at this house, your table's id may not be a bare UUID; put a prefix before it")

    def check_site(self, text: str) -> str:
        """Gives the issuer of a site's own token."""
        bearer = self._claims(text, _Bearer, "token")
        if bearer.role != "site":
            raise RuleError(Code.NOT_ALLOWED, "the API takes only a token whose `role` is 'site', never a ticket")
        return bearer.iss

    def _claims[T](self, text: str, kind: type[T], name: str) -> T:
        if not self._keys:
            raise RuleError(Code.BAD_TICKET, "this house takes no tickets")
        if text.count(".") != 2:
            raise RuleError(Code.BAD_TICKET, f"the {name} is not valid: it must be a whole JWT, signed with your key")
        try:
            claims, key = self._signed_claims(text)
            self._check_validity(msgspec.json.decode(claims, type=_Validity, strict=False), key)
            return msgspec.json.decode(claims, type=kind)
        except (jwt.PyJWTError, ValueError, TypeError, RecursionError) as error:
            raise RuleError(Code.BAD_TICKET, f"the {name} is not valid: {in_words(error)}") from None

    def _signed_claims(self, text: str) -> tuple[bytes, TicketKey]:
        header = JWS.get_unverified_header(text)
        named = [one for one in self._keys if one.id is None or header.get("kid") in (None, one.id)]
        keys = [one for one in named if one.key.algorithm_name == header.get("alg")]
        if not keys:
            raise ValueError(f"the house has no key for its `{'alg' if named else 'kid'}`")
        for one in keys[:-1]:
            with suppress(jwt.InvalidSignatureError):
                return bytes(JWS.decode(text, one.key)), one
        return bytes(JWS.decode(text, keys[-1].key)), keys[-1]

    def _check_validity(self, validity: _Validity, key: TicketKey) -> None:
        if key.issuer not in (None, validity.iss):
            raise ValueError("its key may not sign for that `iss`")
        now = self._now()
        if AUDIENCE not in ([validity.aud] if isinstance(validity.aud, str) else validity.aud):
            raise ValueError(f"its audience is not '{AUDIENCE}'")
        if not validity.exp > now - _SKEW_SECONDS:
            raise ValueError("it has expired")
        if validity.exp > now + MAX_LIFE_SECONDS + _SKEW_SECONDS:
            raise ValueError("it must expire within an hour; `exp` counts seconds")
        if not validity.nbf <= now + _SKEW_SECONDS:
            raise ValueError("its `nbf` is yet to come")
