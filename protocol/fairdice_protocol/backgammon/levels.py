"""How strongly a house's computer opponent can be asked to play."""

from typing import Literal

Level = Literal["beginner", "intermediate", "advanced", "expert", "master"]

DEFAULT_LEVEL: Level = "intermediate"
