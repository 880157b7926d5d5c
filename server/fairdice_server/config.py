"""What an operator chooses."""

from dataclasses import dataclass
from pathlib import Path


class CannotStart(Exception):
    """The message names the cause, and nothing that was stored has been changed."""


@dataclass(frozen=True, kw_only=True)
class Config:
    data: Path  # Holds the keys and, unless `database` says otherwise, the SQLite file.
    database: Path | None = None
    host: str = "127.0.0.1"
    port: int = 8765
    origins: tuple[str, ...] = ()  # Sites, other than this server itself, whose pages may connect.
    keepalive: float = 20.0  # Seconds of silence before a ping. Twice as long, and the connection is dropped.
    greeting_timeout: float = 10.0  # Seconds for the handshake, and again for the opening message.
