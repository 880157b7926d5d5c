"""Who is calling, and whether that address has had more than its share."""

import asyncio
import logging
import time
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from math import inf

from fairdice_protocol.log.errors import Code, RuleError

from ..config import USUAL_CONNECTIONS, USUAL_DOWNLOAD_RATE, USUAL_OPEN_TABLES, USUAL_REQUEST_RATE, CannotStart, Config

logger = logging.getLogger(__name__)

Address = IPv4Address | IPv6Address

_BURST_SECONDS = 10
_ONE_SUBSCRIBER = 64  # Bits of an IPv6 address. Whoever has one has them all.


class _Allowance:
    """So much a second, and ten seconds' worth at once. With a rate of None, it never runs out."""

    __slots__ = ("_left", "_since", "rate")

    def __init__(self, rate: int | None) -> None:
        self.rate = rate
        self._left, self._since = inf, time.monotonic()

    @property
    def seconds_left(self) -> float:
        """Negative while in debt."""
        if self.rate is None:
            return _BURST_SECONDS
        now = time.monotonic()
        self._left, self._since = min(self._left + now - self._since, _BURST_SECONDS), now
        return self._left

    def spend(self, amount: int) -> None:
        self._left = self.seconds_left - amount / (self.rate or inf)


class Reading(_Allowance):
    """Bytes of logs and files. One of any size may be had while there is no debt."""

    __slots__ = ("turn",)

    def __init__(self, rate: int | None) -> None:
        super().__init__(rate)
        self.turn = asyncio.Lock()  # One stored log at a time, so that each is charged before the next is read.

    def check(self) -> None:
        if self.seconds_left < 0:
            raise RuleError(Code.RATE_LIMITED, f"one address may download {self.rate:,} bytes a second")


class Caller:
    """One address. A limit of None is no limit."""

    __slots__ = ("_most", "_requests", "_warned", "address", "connections", "open_tables", "playing", "viewing")

    def __init__(self, address: str, config: Config, is_local: bool) -> None:
        def limit(chosen: int | None, usual: int) -> int | None:
            return chosen or (None if is_local else usual)

        self.address = address
        self.connections = 0
        self.open_tables = limit(config.limits.open_tables, USUAL_OPEN_TABLES)
        self._most = limit(config.limits.connections, USUAL_CONNECTIONS)
        self._requests = _Allowance(limit(config.limits.request_rate, USUAL_REQUEST_RATE))
        download_rate = limit(config.limits.download_rate, USUAL_DOWNLOAD_RATE)
        self.viewing = Reading(download_rate)
        self.playing = Reading(download_rate)  # Apart, so that a large download keeps nobody from a seat.
        self._warned = False

    @property
    def is_crowding(self) -> bool:
        """So far past its limit of connections that one more may not even wait."""
        return self.connections > 2 * (self._most or self.connections) + 10

    @property
    def is_overrun(self) -> bool:
        """So far past its rate that even a refusal is too much work."""
        return self._requests.seconds_left < -1

    @property
    def is_forgettable(self) -> bool:
        allowances = self._requests, self.viewing, self.playing
        return not self.connections and all(one.seconds_left == _BURST_SECONDS for one in allowances)

    def charge_flood(self) -> None:
        """A flood costs a second's worth of new connections, or its sender would simply come back for more."""
        if self._requests.seconds_left > -1:
            self._requests.spend(self._requests.rate or 0)

    def arrive(self) -> RuleError | None:
        """Counts a new connection, and gives the reason to refuse it."""
        self.connections += 1
        self._requests.spend(self._requests.seconds_left > -2)  # A flood's debt is soon repaid once it stops.
        refusal = None
        if self._requests.seconds_left < 0:
            refusal = RuleError(Code.RATE_LIMITED, f"one address may connect {self._requests.rate} times a second")
        if self._most and self.connections > self._most:
            refusal = RuleError(Code.TOO_MANY_CONNECTIONS, f"one address may have {self._most} connections")
        if refusal and not self._warned:
            self._warned = True
            logger.warning("an address is past a limit", extra={"address": self.address, "code": refusal.code})
        return refusal


class Gate:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._proxies = _networks(config.proxies)
        self._metrics_from = _networks(config.metrics_from)
        self._callers: dict[str, Caller] = {}

    def is_proxy(self, address: Address) -> bool:
        return any(address in network for network in self._proxies)

    def may_see_metrics(self, address: Address) -> bool:
        return any(address in network for network in self._metrics_from)

    def behind(self, peer: Address, forwarded_for: list[str]) -> Address:
        """Each proxy appends the address that it heard from. Whatever comes before the first stranger may be false."""
        hops = [hop for header in forwarded_for for hop in header.split(",")]
        while hops and self.is_proxy(peer):
            peer = address_of(hops.pop())
        return peer

    def caller(self, address: Address) -> Caller:
        name = str(address if address.version == 4 else IPv6Network((int(address), _ONE_SUBSCRIBER), strict=False))
        if name not in self._callers:
            self._callers[name] = Caller(name, self._config, address.is_loopback)
        return self._callers[name]

    def forget_the_departed(self) -> None:
        self._callers = {name: caller for name, caller in self._callers.items() if not caller.is_forgettable}


def address_of(text: str) -> Address:
    """Some proxies add a port. All that cannot be read counts as one stranger."""
    text = text.strip()
    for spelling in (text, text.rpartition(":")[0].strip("[]")):
        with suppress(ValueError):
            address = ip_address(spelling)
            return getattr(address, "ipv4_mapped", None) or address
    return IPv4Address(0)


def _networks(texts: Iterable[str]) -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(text, strict=False) for text in texts]
    except ValueError as error:
        raise CannotStart(str(error)) from None
