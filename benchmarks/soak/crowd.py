"""Real clients that play on and on. Each holds the house to its witness, so a lost event ends the run."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import cycle
from pathlib import Path

import fairdice_client as fairdice
from fairdice_client import Device, Result, Seat, Settings, Timing, Verdict, preset
from fairdice_client.bots.bot import Bot
from fairdice_client.bots.duel import duel
from tests.support.network import get

TABLES = 12
_REVEALED_WITHIN = 90  # Seconds. After a restart, a seat that has walked out may still get the minute of grace.

_KINDS = (
    Settings(),
    Settings(scheme="blind"),
    Settings(rules=preset("hypergammon", 1)),
    Settings(rules=preset("hypergammon", 1), scheme="blind"),
)


class Crowd:
    def __init__(self, url: str, folder: Path) -> None:
        self.results: list[Result] = []
        self.seats: list[Seat] = []  # One of each table.
        self._url = url
        self._device = Device(folder, remember=False)
        self._goes_on = True

    @asynccontextmanager
    async def playing(self) -> AsyncIterator[None]:
        """Afterwards every match is played out."""
        async with asyncio.TaskGroup() as group:
            for _, settings in zip(range(TABLES), cycle(_KINDS)):
                group.create_task(self._play(settings))
            group.create_task(self._walk_out())
            yield
            self._goes_on = False

    async def account(self) -> str:
        """Raises unless the house has every event that a client saw, and has revealed every game that it sealed."""
        for result in self.results:
            stored = json.loads((await get(f"{self._url}/records/{result.table.id}"))[1])["events"]
            if result.verdict is not Verdict.VERIFIED or stored != result.record.events:
                raise SystemExit(f"table {result.table.id} is not as its clients saw it: {result}")
        give_up_at = time.monotonic() + _REVEALED_WITHIN
        while (counts := json.loads((await get(f"{self._url}/counters"))[1]))["sealed"] != counts["revealed"]:
            if time.monotonic() > give_up_at:
                raise SystemExit(f"some games were never revealed: {counts}")
            await asyncio.sleep(0.5)
        events = sum(result.record.length for result in self.results)
        games = f"{counts['sealed']:,} games sealed and revealed, {counts['abandoned']:,} of them walked out of"
        return f"{len(self.results):,} matches verified, none of {events:,} events lost; {games}"

    async def _play(self, settings: Settings) -> None:
        while self._goes_on:
            bots = Bot(), Bot()
            self.results.append(await duel(self._url, settings, bots, on_seated=self.seats.append, device=self._device))

    async def _walk_out(self) -> None:
        """Leaves sealed games behind, which the house must reveal by itself."""
        while self._goes_on:
            async with (
                fairdice.create(self._url, Settings(timing=Timing(delay_ms=3000)), device=self._device) as first,
                fairdice.join(first.invitation, device=self._device),
            ):
                await asyncio.sleep(0.5)
