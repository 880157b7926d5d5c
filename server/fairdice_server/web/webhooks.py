"""Delivers the stored webhooks to the operator's address, until each gets a 2xx."""

import asyncio
import logging
import ssl
import time
from contextlib import closing, suppress
from urllib.parse import urlsplit

import h11

from fairdice_protocol import __version__
from fairdice_protocol.webhooks import webhook_key, webhook_signature

from ..config import CannotStart
from ..metrics import Metrics
from ..storage.base import StoreFailed
from ..storage.clock import HouseClock
from ..storage.sites import LONGEST_WAIT_MS, Outgoing, SiteStore

logger = logging.getLogger(__name__)

_AT_ONCE = 16
_TIMEOUT_SECONDS = 15
_CLAIM_MS = 1000 * (_TIMEOUT_SECONDS + 5)  # If this node dies, another tries after so long.
_FIRST_WAIT_MS, _GROWTH = 1000, 1.3
_TRIES_OF_A_TURN = 60  # Over a day. A result is tried for ever.
_POLL_SECONDS, _BUSY_SECONDS = 0.25, 0.02
_COUNT_SECONDS = 2
_WARNING_SECONDS = 60


class Receiver:
    """One request on a connection of its own. It follows no redirect and reads only the reply's head."""

    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url)
            self._place = parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)
            self._target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
            self._headers = {"Host": parts.netloc, "User-Agent": f"fairdice/{__version__}", "Connection": "close"}
            self._request({})
            is_usable = parts.scheme in ("http", "https") and parts.hostname and "@" not in parts.netloc
        except ValueError, h11.LocalProtocolError:
            is_usable = False
        if not is_usable:  # It may hold a secret, so it is not shown.
            raise CannotStart("the webhook's address must be an http:// or https:// URL in ASCII, with no password")
        self._tls = ssl.create_default_context() if parts.scheme == "https" else None

    async def post(self, headers: dict[str, str], body: bytes) -> int:
        """Gives the status."""
        http = h11.Connection(h11.CLIENT)
        request = self._request(headers | {"Content-Type": "application/json", "Content-Length": str(len(body))})
        reader, writer = await asyncio.open_connection(*self._place, ssl=self._tls)
        with closing(writer):
            writer.write(http.send(request) + http.send(h11.Data(body)) + http.send(h11.EndOfMessage()))
            while not isinstance(event := http.next_event(), h11.Response):
                if event is h11.NEED_DATA:
                    http.receive_data(await reader.read(4096))
            return event.status_code

    def _request(self, headers: dict[str, str]) -> h11.Request:
        return h11.Request(method="POST", target=self._target, headers=list((self._headers | headers).items()))


class Webhooks:
    def __init__(self, url: str | None, secret: str | None, clock: HouseClock, metrics: Metrics) -> None:
        if url is None or secret is None:
            raise CannotStart("webhooks need both an address and a secret: --webhook and --webhook-secret")
        try:
            self._key = webhook_key(secret)
        except ValueError as error:
            raise CannotStart(str(error)) from None
        self._receiver = Receiver(url)
        self._clock = clock
        self._metrics = metrics
        self._finished: set[str] = set()
        self._postponed: dict[str, int] = {}
        self._warn_at = 0.0

    async def keep_delivering(self, sites: SiteStore) -> None:
        sending: set[asyncio.Task[None]] = set()
        count_at = 0.0
        try:
            while True:
                with suppress(StoreFailed):  # The committer reports a database that is away.
                    await self._store_outcomes(sites)
                    if room := _AT_ONCE - len(sending):
                        now = self._clock.now()
                        give_up_at = asyncio.get_running_loop().time() + _TIMEOUT_SECONDS
                        for outgoing in await sites.claim_webhooks(now, now + _CLAIM_MS, room):
                            sending.add(task := asyncio.create_task(self._deliver(outgoing, give_up_at)))
                            task.add_done_callback(sending.discard)
                    if time.monotonic() >= count_at:
                        count_at = time.monotonic() + _COUNT_SECONDS
                        self._metrics.webhook_backlog.set(await sites.count_webhooks())
                if sending:
                    await asyncio.wait(sending, timeout=_POLL_SECONDS)
                await asyncio.sleep(_BUSY_SECONDS if sending or self._finished or self._postponed else _POLL_SECONDS)
        finally:
            for task in sending:
                task.cancel()

    async def _store_outcomes(self, sites: SiteStore) -> None:
        """If this fails, the claims run out and those webhooks are sent again."""
        finished, postponed, self._finished, self._postponed = self._finished, self._postponed, set(), {}
        await sites.forget_webhooks(finished)
        await sites.postpone_webhooks(postponed)

    async def _deliver(self, outgoing: Outgoing, give_up_at: float) -> None:
        timestamp = int(self._clock.reference_seconds())
        signature = webhook_signature(self._key, outgoing.id, timestamp, outgoing.body)
        headers = {"webhook-id": outgoing.id, "webhook-timestamp": str(timestamp), "webhook-signature": signature}
        try:
            async with asyncio.timeout_at(give_up_at):
                status = await self._receiver.post(headers, outgoing.body)
            failure = None if 200 <= status < 300 else f"status {status}"
        except (OSError, UnicodeError, h11.ProtocolError) as error:
            failure = "no answer in time" if isinstance(error, TimeoutError) else str(error) or type(error).__name__
        self._metrics.webhook_tries.labels("failed" if failure else "delivered").inc()
        is_stale = outgoing.tries >= _TRIES_OF_A_TURN and outgoing.body.startswith(b'{"type":"table.turn"')
        if failure and not is_stale:
            self._postponed[outgoing.id] = self._clock.now() + wait_after(outgoing.tries)
        else:
            self._finished.add(outgoing.id)
        if failure and time.monotonic() >= self._warn_at:
            self._warn_at = time.monotonic() + _WARNING_SECONDS
            logger.warning("a webhook was not delivered", extra={"cause": failure, "tries": outgoing.tries})


def wait_after(tries: int) -> int:
    """In milliseconds."""
    return min(round(_FIRST_WAIT_MS * _GROWTH ** min(tries - 1, _TRIES_OF_A_TURN)), LONGEST_WAIT_MS)
