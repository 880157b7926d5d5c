"""Connecting to PostgreSQL."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import asyncpg

from ..config import CannotStart
from .base import StoreFailed

TIMEOUT_SECONDS = 10

_SETTINGS = {"search_path": "fairdice", "synchronous_commit": "on", "application_name": "fairdice", "jit": "off"}
_CONNECTING: dict[str, Any] = {"server_settings": _SETTINGS, "timeout": 3, "command_timeout": TIMEOUT_SECONDS}


async def open_pool(url: str) -> asyncpg.Pool[Any]:
    """Raises `CannotStart`."""
    try:
        with reporting():
            return await asyncpg.create_pool(url, min_size=1, max_size=4, reset=_leave_as_it_is, **_CONNECTING)
    except StoreFailed as error:
        raise CannotStart(f"cannot use the PostgreSQL database: {error}") from None
    except ValueError:  # Its message may quote a password.
        raise CannotStart("the PostgreSQL URL cannot be read; percent-encode any @, / or : in a password") from None


async def connect(url: str) -> asyncpg.Connection[Any]:
    """A connection of the caller's own, to listen on. Raises `StoreFailed`."""
    with reporting():
        connection: asyncpg.Connection[Any] = await asyncpg.connect(url, **_CONNECTING)
    return connection


@contextmanager
def reporting() -> Iterator[None]:
    try:
        yield
    except asyncpg.ClientConfigurationError:
        raise
    except (OSError, asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError) as error:
        raise StoreFailed(getattr(error, "message", None) or str(error) or type(error).__name__) from error


async def _leave_as_it_is(connection: object) -> None:
    """Spares a round trip after every query."""
