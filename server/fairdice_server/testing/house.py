"""A real house on a thread of its own, so that both plain and asyncio tests can use it."""

import asyncio
import secrets
import threading
import time
from concurrent.futures import Future
from dataclasses import replace
from typing import Self

import jwt

from ..config import Config
from ..server import Server


class TemporaryHouse:
    """Serves for the length of a `with` block, on a free port. Unless told otherwise it takes guests and tickets."""

    url: str
    house_key: str

    def __init__(self, config: Config) -> None:
        self.ticket_secret = config.ticket_secret or secrets.token_hex(32).encode()
        guests = config.admits_guests
        self._config = replace(config, port=0, ticket_secret=self.ticket_secret, guests=guests)

    def ticket(self, **claims: object) -> str:
        """As a site's back end would sign it: `ticket(table="7", players=["ada", "bo"], role="seat", sub="ada")`."""
        return jwt.encode(
            {"iss": "test", "exp": int(time.time()) + 300, **claims}, jwt.Key.load(self.ticket_secret, "HS256")
        )

    def __enter__(self) -> Self:
        started: Future[None] = Future()
        self._stop: Future[None] = Future()
        self._thread = threading.Thread(target=asyncio.run, args=(self._serve(started),), daemon=True)
        self._thread.start()
        started.result()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop.set_result(None)
        self._thread.join()

    async def _serve(self, started: Future[None]) -> None:
        try:
            async with Server(self._config) as server:
                self.url, self.house_key = server.url, server.house_key
                started.set_result(None)
                await asyncio.wrap_future(self._stop)
        except Exception as error:
            if started.done():
                raise
            started.set_exception(error)
