"""Reads the keys that check a site's tickets. A key alone fixes its algorithm, so no ticket can choose a weaker one."""

import re
from base64 import urlsafe_b64decode
from binascii import unhexlify
from contextlib import suppress
from typing import Any, NamedTuple

import jwt
import msgspec
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.serialization import load_der_public_key, load_pem_public_key
from jwt.algorithms import OKPAlgorithm

from ..config import CannotStart

_SECRET_BYTES = 32
_RSA_BITS = 2048
_P256_POINT_BYTES = (33, 65)  # Compressed, and not.
_PEM = re.compile(rb"-----BEGIN [^-]+-----.+?-----END [^-]+-----", re.DOTALL)
_WANTED = "public keys (Ed25519, P-256 or RSA) as PEM, a JWK or a JWKS"

# "Ed25519" is the newer name for EdDSA on that curve (RFC 9864). It is added here, not to the process's own PyJWT.
JWS = jwt.PyJWS()
JWS.register_algorithm("Ed25519", OKPAlgorithm())


class TicketKey(NamedTuple):
    id: str | None  # A JWK's `kid`.
    key: jwt.Key
    issuer: str | None = None  # A JWK's `iss`: the only one for which it may sign.


def shared_secret(secret: bytes) -> TicketKey:
    if len(secret) < _SECRET_BYTES:
        raise CannotStart(f"a ticket secret needs at least {_SECRET_BYTES} bytes")
    with suppress(jwt.InvalidKeyError):  # PyJWT refuses PEM, OpenSSH and JWK keys as secrets.
        if not re.match(rb"https?://", secret, re.IGNORECASE) and not _is_bare_public_key(secret):
            return TicketKey(None, jwt.Key.load(secret, "HS256"))
    raise CannotStart(
        "--ticket-secret holds a key or an address, with which anyone could sign tickets;"
        " give public keys to --ticket-key (if it is a random secret, draw another)"
    )


def public_keys(text: bytes) -> list[TicketKey]:
    """All the keys in one file."""
    if b"PRIVATE KEY-----" in text:
        raise CannotStart("--ticket-key holds a private key; give the house only its public key")
    try:
        if blocks := _PEM.findall(text):
            found = [key for block in blocks for key in _bound(load_pem_public_key(block), None, None)]
        else:
            document = msgspec.json.decode(text, type=dict[str, Any])
            jwks = msgspec.convert(document.get("keys", [document]), list[dict[str, Any]])
            of_all = {"iss": document["iss"]} if "iss" in document else {}
            found = [key for jwk in jwks if jwk.get("use", "sig") == "sig" for key in _from_jwk(jwk | of_all)]
    except msgspec.DecodeError as error:
        raise CannotStart(
            f"--ticket-key takes only {_WANTED}, and this is neither PEM nor their JSON ({error});"
            " a shared secret goes to --ticket-secret"
        ) from None
    except ValueError, TypeError, UnsupportedAlgorithm, jwt.PyJWTError:
        found = []
    if not found:
        raise CannotStart(f"--ticket-key takes only {_WANTED}; a shared secret goes to --ticket-secret")
    return found


def _from_jwk(jwk: dict[str, Any]) -> list[TicketKey]:
    if "d" in jwk:
        raise CannotStart("--ticket-key holds a private key; give the house only its public key")
    if "iss" in jwk and not (isinstance(jwk["iss"], str) and jwk["iss"]):
        raise CannotStart("a key's `iss` in --ticket-key must be one site's name")
    keys = _bound(jwt.PyJWK(jwk | {"alg": None}).key, jwk.get("kid"), jwk.get("alg"))
    return [key._replace(issuer=jwk.get("iss")) for key in keys]


def _bound(public: object, key_id: str | None, declared: str | None) -> list[TicketKey]:
    """The key, once for each name of its algorithm."""
    match public:
        case ed25519.Ed25519PublicKey():
            names = ["EdDSA", "Ed25519"]
        case ec.EllipticCurvePublicKey(curve=ec.SECP256R1()):
            names = ["ES256"]
        case rsa.RSAPublicKey() if public.key_size < _RSA_BITS:
            raise CannotStart(f"an RSA key in --ticket-key needs at least {_RSA_BITS} bits")
        case rsa.RSAPublicKey():
            names = ["RS256"]
        case _:
            raise ValueError("not a public key that tickets may use")
    if declared not in (None, *names):
        raise CannotStart(f"a key in --ticket-key is for another algorithm than {names[0]}")
    return [TicketKey(key_id, jwt.Key.load(public, name, jws=JWS)) for name in names]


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
