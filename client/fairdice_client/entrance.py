"""The ways to a table. Each gives an object to enter with `async with`."""

import secrets
import uuid
from hashlib import sha256
from pathlib import Path
from typing import Any, TypedDict, Unpack

from fairdice_protocol.table import messages
from fairdice_protocol.table.invitation import Invitation
from fairdice_protocol.table.messages import VERSION, Player
from fairdice_protocol.table.settings import Settings
from fairdice_protocol.table.wire import checked

from .address import house_address
from .device import Device
from .follower import Follower, Options
from .seat import Seat
from .witness import FORMAT, Intended


class ConnectionOptions(TypedDict, total=False):
    """`Options` explains each."""

    device: Device
    house_key: str | None
    patience: float
    keepalive: float


class SeatOptions(ConnectionOptions, total=False):
    name: str
    player_id: str | uuid.UUID  # Random by default.
    witness: str | Path | None  # If the file exists, its seat is resumed. By default, a new one on the device.


def create(url: str, settings: Settings | None = None, **options: Unpack[SeatOptions]) -> Seat:
    """Opens a table and takes seat 0. Give `seat.invitation` to the opponent."""
    return _request(messages.Create, url, settings, options, seat=0)


def match(url: str, settings: Settings | None = None, **options: Unpack[SeatOptions]) -> Seat:
    """Waits for anyone who asks for equal settings."""
    return _request(messages.Match, url, settings, options, seat=None)


def join(invitation: str, **options: Unpack[SeatOptions]) -> Seat:
    """Takes seat 1. Joining again on the same device resumes that seat."""
    invited, player = Invitation.parse(invitation), _player(options)
    opening = messages.Join(version=VERSION, token=secrets.token_hex(32), player=player, invitation=invited.secret)
    intended = Intended(FORMAT, house_address(invitation), opening, seat=1, player_id=player.id, **_terms(invited))
    return _seat(intended, options, name=sha256(invited.secret.encode()).hexdigest()[:16])


def resume(witness: str | Path, url: str | None = None, **options: Unpack[ConnectionOptions]) -> Seat:
    """Takes up the seat that a witness file belongs to. Give `url` if the house has moved."""
    return Seat(None, Path(witness), _connection({**options, "address": url and house_address(url)}))


def take_over(url: str, token: str, **options: Unpack[SeatOptions]) -> Seat:
    """Takes a seat by its token, on a device that lacks its witness. The result says what went unchecked."""
    return _seat(Intended(FORMAT, house_address(url), messages.Resume(version=VERSION, token=token)), options)


def watch(url: str, table_id: str, **options: Unpack[ConnectionOptions]) -> Follower:
    """Follows a table as a spectator."""
    opening = messages.Watch(version=VERSION, table_id=table_id.lower())
    intended = Intended(FORMAT, house_address(url), opening, table_id=opening.table_id)
    return Follower(checked(intended), None, _connection(options))


async def settings_of(invitation: str, **options: Unpack[ConnectionOptions]) -> Settings:
    """What an invitation is to, without using it up."""
    invited = Invitation.parse(invitation)
    opening = messages.Watch(version=VERSION, table_id=invited.table)
    intended = Intended(FORMAT, house_address(invitation), opening, **_terms(invited))
    async with Follower(intended, None, _connection(options)) as spectator:
        return spectator.table.settings


def _request(
    kind: type[messages.Create | messages.Match],
    url: str,
    settings: Settings | None,
    options: SeatOptions,
    seat: int | None,
) -> Seat:
    settings, player = checked(settings or Settings()), _player(options)
    opening = kind(version=VERSION, token=secrets.token_hex(32), player=player, settings=settings)
    terms = settings.scheme, settings.digest()
    return _seat(Intended(FORMAT, house_address(url), opening, *terms, seat=seat, player_id=player.id), options)


def _terms(invited: Invitation) -> dict[str, Any]:
    return {"scheme": invited.scheme, "settings": invited.settings, "table_id": invited.table, "table_key": invited.key}


def _player(options: SeatOptions) -> Player:
    return Player(str(options.get("player_id") or uuid.uuid4()).lower(), options.get("name", ""))


def _seat(intended: Intended, options: SeatOptions, name: str | None = None) -> Seat:
    connection = _connection({key: value for key, value in options.items() if key not in _SEAT_ONLY})
    path = options.get("witness") or connection.device.witness_path(name or secrets.token_hex(8))
    return Seat(checked(intended), Path(path) if path else None, connection)


def _connection(options: Any) -> Options:
    return Options(**{**options, "house_key": (options.get("house_key") or "").strip().lower() or None})


_SEAT_ONLY = SeatOptions.__optional_keys__ - ConnectionOptions.__optional_keys__
