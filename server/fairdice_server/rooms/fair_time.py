"""A seat is charged only for time in which the house could have served it. The rest is given back by `paused`.

Two faults of the house earn a table time:

- An *outage*: no node committed anything for a while. Every log gets all of it back.
- A seat is *cut off*: the node that it was connected to stalled, died or restarted. While that seat is awaited, its
  table gets back the time from the node's last heartbeat until the seat returns, or until the grace runs out.

A seat that leaves a healthy node is not cut off, and its clock runs.
"""

from bisect import bisect_right
from collections.abc import Mapping
from functools import partial
from operator import itemgetter

from fairdice_protocol.messages import Time

from ..metrics import Metrics
from ..storage.base import STALL_MS, RemoteSeat
from ..storage.committer import Committer
from . import start
from .pending import Pending
from .room import EMPTY, Dealer, Room

_LEAST_MS = 100  # Less is not worth an event, and refused commands could otherwise fill a log with them.


class FairTime:
    def __init__(self, committer: Committer, pending: Pending, metrics: Metrics, grace_ms: int) -> None:
        self.outages: list[tuple[int, int]] = []  # Oldest first.
        self._now = committer.now
        self._committer = committer
        self._pending = pending
        self._metrics = metrics
        self._grace_ms = grace_ms

    def give_back(self, room: Room, now: int) -> None:
        """Appends `paused` for all that the log is owed. Call it before any decision that reads a clock."""
        if (dealer := room.dealer) is None:
            return
        state = dealer.state
        spans = self.outages[bisect_right(self.outages, state.now, key=itemgetter(1)) :]
        for seat, since in room.cut_off.items():
            until = min(now, self._grace_ends(since))
            if seat in state.waiting and until - max(since, state.now) >= _LEAST_MS:
                spans.append((since, until))
        for since, until in _merged(spans):
            if since >= max(state.deadline or 0, room.start_by):
                continue
            if room.start_by and start.pause(room, dealer, since):
                self._pending.changed(room)
            if given := dealer.pause(since, until):
                start.follow(room, ())
                self._pending.changed(room)
                self._pending.after_commit(room, partial(self._metrics.time_given_back.inc, given / 1000))
        if room.cut_off:
            self._keep_cut_off(room, room.cut_off, now)

    def before_command(self, room: Room, dealer: Dealer, now: int) -> None:
        """For a room that has a cut-off seat, or whose clocks have not started."""
        self.give_back(room, now)
        if room.start_by and (
            start.start_if_both_are_there(room, dealer, now)
            or (now - dealer.state.now >= _LEAST_MS and start.pause(room, dealer, min(now, room.start_by)))
        ):
            self._pending.changed(room)

    def watch_start(self, room: Room, dealer: Dealer, now: int) -> None:
        """For a room whose clocks have not started."""
        if start.start_if_both_are_there(room, dealer, now) or start.keep_waiting(room, dealer, now):
            self._pending.changed(room)

    def expire(self, room: Room, now: int) -> None:
        """Starts the clocks of cut-off seats whose grace has run out."""
        if any(self._grace_ends(since) <= now for since in room.cut_off.values()):
            self.give_back(room, now)

    def served_until(self, room: Room) -> int:
        """The time up to which the awaited seats are known to have been served. No later deadline may be enforced."""
        assert room.dealer is not None
        times = [self._committer.committed_at, *[room.looked_up_at] * self._pending.shared]
        for seat in room.dealer.state.waiting:
            if seat in room.cut_off:
                times.append(room.cut_off[seat])
            elif seat in room.remote_seats:
                times.append(room.remote_seats[seat].heard_at)
        return min(times)

    def cut_off(self, room: Room, seat: int, since: int) -> None:
        room.cut_off = {seat: since, **room.cut_off}

    def returned(self, room: Room, seat: int) -> None:
        if seat in room.cut_off:
            now = self._now()
            self.give_back(room, now)
            self._keep_cut_off(room, {other: since for other, since in room.cut_off.items() if other != seat}, now)

    def note_remote_seats(self, room: Room, seats: Mapping[int, RemoteSeat], asked_at: int) -> None:
        """Takes in what a shared store said of the room's seats. Those at a silent node are cut off."""
        silent = {seat for seat, one in seats.items() if one.stopped or one.heard_at < asked_at - STALL_MS}
        here = {seat for seat, listener in room.seats.items() if listener.is_confirmed}
        was_present, room.looked_up_at = room.remote_seats.keys(), asked_at
        room.remote_seats = {seat: one for seat, one in seats.items() if seat not in silent} or EMPTY
        self._keep_cut_off(
            room, {seat: seats[seat].heard_at for seat in silent - here}, _latest_event_at(room, asked_at)
        )
        if was_present != room.remote_seats.keys():
            room.announce_presence()

    def time_notice(self, room: Room | None) -> Time:
        if self._committer.failing:
            return Time(self._committer.committed_at, stopped=True)
        if room and room.dealer and self._now() < room.start_by:
            return Time(room.dealer.state.now, stopped=True, start_by=room.start_by)
        if room and room.dealer and room.cut_off:
            state = room.dealer.state
            if began := [room.cut_off[seat] for seat in state.waiting if seat in room.cut_off]:
                return Time(max(min(began), state.now), stopped=True)
        return Time(self._now())

    def _keep_cut_off(self, room: Room, seats: Mapping[int, int], now: int) -> None:
        room.cut_off = {seat: since for seat, since in seats.items() if now < self._grace_ends(since)} or EMPTY

    def _grace_ends(self, since: int) -> int:
        """The grace counts only time in which some node was serving."""
        end = since + self._grace_ms
        for began, ended in self.outages[bisect_right(self.outages, since, key=itemgetter(1)) :]:
            if began <= end:
                end += ended - max(began, since)
        return end


def _latest_event_at(room: Room, now: int) -> int:
    """The time of the latest event: a grace that ended after it may not have been given yet."""
    return room.dealer.state.now if room.dealer else now


def _merged(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for since, until in sorted(spans):
        if merged and since <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], until)
        else:
            merged.append((since, until))
    return merged
