"""The house's keys. They live in one owner-only file, outside the database, so that a backup foretells nothing."""

import os
import secrets
import tempfile
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from typing import Annotated

import msgspec
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from fairdice_protocol.table.schemes.base import Secrets
from fairdice_protocol.table.signing import HouseKey
from fairdice_protocol.table.wire import Hex32, Struct, encode

from .config import CannotStart

FILE_NAME = "keys.json"
_NONCE_BYTES = 12


class _KeyFile(Struct, frozen=True):
    storage: Hex32
    signing: Annotated[list[Hex32], msgspec.Meta(min_length=1)]  # Oldest first. A table keeps the key it opened with.


class Keys:
    def __init__(self, file: _KeyFile) -> None:
        signing = [HouseKey(bytes.fromhex(private)) for private in file.signing]
        self.current = signing[-1]
        self.by_public = {key.public: key for key in signing}
        self.successions = tuple(old.hand_over(new) for old, new in pairwise(signing))
        self.fingerprint = sha256(b"fairdice-storage-key-v1" + bytes.fromhex(file.storage)).hexdigest()
        self._file = file
        self._cipher = AESGCM(bytes.fromhex(file.storage))

    @classmethod
    def load(cls, directory: Path) -> "Keys":
        path = directory / FILE_NAME
        try:
            return cls(msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=_KeyFile))
        except OSError as error:
            raise CannotStart(f"cannot read the house's keys in {path}: {error.strerror}") from None
        except (msgspec.DecodeError, UnicodeError):
            raise CannotStart(f"{path} is damaged; put back a copy of it") from None

    @classmethod
    def create(cls, directory: Path) -> "Keys":
        return cls._save(directory, _KeyFile(secrets.token_hex(32), [secrets.token_hex(32)]))

    def with_successor(self, directory: Path) -> "Keys":
        return self._save(directory, _KeyFile(self._file.storage, [*self._file.signing, secrets.token_hex(32)]))

    def encrypt(self, table_id: str, plain: Secrets) -> bytes:
        nonce = secrets.token_bytes(_NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, msgspec.msgpack.encode(plain), table_id.encode())

    def decrypt(self, table_id: str, stored: bytes) -> Secrets:
        plain = self._cipher.decrypt(stored[:_NONCE_BYTES], stored[_NONCE_BYTES:], table_id.encode())
        return msgspec.msgpack.decode(plain, type=Secrets)

    @classmethod
    def _save(cls, directory: Path, file: _KeyFile) -> "Keys":
        with tempfile.NamedTemporaryFile(dir=directory, delete=False) as draft:  # Owner-only from the start.
            draft.write(encode(file) + b"\n")
            draft.flush()
            os.fsync(draft.fileno())
        os.replace(draft.name, directory / FILE_NAME)
        if os.name == "posix":
            descriptor = os.open(directory, os.O_RDONLY)
            os.fsync(descriptor)
            os.close(descriptor)
        return cls(file)
