"""What goes into the same transaction as a log's new events: secrets, passes, proofs and counts."""

from .keys import Keys
from .room import Room
from .storage.base import NEVER, Details


def details_of(room: Room, events: list[bytes], keys: Keys, *, shared: bool) -> Details:
    dealer = room.dealer
    over = dealer is None or dealer.state.over
    wake_at = room.wake_at
    stored_wake_at = wake_at if shared or room.sleepy or wake_at == NEVER else None
    details = Details(room.stored, stored_wake_at, over, room.opener, passes=room.passes)
    details.take_overs = len(room.take_overs)
    room.passes = {}
    if dealer is None or not events or dealer.revision == room.stored_revision:
        return details
    room.stored_revision = dealer.revision
    if not over and (secrets := dealer.new_secrets()):
        details.secrets = keys.encrypt(room.id, secrets)
    details.proofs, details.counters = dealer.products(room.stored)
    return details
