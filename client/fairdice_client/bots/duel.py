"""Two bots at one table."""

import asyncio
from collections.abc import Callable
from typing import Unpack

from fairdice_protocol.table.settings import Settings

from ..joining import create, join
from ..options import ConnectionOptions
from ..result import Result
from ..seat import Seat
from .bot import Bot


async def duel(
    url: str,
    settings: Settings,
    bots: tuple[Bot, Bot],
    names: tuple[str, str] = ("Bot 0", "Bot 1"),
    on_seated: Callable[[Seat], object] = lambda seat: None,
    **options: Unpack[ConnectionOptions],
) -> Result:
    """Plays the table out, has the seats compare receipts, and gives the more doubtful of their two results."""
    async with (
        create(url, settings, name=names[0], **options) as first,
        join(first.invitation, name=names[1], **options) as second,
    ):
        on_seated(first)
        playing = [asyncio.create_task(bot.play(seat)) for bot, seat in zip(bots, (first, second), strict=True)]
        try:
            results = await asyncio.gather(*playing)
        finally:
            for task in playing:
                task.cancel()
        await first.compare(await second.receipt())
        await second.compare(await first.receipt())
        return max(results, key=lambda result: result.verdict)
