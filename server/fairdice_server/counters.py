"""The house's public counters. A game's dice are counted when it is revealed, so a roll pays nothing for them."""

from collections import Counter
from collections.abc import Mapping
from operator import attrgetter
from typing import get_args

from fairdice_protocol.scene import events as scene_events
from fairdice_protocol.table.game import Game
from fairdice_protocol.tabletop.narration.claims import Correction

_WIDEST_MARGIN = 20  # Wider ones are counted as this.


def counts_of(game: Game) -> Counter[str]:
    """What a revealed game adds. "Abandoned" games, cut short by a seat or the house, are revealed too."""
    assert game.ended is not None
    counts = Counter(revealed=1, abandoned=int(game.ended.reason in ("left", "timeout", "abandoned", "aborted")))
    for ((first, second), kind), times in Counter(map(attrgetter("dice", "kind"), game.rolls)).items():
        counts[f"face {first}"] += times
        counts[f"face {second}"] += times
        if kind != "opening":
            counts["rolls"] += times
            counts["doubles"] += times * (first == second)
    return counts


def counts_of_scene(events: list[bytes]) -> Counter[str]:
    counts = Counter[str]()
    for event in map(scene_events.decode_scene_event, events):
        if isinstance(event, (scene_events.Landed, scene_events.Unveiled)):
            counts["checks"] += len(event.turn.checks)
            counts.update({f"corrected {kind}": times for kind, times in event.turn.corrections.items()})
            margins = ((check.total or 0) - (check.dc or 0) for check in event.turn.checks)
            counts.update(f"margin {max(-_WIDEST_MARGIN, min(margin, _WIDEST_MARGIN))}" for margin in margins)
        elif isinstance(event, scene_events.Drawn):
            counts.update(rounds=1, beaconless=int(event.beacon is None))
        elif isinstance(event, (scene_events.Hid, scene_events.Revealed, scene_events.Dropped)):
            counts[f"scene {type(event).__name__.lower()}"] += 1
    return counts


def published(stored: Mapping[str, int]) -> dict[str, object]:
    """`rolls` and `doubles` leave out opening rolls, where a tie is thrown again."""
    counts = Counter(stored)
    totals = {name: counts[name] for name in ("sealed", "revealed", "abandoned", "rolls", "doubles")}
    scenes = {
        "hidden": counts["scene hid"],
        **{name: counts[f"scene {name}"] for name in ("revealed", "dropped")},
        **{name: counts[name] for name in ("rounds", "beaconless", "checks")},
        "corrections": {kind: counts[f"corrected {kind}"] for kind in get_args(Correction)},
        "margins": [counts[f"margin {margin}"] for margin in range(-_WIDEST_MARGIN, _WIDEST_MARGIN + 1)],
    }
    return {**totals, "faces": [counts[f"face {face}"] for face in range(1, 7)], "scenes": scenes}
