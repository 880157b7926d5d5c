"""What /counters shows. A game's dice are counted when it is revealed, so a roll pays nothing for them."""

from collections import Counter
from collections.abc import Mapping
from typing import get_args

from fairdice_protocol.scene.counts import WIDEST_MARGIN
from fairdice_protocol.tabletop.narration.claims import Correction


def published(stored: Mapping[str, int]) -> dict[str, object]:
    """`rolls` and `doubles` leave out opening rolls, where a tie is thrown again."""
    counts = Counter(stored)
    totals = {name: counts[name] for name in ("sealed", "revealed", "abandoned", "rolls", "doubles")}
    scenes = {
        "hidden": counts["scene hid"],
        **{name: counts[f"scene {name}"] for name in ("revealed", "dropped")},
        **{name: counts[name] for name in ("rounds", "beaconless", "checks")},
        "corrections": {kind: counts[f"corrected {kind}"] for kind in get_args(Correction)},
        "margins": [counts[f"margin {margin}"] for margin in range(-WIDEST_MARGIN, WIDEST_MARGIN + 1)],
    }
    return {**totals, "faces": [counts[f"face {face}"] for face in range(1, 7)], "scenes": scenes}
