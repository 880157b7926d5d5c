"""What goes into the same transaction as a log's new events: secrets, passes, proofs and counts."""

from itertools import takewhile

from fairdice_protocol.log.wire import encode
from fairdice_protocol.table.dealer import Dealer

from .counters import counts_of, counts_of_scene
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
    if not isinstance(dealer, Dealer):
        details.counters = counts_of_scene(events)
        return details
    if sealed := sum(event.startswith(b'{"type":"sealed"') for event in events):
        details.counters["sealed"] = sealed
    for game in takewhile(lambda game: not game.ended or game.ended.n >= room.stored, reversed(dealer.state.games)):
        if proof := game.proof():
            details.proofs[game.id] = encode(proof)
            details.counters.update(counts_of(game))
    return details
