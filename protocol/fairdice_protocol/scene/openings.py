"""The opening message that leads to a new scene."""

from ..log.requests import Creation
from .settings import SceneSettings


class Found(Creation, frozen=True, kw_only=True):
    """Opens a scene, as its game master."""

    settings: SceneSettings
