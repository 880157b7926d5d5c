"""Starting and stopping."""

import asyncio
import logging
import time
from collections.abc import Coroutine
from contextlib import AsyncExitStack, suppress
from ssl import SSLContext
from typing import Any, Self

from websockets.frames import CloseCode

from fairdice_protocol.log.wire import encode
from fairdice_protocol.messages import VERSION, Hello

from .config import CannotStart, Config
from .house import House
from .keys import Keys, key_file
from .lobby.admission import Lobby
from .network.connection import Connection
from .network.frames import text_frames
from .network.gate import Gate
from .network.http import Site
from .storage.base import StoreFailed
from .storage.opening import open_store

logger = logging.getLogger(__name__)

_TICK_SECONDS = 0.25
_STOP_SECONDS = 2.0
_CONNECTIONS_AT_A_TIME = 2000


class Server:
    """Serves for the length of an `async with` block. Open tables stay open, and go on at the next start."""

    url: str
    local_url: str  # For this machine's own programs: with TLS, another port, on loopback and without it.
    house: House
    lobby: Lobby
    site: Site
    hello: bytes

    def __init__(self, config: Config) -> None:
        self.config = config
        self.gate = Gate(config)
        self.connections: set[Connection] = set()
        self.arrivals: list[tuple[Connection, bytes]] = []
        self._draining = False
        self._listeners: list[asyncio.Server] = []

    async def __aenter__(self) -> Self:
        config = self.config
        async with AsyncExitStack() as stack:
            try:
                await self._open_house(stack)
            except (OSError, StoreFailed) as error:
                raise CannotStart(f"cannot use the data in {config.data}: {error}") from None
            self._tasks = list(map(asyncio.create_task, self._work()))
            stack.push_async_callback(self._stop)
            self.url = await self._listen(config.host, config.port, config.tls)
            self.local_url = await self._listen("127.0.0.1", 0, None) if config.tls else self.url
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._stack.aclose()

    @property
    def trouble(self) -> str | None:
        """Why new players should be sent to another node."""
        if self._draining:
            return "This node is stopping."
        ledger = self.house.ledger
        return "The database cannot be written." if self.house.clock() > ledger.fresh_until else None

    async def serve_until(self, stop: asyncio.Event, drain: float = 0) -> None:
        """Once `stop` is set it serves on for `drain` seconds, not ready, so that a balancer can turn away first.

        Raises if committing or timekeeping breaks down: a house that cannot keep its rules must not stay up.
        """
        stopped = asyncio.create_task(stop.wait())
        done, _ = await asyncio.wait([stopped, *self._tasks], return_when=asyncio.FIRST_COMPLETED)
        stopped.cancel()
        done.pop().result()
        self._draining = True
        logger.info("draining", extra={"connections": len(self.connections), "seconds": drain})
        await asyncio.sleep(drain)

    async def _open_house(self, stack: AsyncExitStack) -> None:
        config = self.config
        config.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        store = await open_store(config.data, config.database)
        stack.push_async_callback(store.close)
        keys = await Keys.for_store(key_file(config.data, config.keys), store)
        house = self.house = House(config, store, keys)
        self.lobby = Lobby(house)
        self.site = Site(self)
        self.hello = text_frames([encode(Hello(VERSION, keys.current.public, keys.successions))])
        house.metrics.connections.set_function(self.connections.__len__)
        house.metrics.rooms.set_function(house.rooms.__len__)
        house.metrics.ready.set_function(lambda: self.trouble is None)
        await house.ledger.begin()

    def _work(self) -> list[Coroutine[Any, Any, None]]:
        house = self.house
        work = [house.ledger.run(), house.keep_waking(), self._keep_time()]
        if house.store.shared:
            from .neighbours import Neighbours  # It needs the extra `postgres`.

            work.append(Neighbours(house, self.lobby.queue).run())
        return work

    async def _listen(self, host: str, port: int, tls: SSLContext | None) -> str:
        handshake = self.config.greeting_timeout if tls else None
        try:
            listener = await asyncio.get_running_loop().create_server(
                lambda: Connection(self), host, port, backlog=4096, ssl=tls, ssl_handshake_timeout=handshake
            )
        except OSError as error:
            raise CannotStart(f"cannot listen on {host}, port {port}: {error.strerror}") from None
        self._listeners.append(listener)
        scheme, name = "https" if tls else "http", f"[{host}]" if ":" in host else host
        return f"{scheme}://{name}:{listener.sockets[0].getsockname()[1]}"

    async def _keep_time(self) -> None:
        before = time.monotonic()
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            self.house.tick()
            now, connections = time.monotonic(), list(self.connections)
            self.gate.forget_the_departed()
            for first in range(0, len(connections), _CONNECTIONS_AT_A_TIME):
                await asyncio.sleep(0)
                for connection in connections[first : first + _CONNECTIONS_AT_A_TIME]:
                    connection.tick(now, now - before)
            before = now

    async def _stop(self) -> None:
        for listener in self._listeners:
            listener.close()
        with suppress(TimeoutError):
            async with asyncio.timeout(_STOP_SECONDS):
                self.house.ledger.heartbeat()
                await self.house.ledger.flush()
                for connection in list(self.connections):
                    connection.close(CloseCode.GOING_AWAY)
                await self.house.ledger.flush()
        for connection in list(self.connections):
            connection.abort()
        self.house.drawer.stop()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
