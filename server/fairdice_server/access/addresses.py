"""Who is calling, and whether that address has had more than its share."""

import asyncio
import logging
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from math import inf

from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.loopback import is_loopback

from ..config import (
    LOCAL_SHARE,
    LOOPBACK,
    USUAL_CONNECTIONS,
    USUAL_DOWNLOAD_RATE,
    USUAL_OPEN_TABLES,
    USUAL_REQUEST_RATE,
    CannotStart,
    Config,
    Limits,
)

logger = logging.getLogger(__name__)

type Address = IPv4Address | IPv6Address
type Headers = Collection[tuple[str, str]]

UNKNOWN = IPv4Address(0)

_PROXY_HEADERS = ("forwarded", "via", "x-real-ip", "x-forwarded-host", "x-forwarded-proto")
_DISTRUST_SECONDS = 600
_BURST_SECONDS = 10
_WORK_MS = 50  # Of slow messages, a second.
_ONE_SUBSCRIBER = 64  # Bits of an IPv6 address. Whoever has one has them all.


class _Allowance:
    """So much a second, and ten seconds' worth at once."""

    __slots__ = ("_left", "_since", "rate")

    def __init__(self, rate: int) -> None:
        self.rate = rate
        self._left, self._since = inf, time.monotonic()

    @property
    def seconds_left(self) -> float:
        """Negative while in debt."""
        now = time.monotonic()
        self._left, self._since = min(self._left + now - self._since, _BURST_SECONDS), now
        return self._left

    def spend(self, amount: float) -> None:
        self._left = self.seconds_left - amount / self.rate


class DownloadAllowance(_Allowance):
    """Bytes of logs and files. One of any size may be had while there is no debt."""

    __slots__ = ("turn",)

    def __init__(self, rate: int, at_once: int) -> None:
        super().__init__(rate)
        self.turn = asyncio.Semaphore(at_once)  # For reading a stored log, whose size is known only afterwards.

    def check(self) -> None:
        if self.seconds_left < 0:
            raise RuleError(Code.RATE_LIMITED, f"one address may download {self.rate:,} bytes a second")


class Caller:
    """One address, and what it has used of its limits."""

    __slots__ = (
        "_most", "_requests", "_warned", "_work",
        "address", "connections", "may_open", "open_tables", "playing", "viewing",
    )  # fmt: skip

    def __init__(self, address: str, limits: Limits, share: int) -> None:
        """It gets `share` times the usual limits, where the operator has not set any."""
        self.address = address
        self.connections = 0
        self.open_tables = limits.open_tables or share * USUAL_OPEN_TABLES
        self.may_open = 0  # So many more tables are sure to be within that limit.
        self._most = limits.connections or share * USUAL_CONNECTIONS
        self._requests = _Allowance(limits.request_rate or share * USUAL_REQUEST_RATE)
        download_rate = limits.download_rate or share * USUAL_DOWNLOAD_RATE
        self.viewing = DownloadAllowance(download_rate, at_once=1)
        self.playing = DownloadAllowance(
            download_rate, at_once=20 * share
        )  # Apart, so that no download keeps a seat out.
        self._work = _Allowance(share * _WORK_MS)
        self._warned = False

    @property
    def is_crowding(self) -> bool:
        """So far past its limit of connections that one more may not even wait."""
        return self.connections > 2 * self._most + 10

    @property
    def is_overrun(self) -> bool:
        """So far past its rate that even a refusal is too much work."""
        return self._requests.seconds_left < -1

    @property
    def is_forgettable(self) -> bool:
        allowances = self._requests, self._work, self.viewing, self.playing
        return not self.connections and all(one.seconds_left == _BURST_SECONDS for one in allowances)

    def charge_flood(self) -> None:
        """A flood costs a second's worth of new connections, or its sender would simply come back for more."""
        if self._requests.seconds_left > -1:
            self._requests.spend(self._requests.rate)

    def charge_work(self, seconds: float) -> float:
        """For a slow message. Gives the seconds for which it is now in debt.

        Unchecked, one address could stall the house, which would also stop its own clock.
        """
        self._work.spend(1000 * seconds)
        return max(-self._work.seconds_left, 0)

    def arrive(self, cost: float = 1) -> RuleError | None:
        """Counts a new connection, and gives the reason to refuse it."""
        self.connections += 1
        return self.request(cost)

    def request(self, cost: float) -> RuleError | None:
        """Counts so many requests, and gives the reason to refuse them."""
        self._requests.spend(cost * (self._requests.seconds_left > -2))  # A flood's debt is soon repaid once it stops.
        refusal = None
        if self._requests.seconds_left < 0:
            refusal = RuleError(Code.RATE_LIMITED, f"one address may make {self._requests.rate} requests a second")
        if self.connections > self._most:
            refusal = RuleError(Code.TOO_MANY_CONNECTIONS, f"one address may have {self._most} connections")
        if refusal and not self._warned:
            self._warned = True
            logger.warning("an address is past a limit", extra={"address": self.address, "code": refusal.code})
        return refusal


class Gate:
    """Works out which address a connection or a request counts against."""

    def __init__(self, config: Config) -> None:
        self._limits = config.limits
        self._proxies = _networks(LOOPBACK if config.proxies is None else config.proxies)
        self._proxies_are_assumed = config.proxies is None
        self._metrics_from = _networks(config.metrics_from)
        self._callers: dict[str, Caller] = {}
        self._distrust_until = -inf

    def is_proxy(self, address: Address) -> bool:
        return any(address in network for network in self._proxies)

    def address_behind(self, peer: Address, headers: Headers) -> Address:
        """Each proxy appends the address that it heard from. Whatever comes before the first stranger may be false."""
        hops = [hop for name, value in headers if name.lower() == "x-forwarded-for" for hop in value.split(",")]
        if peer.is_loopback and not hops and _came_through_a_proxy(headers):
            if time.monotonic() > self._distrust_until:
                logger.warning("a proxy on this machine sends no X-Forwarded-For, so its visitors count as one address")
            self._distrust_until = time.monotonic() + _DISTRUST_SECONDS
            return UNKNOWN
        if hops and peer.is_loopback and self._proxies_are_assumed and time.monotonic() < self._distrust_until:
            return UNKNOWN  # Such a proxy passes on whatever its visitors put in that header.
        while hops and self.is_proxy(peer):
            peer = address_of(hops.pop())
        return peer

    def may_see_metrics(self, peer: Address, headers: Headers) -> bool:
        """Only a caller that has come directly."""
        forwarded = any(name.lower() in ("x-forwarded-for", *_PROXY_HEADERS) for name, _ in headers)
        is_direct = not forwarded and not (peer.is_loopback and _came_through_a_proxy(headers))
        return is_direct and any(peer in network for network in self._metrics_from)

    def caller(self, address: Address) -> Caller:
        name = str(address if address.version == 4 else IPv6Network((int(address), _ONE_SUBSCRIBER), strict=False))
        if name not in self._callers:
            self._callers[name] = Caller(name, self._limits, LOCAL_SHARE if address.is_loopback else 1)
        return self._callers[name]

    def forget_the_departed(self) -> None:
        self._callers = {name: caller for name, caller in self._callers.items() if not caller.is_forgettable}


def _came_through_a_proxy(headers: Headers) -> bool:
    """A program on this machine asks for a loopback host, and sends none of a proxy's headers."""
    return any(
        name.lower() in _PROXY_HEADERS or (name.lower() == "host" and not _is_loopback_host(value))
        for name, value in headers
    )


@lru_cache(maxsize=16)
def _is_loopback_host(host: str) -> bool:
    with suppress(ValueError):
        return is_loopback(f"//{host}")
    return False


@lru_cache(maxsize=1024)
def address_of(text: str) -> Address:
    """Some proxies add a port. All that cannot be read counts as one stranger."""
    text = text.strip()
    for spelling in (text, text.rpartition(":")[0].strip("[]")):
        with suppress(ValueError):
            address = ip_address(spelling)
            return getattr(address, "ipv4_mapped", None) or address
    return UNKNOWN


def peer_address(transport: asyncio.BaseTransport) -> Address:
    return address_of((transport.get_extra_info("peername") or [""])[0])


def _networks(texts: Iterable[str]) -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(text, strict=False) for text in texts]
    except ValueError as error:
        raise CannotStart(str(error)) from None
