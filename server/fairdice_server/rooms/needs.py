"""Fetches what logs are waiting for from outside the house: drand's beacons."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Hashable
from typing import Any

from .room import Dealer

_KEPT_SECONDS = 2.0  # An answer serves every log that waits for it. After that, a failure is tried again.


class Needs:
    def __init__(self, fetch: Callable[[Any], Awaitable[object]]) -> None:
        self._fetch = fetch
        self._fetches: dict[Hashable, asyncio.Task[tuple[object, float]]] = {}

    def meet(self, dealer: Dealer, now: int) -> bool:
        """Never waits. True if the dealer's need has been met."""
        need = dealer.need
        if need is None or now < need.due:
            return False
        if need.what not in self._fetches:
            self._fetches[need.what] = asyncio.create_task(self._timed_fetch(need.what))
        if self._fetches[need.what].done():
            dealer.supply(self._fetches[need.what].result()[0], now)
        return dealer.need is None

    def forget_old_answers(self) -> None:
        oldest = time.monotonic() - _KEPT_SECONDS
        self._fetches = {
            key: task for key, task in self._fetches.items() if not task.done() or task.result()[1] > oldest
        }

    def stop(self) -> None:
        for task in self._fetches.values():
            task.cancel()

    async def _timed_fetch(self, what: Hashable) -> tuple[object, float]:
        return await self._fetch(what), time.monotonic()
