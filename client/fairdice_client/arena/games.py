"""One game for money, or one match, played in a worker process. Its dice depend only on the seed and its number."""

import os
import random
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache, partial
from multiprocessing.util import Finalize
from typing import NamedTuple, NoReturn

from fairdice_protocol.backgammon.ids import xgid
from fairdice_protocol.backgammon.mat.writing import MatWriter
from fairdice_protocol.backgammon.match import Match
from fairdice_protocol.backgammon.rules import BackgammonRules
from fairdice_protocol.dice.rolls import Dice
from fairdice_protocol.table.actions import Action

from ..bots.strategies.base import DECISION_SECONDS, Strategy, StrategyError
from ..bots.strategies.deciding import choose_action
from ..bots.strategies.loading import load_strategy
from ..bots.strategies.selfplay import play_match
from ..engine.loading import shared_engine
from ..engine.luck import luck_of, roll_values

_HEAD_START_SECONDS = 1  # So that a bot which waits for a program reports that program's silence itself.


class Contest(NamedTuple):
    bots: tuple[str, str]  # A and B, as `load_strategy` names them.
    rules: BackgammonRules  # Of one game for money, or of one match.
    seed: int
    adjust: bool
    timeout: float = DECISION_SECONDS


class Outcome(NamedTuple):
    """For A."""

    result: int  # Points for money. For a match, 1 or -1.
    luck: float  # 0 unless the contest adjusts for it.
    mat: str


class BotFault(Exception):
    """A bot crashed, stalled or broke the rules. `bot` is 0 for A, 1 for B, or None if that is unknown."""

    def __init__(self, bot: int | None, number: int, reason: str) -> None:
        super().__init__(bot, number, reason)
        self.bot, self.number, self.reason = bot, number, reason


def play(contest: Contest, number: int) -> Outcome:
    chance, dice = (random.Random(f"{contest.seed} {number} {use}") for use in ("bots", "dice"))
    order = chance.sample((0, 1), 2)  # The bot in each seat.
    luck = 0.0

    def decide(strategy: Strategy, match: Match, seat: int) -> Action | None:
        with _blaming(order[seat], number), _alarm(contest.timeout, match):
            return choose_action(strategy, match, seat)

    def add_luck(match: Match, roll: Dice) -> None:
        nonlocal luck
        if contest.adjust and not (match.phase == "opening" and roll[0] == roll[1]):
            luck += luck_of(roll, roll_values(shared_engine(), match))

    strategies = []
    for bot in order:
        with _blaming(bot, number):
            strategies.append(strategy := _strategy(contest, bot))
            strategy.reseed(chance.getrandbits(64))
    random.seed(chance.getrandbits(64))  # For bots that use the module's own generator.
    writer = MatWriter(contest.rules, [f"{'AB'[bot]} {contest.bots[bot]}" for bot in order])
    left, right = play_match(contest.rules, strategies, dice, decide=decide, before_roll=add_luck, writer=writer).score
    result = (1 if left > right else -1) if contest.rules.match_length else left - right
    sign = 1 if order[0] == 0 else -1
    return Outcome(sign * result, sign * luck, writer.text())


@cache
def _strategy(contest: Contest, bot: int) -> Strategy:
    """Each process makes a bot once, since a program may be slow to start."""
    return _open_bots().enter_context(closing(load_strategy(contest.bots[bot], contest.timeout)()))


@cache
def _open_bots() -> ExitStack:
    """Closes this process's bots when it ends, so that no stalled program outlives the arena."""
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # What a bot prints must not mix with the figures.
    stack = ExitStack()
    Finalize(None, stack.close, exitpriority=0)
    signal.signal(signal.SIGTERM, partial(_close_and_exit, stack))
    return stack


def _close_and_exit(stack: ExitStack, *_: object) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    try:
        stack.close()
    finally:
        os._exit(1)


@contextmanager
def _blaming(bot: int, number: int) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise BotFault(bot, number, str(error) if isinstance(error, StrategyError) else repr(error)) from None


@contextmanager
def _alarm(seconds: float, match: Match) -> Iterator[None]:
    """Interrupts a Python bot that never answers. Windows has no such timer."""
    if sys.platform == "win32":
        yield
        return

    reason = ""

    def stalled(*_: object) -> NoReturn:
        nonlocal reason
        reason = f"it did not answer within {seconds:g} seconds"
        raise StrategyError(reason)

    signal.signal(signal.SIGALRM, stalled)
    signal.setitimer(signal.ITIMER_REAL, seconds + _HEAD_START_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    if reason:  # The bot caught the error, and what it then answered must not be scored.
        raise StrategyError(f"{reason}, in the position {xgid(match)}")
