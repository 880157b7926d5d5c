"""Scenes, as a kind of log."""

from typing import get_args

from ..log.dealer import Randomness
from ..log.kind import HousePolicy, LogKind
from ..log.record import Gap
from ..log.signing import HouseKey
from ..tabletop.drand import trusting
from .commands import AnySceneCommand
from .dealer import SceneDealer
from .files import scene_files
from .gaps import find_scene_gap
from .openings import Found
from .settings import SceneSettings
from .state import Scene


class SceneKind(LogKind[Scene]):
    name = "scene"
    first_event = "founded"
    state = Scene
    dealer = SceneDealer
    settings = SceneSettings
    creation = Found
    commands = get_args(AnySceneCommand)
    outlives_closing = True  # A withheld roll can be revealed at any later time.

    def open(
        self, settings: SceneSettings, key: HouseKey, random: Randomness, now: int, log_id: str, policy: HousePolicy
    ) -> SceneDealer:
        return SceneDealer.found(settings, trusting(policy.beacon_key)[settings.chain].key, key, random, now, log_id)

    def gap(self, state: Scene) -> Gap | None:
        return find_scene_gap(state, trusting(None))

    def files(self, state: Scene) -> dict[str, bytes]:
        return scene_files(state)


SCENE = SceneKind()
