"""Why a scene with nothing false in its log is only "incomplete"."""

from collections.abc import Container, Mapping

from ..log.errors import Code
from ..log.record import Gap
from ..tabletop.drand import Chain
from .state import Scene


def find_scene_gap(scene: Scene, chains: Mapping[str, Chain], timely: Container[int] | None = None) -> Gap | None:
    """`chains` holds the beacon keys that are trusted. `timely`, the rounds whose lock a witness saw in time."""
    if not scene.closed:
        return Gap(Code.TABLE_UNFINISHED, "the log stops before the scene is closed and signed")
    for number, found in enumerate(scene.rounds, 1):
        if found.dropped:
            return Gap(Code.ROUND_UNCHECKED, f"round {number} was locked, and the scene was halted instead of rolling")
        if found.beacon is None:
            return Gap(Code.ROUND_UNCHECKED, f"round {number} had no beacon, so the house could have chosen its dice")
        if scene.chain != chains[scene.settings.chain]:
            return Gap(Code.ROUND_UNCHECKED, "the scene's beacons are signed by a key that is not drand's")
        if timely is not None and number not in timely:
            late = f"the lock of round {number} was not seen before its beacon, so it could have been backdated"
            return Gap(Code.ROUND_UNCHECKED, late)
    return None
