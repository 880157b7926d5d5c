"""Stored before sent: writes all that has been decided in one transaction, and only then lets it out."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from typing import NamedTuple, Protocol

from fairdice_protocol.log.errors import Code, RuleError

from ..metrics import Metrics
from ..pacer import Pacer, let_threads_run
from .base import STALL_MS, Batch, Outcome, Store, StoreFailed
from .clock import HouseClock
from .spacing import Spacing

logger = logging.getLogger(__name__)

_HANDOVER_SECONDS = 0.00005  # In which the store's thread gets the GIL and begins its flush.
_SLOW_SECONDS = 0.001
_STALLED_SECONDS = 0.01
_RETRY_SECONDS = 0.25
_HEARTBEAT_MS = 500
_FAR_AHEAD_MS = 60_000


class Source(Protocol):
    """Where batches come from, and who hears what became of them. In the server it is `rooms.publisher`."""

    def collect(self) -> Batch:
        """All that has been decided since the last call."""

    async def settle(self, batch: Batch, outcome: Outcome) -> None:
        """The batch is durable, but for the logs that the outcome names."""

    def send(self) -> None:
        """Sends the events of the batch that was last settled."""

    @property
    def is_behind(self) -> bool:
        """Whether `catch_up` has anything to do."""

    async def catch_up(self) -> None:
        """Reads what other nodes have stored. No commit is under way meanwhile."""


class _Round(NamedTuple):
    began: float
    batch: Batch
    commit: asyncio.Task[Outcome] | None  # None if there was nothing to store.
    callbacks: list[Callable[[], None]]


class Committer:
    def __init__(self, store: Store, clock: HouseClock, pacer: Pacer, metrics: Metrics) -> None:
        self.failing = False  # The store is refusing a batch. Nothing new may be decided until it takes it.
        self.committed_at = 0  # The latest heartbeat. Time lost before it has been given back.
        self.fresh_until = 0  # After this, a decision must wait for a commit to show whether time was lost.
        self.now = clock.now
        self._store = store
        self._clock = clock
        self._pacer = pacer
        self._metrics = metrics
        self._callbacks: list[Callable[[], None]] = []
        self._preparations: list[Callable[[], None]] = []
        self._preparing: asyncio.TimerHandle | None = None
        self._is_storing = self._was_slow = False
        self._heartbeat_due = False
        self._work = asyncio.Event()
        self.wake = self._work.set  # Call it when the source has something new.

    @property
    def is_fresh(self) -> bool:
        """Whether the last commit is recent enough to show that the house has not stalled."""
        return self.now() <= self.fresh_until

    def decision_time(self) -> int:
        """The time for a new decision. Refuses while the store could not record one."""
        if self.failing:
            raise RuleError(Code.UNAVAILABLE, "the house cannot store anything just now; try again shortly")
        return self.now()

    async def recover_from_stall(self) -> None:
        """After a stall, waits until the clocks have been given the lost time."""
        if self.decision_time() > self.fresh_until:
            self.heartbeat()
            await self.flush()

    def after_commit(self, callback: Callable[[], None]) -> None:
        """Runs once all that has been decided so far is durable and published, or has been thrown away."""
        self._callbacks.append(callback)
        self._work.set()

    def before_next_commit(self, work: Callable[[], None]) -> None:
        """No answer can leave before that commit, so work that waits for it is done in bulk and is no later for it."""
        self._preparations.append(work)
        self._work.set()
        if self._is_storing:  # Decided meanwhile, it is ready the moment that a slow disk is free.
            delay = _SLOW_SECONDS if self._was_slow else _STALLED_SECONDS
            self._preparing = asyncio.get_running_loop().call_later(delay, self._prepare)

    def heartbeat(self) -> None:
        """Asks for a commit even if there is nothing to store. Each one records that this node was serving."""
        self._heartbeat_due = True
        self._work.set()

    def keep_beating(self) -> None:
        if not 0 <= self.now() - self.committed_at < _HEARTBEAT_MS:
            self.heartbeat()

    async def flush(self) -> None:
        flushed = asyncio.Event()
        self.after_commit(flushed.set)
        await flushed.wait()

    async def begin(self, source: Source) -> None:
        """Sets the clock and makes the first commit. It raises `StoreFailed`, where later ones wait."""
        self._clock.start(await self._store.read_clock())
        if self._clock.reference_error < -_FAR_AHEAD_MS and await self._store.rewind_clock():
            self._clock.start(await self._store.read_clock())
        batch = Batch()
        await self._settle(source, batch, await self._commit(batch))

    async def run(self, source: Source) -> None:
        """On a slow disk, while one batch is being flushed, the one before is sent and the one after is decided."""
        spacing, this = Spacing(), None
        try:
            while True:
                if this is None:
                    await self._work.wait()
                    this = self._start(source)
                done, this, flush_began = this, None, time.monotonic()
                if done.commit:
                    await self._settle(source, done.batch, await done.commit)
                now = time.monotonic()
                next_at = done.began + spacing.after(done.batch, now)
                self._was_slow = now - flush_began > _SLOW_SECONDS
                if self._was_slow and now >= next_at and self._work.is_set() and not source.is_behind:
                    this = self._start(source)
                    let_threads_run(_HANDOVER_SECONDS)
                source.send()
                self._pacer.release()
                if this is None:
                    await source.catch_up()
                    self._is_storing = False
                _run_each(done.callbacks)
                if this is None:
                    pause = next_at - time.monotonic()
                    await asyncio.sleep(pause if pause > 0.001 else 0)
        finally:
            if this and this.commit:
                this.commit.cancel()

    def _prepare(self) -> None:
        if self._preparing:
            self._preparing.cancel()
        work, self._preparations = self._preparations, []
        _run_each(work)

    def _start(self, source: Source) -> _Round:
        began, self._is_storing = time.monotonic(), True
        self._pacer.hold()
        self._prepare()
        self._work.clear()
        batch, commit = source.collect(), None
        callbacks, self._callbacks = self._callbacks, []
        if batch.appends or batch.attachments or self._heartbeat_due:
            self._heartbeat_due = False
            commit = asyncio.Task(self.insist(self._commit, batch), loop=asyncio.get_running_loop(), eager_start=True)
        return _Round(began, batch, commit, callbacks)

    async def insist[T, *A](self, work: Callable[[*A], Awaitable[T]], *arguments: *A) -> T:
        """Keeps trying, so that a roll decided before the disk filled up is the roll made after."""
        while True:
            try:
                result = await work(*arguments)
                break
            except StoreFailed as error:
                if not self.failing:
                    logger.error("cannot write to the database (%s); tables and their clocks wait for it", error)
                self.failing, self.fresh_until = True, 0
                await asyncio.sleep(_RETRY_SECONDS)
        if self.failing:
            logger.warning("the database can be written again")
            self.failing = False
        return result

    async def _commit(self, batch: Batch) -> Outcome:
        batch.at, began = self.now(), time.monotonic()
        outcome = await self._store.commit(batch)
        self._clock.steer(outcome.clock, batch.at)
        events = sum([len(events) for _, _, events in batch.appends])
        self._metrics.committed(events, len(outcome.lost), time.monotonic() - began)
        return outcome

    async def _settle(self, source: Source, batch: Batch, outcome: Outcome) -> None:
        await source.settle(batch, outcome)
        if not outcome.rolled_back:
            self.committed_at, self.fresh_until = batch.at, batch.at + STALL_MS


def _run_each(callbacks: list[Callable[[], None]]) -> None:
    for callback in callbacks:
        try:
            callback()
        except Exception:  # One connection's trouble must not stop every table.
            logger.exception("an internal error, while answering a connection")
