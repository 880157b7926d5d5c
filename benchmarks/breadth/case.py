"""One thing to time."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from fairdice_client import Device


@dataclass
class Setting:
    """Where a case runs. It puts what is to be timed in `with setting.timed():`."""

    url: str
    folder: Path
    seconds: float = 0.0

    @property
    def device(self) -> Device:
        """It flushes a witness before each command, as a user's does."""
        return Device(self.folder)

    @contextmanager
    def timed(self) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self.seconds = time.perf_counter() - began


class Case(NamedTuple):
    work: str
    interface: str
    usual: int
    unit: str
    run: Callable[[Setting, int], object]  # May be a coroutine function.
