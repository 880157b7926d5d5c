"""Reads a site's ticket, so that the house can be held to what it says."""

import secrets
from base64 import urlsafe_b64decode
from itertools import count, takewhile
from pathlib import Path

import msgspec

from fairdice_protocol import kinds
from fairdice_protocol.messages import VERSION, Enter
from fairdice_protocol.table.settings import Settings
from fairdice_protocol.tickets import Role, Ticket

from .address import house_address
from .options import SeatOptions, witness_for, witness_name
from .witness import FORMAT, Agreement


def agreement_in(url: str, text: str, roles: tuple[Role, ...], *, kind: str, take_over: bool = False) -> Agreement:
    try:
        _, claims, _ = text.strip().split(".")
        ticket = msgspec.json.decode(urlsafe_b64decode(claims + "=="), type=Ticket)
    except ValueError as error:
        raise ValueError(f"that is not a whole ticket: {error}") from None
    terms = ticket.terms
    if (its_kind := kinds.kind_for(terms).name) != kind or ticket.role not in roles:
        raise ValueError(f"that ticket is for the role '{ticket.role}' at a {its_kind}")
    address = house_address(url)
    opening = Enter(version=VERSION, token=secrets.token_hex(32), ticket=text.strip(), take_over=take_over)
    if not ticket.players:  # It promises a place at that table, and no more.
        return Agreement(FORMAT, address, opening, table_id=ticket.table_id, player_id=ticket.player_id)
    return Agreement(
        FORMAT,
        address,
        opening,
        scheme=terms.scheme if isinstance(terms, Settings) else None,
        settings=terms.digest(),
        table_id=ticket.table_id,
        seat=ticket.seat,
        players=tuple(ticket.player_ids),
    ).of_kind(kind)


def ticket_witness(agreement: Agreement, options: SeatOptions) -> Path | None:
    """A later ticket for the same place finds the device's latest witness of it. Taking over begins another."""
    seat = agreement.player_id or agreement.seat
    place = agreement.address, agreement.table_id, seat, agreement.settings, *agreement.players
    name = witness_name(" ".join(map(str, place)))
    if options.get("witness") or witness_for(options, name) is None:
        return witness_for(options, name)
    paths = (witness_for(options, f"{name}-{n}") for n in count())
    earlier = list(takewhile(lambda path: path and path.exists(), paths))
    takes_over = isinstance(agreement.opening, Enter) and agreement.opening.take_over
    return earlier[-1] if earlier and not takes_over else witness_for(options, f"{name}-{len(earlier)}")
