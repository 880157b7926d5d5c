"""Beacons of drand, a public source of randomness, checked against keys that are pinned here."""

from hashlib import sha256
from typing import Any, NamedTuple

import msgspec
from py_arkworks_bls12381 import GT, G1Point, G2Point


class Beacon(msgspec.Struct, frozen=True, omit_defaults=True):
    """As a relay gives it, in either version of its API."""

    round: int
    signature: str
    previous_signature: str = ""
    randomness: str | None = None


class Chain(NamedTuple):
    genesis: int  # Seconds since 1970.
    period: int
    key: str
    chained: bool  # Each beacon signs the one before, in G2. Otherwise it signs only its round, in G1.
    hash: str = ""  # Names the chain to a relay.

    def first_round_after(self, seconds: float) -> int:
        return int((seconds - self.genesis) // self.period) + 2

    def due(self, number: int) -> int:
        """When that round is published, in seconds since 1970."""
        return self.genesis + (number - 1) * self.period

    def randomness_of(self, beacon: Beacon) -> str | None:
        """None unless this chain signed the beacon."""
        try:
            signature = bytes.fromhex(beacon.signature)
            signed = self._holds(self.signed_point(beacon.round, beacon.previous_signature), signature)
        except ValueError, OverflowError:  # Not hex, no point of the group, or no round number.
            return None
        randomness = sha256(signature).hexdigest()
        return randomness if signed and (beacon.randomness or randomness).lower() == randomness else None

    def signed_point(self, number: int, previous_signature: str) -> Any:
        """A beacon's signature is this point times the chain's private key."""
        if self.chained:
            message = sha256(bytes.fromhex(previous_signature) + number.to_bytes(8)).digest()
            return G2Point.hash_to_curve(message, b"BLS_SIG_BLS12381G2_XMD:SHA-256_SSWU_RO_NUL_")
        message = sha256(number.to_bytes(8)).digest()
        return G1Point.hash_to_curve(message, b"BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_NUL_")

    def _holds(self, point: Any, signature: bytes) -> bool:
        # The identity would pass as its own signature on anything, so it is no key.
        if self.chained:
            key = G1Point.from_compressed_bytes(bytes.fromhex(self.key))
            pairs = [key, -G1Point()], [point, G2Point.from_compressed_bytes(signature)]
            return key != G1Point.identity() and bool(GT.pairing_check(*pairs))
        key2 = G2Point.from_compressed_bytes(bytes.fromhex(self.key))
        pairs = [point, -G1Point.from_compressed_bytes(signature)], [key2, G2Point()]
        return key2 != G2Point.identity() and bool(GT.pairing_check(*pairs))


CHAINS = {
    "drand-default": Chain(
        1595431050,
        30,
        "868f005eb8e6e4ca0a47c8a77ceaa5309a47978a7c71bc5cce96366b5d7a569937c529eeda66c7293784a9402801af31",
        chained=True,
        hash="8990e7a9aaed2ffed73dbd7092123d6f289930540d7651336225dc172e51b2ce",
    ),
    "drand-quicknet": Chain(
        1692803367,
        3,
        "83cf0f2896adee7eb8b5f01fcad3912212c437e0073e911fb90022d3e760183c8c4b450b6a0a6c3ac6a5776a2d106451"
        "0d1fec758c921cc22b0e17e63aaf4bcb5ed66304de9cf809bd274ca73bab4af5a6e9c76a4bc09e76eae8991ef5ece45a",
        chained=False,
        hash="52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971",
    ),
}


def trusting(key: str | None) -> dict[str, Chain]:
    """The pinned chains, with a test key in place of drand's for the chain whose keys have that length."""
    if key and all(len(key) != len(chain.key) for chain in CHAINS.values()):
        raise ValueError("a beacon key has 96 hex digits for drand-default, or 192 for drand-quicknet")
    return {
        name: chain._replace(key=key) if key and len(key) == len(chain.key) else chain for name, chain in CHAINS.items()
    }
