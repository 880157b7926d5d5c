"""The formats, written a second time from the specification. Nothing here imports the product."""

import hashlib
import hmac
import json
import subprocess
import tempfile
import uuid
from collections.abc import Callable, Iterable
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

Json = dict[str, Any]

GAME_ID = "6a1f0c52-83d4-4e0b-9b57-2f6c1d9e7a30"
PLAYER_IDS = ["0b9e5d14-7c3a-4f68-8a21-c54d90e3b7f2", "e47c2a89-15b6-4d03-b9f8-6a0d3c71e5b4"]
SETTINGS = {"game": "example", "length": 3, "options": {"ışık": True, "stakes": [1, 2, None]}}
CHAIN_LENGTH = 1024


def sha256(*parts: bytes) -> bytes:
    return hashlib.sha256(b"".join(parts)).digest()


def made_up(label: str) -> bytes:
    """Stands in for 32 random bytes, so that every run writes the same files."""
    return sha256(b"fairdice vectors: ", label.encode())


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def canonical(value: Any) -> str:
    if isinstance(value, dict):
        keys = sorted(value, key=lambda key: key.encode("utf-16-be"))
        return "{" + ",".join(f"{compact(key)}:{canonical(value[key])}" for key in keys) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(canonical, value)) + "]"
    return compact(int(value) if isinstance(value, float) else value)


def u32(number: int) -> bytes:
    return number.to_bytes(4, "big")


def public_terms(game_id: str, settings: object, player_ids: list[str]) -> bytes:
    seats = b"".join(uuid.UUID(player).bytes for player in player_ids)
    return uuid.UUID(game_id).bytes + sha256(canonical(settings).encode()) + seats


def seal_code(seal: bytes) -> str:
    bits = "".join(f"{byte:08b}" for byte in seal[:5])
    code = "".join("0123456789ABCDEFGHJKMNPQRSTVWXYZ"[int(bits[at : at + 5], 2)] for at in range(0, 40, 5))
    return f"{code[:4]}-{code[4:]}"


def dice_from(blocks: Iterable[bytes], sides: Iterable[int] = (6, 6)) -> list[int]:
    stream = (byte for block in blocks for byte in block)
    return [next(byte for byte in stream if byte < 256 // size * size) % size + 1 for size in sides]


def with_sides(game: SealedGame | BlindGame, rolls: list[list[int]]) -> Json:
    """The game's proof in version 2, with a roll for each list of sides."""
    proof = game.proof(len(rolls))
    name = "fairdice-sealed/2" if proof.pop("version", None) else "fairdice-blind/2"
    made = [{"index": n, "sides": sides, "dice": game.dice(n, sides), "kind": "turn"} for n, sides in enumerate(rolls)]
    return {"format": name} | proof | {"format": name, "rolls": made}


def with_kinds(dice: Iterable[list[int]]) -> list[Json]:
    """Opening rolls until one is not a tie, and then turns."""
    rolls: list[Json] = []
    for index, pair in enumerate(dice):
        undecided = all(roll["dice"][0] == roll["dice"][1] for roll in rolls)
        rolls.append({"index": index, "dice": pair, "kind": "opening" if undecided else "turn"})
    return rolls


class SealedGame:
    def __init__(
        self, label: str, settings: object = SETTINGS, game_id: str = GAME_ID, players: list[str] = PLAYER_IDS
    ) -> None:
        self.head = {"gameId": game_id, "playerIds": list(players), "settings": settings}
        self.seed = made_up(f"{label} seed")
        self.contributions = [made_up(f"{label} contribution {seat}") for seat in (0, 1)]
        self.seal = sha256(b"tavlarena-dice-commit-v1", public_terms(game_id, settings, players), self.seed)
        self._game = uuid.UUID(game_id).bytes

    def pledge(self, seat: int) -> bytes:
        return sha256(b"fairdice-pledge-v1", self.seal, bytes([seat]), self.contributions[seat])

    def block(self, index: int, block: int) -> bytes:
        message = b"".join([b"tavlarena-dice-roll-v1", self._game, *self.contributions, u32(index), u32(block)])
        return hmac.digest(self.seed, message, "sha256")

    def dice(self, index: int, sides: Iterable[int] = (6, 6)) -> list[int]:
        return dice_from((self.block(index, block) for block in count()), sides)

    def proof(self, rolls: int = 6) -> Json:
        openings = {"contributions": [one.hex() for one in self.contributions], "seed": self.seed.hex()}
        made = with_kinds(map(self.dice, range(rolls)))
        return {"version": 1, **self.head, "commitment": self.seal.hex(), **openings, "rolls": made}


class BlindGame:
    def __init__(self, label: str, settings: object = SETTINGS, game_id: str = GAME_ID) -> None:
        self.head = {"gameId": game_id, "playerIds": list(PLAYER_IDS), "settings": settings}
        self._game = uuid.UUID(game_id).bytes
        self.chains = [self._chain(party, made_up(f"{label} chain {party}")) for party in range(3)]
        terms = public_terms(game_id, settings, PLAYER_IDS)
        self.seal = sha256(b"fairdice-blind-commit-v1", terms, *(chain[0] for chain in self.chains))

    def links(self, position: int) -> list[str]:
        return [chain[position].hex() for chain in self.chains]

    def dice(self, index: int, sides: Iterable[int] = (6, 6)) -> list[int]:
        first, second, house = (chain[index + 1] for chain in self.chains)
        prefix = b"fairdice-blind-roll-v1" + self._game + first + second + u32(index)
        return dice_from((hmac.digest(house, prefix + u32(block), "sha256") for block in count()), sides)

    def proof(self, rolls: int = 6) -> Json:
        openings = {"tips": self.links(0), "links": self.links(rolls)}
        made = with_kinds(map(self.dice, range(rolls)))
        return {"format": "fairdice-blind/1", **self.head, "commitment": self.seal.hex(), **openings, "rolls": made}

    def _chain(self, party: int, last: bytes) -> list[bytes]:
        links = [last]
        for position in range(CHAIN_LENGTH, 0, -1):
            links.insert(0, sha256(b"fairdice-blind-link-v1", self._game, bytes([party]), u32(position), links[0]))
        return links


def first_label(wanted: Callable[[str], bool]) -> str:
    return next(label for label in map(str, count()) if wanted(label))


class Key:
    """Ed25519, which the standard library lacks, through the `openssl` program."""

    def __init__(self, label: str) -> None:
        self._der = bytes.fromhex("302e020100300506032b657004220420") + made_up(label)  # PKCS #8, RFC 8410.
        self.public = _openssl(self._der, b"", "pkey -inform DER -in key -pubout -outform DER")[-32:].hex()

    def sign(self, message: bytes) -> str:
        return _openssl(self._der, message, "pkeyutl -sign -rawin -keyform DER -inkey key -in message").hex()


@cache
def _openssl(key: bytes, message: bytes, arguments: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "key").write_bytes(key)
        Path(folder, "message").write_bytes(message)
        return subprocess.run(["openssl", *arguments.split()], cwd=folder, capture_output=True, check=True).stdout
