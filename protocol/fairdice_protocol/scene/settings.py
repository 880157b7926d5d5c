"""What is fixed before a scene begins."""

from hashlib import sha256
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from ..dice.canonical import canonical_json
from ..log.wire import Struct
from ..table.settings import WEEK
from ..tabletop.hidden.chain import Chain

BeaconPolicy = Literal["required", "best-effort", "none"]
ChainName = Literal["drand-default", "drand-quicknet"]


class SceneSettings(Struct, frozen=True):
    """`name` is the journal's. The house closes a scene in which nothing has happened for `idleMs`."""

    name: str
    beacon: BeaconPolicy = "required"
    chain: ChainName = "drand-default"
    idle_ms: Annotated[int, Meta(ge=1, le=52 * WEEK)] = 5 * WEEK

    def __post_init__(self) -> None:
        Chain(self.name)  # Refuses a name that a journal cannot have.

    def digest(self) -> str:
        return sha256(canonical_json(msgspec.to_builtins(self))).hexdigest()
