"""What a scene's events add to the house's public counters."""

from collections import Counter

from . import events

WIDEST_MARGIN = 20  # Wider ones are counted as this.


def counts_of(lines: list[bytes]) -> Counter[str]:
    counts = Counter[str]()
    for event in map(events.decode_scene_event, lines):
        if isinstance(event, (events.Landed, events.Unveiled)):
            counts["checks"] += len(event.turn.checks)
            counts.update({f"corrected {kind}": times for kind, times in event.turn.corrections.items()})
            margins = ((check.total or 0) - (check.dc or 0) for check in event.turn.checks)
            counts.update(f"margin {max(-WIDEST_MARGIN, min(margin, WIDEST_MARGIN))}" for margin in margins)
        elif isinstance(event, events.Drawn):
            counts.update(rounds=1, beaconless=int(event.beacon is None))
        elif isinstance(event, (events.Hid, events.Revealed, events.Dropped)):
            counts[f"scene {type(event).__name__.lower()}"] += 1
    return counts
