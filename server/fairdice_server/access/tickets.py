"""Checks the signature and the age of a site's ticket."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Annotated

import jwt
import msgspec

from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.wire import in_words
from fairdice_protocol.tickets import AUDIENCE, Ticket

from .ticket_keys import JWS, public_keys, shared_secret

MAX_LIFE_SECONDS = 3600
_SKEW_SECONDS = 60  # By which a site's clock may differ from the house's.


class _Validity(msgspec.Struct):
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
        self._now = now

    def check(self, text: str) -> Ticket:
        return self._claims(text, Ticket, "ticket")

    def check_site(self, text: str) -> str:
        """Gives the issuer of a site's own token."""
        bearer = self._claims(text, _Bearer, "token")
        if bearer.role != "site":
            raise RuleError(Code.NOT_ALLOWED, "the API takes only a token whose `role` is 'site', never a ticket")
        return bearer.iss

    def _claims[T](self, text: str, kind: type[T], name: str) -> T:
        if not self._keys:
            raise RuleError(Code.BAD_TICKET, "this house takes no tickets")
        try:
            claims = self._signed_claims(text)
            self._check_validity(msgspec.json.decode(claims, type=_Validity, strict=False))
            return msgspec.json.decode(claims, type=kind)
        except (jwt.PyJWTError, ValueError, TypeError, RecursionError) as error:
            raise RuleError(Code.BAD_TICKET, f"the {name} is not valid: {in_words(error)}") from None

    def _signed_claims(self, text: str) -> bytes:
        header = JWS.get_unverified_header(text)
        named = [one.key for one in self._keys if one.id is None or header.get("kid") in (None, one.id)]
        keys = [key for key in named if key.algorithm_name == header.get("alg")]
        if not keys:
            raise ValueError(f"the house has no key for its `{'alg' if named else 'kid'}`")
        for key in keys[:-1]:
            with suppress(jwt.InvalidSignatureError):
                return bytes(JWS.decode(text, key))
        return bytes(JWS.decode(text, keys[-1]))

    def _check_validity(self, validity: _Validity) -> None:
        now = self._now()
        if AUDIENCE not in ([validity.aud] if isinstance(validity.aud, str) else validity.aud):
            raise ValueError(f"its audience is not '{AUDIENCE}'")
        if not validity.exp > now - _SKEW_SECONDS:
            raise ValueError("it has expired")
        if validity.exp > now + MAX_LIFE_SECONDS + _SKEW_SECONDS:
            raise ValueError("it must expire within an hour; `exp` counts seconds")
        if not validity.nbf <= now + _SKEW_SECONDS:
            raise ValueError("its `nbf` is yet to come")
