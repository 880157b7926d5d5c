"""Reads a site's ticket, so that the house can be held to what it says."""

import secrets
from base64 import urlsafe_b64decode
from itertools import count, takewhile
from pathlib import Path

import msgspec

from fairdice_protocol.messages import VERSION, Enter
from fairdice_protocol.table.settings import Settings
from fairdice_protocol.tickets import Role, Ticket

from .address import house_address
from .options import SeatOptions, witness_for, witness_name
from .witness import FORMAT, Intended


def intended_by(url: str, text: str, roles: tuple[Role, ...], *, scene: bool, take_over: bool = False) -> Intended:
    try:
        _, claims, _ = text.strip().split(".")
        ticket = msgspec.json.decode(urlsafe_b64decode(claims + "=="), type=Ticket)
    except ValueError as error:
        raise ValueError(f"that is not a whole ticket: {error}") from None
    if ticket.role not in roles or bool(ticket.scene) != scene:
        raise ValueError(f"that ticket is for the role '{ticket.role}' at a {'scene' if ticket.scene else 'table'}")
    terms = ticket.terms
    return Intended(
        FORMAT,
        house_address(url),
        Enter(version=VERSION, token=secrets.token_hex(32), ticket=text.strip(), take_over=take_over),
        scheme=terms.scheme if isinstance(terms, Settings) else None,
        settings=terms.digest(),
        table_id=ticket.table_id,
        seat=ticket.seat,
        players=tuple(ticket.player_ids),
        scene=scene,
    )


def ticket_witness(intended: Intended, options: SeatOptions) -> Path | None:
    """A later ticket for the same place finds the device's latest witness of it. Taking over begins another."""
    place = intended.address, intended.table_id, intended.seat, intended.settings, *intended.players
    name = witness_name(" ".join(map(str, place)))
    if options.get("witness") or witness_for(options, name) is None:
        return witness_for(options, name)
    paths = (witness_for(options, f"{name}-{n}") for n in count())
    earlier = list(takewhile(lambda path: path and path.exists(), paths))
    takes_over = isinstance(intended.opening, Enter) and intended.opening.take_over
    return earlier[-1] if earlier and not takes_over else witness_for(options, f"{name}-{len(earlier)}")
