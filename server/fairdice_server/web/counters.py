"""What /counters shows. A game's dice are counted when it is revealed, so a roll pays nothing for them."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import get_args

from fairdice_protocol.scene.counts import WIDEST_MARGIN
from fairdice_protocol.tabletop.narration.claims import Correction


def published(stored: Mapping[str, int]) -> dict[str, object]:
    """`faces` is of every six-sided die. `rolls` and `doubles` are of 2d6, less opening rolls, whose ties repeat."""
    counts = Counter(stored)
    totals = {name: counts[name] for name in ("sealed", "revealed", "abandoned", "rolls", "doubles")}
    scenes = {
        "hidden": counts["scene hid"],
        **{name: counts[f"scene {name}"] for name in ("revealed", "dropped")},
        **{name: counts[name] for name in ("rounds", "beaconless", "checks")},
        "corrections": {kind: counts[f"corrected {kind}"] for kind in get_args(Correction)},
        "margins": [counts[f"margin {margin}"] for margin in range(-WIDEST_MARGIN, WIDEST_MARGIN + 1)],
    }
    sizes = sorted({int(found[1]) for name in counts if (found := re.fullmatch(r"d(\d+) \d+", name))})
    others = {f"d{size}": [counts[f"d{size} {face}"] for face in range(1, size + 1)] for size in sizes}
    faces = [counts[f"face {face}"] for face in range(1, 7)]
    return {**totals, "faces": faces, **({"otherDice": others} if others else {}), "scenes": scenes}
