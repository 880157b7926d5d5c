"""Fetches drand's beacons. No relay is trusted: a beacon counts only if the chain's key signed it."""

import asyncio
import logging
from collections.abc import Iterable
from http.client import HTTPException
from urllib.request import ProxyHandler, build_opener

import msgspec

from fairdice_protocol.loopback import is_loopback
from fairdice_protocol.tabletop.drand import Beacon, Chain

logger = logging.getLogger(__name__)

PUBLIC_RELAYS = (
    "https://api.drand.sh",
    "https://drand.cloudflare.com",
    "https://api2.drand.sh",
    "https://api3.drand.sh",
)

_MAX_REPLY_BYTES = 4096


class Relays:
    def __init__(self, urls: Iterable[str] = PUBLIC_RELAYS, *, timeout: float = 3.0, pause: float = 0.5) -> None:
        self._urls = [url.rstrip("/") for url in urls]
        self._timeout = timeout
        self._pause = pause

    async def fetch(self, chain: Chain, number: int, *, tries: int = 3) -> Beacon | None:
        """Goes through the relays that many times. Ask once the round is due: `chain.due(number)`."""
        failures: dict[str, str] = {}
        for attempt in range(tries):
            await asyncio.sleep(self._pause * attempt)
            for url in list(self._urls):
                try:
                    beacon = await self._ask(url, chain, number)
                except (OSError, HTTPException, ValueError, RecursionError) as error:  # A late round is an error too.
                    failures[url] = str(error) or type(error).__name__
                else:
                    self._urls.sort(key=url.__ne__)  # The relay that works is asked first next time.
                    return beacon
        logger.warning("no relay gave drand round %d", number, extra={"relays": failures})
        return None

    async def _ask(self, url: str, chain: Chain, number: int) -> Beacon:
        def read() -> bytes:
            opener = build_opener(ProxyHandler({} if is_loopback(url) else None))
            with opener.open(f"{url}/{chain.hash}/public/{number}", timeout=self._timeout) as reply:
                return bytes(reply.read(_MAX_REPLY_BYTES))

        given = msgspec.json.decode(await asyncio.wait_for(asyncio.to_thread(read), self._timeout), type=Beacon)
        randomness = chain.randomness_of(given) if given.round == number else None
        if randomness is None:
            raise ValueError("its reply is not the chain's signed beacon for that round")
        previous = bytes.fromhex(given.previous_signature).hex() if chain.chained else ""
        return Beacon(number, bytes.fromhex(given.signature).hex(), previous, randomness)
