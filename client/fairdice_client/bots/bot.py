"""A bot is an ordinary client: it knows only what any seat knows, and checks the house like any other."""

import asyncio
import copy
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass

from fairdice_protocol.backgammon.match import Match
from fairdice_protocol.table.referees.backgammon import Backgammon

from ..errors import GameOver
from ..result import Result
from ..seat import Seat
from .dice import roll_dice
from .habits import Habit
from .strategies.base import Strategy
from .strategies.deciding import choose_action
from .strategies.heuristic import HeuristicStrategy


@dataclass(frozen=True, kw_only=True)
class Bot:
    strategy: Callable[[], Strategy] = HeuristicStrategy  # Made afresh for each table, like the habit.
    habit: Callable[[], Habit] = Habit
    rolls: int = 60  # On a dice-only table, it stops each game after this many.

    async def play(self, seat: Seat) -> Result:
        """Plays every game of the table."""
        habit, referee = self.habit(), seat.table.referee
        with ExitStack() as stack:
            if isinstance(referee, Backgammon):  # In a thread, since a strategy may be slow to start.
                strategy = stack.enter_context(closing(await asyncio.to_thread(self.strategy)))
            async for game in seat.games():
                with suppress(GameOver):
                    if isinstance(referee, Backgammon):
                        await _play_backgammon(seat, referee.match, strategy, habit)
                    else:
                        await roll_dice(seat, game, habit, self.rolls)
        return await seat.result()


async def _play_backgammon(seat: Seat, match: Match, strategy: Strategy, habit: Habit) -> None:
    while await seat.my_turn():
        await habit.before_turn(seat)
        if match.actor != seat.number:
            continue
        if match.phase in ("roll", "reroll") and not match.may_double(seat.number):
            action = None
        else:
            # In a thread and on a copy, so that a slow strategy stalls neither the connection nor other tables.
            action = await asyncio.to_thread(choose_action, strategy, copy.copy(match), seat.number)
        await (seat.act(action) if action else seat.roll())
