"""The house's one clock, which dates events and judges deadlines.

It runs on the monotonic clock and never goes back, so a step of any wall clock changes no duration. It is steered
towards a reference: the wall clock of PostgreSQL's server, or with SQLite this machine's. It is never behind another
node's latest heartbeat, so all nodes agree.
"""

import logging
import time
from collections.abc import Callable

from ..config import wall_clock
from .base import STALL_MS, ClockReading

logger = logging.getLogger(__name__)

_STEP_MS = STALL_MS + 1000  # A smaller error is slewed away. A step this large reads as an outage, so it costs nobody.
_PATIENCE_MS = 60_000  # For so long, a reference that has jumped ahead may be a mistake that is about to be undone.
_SLEW_MS = 10_000
_SLOWEST, _FASTEST = 0.99, 1.001
_TOLERANCE_MS = 2000  # Of this machine's wall clock, before the operator is told.


class HouseClock:
    def __init__(self, given: Callable[[], int] | None = None) -> None:
        """A `given` clock, such as a test's, is used as it is."""
        self.now = given or self._now  # Milliseconds since 1970.
        self.reference_error = 0  # How far the reference is ahead.
        self._is_given = given is not None
        self._base, self._since, self._rate = float(wall_clock()), time.monotonic(), 1.0
        self._behind_since: int | None = None
        self._warned = False

    @property
    def local_error(self) -> int:
        """How far this machine's wall clock is ahead."""
        return 0 if self._is_given else wall_clock() - self.now()

    def reference_seconds(self) -> float:
        """For times that others have set, such as a ticket's expiry."""
        return time.time() if self._is_given else (self.now() + self.reference_error) / 1000

    def start(self, reading: ClockReading) -> None:
        reference = reading.reference or wall_clock()
        self._base, self._since = max(reference, reading.latest + 1), time.monotonic()
        self.reference_error = reference - self._now()

    def steer(self, reading: ClockReading, asked_at: int) -> None:
        """The reading was taken at some moment since `asked_at`."""
        if self._is_given:
            return
        moment, reference = time.monotonic(), reading.reference or wall_clock()
        self._base, self._since = max(self._base + 1000 * (moment - self._since) * self._rate, reading.latest), moment
        now = int(self._base)
        error = self.reference_error = reference - min(max(reference, asked_at), now)
        if error <= _STEP_MS:
            self._behind_since, self._rate = None, min(max(1 + error / _SLEW_MS, _SLOWEST), _FASTEST)
        elif now - (self._behind_since or now) < _PATIENCE_MS:
            self._behind_since, self._rate = self._behind_since or now, 1.0
        else:
            logger.warning("the house's clock steps forward, and every table gets the time back", extra={"ms": error})
            self._base, self._behind_since, self.reference_error = self._base + error, None, 0
        self._report()

    def _now(self) -> int:
        return int(self._base + 1000 * (time.monotonic() - self._since) * self._rate)

    def _report(self) -> None:
        local, reference = self.local_error, self.reference_error
        is_off = max(abs(local), abs(reference)) > _TOLERANCE_MS / (1 + self._warned)
        if is_off and not self._warned:
            errors = {"machine_ahead_ms": local, "reference_ahead_ms": reference}
            logger.warning("a wall clock disagrees with the house's clock, which play goes by", extra=errors)
        self._warned = is_off
