"""The house's Ed25519 signatures: receipts for a log, and the hand-over from one key to the next."""

from collections.abc import Iterable

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from ..dice.seal import uuid_bytes
from .wire import Count, Hex32, Message, Signature, Struct, Uuid


class Receipt(Message, frozen=True):
    """The house's word that the table's first `count` events have this digest."""

    table_id: Uuid
    house_key: Hex32
    count: Count
    digest: Hex32
    signature: Signature

    def holds(self) -> bool:
        return _verify(self.house_key, self.signature, _receipt_text(self.table_id, self.count, self.digest))


class Succession(Struct, frozen=True):
    """Both keys sign, so that a stranger's key can pose neither as a successor nor as a predecessor."""

    old_key: Hex32
    new_key: Hex32
    old_signature: Signature
    new_signature: Signature

    def holds(self) -> bool:
        text = _succession_text(self.old_key, self.new_key)
        return _verify(self.old_key, self.old_signature, text) and _verify(self.new_key, self.new_signature, text)


class PublishedKeys(Struct, frozen=True):
    house_key: Hex32
    successions: tuple[Succession, ...]


class HouseKey:
    def __init__(self, private: bytes) -> None:
        self._private = Ed25519PrivateKey.from_private_bytes(private)
        self.public = self._private.public_key().public_bytes_raw().hex()

    def receipt(self, table_id: str, count: int, digest: str) -> Receipt:
        signature = self._private.sign(_receipt_text(table_id, count, digest))
        return Receipt(table_id, self.public, count, digest, signature.hex())

    def hand_over(self, successor: HouseKey) -> Succession:
        text = _succession_text(self.public, successor.public)
        signatures = (key._private.sign(text).hex() for key in (self, successor))
        return Succession(self.public, successor.public, *signatures)


def successors(key: str, successions: Iterable[Succession]) -> list[str]:
    """The key, then each key that took over from it. `successions` runs from oldest to newest."""
    line = [key]
    for succession in successions:
        if succession.old_key == line[-1] and succession.holds():
            line.append(succession.new_key)
    return line


def same_house(one: str, other: str, successions: Iterable[Succession]) -> bool:
    successions = list(successions)
    return other in successors(one, successions) or one in successors(other, successions)


def _receipt_text(table_id: str, count: int, digest: str) -> bytes:
    return b"fairdice-receipt-v1" + uuid_bytes(table_id) + count.to_bytes(4) + bytes.fromhex(digest)


def _succession_text(old_key: str, new_key: str) -> bytes:
    return b"fairdice-succession-v1" + bytes.fromhex(old_key + new_key)


def _verify(key: str, signature: str, text: bytes) -> bool:
    try:
        Ed25519PublicKey.from_public_bytes(bytes.fromhex(key)).verify(bytes.fromhex(signature), text)
    except InvalidSignature:
        return False
    return True
