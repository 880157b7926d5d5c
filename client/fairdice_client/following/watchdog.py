"""Decides when the house has been away, or late, for longer than the client's patience."""

import asyncio
import time
from collections.abc import Callable

from ..errors import Unreachable
from ..options import Options
from .connection import Connection
from .reconnect import EAGER_SECONDS
from .witnessed_log import WitnessedLog


class Watchdog:
    def __init__(self, log: WitnessedLog, connection: Connection, options: Options) -> None:
        self._log = log
        self._connection = connection
        self._options = options
        self._progress_at = time.monotonic()

    def reset(self) -> None:
        """The house has just sent an event, or has just been asked for something."""
        self._progress_at = time.monotonic()

    async def run(self, seconds_allowed: Callable[[], float]) -> str | None:
        """Says how the house fell silent, or None once the log is over. Raises if no log was ever shown.

        `seconds_allowed` is how long an honest house may stay quiet just now.
        """
        connection, reconnector = self._connection, self._connection.reconnector
        patience, now = self._options.patience, time.monotonic()
        while not self._log.over:
            await asyncio.sleep(min(patience / 4, 0.5))
            before, now = now, time.monotonic()
            outage = now - (reconnector.down_since or now)
            if connection.rate_limit:
                if outage > patience:
                    raise connection.rate_limit
                continue
            away = reconnector.down_since or connection.house_clock.stopped_at
            if away and connection.reached and self._options.reconnect_forever:
                self._progress_at = min(self._progress_at + now - before, now)
                continue
            first_contact = EAGER_SECONDS * (2 if reconnector.has_hung else 1)  # A slow link gets a second attempt.
            if outage > (patience if connection.reached else min(patience, first_contact)):
                reason = f"cannot reach the house at {connection.address}: {reconnector.last_failure}"
                if self._log.checker.state is None or not connection.reached:
                    raise Unreachable(reason)
                return reason
            if not self._log.over and connection.reached and now - self._progress_at > patience + seconds_allowed():
                return "the house has stopped short of the table's end"
        return None
