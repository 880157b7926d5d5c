"""Runs bulky work a slice at a time, so that rolls get their turn on the event loop in between."""

import asyncio
import logging
import threading
import time
from collections import deque
from collections.abc import Callable

logger = logging.getLogger(__name__)

_SLICE_SECONDS = 0.0005
_CROWD = 600  # With more waiting, as after a restart, longer slices let them share reads and commits.
_LONGEST_SLICE_SECONDS = 0.005
_HOLD_SECONDS = 0.002
_YIELD_SECONDS = 0.00001
_never_set = threading.Event()


def let_threads_run(seconds: float) -> None:
    """Gives up the GIL for a moment. `time.sleep` would too, but it fails under Debian's libfaketime."""
    _never_set.wait(seconds)


class Pacer:
    def __init__(self) -> None:
        self._queue: deque[Callable[[], None]] = deque()
        self._scheduled = False
        self._held_until = 0.0
        self._timer: asyncio.TimerHandle | None = None

    def hold(self) -> None:
        """Leaves the loop to more urgent work until `release`, but for no more than a moment."""
        self._held_until = time.perf_counter() + _HOLD_SECONDS

    def release(self) -> None:
        self._held_until = 0.0
        if self._timer:
            self._timer.cancel()
            self._run_slice()

    def soon(self, work: Callable[[], None]) -> None:
        """Each piece should take well under a millisecond. Pieces run in the order given."""
        self._queue.append(work)
        if not self._scheduled:
            self._scheduled = True
            asyncio.get_running_loop().call_soon(self._run_slice)

    async def run[T](self, work: Callable[[], T]) -> T:
        result: asyncio.Future[T] = asyncio.get_running_loop().create_future()

        def attempt() -> None:
            if not result.cancelled():
                try:
                    result.set_result(work())
                except Exception as error:
                    result.set_exception(error)

        self.soon(attempt)
        return await result

    def _run_slice(self) -> None:
        now, self._timer = time.perf_counter(), None
        if now < self._held_until:
            self._timer = asyncio.get_running_loop().call_later(_HOLD_SECONDS, self.release)
            return
        until = now + min(_SLICE_SECONDS * (1 + len(self._queue) // _CROWD), _LONGEST_SLICE_SECONDS)
        while self._queue and time.perf_counter() < until:
            try:
                self._queue.popleft()()
            except Exception:
                logger.exception("an internal error, in background work")
        self._scheduled = bool(self._queue)
        if self._queue:
            let_threads_run(_YIELD_SECONDS)  # A loop that never sleeps would keep the GIL from SQLite's threads.
            asyncio.get_running_loop().call_soon(self._run_slice)
