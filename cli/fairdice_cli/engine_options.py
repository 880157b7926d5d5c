"""What the commands that run the engine on every core share."""

import argparse
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from fairdice_client.engine.loading import ENGINES, VARIABLE

from .arguments import Parser, between

_LINE_SECONDS = 10


def add_engine_options(parser: Parser) -> None:
    parser.add_argument("--engine", choices=ENGINES, help="default: the first of these that is installed")
    parser.add_argument("--jobs", metavar="N", type=between(1, 1024), help="processes (default: one for each core)")


def choose_engine(options: argparse.Namespace) -> None:
    """Through the environment, which the worker processes inherit."""
    if options.engine:
        os.environ[VARIABLE] = options.engine


@contextmanager
def progress(unit: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function of the work done and the total. It draws a bar on a terminal, and elsewhere a rare line."""
    console, printed_at = Console(stderr=True), time.monotonic()
    columns = BarColumn(), MofNCompleteColumn(), TextColumn(unit), TimeElapsedColumn()
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    with _exit_on_sigterm(), bar:
        task = bar.add_task("", total=None)

        def show(done: int, total: int) -> None:
            nonlocal printed_at
            bar.update(task, completed=done, total=total)
            if not console.is_terminal and time.monotonic() - printed_at > _LINE_SECONDS:
                print(f"{done:,}/{total:,} {unit}", file=sys.stderr)
                printed_at = time.monotonic()

        yield show


@contextmanager
def _exit_on_sigterm() -> Iterator[None]:
    """Unwinds as Ctrl-C does, which ends the worker processes and gives the terminal its cursor back."""
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
