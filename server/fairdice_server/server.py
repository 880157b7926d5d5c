"""Starting and stopping."""

import asyncio
import time
from contextlib import AsyncExitStack, suppress
from typing import Self

from websockets.frames import CloseCode

from fairdice_protocol.table.messages import VERSION, Hello
from fairdice_protocol.table.wire import encode

from .config import CannotStart, Config
from .connection import Connection
from .frames import text_frames
from .house import House
from .http import Site
from .keys import FILE_NAME, Keys
from .lobby import Lobby
from .storage.base import Store, StoreFailed
from .storage.sqlite import SqliteStore

_TICK_SECONDS = 0.25
_STOP_SECONDS = 2.0


class Server:
    """Serves for the length of an `async with` block. Open tables stay open, and go on at the next start."""

    url: str
    house: House
    lobby: Lobby
    site: Site
    hello: bytes

    def __init__(self, config: Config) -> None:
        self.config = config
        self.connections: set[Connection] = set()
        self.arrivals: list[tuple[Connection, bytes]] = []

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            try:
                await self._open_house(stack)
            except (OSError, StoreFailed) as error:
                raise CannotStart(f"cannot use the data in {self.config.data}: {error}") from None
            self._tasks = [asyncio.create_task(work) for work in (self.house.ledger.run(), self._keep_time())]
            for task in self._tasks:
                stack.callback(task.cancel)
            stack.push_async_callback(self._see_everyone_out)
            await self._listen(stack)
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._stack.aclose()

    async def serve_until(self, stop: asyncio.Event) -> None:
        """Raises if committing or timekeeping breaks down: a house that cannot keep its rules must not stay up."""
        stopped = asyncio.create_task(stop.wait())
        done, _ = await asyncio.wait([stopped, *self._tasks], return_when=asyncio.FIRST_COMPLETED)
        stopped.cancel()
        done.pop().result()

    async def _open_house(self, stack: AsyncExitStack) -> None:
        config = self.config
        config.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        store = SqliteStore(config.database or config.data / "fairdice.sqlite3")
        stack.push_async_callback(store.close)
        keys = await self._keys_for(store)
        self.house = House(store, keys)
        self.lobby = Lobby(self.house, config.call_computer)
        self.site = Site(self.house, config.pages)
        self.hello = text_frames([encode(Hello(VERSION, keys.current.public, keys.successions))])
        await self.house.recover()

    async def _keys_for(self, store: Store) -> Keys:
        directory = self.config.data
        fingerprint = await store.key_fingerprint()
        if fingerprint is None:
            keys = Keys.load(directory) if (directory / FILE_NAME).exists() else Keys.create(directory)
            await store.set_key_fingerprint(keys.fingerprint)
            return keys
        keys = Keys.load(directory)
        if keys.fingerprint != fingerprint:
            raise CannotStart(f"{directory / FILE_NAME} does not hold the keys that this database was made with")
        return keys

    async def _listen(self, stack: AsyncExitStack) -> None:
        host, port = self.config.host, self.config.port
        try:
            listener = await asyncio.get_running_loop().create_server(
                lambda: Connection(self), host, port, backlog=4096
            )
        except OSError as error:
            raise CannotStart(f"cannot listen on {host}, port {port}: {error.strerror}") from None
        stack.callback(listener.close)
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{listener.sockets[0].getsockname()[1]}"

    async def _keep_time(self) -> None:
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            self.house.tick()
            now = time.monotonic()
            for connection in list(self.connections):
                connection.check_deadlines(now)

    async def _see_everyone_out(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_STOP_SECONDS):
                self.house.ledger.heartbeat()
                await self.house.ledger.flush()
                for connection in list(self.connections):
                    connection.close(CloseCode.GOING_AWAY)
                await self.house.ledger.flush()
        for connection in list(self.connections):
            connection.abort()
