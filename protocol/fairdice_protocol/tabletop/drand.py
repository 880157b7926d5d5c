"""Beacons of drand, a public source of randomness, checked against keys that are pinned here."""

from hashlib import sha256
from typing import NamedTuple

import msgspec
from py_arkworks_bls12381 import GT, G1Point, G2Point


class Beacon(msgspec.Struct, frozen=True):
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

    def first_round_after(self, seconds: float) -> int:
        return int((seconds - self.genesis) // self.period) + 2

    def randomness_of(self, beacon: Beacon) -> str | None:
        """None unless this chain signed the beacon."""
        try:
            signature = bytes.fromhex(beacon.signature)
            previous = bytes.fromhex(beacon.previous_signature) if self.chained else b""
            signed = self._holds(sha256(previous + beacon.round.to_bytes(8)).digest(), signature)
        except (ValueError, OverflowError):  # Not hex, no point of the group, or no round number.
            return None
        randomness = sha256(signature).hexdigest()
        return randomness if signed and (beacon.randomness or randomness).lower() == randomness else None

    def _holds(self, message: bytes, signature: bytes) -> bool:
        # The identity would pass as its own signature on anything, so it is no key.
        if self.chained:
            key = G1Point.from_compressed_bytes(bytes.fromhex(self.key))
            hashed = G2Point.hash_to_curve(message, b"BLS_SIG_BLS12381G2_XMD:SHA-256_SSWU_RO_NUL_")
            pairs = [key, -G1Point()], [hashed, G2Point.from_compressed_bytes(signature)]
            return key != G1Point.identity() and bool(GT.pairing_check(*pairs))
        key2 = G2Point.from_compressed_bytes(bytes.fromhex(self.key))
        hashed1 = G1Point.hash_to_curve(message, b"BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_NUL_")
        pairs = [hashed1, -G1Point.from_compressed_bytes(signature)], [key2, G2Point()]
        return key2 != G2Point.identity() and bool(GT.pairing_check(*pairs))


CHAINS = {
    "drand-default": Chain(
        1595431050,
        30,
        "868f005eb8e6e4ca0a47c8a77ceaa5309a47978a7c71bc5cce96366b5d7a569937c529eeda66c7293784a9402801af31",
        chained=True,
    ),
    "drand-quicknet": Chain(
        1692803367,
        3,
        "83cf0f2896adee7eb8b5f01fcad3912212c437e0073e911fb90022d3e760183c8c4b450b6a0a6c3ac6a5776a2d106451"
        "0d1fec758c921cc22b0e17e63aaf4bcb5ed66304de9cf809bd274ca73bab4af5a6e9c76a4bc09e76eae8991ef5ece45a",
        chained=False,
    ),
}
