"""A site's table runs no clock until both players are connected at once, or until its `startBy`.

The wait is given back by `paused` events, which every client and verifier knows. A `paused` of no length marks that
both players were there, so every node can tell from the log whether the wait is over.

For those who do not come, the last pause ends where their own time would run out at `startBy`.
"""

from collections.abc import Iterable

import msgspec

from fairdice_protocol.log.envelope import Paused

from .room import Dealer, Room

_RENEWAL_MS = 10_000


def follow(room: Room, events: Iterable[bytes]) -> None:
    """Ends the wait if those events, which the room has just read from the store, show it to be over."""
    if room.start_by and room.dealer:
        pauses = (msgspec.json.decode(data, type=Paused) for data in events if data.startswith(b'{"type":"paused"'))
        if room.dealer.state.now >= room.start_by or any(pause.since == pause.at for pause in pauses):
            room.start_by = 0


def pause(room: Room, dealer: Dealer, until: int) -> int:
    """Gives back all the time up to then, and says how much that was."""
    given = dealer.pause(dealer.state.now, until)
    follow(room, ())
    return given


def start_if_both_are_there(room: Room, dealer: Dealer, now: int) -> bool:
    if len({*room.seats, *room.remote_seats}) < 2 or dealer.state.deadline is None:
        return False
    dealer.pause(dealer.state.now, now)
    dealer.start_clocks(now)
    room.start_by = 0
    return True


def keep_waiting(room: Room, dealer: Dealer, now: int) -> bool:
    """True if it adds to the log. A client takes a log that stays past its deadline for a silent house."""
    state = dealer.state
    if state.deadline is None or now < state.deadline:
        return False
    if now < room.start_by and not (room.listeners and now >= state.now + _RENEWAL_MS):
        return False
    return bool(pause(room, dealer, min(now, room.start_by - max(state.deadline - state.now, 0))))
