"""Takes a seat for each level and invitation on standard input, and goes back to the matches that it had begun."""

import asyncio
import sys
from collections.abc import Callable
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from typing import get_args

import fairdice_client as fairdice
from fairdice_client import Device, FairdiceError, HouseCaught, Refused, Seat, Unreachable, WitnessError
from fairdice_client.bots.bot import Bot
from fairdice_client.options import ConnectionOptions
from fairdice_protocol.backgammon.levels import DEFAULT_LEVEL, Level
from fairdice_protocol.dice.rolls import MAX_ROLLS

from ..running import run_async
from .pacing import paced

_LOCK_ATTEMPTS = 20  # The previous server's computer may take a moment to notice that its input has ended.
_entering = asyncio.Semaphore(50)  # After a restart, a crowd of seats connecting at once would all time out.


def _name_at(level: str) -> str:
    """The name shows the level to the opponent, and keeps it through a restart."""
    return "Computer" if level == DEFAULT_LEVEL else f"Computer ({level})"


_LEVELS: dict[str, Level] = {_name_at(level): level for level in get_args(Level)}


async def _play(way_in: Callable[[], Seat], attempts: int) -> None:
    try:
        async with AsyncExitStack() as stack:
            seat = way_in()
            async with _entering:
                await stack.enter_async_context(seat)
            level = _LEVELS.get(seat.table.players[seat.number].name, DEFAULT_LEVEL)
            strategy = partial(paced, level, lambda: seat.time_left(seat.number).total)
            await Bot(strategy=strategy, rolls=MAX_ROLLS).play(seat)
    except Unreachable:  # This process ends with its house, so one of the two is only busy.
        await asyncio.sleep(1)
        return await _play(way_in, attempts)
    except FairdiceError as error:
        if isinstance(error, WitnessError) and attempts > 1:
            await asyncio.sleep(0.25)
            return await _play(way_in, attempts - 1)
        print(f"The computer has left a table: {error}", file=sys.stderr)
        if not isinstance(error, (Refused, HouseCaught)):
            return None
    for finished in (f"{seat.witness_path}", f"{seat.witness_path}.lock"):
        Path(finished).unlink(missing_ok=True)
    return None


async def _main(home: str, url: str, house_key: str) -> None:
    device, playing = Device(home), set[asyncio.Task[None]]()
    options: ConnectionOptions = {"device": device, "house_key": house_key, "reconnect_forever": True}

    def sit(way_in: Callable[[], Seat], attempts: int) -> None:
        playing.add(task := asyncio.create_task(_play(way_in, attempts)))
        task.add_done_callback(playing.discard)

    for witness in device.witnesses():
        sit(partial(fairdice.resume, witness, url, **options), _LOCK_ATTEMPTS)
    while line := await asyncio.to_thread(sys.stdin.readline):
        level, invitation = line.split()
        sit(partial(fairdice.join, invitation, name=_name_at(level), **options), attempts=1)


if __name__ == "__main__":
    run_async(_main(*sys.argv[1:]))
