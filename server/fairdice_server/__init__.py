"""The house: sockets, storage and clocks around the protocol's state machines."""

from .config import CannotStart, Config, Limits
from .server import Server

__all__ = ["CannotStart", "Config", "Limits", "Server"]
