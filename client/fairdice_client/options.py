"""The keyword arguments of every call that opens, joins or watches a table or a scene."""

import secrets
import time
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any, TypedDict

from fairdice_protocol.messages import Player

from .device import Device


@dataclass(frozen=True, kw_only=True)
class Options:
    device: Device = field(default_factory=Device)
    address: str | None = None  # Where the house is now, if it has moved. Its key must be the same.
    house_key: str | None = None  # Trusted instead of the key pinned on first use.
    patience: float = 300.0  # Seconds that the house may stay away, or late, before the client gives up.
    reconnect_forever: bool = False  # Once the house has been reached, time that it is away uses up no patience.
    keepalive: float = 4.0  # Seconds of silence before a ping. Twice as long, and the connection is replaced.
    clock: Callable[[], int] = lambda: time.time_ns() // 1_000_000  # By which a round's beacon must be yet to come.


class ConnectionOptions(TypedDict, total=False):
    """`Options` explains each."""

    device: Device
    house_key: str | None
    patience: float
    reconnect_forever: bool
    keepalive: float
    clock: Callable[[], int]


class SeatOptions(ConnectionOptions, total=False):
    name: str
    player_id: str | uuid.UUID  # Random by default.
    witness: str | Path | None  # If the file exists, its seat is resumed. By default, a new one on the device.


def player_for(options: SeatOptions) -> Player:
    return Player(str(options.get("player_id") or uuid.uuid4()).lower(), options.get("name", ""))


def connection_for(options: Mapping[str, Any]) -> Options:
    own = {key: value for key, value in options.items() if key not in _SEAT_ONLY}
    return Options(**{**own, "house_key": (options.get("house_key") or "").strip().lower() or None})


def witness_name(found_by: str) -> str:
    """A hash, since what a witness is found by may be a secret."""
    return sha256(found_by.encode()).hexdigest()[:16]


def witness_for(options: SeatOptions, name: str | None) -> Path | None:
    """`name` is for a witness that the same call should find again."""
    path = options.get("witness") or options.get("device", Device()).witness_path(name or secrets.token_hex(8))
    return Path(path) if path else None


_SEAT_ONLY = SeatOptions.__optional_keys__ - ConnectionOptions.__optional_keys__
