"""Connecting to PostgreSQL, directly or through a pooler in session mode."""

import socket
import ssl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from urllib.parse import urlencode

import asyncpg

from ..config import CannotStart
from .base import StoreFailed
from .postgres_url import BadUrl, Target, read_url

TIMEOUT_SECONDS = 10

_SETTINGS = {"search_path": "fairdice", "jit": "off", "client_encoding": "UTF8"}
_TCP_OPTIONS = {
    "keepalives_idle": "TCP_KEEPIDLE",
    "keepalives_interval": "TCP_KEEPINTVL",
    "keepalives_count": "TCP_KEEPCNT",
    "tcp_user_timeout": "TCP_USER_TIMEOUT",
}
_TRY_THE_NEXT_HOST = (OSError, asyncpg.CannotConnectNowError, asyncpg.TargetServerAttributeNotMatched)


async def open_pool(url: str) -> asyncpg.Pool[Any]:
    """Raises `CannotStart`."""

    async def connect_for_pool(*arguments: object, **defaults: object) -> asyncpg.Connection[Any]:
        return await connect(url)

    try:
        with reporting():
            await _refuse_shared_sessions(read_url(url))
            return await asyncpg.create_pool(min_size=1, max_size=4, connect=connect_for_pool, reset=_leave_as_it_is)
    except StoreFailed as error:
        raise CannotStart(f"cannot use the PostgreSQL database: {error}") from None


async def connect(url: str) -> asyncpg.Connection[Any]:
    """A connection of the caller's own. Raises `StoreFailed`."""
    with reporting():
        target = read_url(url)
        connection = await _open(target)
        try:
            _set_socket_options(connection, target.socket_options)
            await _set_up_session(connection, target.settings)
        except BaseException:
            connection.terminate()
            raise
    return connection


@contextmanager
def reporting() -> Iterator[None]:
    try:
        yield
    except (OSError, BadUrl, asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError) as error:
        raise StoreFailed(_cause(error)) from error


def _cause(error: Exception) -> str:
    match error:
        case ssl.SSLCertVerificationError():
            return f"the server's certificate is not trusted: {error.verify_message}"
        case ssl.SSLError():
            return f"TLS failed: {error}"
        case ConnectionError() if "rejected SSL upgrade" in str(error):
            return "the server refused TLS, which sslmode requires"
        case ConnectionRefusedError():
            return "the connection was refused"
        case asyncpg.InterfaceError():
            return str(error).partition("\n")[0]  # Hints for programmers follow.
        case TimeoutError():
            return "the server did not answer in time"
    return getattr(error, "message", None) or str(error) or type(error).__name__


async def _open(target: Target, **options: Any) -> asyncpg.Connection[Any]:
    failures = []
    for host, port in target.addresses:
        try:
            connection: asyncpg.Connection[Any] = await asyncpg.connect(
                f"postgresql://?{urlencode(target.driver_options)}",
                host=host,
                port=port,
                server_settings=target.startup,
                timeout=target.connect_timeout,  # type: ignore[arg-type]  # None waits for ever.
                command_timeout=TIMEOUT_SECONDS,
                **options,
            )
        except (*_TRY_THE_NEXT_HOST, UnicodeError) as error:  # The last is a host's name that cannot be one.
            failures.append(f"{host or 'this machine'}, port {port}: {_cause(error)}")
        else:
            return connection
    raise StoreFailed("; ".join(failures))


async def _refuse_shared_sessions(target: Target) -> None:
    """A pooler in transaction mode would lose our settings and notices. It shows by how it lends out its backends.

    This runs on connections that set nothing, so that nothing of ours is left behind for the pooler's other clients.
    """
    with ExitStack() as stack:
        connections = []
        for _ in range(2):
            connections.append(await _open(target, statement_cache_size=0))
            stack.callback(connections[-1].terminate)
        one, other = connections
        try:
            first, again, others = [await db.fetchval("SELECT pg_backend_pid()") for db in (one, one, other)]
        except TimeoutError:
            raise StoreFailed("it let us in but answers no query; a pooler may have no connection free") from None
    if first != again or first == others:
        raise StoreFailed("its pooler is in transaction or statement mode, and fairdice needs pool_mode = session")


async def _set_up_session(connection: asyncpg.Connection[Any], asked: dict[str, str]) -> None:
    """Sets by a query what a pooler would refuse as start-up parameters."""
    # Only remote_apply is stronger than on. Either is set for the session, so that no reload can turn it off.
    levels = await connection.fetchval("SHOW synchronous_commit"), asked.get("synchronous_commit", "").lower()
    settings = asked | _SETTINGS | {"synchronous_commit": "remote_apply" if "remote_apply" in levels else "on"}
    sql = "SELECT set_config(name, value, false) FROM unnest($1::text[], $2::text[]) AS s (name, value)"
    await connection.execute(sql, list(settings), list(settings.values()))


def _set_socket_options(connection: Any, options: dict[str, int]) -> None:
    tcp = connection._transport.get_extra_info("socket")  # asyncpg has no public way to its socket.
    if tcp.family not in (socket.AF_INET, socket.AF_INET6):
        return
    tcp.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, options.get("keepalives", 1))
    for name, constant in _TCP_OPTIONS.items():
        if options.get(name, 0) > 0 and hasattr(socket, constant):  # Like psql, where the system has it.
            try:
                tcp.setsockopt(socket.IPPROTO_TCP, getattr(socket, constant), options[name])
            except OSError:
                raise BadUrl(f"the option {name} is too large for this system") from None


async def _leave_as_it_is(connection: object) -> None:
    """Spares a round trip after every query."""
