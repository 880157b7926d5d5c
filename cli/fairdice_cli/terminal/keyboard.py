"""Lines from standard input, read in a thread so that the connection stays alive while the player thinks."""

import asyncio
import sys
import threading
from contextlib import suppress


class Keyboard:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._lines: asyncio.Queue[str | None] = asyncio.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    async def ask(self, prompt: str) -> str:
        """Raises `EOFError` once the input has ended."""
        while sys.stdin.isatty() and not self._lines.empty():
            if self._lines.get_nowait() is None:  # A stray Enter must not roll past a double, or send a play.
                raise EOFError
        print(prompt, end="", flush=True)
        line = await self._lines.get()
        if line is None:
            self._lines.put_nowait(None)
            raise EOFError
        if not sys.stdin.isatty():
            print()
        return line.strip().lower()

    def _read(self) -> None:
        # Unbuffered, because Python cannot exit while a thread holds the lock of a buffered reader.
        with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as stream, suppress(RuntimeError):
            for line in iter(lambda: stream.readline(1000), b""):
                self._loop.call_soon_threadsafe(self._lines.put_nowait, line.decode(errors="replace"))
            self._loop.call_soon_threadsafe(self._lines.put_nowait, None)
