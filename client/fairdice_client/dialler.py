"""Getting a socket to the house, again and again."""

import asyncio
import logging
import random
import time

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from fairdice_protocol.loopback import is_loopback
from fairdice_protocol.messages import MAX_EVENT_BYTES
from fairdice_protocol.text import printable

EAGER_SECONDS = 5.0
_EAGER_PAUSE = 0.2
_LONGEST_PAUSE = 10.0

# At its debug level `websockets` logs frames, which hold this seat's token and secrets. This logger is in no
# hierarchy, so an application's logging configuration cannot turn that on.
_SILENT = logging.Logger("fairdice_client.frames", logging.CRITICAL)


def pause_before_retry(outage: float) -> float:
    """A restart is over in moments, so try often at first. The jitter keeps a crowd from returning all at once."""
    longest = _EAGER_PAUSE if outage < EAGER_SECONDS else min(outage / 4, _LONGEST_PAUSE)
    return random.uniform(longest / 2, longest)


class Dialler:
    def __init__(self, address: str, keepalive: float) -> None:
        self.down_since: float | None = time.monotonic()
        self.last_failure = "no answer"
        self._uri = "ws" + address.removeprefix("http") + "?notices=time"
        self._keepalive = keepalive
        self._first_attempt = True

    async def dial(self) -> ClientConnection:
        """Tries until it succeeds. The caller clears `down_since` once the connection has proved useful."""
        self.down_since = self.down_since or time.monotonic()
        while True:
            if not self._first_attempt:
                await asyncio.sleep(pause_before_retry(time.monotonic() - self.down_since))
            self._first_attempt = False
            try:
                return await connect(
                    self._uri,
                    proxy=None if is_loopback(self._uri) else True,  # True is the one that the environment names.
                    compression=None,
                    open_timeout=self._keepalive,
                    ping_interval=self._keepalive,
                    ping_timeout=self._keepalive,
                    close_timeout=0.5,
                    max_size=MAX_EVENT_BYTES,
                    max_queue=256,
                    logger=_SILENT,
                )
            except (OSError, EOFError, ImportError, WebSocketException) as error:  # SOCKS needs another package.
                self.last_failure = printable(str(error)) or "no answer"
