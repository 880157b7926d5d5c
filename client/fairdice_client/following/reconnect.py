"""Opens a socket to the house, trying until it succeeds, and notices when one has gone silent."""

import asyncio
import logging
import random
import time
from contextlib import suppress

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException

from fairdice_protocol.loopback import is_loopback
from fairdice_protocol.messages import MAX_EVENT_BYTES
from fairdice_protocol.text import printable

EAGER_SECONDS = 5.0
_EAGER_PAUSE = 0.2
_LONGEST_PAUSE = 10.0
_FIRST_ATTEMPT_SECONDS = 3.0
_LONGEST_ATTEMPT_SECONDS = 20.0
_HEARTBEAT_SECONDS = 10.0

# At its debug level `websockets` logs frames, which hold this seat's token and secrets. This logger is in no
# hierarchy, so an application's logging configuration cannot turn that on.
_SILENT = logging.Logger("fairdice_client.frames", logging.CRITICAL)


def pause_before_retry(outage: float) -> float:
    """A restart is over in moments, so try often at first. The jitter keeps a crowd from returning all at once."""
    longest = _EAGER_PAUSE if outage < EAGER_SECONDS else min(outage / 4, _LONGEST_PAUSE)
    return random.uniform(longest / 2, longest)


class Socket(ClientConnection):
    """Counts any bytes as a sign of life. On a slow link, a pong may wait a long time behind a backlog of events."""

    _heard_at = 0.0

    def data_received(self, data: bytes) -> None:
        self._heard_at = time.monotonic()
        super().data_received(data)

    async def drop_when_silent(self, keepalive: float) -> None:
        """Pings after `keepalive` seconds of silence, and drops the connection after as many again."""
        while True:
            heard_at = self._heard_at
            await asyncio.sleep(heard_at + keepalive - time.monotonic())
            if self._heard_at == heard_at:
                with suppress(TimeoutError, ConnectionClosed):
                    async with asyncio.timeout(keepalive / 2):
                        await (await self.ping())
            # A second wait, so that what came while this process was itself held up is read before the decision.
            if self._heard_at == heard_at:
                await asyncio.sleep(keepalive / 2)
            if self._heard_at == heard_at:
                return self.transport.abort()


class Reconnector:
    def __init__(self) -> None:
        self.down_since: float | None = None  # The caller clears it once a connection has proved useful.
        self.last_failure = "no answer"
        self._attempt_seconds = _FIRST_ATTEMPT_SECONDS
        self._is_first_attempt = True

    @property
    def has_hung(self) -> bool:
        """Whether an attempt has run out of time since the last that succeeded."""
        return self._attempt_seconds > _FIRST_ATTEMPT_SECONDS

    async def connect(self, uri: str) -> Socket:
        """An attempt that hangs is soon given up, since the next may reach another node. Each gets more time."""
        self.down_since = self.down_since or time.monotonic()
        while True:
            if not self._is_first_attempt:
                await asyncio.sleep(pause_before_retry(time.monotonic() - self.down_since))
            self._is_first_attempt = False
            try:
                socket = await connect(
                    uri,
                    proxy=None if is_loopback(uri) else True,  # True is the one that the environment names.
                    compression=None,
                    open_timeout=self._attempt_seconds,
                    ping_interval=_HEARTBEAT_SECONDS,  # So that the house hears from a client that is only reading.
                    ping_timeout=None,
                    close_timeout=0.5,
                    max_size=MAX_EVENT_BYTES,
                    max_queue=256,
                    logger=_SILENT,
                    create_connection=Socket,
                )
            except (OSError, EOFError, ImportError, WebSocketException) as error:  # SOCKS needs another package.
                self.last_failure = printable(str(error)) or "no answer"
                if isinstance(error, TimeoutError):
                    self._attempt_seconds = min(2 * self._attempt_seconds, _LONGEST_ATTEMPT_SECONDS)
            else:
                assert isinstance(socket, Socket)
                self._attempt_seconds = _FIRST_ATTEMPT_SECONDS
                return socket
