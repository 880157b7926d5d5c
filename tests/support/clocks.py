"""Another process's wall clock, which a test can step. Its monotonic clock is left alone, as a real step leaves it."""

import glob
import os

from tests.support.needs import program


class WallClock:
    def __init__(self, file, seconds=0):
        program("faketime")
        (library,) = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
        self._file = file
        self.environment = {
            "LD_PRELOAD": library,
            "FAKETIME_TIMESTAMP_FILE": str(file),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "FAKETIME_FORCE_MONOTONIC_FIX": "0",
            "NO_FAKE_STAT": "1",
        }
        self.set(seconds)

    def set(self, seconds):
        """So far ahead of the real time."""
        (draft := self._file.with_suffix(".new")).write_text(f"{seconds:+}\n")
        draft.chmod(0o644)
        os.replace(draft, self._file)
