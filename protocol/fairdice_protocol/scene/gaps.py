"""Why a scene with nothing false in its log is only "incomplete"."""

from collections.abc import Container, Mapping

from ..log.errors import Code
from ..log.record import Gap
from ..tabletop.drand import Chain
from .state import Scene


def find_scene_gap(scene: Scene, chains: Mapping[str, Chain], late: Container[int] = ()) -> Gap | None:
    """A scene that goes on has no gap for that reason alone.

    `chains` holds the beacon keys that are trusted. `late` has the rounds whose lock reached a member who was
    connected only after their beacon was out.
    """
    if scene.owed:
        return Gap(Code.TABLE_UNFINISHED, "the log stops while the house owes an event")
    for number, found in enumerate(scene.rounds, 1):
        if found.dropped:
            dropped = f"round {number} was locked and never rolled, and the house may have known its dice"
            return Gap(Code.ROUND_UNCHECKED, dropped)
        if found.seal is None:
            continue
        if found.beacon is None:
            return Gap(Code.ROUND_UNCHECKED, f"round {number} had no beacon, so the house could have chosen its dice")
        if scene.chain != chains[scene.settings.chain]:
            return Gap(Code.ROUND_UNCHECKED, "the scene's beacons are signed by a key that is not drand's")
        if number in late:
            late_lock = f"the lock of round {number} arrived after its beacon, so it could have been backdated"
            return Gap(Code.ROUND_UNCHECKED, late_lock)
    return None
