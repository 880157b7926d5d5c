"""What an operator chooses."""

import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from ssl import SSLContext

from fairdice_protocol.backgammon.levels import DEFAULT_LEVEL, Level
from fairdice_protocol.table.invitation import Invitation

from .beacons import PUBLIC_RELAYS

Page = tuple[Mapping[str, str], bytes]  # Its headers and its body.
Reviewer = Callable[[str], Awaitable[bytes]]  # From a .mat file's text to its review as JSON.

LOOPBACK = ("127.0.0.0/8", "::1")
LOCAL_SHARE = 10  # This machine gets so many times the usual limits. It may be a proxy, so it is never exempt.
USUAL_CONNECTIONS = 2000
USUAL_OPEN_TABLES = 500
USUAL_REQUEST_RATE = 200
USUAL_DOWNLOAD_RATE = 2_000_000


class CannotStart(Exception):
    """The message names the cause, and nothing that was stored has been changed."""


class CannotReview(Exception):
    """A reviewer has no figures for that match. The message is for whoever asked."""


def wall_clock() -> int:
    return time.time_ns() // 1_000_000


@dataclass(frozen=True, kw_only=True)
class Limits:
    # For one address. None is the usual limit.
    connections: int | None = None
    open_tables: int | None = None
    request_rate: int | None = None  # New connections and HTTP requests a second. Ten seconds' worth may come at once.
    download_rate: int | None = None  # Bytes of proofs and records a second, likewise.

    message_rate: int = 10_000  # A second, on one connection. Anything but a play or a roll counts as fifty.
    spectators: int = 1000  # At one table or scene, on one node.
    log_events: int = 500_000
    log_bytes: int = 128 << 20  # Of a scene, whose events can be large.
    chain_links: int = 20_000  # The house builds a blind game's whole chain at once.
    backlog_bytes: int = 1 << 20  # Of replies that a peer has not read.


@dataclass(frozen=True, kw_only=True)
class Config:
    data: Path  # Holds the keys and the SQLite file, unless `keys` and `database` say otherwise.
    keys: Path | None = None
    database: str | None = field(default=None, repr=False)  # sqlite:///PATH or postgresql://...
    host: str = "127.0.0.1"
    port: int = 8765
    tls: SSLContext | None = None
    origins: tuple[str, ...] = ()  # Sites, other than this server itself, whose pages may connect.
    proxies: tuple[str, ...] | None = None  # Networks whose X-Forwarded-For is believed. By default, this machine.
    metrics_from: tuple[str, ...] = ()  # Networks that may read /metrics.
    ticket_secret: bytes | None = field(default=None, repr=False)  # Shared with the site, for HS256.
    ticket_key: bytes | tuple[bytes, ...] = ()  # The site's public keys: the text of PEM, JWK or JWKS files.
    webhook: str | None = field(default=None, repr=False)  # The URL that is told of sites' results.
    webhook_secret: str | None = field(default=None, repr=False)  # whsec_...
    guests: bool | None = None  # Whether anyone may play without a ticket. By default, only if it takes no tickets.
    limits: Limits = Limits()
    referees: tuple[str, ...] = ()  # The names of the plug-ins to load. Their code runs inside the house.
    relays: tuple[str, ...] = PUBLIC_RELAYS
    beacon_key: str | None = None  # A test chain's. No client or verifier trusts it unless told to.
    pages: Mapping[str, Page] = field(default_factory=dict)  # Fixed files to serve, by path.
    call_computer: Callable[[Invitation, Level], None] | None = None  # Asks the house's own bot to take a seat.
    computer_levels: tuple[Level, ...] = (DEFAULT_LEVEL,)
    review: Reviewer | None = None
    clock: Callable[[], int] | None = None  # For tests: milliseconds since 1970, in place of the house's own clock.
    keepalive: float = 20.0  # Seconds of silence before a ping. Twice as long, and the connection is dropped.
    greeting_timeout: float = 10.0  # Seconds for the handshake, and again for the opening message.
    grace: float = 60.0  # Seconds that a seat has to return, at no cost, after a fault has disconnected it.
    linger: float = 60.0  # Seconds for which a table that nobody follows stays in memory.

    @property
    def ticket_key_files(self) -> tuple[bytes, ...]:
        return (self.ticket_key,) if isinstance(self.ticket_key, bytes) else self.ticket_key or ()

    @property
    def takes_tickets(self) -> bool:
        return self.ticket_secret is not None or bool(self.ticket_key_files)

    @property
    def admits_guests(self) -> bool:
        return not self.takes_tickets if self.guests is None else self.guests
