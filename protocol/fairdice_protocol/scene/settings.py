"""What is fixed before a scene begins."""

import re
from hashlib import sha256
from typing import Annotated, Any, Literal, Self
from unicodedata import normalize

import msgspec
from msgspec import UNSET, Meta, UnsetType

from ..dice.canonical import canonical_json
from ..log.wire import PLAIN, Struct
from ..table.settings import WEEK
from ..tabletop.hidden.chain import Chain
from ..tabletop.hidden.entries import is_scene

BeaconPolicy = Literal["required", "best-effort", "none"]
ChainName = Literal["drand-default", "drand-quicknet"]


class SceneSettings(Struct, frozen=True):
    """`name` is the journal's, and `title` is for people. The house closes a scene that is idle for `idleMs`."""

    name: str
    beacon: BeaconPolicy = "required"
    chain: ChainName = "drand-default"
    idle_ms: Annotated[int, Meta(ge=1, le=52 * WEEK)] = 5 * WEEK
    title: Annotated[str, PLAIN, Meta(min_length=1, max_length=128)] | UnsetType = UNSET

    def __post_init__(self) -> None:
        Chain(self.name)  # Refuses a name that a journal cannot have.

    @classmethod
    def titled(cls, title: str, **others: Any) -> Self:
        """Takes any title, and derives the journal's name from it."""
        if not (title := " ".join(title.split())):
            raise ValueError("a scene needs a title")
        if is_scene(title):
            return cls(title, **others)
        letters = re.sub(r"[\u0300-\u036f'\u2019]", "", normalize("NFKD", title.replace("\u0131", "i")))
        name = "-".join(re.findall(r"[a-z0-9]+", letters.lower()))[:128]
        return cls(name or "scene", title=title, **others)

    @property
    def heading(self) -> str:
        return self.title or self.name

    def digest(self) -> str:
        return sha256(canonical_json(msgspec.to_builtins(self))).hexdigest()
