"""The arena's long runs, all seeded: `python -m benchmarks.arena [PART...] [--jobs N]`. They need the engine."""

import argparse
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from statistics import variance
from time import perf_counter

from fairdice_client.arena.games import Contest, Outcome
from fairdice_client.arena.intervals import Sample
from fairdice_client.arena.running import Standings, run_contest
from fairdice_client.bots.strategies.levels import STRATEGIES
from fairdice_protocol.backgammon.rules import preset

ONE_GAME = preset("backgammon", 0, games=1)
PATIENCE = 3600  # These runs measure no bot's speed, and may share a busy machine.


def contest(a: str, b: str, seed: int = 1, *, adjust: bool = True) -> Contest:
    return Contest((a, b), ONE_GAME, seed, adjust, PATIENCE)


def in_words(sample: Sample) -> str:
    estimate = sample.fixed()
    return "{:+.3f} ({:+.3f} to {:+.3f})".format(estimate.mean, *estimate.interval)


def compare(a: str, b: str, games: int, jobs: int | None) -> None:
    standings = run_contest(contest(a, b), games, jobs=jobs)
    assert standings.adjusted
    print(
        f"{a} against {b}, {games} games: adjusted {in_words(standings.adjusted)}, raw {in_words(standings.raw)},"
        f" variance cut {standings.raw.variance / standings.adjusted.variance:.1f} times"
    )


def coverage(jobs: int | None, runs: int = 100, games: int = 10) -> None:
    """A bot against itself, so the true mean is zero."""
    outcomes: list[Outcome] = []
    results: list[Standings] = [
        run_contest(contest("engine", "engine", seed), games, jobs=jobs, on_outcome=lambda _, one: outcomes.append(one))
        for seed in range(1, runs + 1)
    ]
    raw = sum(not result.raw.fixed().is_clear for result in results)
    adjusted = sum(not result.best_estimate.is_clear for result in results)
    cut = variance(one.result for one in outcomes) / variance(one.result - one.luck for one in outcomes)
    luck = Sample()
    for outcome in outcomes:
        luck.add(outcome.luck)
    print(f"engine against itself, {runs} runs of {games} games: {adjusted} adjusted intervals hold zero, {raw} raw")
    print(f"  variance cut {cut:.1f} times; mean luck {in_words(luck)}")


def levels(jobs: int | None) -> None:
    for weaker, stronger in pairwise(STRATEGIES):
        compare(stronger, weaker, 200, jobs)


def speed(jobs: int | None, games: int = 2000) -> None:
    started = perf_counter()
    run_contest(contest("heuristic", "random", adjust=False), games, jobs=jobs)
    print(f"heuristic against random, not adjusted: {games / (perf_counter() - started):.0f} games a second")


PARTS: dict[str, Callable[[int | None], None]] = {
    "gnubg0": partial(compare, "master", "gnubg:0", 400),
    "gnubg2": partial(compare, "master", "gnubg:2", 150),
    "coverage": coverage,
    "levels": levels,
    "speed": speed,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=PARTS)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    for part in options.parts or PARTS:
        PARTS[part](options.jobs)
