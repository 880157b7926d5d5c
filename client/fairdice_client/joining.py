"""The calls that open, join or watch a table. Each gives an object to enter with `async with`."""

import secrets
from pathlib import Path
from typing import Any, Unpack

from fairdice_protocol import messages
from fairdice_protocol.log.wire import checked
from fairdice_protocol.messages import VERSION
from fairdice_protocol.table.invitation import Invitation
from fairdice_protocol.table.settings import Settings

from .address import house_address
from .options import ConnectionOptions, SeatOptions, connection_for, player_for, witness_for, witness_name
from .seat import Seat
from .spectator import Host, Spectator
from .tickets import agreement_in, ticket_witness
from .witness import FORMAT, Agreement


def create(url: str, settings: Settings | None = None, **options: Unpack[SeatOptions]) -> Seat:
    """Opens a table and takes seat 0. Give `seat.invitation` to the opponent."""
    return _request(messages.Create, url, settings, options, seat=0)


def match(url: str, settings: Settings | None = None, **options: Unpack[SeatOptions]) -> Seat:
    """Waits for anyone who asks for equal settings."""
    return _request(messages.Match, url, settings, options, seat=None)


def join(invitation: str, **options: Unpack[SeatOptions]) -> Seat:
    """Takes seat 1. Joining again on the same device resumes that seat."""
    invited, player = Invitation.parse(invitation), player_for(options)
    opening = messages.Join(version=VERSION, token=secrets.token_hex(32), player=player, invitation=invited.secret)
    agreement = Agreement(FORMAT, house_address(invitation), opening, seat=1, player_id=player.id, **_terms(invited))
    return _seat(agreement, options, witness_name(invited.secret))


def resume(witness: str | Path, url: str | None = None, **options: Unpack[ConnectionOptions]) -> Seat:
    """Takes up the seat that a witness file belongs to. Give `url` if the house has moved."""
    return Seat(None, Path(witness), connection_for({**options, "address": url and house_address(url)}))


def take_over(url: str, token: str, **options: Unpack[SeatOptions]) -> Seat:
    """Takes a seat by its token, on a device that lacks its witness. That token ends, and the seat has a new one."""
    opening = messages.Resume(version=VERSION, token=secrets.token_hex(32), previous=token)
    address = house_address(url)
    return _seat(Agreement(FORMAT, address, opening), options, witness_name(f"{address} {token}"))


def watch(url: str, table_id: str, **options: Unpack[ConnectionOptions]) -> Spectator:
    """Follows a table as a spectator."""
    opening = messages.Watch(version=VERSION, table_id=table_id.lower())
    agreement = Agreement(FORMAT, house_address(url), opening, table_id=opening.table_id)
    return Spectator(checked(agreement), None, connection_for(options))


def enter(url: str, ticket: str, *, take_over: bool = False, **options: Unpack[SeatOptions]) -> Seat:
    """Takes the seat that a site's ticket gives. Entering again on the same device resumes it."""
    agreement = agreement_in(url, ticket, ("seat",), kind="table", take_over=take_over)
    return Seat(agreement, ticket_witness(agreement, options), connection_for(options))


def spectate(url: str, ticket: str, **options: Unpack[ConnectionOptions]) -> Spectator:
    return Spectator(agreement_in(url, ticket, ("spectator",), kind="table"), None, connection_for(options))


def host(url: str, ticket: str, **options: Unpack[ConnectionOptions]) -> Host:
    return Host(agreement_in(url, ticket, ("host",), kind="table"), None, connection_for(options))


async def settings_of(invitation: str, **options: Unpack[ConnectionOptions]) -> Settings:
    """What an invitation is to, without using it up."""
    invited = Invitation.parse(invitation)
    opening = messages.Watch(version=VERSION, table_id=invited.table)
    agreement = Agreement(FORMAT, house_address(invitation), opening, **_terms(invited))
    async with Spectator(agreement, None, connection_for(options)) as spectator:
        return spectator.table.settings


def _request(
    kind: type[messages.Create | messages.Match],
    url: str,
    settings: Settings | None,
    options: SeatOptions,
    seat: int | None,
) -> Seat:
    settings, player = checked(settings or Settings()), player_for(options)
    opening = kind(version=VERSION, token=secrets.token_hex(32), player=player, settings=settings)
    terms = settings.scheme, settings.digest()
    return _seat(Agreement(FORMAT, house_address(url), opening, *terms, seat=seat, player_id=player.id), options)


def _terms(invited: Invitation) -> dict[str, Any]:
    return {"scheme": invited.scheme, "settings": invited.settings, "table_id": invited.table, "table_key": invited.key}


def _seat(agreement: Agreement, options: SeatOptions, name: str | None = None) -> Seat:
    return Seat(checked(agreement), witness_for(options, name), connection_for(options))
