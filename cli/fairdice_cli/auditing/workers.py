"""Audits files on every core, and outlives a process that a file brings down."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import suppress

from fairdice_protocol.verdict import Verdict

from ..files import MAX_BYTES
from .file import AuditedFile

_FILES_PER_TASK = 200


def audit_files(paths: list[str], audit_file: Callable[[str], AuditedFile]) -> Iterator[AuditedFile]:
    """In the order of `paths`."""
    if len(paths) <= _FILES_PER_TASK and sum(map(os.path.getsize, filter(os.path.isfile, paths))) < MAX_BYTES:
        yield from map(audit_file, paths)  # Too little to be worth a process, or to exhaust this one.
        return
    done = 0
    while done < len(paths):
        with suppress(BrokenExecutor), ProcessPoolExecutor() as pool:
            for file in pool.map(audit_file, paths[done:], chunksize=_FILES_PER_TASK):
                done += 1
                yield file
        # Any of the processes may have died. Only a file that is read alone can be blamed.
        suspects = paths[done : done + _FILES_PER_TASK]
        yield from _one_at_a_time(suspects, audit_file)
        done += len(suspects)


def _one_at_a_time(paths: list[str], audit_file: Callable[[str], AuditedFile]) -> Iterator[AuditedFile]:
    waiting = paths[::-1]
    while waiting:
        with ProcessPoolExecutor(1) as pool:
            try:
                while waiting:
                    path = waiting.pop()
                    yield pool.submit(audit_file, path).result()
            except BrokenExecutor:
                yield AuditedFile(path, Verdict.UNREADABLE, "the process that read it died, perhaps for lack of memory")
