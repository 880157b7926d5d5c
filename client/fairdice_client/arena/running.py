"""Plays a contest on every core, and keeps its figures."""

from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from contextlib import closing
from functools import partial

from ..workers import in_processes
from .games import BotFault, Contest, Outcome, play
from .intervals import FEWEST_TO_STOP, Estimate, Sample


class Standings:
    """A's figures so far."""

    def __init__(self, *, adjust: bool, until_clear: bool) -> None:
        self.until_clear = until_clear
        self.wins = 0
        self.raw = Sample()
        self.adjusted = Sample() if adjust else None

    def add(self, outcome: Outcome) -> None:
        self.wins += outcome.result > 0
        self.raw.add(outcome.result)
        if self.adjusted:
            self.adjusted.add(outcome.result - outcome.luck)

    def estimate(self, sample: Sample) -> Estimate:
        return sample.sequential() if self.until_clear else sample.fixed()

    @property
    def best_estimate(self) -> Estimate:
        return self.estimate(self.adjusted or self.raw)

    @property
    def is_clear(self) -> bool:
        """A few results that happen to agree give a narrow interval, which is no reason to name a winner."""
        return self.raw.count >= FEWEST_TO_STOP and self.best_estimate.is_clear


def run_contest(
    contest: Contest,
    games: int,
    *,
    until_clear: bool = False,
    jobs: int | None = None,
    on_outcome: Callable[[Standings, Outcome], object] = lambda standings, outcome: None,
) -> Standings:
    """Counts the games in their order, so the figures do not depend on `jobs`.

    Raises `BotFault` at the first fault. Leaving such games out would flatter a bot that fails when it is losing.
    """
    standings = Standings(adjust=contest.adjust, until_clear=until_clear)
    try:
        with closing(in_processes(partial(play, contest), range(1, games + 1), jobs)) as outcomes:
            for outcome in outcomes:
                standings.add(outcome)
                on_outcome(standings, outcome)
                if until_clear and standings.is_clear:
                    break
    except BrokenExecutor:
        reason = "the process that ran the bots died, at this number or soon after; --jobs 1 finds which"
        raise BotFault(None, standings.raw.count + 1, reason) from None
    return standings
