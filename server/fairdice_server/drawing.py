"""Brings each locked round of a scene its beacon."""

import asyncio
import time

from fairdice_protocol.scene.dealer import SceneDealer
from fairdice_protocol.tabletop.drand import Beacon, Chain

from .beacons import Relays

_KEPT_SECONDS = 2.0  # An answer serves every scene that waits for it. After that, a failure is tried again.


class Drawer:
    def __init__(self, relays: Relays) -> None:
        self._relays = relays
        self._fetches: dict[tuple[Chain, int], asyncio.Task[tuple[Beacon | None, float]]] = {}

    def attend(self, dealer: SceneDealer, now: int) -> bool:
        """Never waits. True if it has drawn the round's dice."""
        scene = dealer.state
        number = scene.awaited_beacon
        if number is None or now < 1000 * scene.chain.due(number):
            return False
        wanted = scene.chain, number
        if wanted not in self._fetches:
            self._fetches[wanted] = asyncio.create_task(self._fetch(*wanted))
        if not self._fetches[wanted].done():
            return False
        beacon, _ = self._fetches[wanted].result()
        if beacon or scene.may_go_without_beacon(now):
            dealer.draw(beacon, now)
        return scene.awaited_beacon is None

    def forget_old_answers(self) -> None:
        oldest = time.monotonic() - _KEPT_SECONDS
        self._fetches = {
            key: task for key, task in self._fetches.items() if not task.done() or task.result()[1] > oldest
        }

    def stop(self) -> None:
        for task in self._fetches.values():
            task.cancel()

    async def _fetch(self, chain: Chain, number: int) -> tuple[Beacon | None, float]:
        return await self._relays.fetch(chain, number), time.monotonic()
