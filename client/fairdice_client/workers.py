"""Spreads work over the processor's cores."""

import os
import signal
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ProcessPoolExecutor

_AHEAD = 32  # Tasks for each process, so that one slow task leaves no core idle.


def in_processes[T, R](work: Callable[[T], R], tasks: Iterable[T], jobs: int | None = None) -> Generator[R]:
    """The results in the order of the tasks. Closing the generator ends the processes at once."""
    jobs = jobs or os.process_cpu_count() or 1
    pool = ProcessPoolExecutor(jobs, initializer=_leave_ctrl_c_to_the_parent)
    try:
        yield from pool.map(work, tasks, buffersize=_AHEAD * jobs)
    except BaseException:
        pool.terminate_workers()
        raise
    pool.shutdown()


def _leave_ctrl_c_to_the_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
