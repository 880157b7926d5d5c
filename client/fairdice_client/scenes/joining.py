"""The calls that open, join or watch a scene. Each gives an object to enter with `async with`.

`beacon_key` is a test relay's key, to be trusted in place of drand's.
"""

import secrets
from pathlib import Path
from typing import Unpack
from urllib.parse import parse_qs, urlsplit

from msgspec.structs import replace

from fairdice_protocol.log.wire import checked
from fairdice_protocol.messages import VERSION, Found, Join, Resume, Watch
from fairdice_protocol.scene.settings import SceneSettings
from fairdice_protocol.scene.state import MASTER
from fairdice_protocol.table.invitation import SceneInvitation, SeatLink
from fairdice_protocol.tabletop.drand import trusting

from ..address import house_address
from ..options import ConnectionOptions, SeatOptions, connection_for, player_for, witness_for, witness_name
from ..tickets import agreement_in, ticket_witness
from ..witness import FORMAT, Agreement, Held
from .member import Member


def found_scene(
    url: str, settings: SceneSettings | str, *, beacon_key: str | None = None, **options: Unpack[SeatOptions]
) -> Member:
    """Opens a scene, as its game master. A string is its title. Give `member.invitation` to the players."""
    settings = checked(SceneSettings.titled(settings) if isinstance(settings, str) else settings)
    player = player_for(options)
    opening = Found(version=VERSION, token=secrets.token_hex(32), player=player, settings=settings)
    agreement = Agreement(
        FORMAT, house_address(url), opening, None, settings.digest(), seat=MASTER, player_id=player.id
    )
    return _member(agreement, beacon_key, witness_for(options, None), options)


def join_scene(invitation: str, *, beacon_key: str | None = None, **options: Unpack[SeatOptions]) -> Member:
    """Takes a player's seat. Joining again on the same device, under the same name, resumes it.

    Given a member's `seat_link` in place of the invitation, it takes that member's seat.
    """
    if "move" in parse_qs(urlsplit(invitation.strip()).fragment):
        return _member_by_link(invitation, beacon_key, options)
    invited, player = SceneInvitation.parse(invitation), player_for(options)
    opening = Join(version=VERSION, token=secrets.token_hex(32), player=player, invitation=invited.secret)
    terms = None, invited.settings, invited.scene, invited.key
    agreement = Agreement(FORMAT, house_address(invitation), opening, *terms, player_id=player.id)
    name = witness_name(f"{invited.secret} {options.get('player_id')} {player.name}")
    return _member(agreement, beacon_key, witness_for(options, name), options)


def enter_scene(
    url: str, ticket: str, *, take_over: bool = False, beacon_key: str | None = None, **options: Unpack[SeatOptions]
) -> Member:
    """Takes the place that a site's ticket gives."""
    agreement = agreement_in(url, ticket, ("master", "seat", "spectator"), kind="scene", take_over=take_over)
    path = None if agreement.seat is None else ticket_witness(agreement, options)
    return _member(agreement, beacon_key, path, options)


def watch_scene(
    url: str, scene_id: str, *, beacon_key: str | None = None, **options: Unpack[ConnectionOptions]
) -> Member:
    opening = Watch(version=VERSION, table_id=scene_id.lower())
    return _member(Agreement(FORMAT, house_address(url), opening, table_id=opening.table_id), beacon_key, None, options)


def resume_scene(witness: str | Path, url: str | None = None, **options: Unpack[ConnectionOptions]) -> Member:
    """Takes up the seat that a witness file belongs to. Give `url` if the house has moved."""
    return Member(None, Path(witness), connection_for({**options, "address": url and house_address(url)}))


def _member_by_link(url: str, beacon_key: str | None, options: SeatOptions) -> Member:
    link = SeatLink.parse(url)
    terms = None, link.settings, link.move, link.key, link.member
    address = house_address(url).removesuffix(f"/{link.page}")
    agreement = Agreement(FORMAT, address, Resume(version=VERSION, token=link.token), *terms)
    witness = witness_for(options, witness_name(f"{link.token} moved"))
    return _member(agreement, beacon_key, witness, options, Held(link.marks, "", link.since, link.digest))


def _member(
    agreement: Agreement,
    beacon_key: str | None,
    witness: Path | None,
    options: ConnectionOptions,
    given: Held | None = None,
) -> Member:
    trusting(beacon_key)  # Refuses a key of the wrong length.
    agreement = checked(replace(agreement.of_kind("scene"), beacon_key=beacon_key))
    return Member(agreement, witness, connection_for(options), given)
