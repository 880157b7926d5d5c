"""Two sites on one house, each with a key that is tied to its name."""

import json

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from jwt.algorithms import OKPAlgorithm

import fairdice_client as fairdice
from fairdice_client import Refused
from fairdice_client.site import Site
from fairdice_protocol.tickets import uuid_of
from fairdice_server import CannotStart
from fairdice_server.access.tickets import TicketChecker
from tests.support.network import Embedded
from tests.support.sites import BackEnd

KEYS = {name: Ed25519PrivateKey.generate() for name in ("north", "south")}
JWKS = {name: OKPAlgorithm.to_jwk(key.public_key(), as_dict=True) for name, key in KEYS.items()}


def back_end(url, issuer, key_of):
    pem = KEYS[key_of].private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    site = BackEnd(url)
    site.site = Site(url, issuer, pem, algorithm="EdDSA")
    site.ticket = site.site.ticket
    return site


async def test_a_tied_key_reaches_only_its_own_sites_tables(tmp_path):
    files = JWKS["north"] | {"iss": "north"}, {"iss": "south", "keys": [JWKS["south"] | {"iss": "north"}]}
    async with Embedded(tmp_path, ticket_key=tuple(json.dumps(one).encode() for one in files)) as house:
        north, south = (back_end(house.url, name, name) for name in KEYS)
        misnamed, norths_id = back_end(house.url, "north", "south"), uuid_of("north", "final")
        with pytest.raises(Refused, match="bare UUID"):
            await south.open(norths_id, "ab")
        assert (await north.open("final", "ab")).table_id != (await south.open("final", "ab")).table_id
        with pytest.raises(Refused, match="may not sign"):
            await misnamed.end("final")
        for text, why in (misnamed.ticket("final"), "may not sign"), (south.ticket(norths_id.upper()), "bare UUID"):
            with pytest.raises(Refused, match=why):
                await fairdice.spectate(house.url, text).__aenter__()


@pytest.mark.parametrize("issuer", ["", None, ["north"]])
def test_a_tie_that_cannot_be_read_is_not_ignored(issuer):
    with pytest.raises(CannotStart, match="`iss`"):
        TicketChecker(None, [json.dumps(JWKS["north"] | {"iss": issuer}).encode()])


def test_a_slip_in_editing_a_key_file_is_named():
    with pytest.raises(CannotStart, match="trailing comma"):
        TicketChecker(None, [b'{"iss": "north", "keys": [],}'])
