"""The house: sockets, storage and clocks around the protocol's state machine."""

from .config import CannotStart, Config
from .server import Server

__all__ = ["CannotStart", "Config", "Server"]
