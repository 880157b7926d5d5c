"""What is stored for a site together with its table's events: the listing, the result and the webhooks."""

from hashlib import sha256

from msgspec.structs import replace

from fairdice_protocol.log.wire import encode
from fairdice_protocol.site import Listing, Summary, Webhook, awaited_seats, moment, summary_of
from fairdice_protocol.table.state import PLAYING, Table
from fairdice_protocol.tickets import issuer_id

from ..storage.base import Report, SiteRow
from .room import Room


class Reporter:
    def __init__(self, *, sends_webhooks: bool) -> None:
        self._sends_webhooks = sends_webhooks

    def listed(self, table: Table, listing: Listing) -> Report:
        return Report(listing=_row(table, listing))

    def closed(self, table: Table, listing: Listing) -> Report:
        summary = summary_of(table, listing)
        webhook = _webhook("table.closed", table, summary) if self._sends_webhooks else None
        return Report(result=_row(table, summary), webhook=webhook)

    def note_new_events(self, room: Room, listing: Listing) -> None:
        """Adds to the room's report for the events that are about to be stored."""
        table = room.dealer and room.dealer.state
        if not isinstance(table, Table) or len(table.log.events) == room.stored:
            return
        if table.closed:
            room.report = self.closed(table, listing)
        elif self._sends_webhooks and len(room.seats) < 2 and (away := _newly_awaited_and_away(room, table)):
            summary = summary_of(table, listing, room.start_by)
            summary = replace(summary, awaiting=tuple(listing.players[seat] for seat in away))
            room.report = (room.report or Report())._replace(webhook=_webhook("table.turn", table, summary))


def _newly_awaited_and_away(room: Room, table: Table) -> list[int]:
    either_may_roll = table.phase is PLAYING and len(table.waiting) == 2 and not table.ask
    if table.step < room.stored or either_may_roll:
        return []
    return [seat for seat in awaited_seats(table) if seat not in room.seats and seat not in room.remote_seats]


def _row(table: Table, document: Listing) -> SiteRow:
    first, second = (player.player_id for player in table.players)
    return SiteRow(table.id, str(issuer_id(document.issuer)), first, second, table.now, encode(document))


def _webhook(event_type: str, table: Table, summary: Summary) -> tuple[str, bytes]:
    """Its id follows from its body, so two nodes that report one event give it one id."""
    body = encode(Webhook(event_type, moment(table.now), summary))
    return f"msg_{sha256(body).hexdigest()[:32]}", body
