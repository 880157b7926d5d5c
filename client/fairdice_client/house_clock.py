"""Estimates the house's time from its `time` notices, and from that the time that each seat has left."""

import time
from collections.abc import Callable
from math import inf
from typing import NamedTuple

from fairdice_protocol.messages import Time
from fairdice_protocol.table.state import Table

_ASK_EVERY_MS = 2000
_LATE_MS = 1000  # An answer this much later than the last one took means that the house is away.


class TimeLeft(NamedTuple):
    """One seat's clock, in seconds. The delay is used up before the reserve."""

    delay: float
    reserve: float
    running: bool

    @property
    def total(self) -> float:
        return self.delay + self.reserve


def _monotonic_ms() -> float:
    return time.monotonic() * 1000


class HouseClock:
    """The house read its clock between a request and its answer, so each notice bounds its lead over our timer.

    The estimate is the middle of what all the notices allow. A house that sends none is timed by its new events,
    and until the first of those by the device's own date.
    """

    def __init__(self, device_clock: Callable[[], int], timer: Callable[[], float] = _monotonic_ms) -> None:
        self.stopped_at: int | None = None  # Set while the house says that it charges nobody.
        self._timer = timer
        self._lead = device_clock() - timer()
        self._least_lead, self._most_lead = -inf, inf
        self._runs_until = -inf  # By the timer.
        self._asked_at = -inf
        self._answered = False  # Whether the house has answered the latest request.
        self._sends_notices = False

    @property
    def running(self) -> bool:
        return self.stopped_at is None and self._timer() < self._runs_until

    @property
    def should_ask(self) -> bool:
        return self._answered and self._timer() >= self._asked_at + _ASK_EVERY_MS

    def asked(self) -> None:
        """An opening or a ping has just been sent."""
        self._asked_at, self._answered = self._timer(), False

    def queued(self) -> None:
        """The opening waits for an opponent, so the time until its answer says nothing about the link."""
        self._asked_at = -inf

    def connected(self) -> None:
        if not self._sends_notices:
            self._runs_until = inf

    def disconnected(self) -> None:
        self._runs_until = min(self._runs_until, self._timer())
        self._answered = self._sends_notices = False

    def told(self, notice: Time) -> None:
        now = self._timer()
        round_trip = now - self._asked_at
        self._answered = self._sends_notices = True
        self._runs_until = now + _ASK_EVERY_MS + _LATE_MS + (round_trip if round_trip < inf else 0)
        self.stopped_at = notice.at if notice.stopped else None
        if not notice.stopped:
            self._narrow(notice.at - now, notice.at - self._asked_at)

    def saw_new_event(self, at: int) -> None:
        if self.stopped_at is not None and at > self.stopped_at:
            self.stopped_at = None
        if not self._sends_notices:
            self._narrow(at - self._timer(), inf)

    def time_left(self, table: Table, seat: int) -> TimeLeft:
        now = self.stopped_at or min(self._timer(), self._runs_until) + self._lead
        awaited = seat in table.waiting
        left = max(table.clock.left[seat] - (max(now - table.now, 0) if awaited else 0), 0)
        reserve = min(table.clock.reserve[seat], left)
        return TimeLeft((left - reserve) / 1000, reserve / 1000, awaited and self.running)

    def _narrow(self, least: float, most: float) -> None:
        if least <= self._most_lead and most >= self._least_lead:  # Otherwise a clock was set, or the device slept.
            least, most = max(least, self._least_lead), min(most, self._most_lead)
        self._least_lead, self._most_lead = least, most
        self._lead = least if most == inf else (least + most) / 2
