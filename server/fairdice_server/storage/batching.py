"""Turns many tasks' reads of one key each into a few reads of many keys."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from itertools import islice

_MOST_KEYS = 200


class BatchedReader[K, V]:
    def __init__(self, read: Callable[[list[K]], Awaitable[Mapping[K, V]]]) -> None:
        self._read = read
        self._waiting: dict[K, list[asyncio.Future[V | None]]] = {}
        self._task: asyncio.Task[None] | None = None

    async def get(self, key: K) -> V | None:
        """From a read that begins after this call, so it sees all that was committed before."""
        found: asyncio.Future[V | None] = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(key, []).append(found)
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._serve())
        return await found

    async def _serve(self) -> None:
        while self._waiting:
            batch = {key: self._waiting.pop(key) for key in list(islice(self._waiting, _MOST_KEYS))}
            (values,) = await asyncio.gather(self._read(list(batch)), return_exceptions=True)
            for key, futures in batch.items():
                for future in futures:
                    if future.cancelled():
                        continue
                    if isinstance(values, BaseException):
                        future.set_exception(values)
                    else:
                        future.set_result(values.get(key))
