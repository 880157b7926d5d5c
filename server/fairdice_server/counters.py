"""The house's public counters. A game's dice are counted when it is revealed, so a roll pays nothing for them."""

from collections import Counter
from collections.abc import Mapping
from operator import attrgetter

from fairdice_protocol.table.game import Game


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


def published(stored: Mapping[str, int]) -> dict[str, object]:
    """`rolls` and `doubles` leave out opening rolls, where a tie is thrown again."""
    counts = Counter(stored)
    totals = {name: counts[name] for name in ("sealed", "revealed", "abandoned", "rolls", "doubles")}
    return {**totals, "faces": [counts[f"face {face}"] for face in range(1, 7)]}
