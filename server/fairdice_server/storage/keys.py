"""The house's keys. They live in one owner-only file, outside the database, so that a backup foretells nothing."""

import hmac
import os
import secrets
import tempfile
from contextlib import suppress
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from typing import Annotated

import msgspec
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from fairdice_protocol.log.dealer import Secrets
from fairdice_protocol.log.signing import HouseKey
from fairdice_protocol.log.wire import Hex32, Struct, encode

from ..config import CannotStart
from .base import MOVED, Store

FILE_NAME = "keys.json"
_NONCE_BYTES = 12


def key_file(data: Path, chosen: Path | None) -> Path:
    return chosen or data / FILE_NAME


def sync_folder(folder: Path) -> None:
    """Makes the names of its new files durable."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        os.fsync(descriptor)
        os.close(descriptor)


class _KeyFile(Struct, frozen=True, omit_defaults=True):
    storage: Hex32
    signing: Annotated[list[Hex32], msgspec.Meta(min_length=1)]  # Oldest first. A table keeps the key it opened with.
    retired_storage: tuple[Hex32, ...] = ()  # Newest first. They still open what was stored under them.


class Keys:
    def __init__(self, file: _KeyFile) -> None:
        signing = [HouseKey(bytes.fromhex(private)) for private in file.signing]
        self.current = signing[-1]
        self.by_public = {key.public: key for key in signing}
        self.successions = tuple(old.hand_over(new) for old, new in pairwise(signing))
        storage = [bytes.fromhex(key) for key in (file.storage, *file.retired_storage)]
        self._fingerprints = [sha256(b"fairdice-storage-key-v1" + key).hexdigest() for key in storage]
        self._ciphers = list(map(AESGCM, storage))
        self._file = file

    @classmethod
    async def check_against(cls, path: Path, store: Store) -> Keys:
        """A database records which keys it was last used with, and those must be among ours."""
        recorded = await store.settings()
        if MOVED in recorded:
            raise CannotStart("this database was moved to another; using it too would give away that one's dice")
        keys = cls.load(path)
        if not set(recorded.values()) <= {*keys._fingerprints, *keys.by_public}:
            raise CannotStart(f"{path} does not hold the keys that this database was last used with")
        return keys

    @classmethod
    async def for_store(cls, path: Path, store: Store) -> Keys:
        """Makes keys for a new database, and records the current ones."""
        recorded = await store.settings()
        if not recorded and not path.exists():
            cls.create(path)
        keys = await cls.check_against(path, store)
        ours = {"storage key": keys._fingerprints[0], "signing key": keys.current.public}
        if recorded != ours and not await store.change_settings(recorded, ours) and await store.settings() != ours:
            raise CannotStart(f"other nodes have other keys; stop them all, and give each the same {FILE_NAME}")
        return keys

    @classmethod
    def load(cls, path: Path) -> Keys:
        try:
            return cls(msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=_KeyFile))
        except OSError as error:
            raise CannotStart(f"cannot read the house's keys in {path}: {error.strerror}") from None
        except msgspec.DecodeError, UnicodeError:
            raise CannotStart(f"{path} is damaged; put back a copy of it") from None

    @classmethod
    def create(cls, path: Path) -> Keys:
        if path.exists():
            raise CannotStart(f"{path} exists already, and its database needs it")
        return cls._save(path, _KeyFile(secrets.token_hex(32), [secrets.token_hex(32)]))

    def with_successor(self, path: Path) -> Keys:
        old = self._file
        signing, retired = [*old.signing, secrets.token_hex(32)], (old.storage, *old.retired_storage)
        return self._save(path, _KeyFile(secrets.token_hex(32), signing, retired))

    def encrypt(self, table_id: str, plain: Secrets) -> bytes:
        nonce = secrets.token_bytes(_NONCE_BYTES)
        return nonce + self._ciphers[0].encrypt(nonce, msgspec.msgpack.encode(plain), table_id.encode())

    def decrypt(self, table_id: str, rows: list[bytes]) -> Secrets:
        """A later row overrides an earlier one."""
        merged: Secrets = {}
        for row in rows:
            merged |= msgspec.msgpack.decode(self._open(table_id, row), type=Secrets)
        return merged

    def disguise(self, address: str) -> bytes:
        """So that the database can count an address's tables without holding the address."""
        return hmac.digest(bytes.fromhex(self._file.storage), f"address {address}".encode(), "sha256")[:16]

    def tag_key(self, house_key: str) -> bytes:
        """For the logs that this key signs, so that their tags outlast a change of keys."""
        private = self._file.signing[list(self.by_public).index(house_key)]
        return hmac.digest(bytes.fromhex(private), b"fairdice-tag-key-v1", "sha256")

    def _open(self, table_id: str, row: bytes) -> bytes:
        for cipher in self._ciphers:
            with suppress(InvalidTag):
                return cipher.decrypt(row[:_NONCE_BYTES], row[_NONCE_BYTES:], table_id.encode())
        raise InvalidTag

    @classmethod
    def _save(cls, path: Path, file: _KeyFile) -> Keys:
        if not os.access(path.parent, os.W_OK):
            raise CannotStart(f"cannot write the keys: {path.parent} is not a folder that this user may write in")
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:  # Owner-only from the start.
            draft.write(encode(file) + b"\n")
            draft.flush()
            if os.name == "posix" and path.exists():  # Root may replace the server's keys.
                os.fchown(draft.fileno(), path.stat().st_uid, -1)
            os.fsync(draft.fileno())
        os.replace(draft.name, path)
        sync_folder(path.parent)
        return cls(file)
