"""What an operator chooses."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from fairdice_protocol.table.invitation import Invitation

Page = tuple[Mapping[str, str], bytes]  # Its headers and its body.


class CannotStart(Exception):
    """The message names the cause, and nothing that was stored has been changed."""


@dataclass(frozen=True, kw_only=True)
class Config:
    data: Path  # Holds the keys and, unless `database` says otherwise, the SQLite file.
    database: Path | None = None
    host: str = "127.0.0.1"
    port: int = 8765
    origins: tuple[str, ...] = ()  # Sites, other than this server itself, whose pages may connect.
    pages: Mapping[str, Page] = field(default_factory=dict)  # Fixed files to serve, by path.
    call_computer: Callable[[Invitation], None] | None = None  # Asks the house's own bot to take a seat.
    keepalive: float = 20.0  # Seconds of silence before a ping. Twice as long, and the connection is dropped.
    greeting_timeout: float = 10.0  # Seconds for the handshake, and again for the opening message.
