"""Spreads work over the processor's cores."""

import multiprocessing
import os
import signal
import time
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ProcessPoolExecutor
from threading import Thread

_AHEAD = 32  # Tasks for each process, so that one slow task leaves no core idle.
_REPEAT_SECONDS = 0.2


def in_processes[T, R](work: Callable[[T], R], tasks: Iterable[T], jobs: int | None = None) -> Generator[R]:
    """The results in the order of the tasks. Closing the generator ends the processes at once."""
    jobs = jobs or os.process_cpu_count() or 1
    pool = ProcessPoolExecutor(jobs, initializer=_follow_the_parent)
    try:
        yield from pool.map(work, tasks, buffersize=_AHEAD * jobs)
    except BaseException:
        pool.terminate_workers()
        raise
    pool.shutdown()


def _follow_the_parent() -> None:
    """A worker leaves Ctrl-C to its parent, and ends when the parent does, even if that is killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            while True:  # Python misses a signal that comes just as the main thread starts to wait for a lock.
                os.kill(os.getpid(), signal.SIGTERM)
                time.sleep(_REPEAT_SECONDS)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=watch, daemon=True).start()
