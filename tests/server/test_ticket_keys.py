import json
import time
from base64 import b64decode, urlsafe_b64encode

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat
from jwt.algorithms import OKPAlgorithm, get_default_algorithms

from fairdice_protocol.log.errors import RuleError
from fairdice_server import CannotStart
from fairdice_server.access.tickets import TicketChecker
from tests.support.network import SECRET, Process, Wire, ticket

MAKERS = {
    "EdDSA": ed25519.Ed25519PrivateKey.generate,
    "ES256": lambda: ec.generate_private_key(ec.SECP256R1()),
    "RS256": lambda: rsa.generate_private_key(65537, 2048),
}
ADDRESS = b"https://site.test/.well-known/jwks.json"


def pem(private):
    return private.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)


def jwk(key, algorithm="EdDSA", **more):
    return get_default_algorithms()[algorithm].to_jwk(key, as_dict=True) | more


def signed(private, algorithm="EdDSA", **headers):
    jws = jwt.PyJWS()
    jws.register_algorithm("Ed25519", OKPAlgorithm())
    claims = json.dumps(jwt.decode(ticket(), jwt.Key.load(SECRET, "HS256"))).encode()
    return jws.encode(claims, jwt.Key.load(private, algorithm, jws=jws), headers=headers)


@pytest.mark.parametrize("algorithm", MAKERS)
def test_a_public_key_checks_only_its_own_algorithm_and_never_passes_for_a_secret(algorithm):
    private = MAKERS[algorithm]()
    as_jwk = jwk(private.public_key(), algorithm)
    files = [pem(private), json.dumps(as_jwk).encode(), json.dumps({"keys": [as_jwk]}).encode()]
    for text in files:
        assert TicketChecker(None, [text]).check(signed(private, algorithm)).seat == 0
        with pytest.raises(RuleError, match="alg"):
            TicketChecker(None, [text]).check(ticket())
    lines = pem(private).splitlines()[1:-1]
    der = b64decode(b"".join(lines))
    in_hex = [der.hex(), f"0x{der.hex()}", der.hex(":")]
    if algorithm == "ES256":
        in_hex += [der[-65:].hex(), f"0{2 + der[-1] % 2}{der[-64:-32].hex()}"]
    bare = [b"".join(lines), b"\n".join(lines), urlsafe_b64encode(der).rstrip(b"="), *map(str.encode, in_hex)]
    for text in (*files, *bare, ADDRESS):
        with pytest.raises(CannotStart, match="give public keys to --ticket-key"):
            TicketChecker(text, [])


def test_anything_but_a_public_key_is_refused_by_name():
    private = MAKERS["EdDSA"]()
    raw = private.public_key().public_bytes_raw()
    for text, cause in (
        *((text, "--ticket-secret") for text in (raw.hex().encode(), urlsafe_b64encode(raw), ADDRESS, SECRET, b"")),
        (json.dumps({"kty": "oct", "k": urlsafe_b64encode(SECRET).decode()}).encode(), "--ticket-secret"),
        (b'{"keys": []}', "--ticket-secret"),
        (pem(ec.generate_private_key(ec.SECP384R1())), "P-256"),
        (private.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()), "private key"),
        (json.dumps(jwk(private)).encode(), "private key"),
        (json.dumps(jwk(private.public_key(), alg="HS256")).encode(), "another algorithm"),
        (pem(rsa.generate_private_key(65537, 1024)), "2048 bits"),
    ):
        with pytest.raises(CannotStart, match=cause):
            TicketChecker(None, [text])
    with pytest.raises(CannotStart, match="at least 32 bytes"):
        TicketChecker(b"short", [])


def test_several_keys_serve_at_once_and_a_kid_chooses():
    old, new, for_encryption, stranger = (MAKERS["EdDSA"]() for _ in range(4))
    keys = [jwk(old.public_key(), kid="old"), jwk(new.public_key(), kid="new", alg="Ed25519")]
    checker = TicketChecker(None, [json.dumps({"keys": [*keys, jwk(for_encryption.public_key(), use="enc")]}).encode()])
    for text in (signed(old, kid="old"), signed(new, "Ed25519", kid="new"), signed(new)):
        assert checker.check(text).seat == 0
    for text, cause in (
        (signed(old, kid="new"), "Signature"),
        (signed(old, kid="gone"), "kid"),
        (signed(for_encryption), "Signature"),
        (signed(stranger), "Signature"),
    ):
        with pytest.raises(RuleError, match=cause):
            checker.check(text)
    assert TicketChecker(None, [pem(old) + pem(new)]).check(signed(new, kid="any")).seat == 0


def test_a_minutes_skew_is_allowed():
    now = int(time.time())
    for claims in ({"exp": now - 50}, {"nbf": now + 50, "iat": now + 50}, {"exp": now + 3650}):
        assert TicketChecker(SECRET, []).check(ticket(**claims)).seat == 0


async def test_serve_takes_a_secret_and_key_files_together(tmp_path, monkeypatch):
    one, other = MAKERS["EdDSA"](), MAKERS["ES256"]()
    for name, text in (("one key", pem(one)), ("other", pem(other).replace(b"\n", b"\r\n")), ("secret", SECRET)):
        (tmp_path / name).write_bytes(b"\xef\xbb\xbf" + text)
    monkeypatch.setenv("FAIRDICE_TICKET_KEY", f"{tmp_path}/one key, {tmp_path}/other")
    served = Process(tmp_path / "house", "--ticket-secret", tmp_path / "secret").start()
    try:
        for text in (signed(one, "Ed25519"), signed(other, "ES256"), ticket()):
            answer = await (await Wire.dial(served.url)).open("enter", ticket=text, takeOver=True)
            assert answer["type"] == "welcome"
    finally:
        served.kill()
