"""Notes in a scene's witness which device is using it."""

import platform
import secrets
from hashlib import sha256
from pathlib import Path

from msgspec.structs import replace

from fairdice_protocol.scene.marks import NO_KEY

from ..witness import Held


def holder_to_add(holders: list[Held], witness: Path | None, given: Held | None, *, is_new: bool) -> Held | None:
    """None if this very file is the one that was used last. `given` is what a seat link holds."""
    place = _place_of(witness) if witness else ""
    if not holders:
        return replace(given, place=place) if given else Held(secrets.token_hex(32) if is_new else NO_KEY, place)
    return None if holders[-1].place == place else Held(holders[-1].key, place)


def _place_of(witness: Path) -> str:
    """Differs for a copy, on this machine or another. A file that was moved passes for a copy too."""
    return sha256(f"{platform.node()} {witness.stat().st_ino} {witness.resolve()!r}".encode()).hexdigest()[:16]
