"""Keeps the computer's process running beside the server, and passes it invitations."""

import asyncio
import logging
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fairdice_protocol.backgammon.levels import Level
from fairdice_protocol.table.invitation import Invitation

logger = logging.getLogger(__name__)

_RESTART_SECONDS = 1.0


class Computer:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._invitations: asyncio.Queue[tuple[Invitation, Level]] = asyncio.Queue()
        self._needed = asyncio.Event()

    def call(self, invitation: Invitation, level: Level) -> None:
        self._invitations.put_nowait((invitation, level))
        self._needed.set()

    @asynccontextmanager
    async def running(self, url: str, house_key: str) -> AsyncIterator[None]:
        """The process starts when it is first needed, which is at once if it has matches to go back to."""
        if any(self._home.glob("witnesses/*.witness")):
            self._needed.set()
        reachable = url.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:")
        task = asyncio.create_task(self._supervise(reachable, house_key))
        try:
            yield
        finally:
            task.cancel()
            await asyncio.wait([task])

    async def _supervise(self, url: str, house_key: str) -> None:
        await self._needed.wait()
        while True:
            command = sys.executable, "-m", f"{__package__}.player", str(self._home), url, house_key
            direct = os.environ | {"no_proxy": "*"}  # The house is on this machine, whichever address it listens on.
            # A session of its own keeps Ctrl-C from reaching it first. It ends when its input does.
            process = await asyncio.create_subprocess_exec(
                *command, stdin=asyncio.subprocess.PIPE, start_new_session=True, env=direct
            )
            assert process.stdin is not None
            feeding = asyncio.create_task(self._feed(process.stdin, url))
            try:
                status = await process.wait()
            finally:
                feeding.cancel()
                process.stdin.close()
                await process.wait()
            logger.warning("the computer's process ended with status %d; starting it again", status)
            await asyncio.sleep(_RESTART_SECONDS)

    async def _feed(self, pipe: asyncio.StreamWriter, url: str) -> None:
        """Invitations are secret, so they go by pipe, where no other process can read them."""
        while True:
            invitation, level = await self._invitations.get()
            pipe.write(f"{level} {invitation.url(url)}\n".encode())
