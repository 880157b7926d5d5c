"""One line at the bottom of the terminal. All else scrolls above it, so redrawing it leaves what is typed alone."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.cells import set_cell_size
from rich.console import Console

_SAVE_CURSOR, _RESTORE_CURSOR = "\x1b7", "\x1b8"
_MAKE_ROOM_BELOW = "\x1bD\x1b[A"  # Down and up again, which scrolls if the cursor is on the last line.
_SCROLL_EVERYTHING, _ERASE_BELOW = "\x1b[r", "\x1b[J"


class StatusLine:
    def __init__(self, console: Console) -> None:
        self.available = sys.stdout.isatty() and not (console.is_dumb_terminal or console.legacy_windows)
        self._size: os.terminal_size | None = None
        self._text = ""

    def show(self, text: str) -> None:
        if not self.available:
            return
        columns, rows = size = os.get_terminal_size(sys.stdout.fileno())
        if rows < 3 or (size, text) == (self._size, self._text):
            return
        if size != self._size:
            self._remove()
            _write(f"{_MAKE_ROOM_BELOW}{_SAVE_CURSOR}\x1b[1;{rows - 1}r{_RESTORE_CURSOR}")
        self._size, self._text = size, text
        _write(f"{_SAVE_CURSOR}\x1b[{rows};1H\x1b[7m{set_cell_size(text, columns - 1)}\x1b[m{_RESTORE_CURSOR}")

    @contextmanager
    def removed_afterwards(self) -> Iterator[None]:
        """Also while Ctrl-Z has the program suspended, so that the shell gets the whole screen."""
        suspend = getattr(signal, "SIGTSTP", None) if self.available else None  # Windows has none.
        before = signal.signal(suspend, self._suspend) if suspend else None
        try:
            yield
        finally:
            self._remove()
            if suspend:
                signal.signal(suspend, before)

    def _suspend(self, *_: object) -> None:
        self._remove()
        signal.raise_signal(signal.SIGSTOP)

    def _remove(self) -> None:
        if self._size:
            self._size = None
            _write(f"{_SAVE_CURSOR}{_SCROLL_EVERYTHING}{_RESTORE_CURSOR}{_ERASE_BELOW}")


def _write(codes: str) -> None:
    os.write(sys.stdout.fileno(), codes.encode(sys.stdout.encoding, "replace"))  # One write, so no echo splits it.
