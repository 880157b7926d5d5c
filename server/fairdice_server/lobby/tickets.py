"""Checks the signature and the age of a site's ticket."""

import time
from base64 import urlsafe_b64decode
from binascii import unhexlify
from contextlib import suppress

import jwt
import msgspec
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.serialization import load_der_public_key, load_pem_public_key

from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.wire import in_words
from fairdice_protocol.tickets import AUDIENCE, Ticket

from ..config import CannotStart

MAX_LIFE_SECONDS = 3600
_SKEW_SECONDS = 60
_SECRET_BYTES = 32
_P256_POINT_BYTES = (33, 65)  # Compressed, and not.
_ALGORITHMS = {ed25519.Ed25519PublicKey: "EdDSA", ec.EllipticCurvePublicKey: "ES256", rsa.RSAPublicKey: "RS256"}


class TicketChecker:
    def __init__(self, key: bytes) -> None:
        """The key alone fixes the algorithm, so a ticket cannot choose a weaker one."""
        if len(key) < _SECRET_BYTES:
            raise CannotStart(f"a ticket secret needs at least {_SECRET_BYTES} bytes")
        if _is_bare_public_key(key):  # As a secret, it would let anyone who knows it sign tickets.
            raise CannotStart(
                "the ticket key is a public key without its PEM lines: -----BEGIN PUBLIC KEY-----"
                " (if it is a random secret, draw another)"
            )
        try:
            public = load_pem_public_key(key) if b"-----BEGIN" in key else None
            named = (name for kind, name in _ALGORITHMS.items() if isinstance(public, kind))
            self._key = jwt.Key.load(key, next(named) if public else "HS256")
        except ValueError, StopIteration, UnsupportedAlgorithm, jwt.InvalidKeyError:
            raise CannotStart(
                "the ticket key must be a secret, or an Ed25519, P-256 or RSA public key in PEM"
            ) from None

    def check(self, text: str) -> Ticket:
        try:
            claims = jwt.decode(
                text,
                self._key,
                options={"require": ["exp"], "verify_aud": False, "verify_sub": False, "verify_iat": False},
            )
            audience = claims.get("aud", AUDIENCE)
            if AUDIENCE not in (audience if isinstance(audience, list) else [audience]):
                raise ValueError(f"its audience is not '{AUDIENCE}'")
            if int(claims["exp"]) > time.time() + MAX_LIFE_SECONDS + _SKEW_SECONDS:
                raise ValueError("it must expire within an hour; `exp` counts seconds")
            ticket = msgspec.convert(claims, Ticket)
            msgspec.json.encode(ticket)  # Refuses a lone surrogate.
        except (jwt.PyJWTError, ValueError, TypeError, OverflowError, RecursionError) as error:
            raise RuleError(Code.BAD_TICKET, f"the ticket is not valid: {in_words(error)}") from None
        return ticket


def _is_bare_public_key(key: bytes) -> bool:
    """In DER or as a P-256 point; in hex, base64 or base64url. A raw Ed25519 key looks like any secret."""
    text = b"".join(key.removeprefix(b"0x").replace(b":", b"").split())
    for decode in (unhexlify, lambda text: urlsafe_b64decode(text + b"==")):
        with suppress(ValueError, UnsupportedAlgorithm):
            data = decode(text)
            if len(data) in _P256_POINT_BYTES:
                ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), data)
            else:
                load_der_public_key(data)
            return True
    return False
