"""A bot is an ordinary client: it knows only what any seat knows, and checks the house like any other."""

import asyncio
import copy
import traceback
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass

from fairdice_protocol.backgammon.match import Match
from fairdice_protocol.backgammon.plays import legal_plays
from fairdice_protocol.log.errors import Code
from fairdice_protocol.table import actions
from fairdice_protocol.table.game import Game
from fairdice_protocol.table.referees.backgammon import Backgammon

from ..errors import GameOver, Refused
from ..result import Result
from ..seat import Seat
from .habits import Habit
from .strategies.base import Strategy, StrategyError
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
                        await self._roll_dice(seat, game, habit)
        return await seat.result()

    async def _roll_dice(self, seat: Seat, game: Game, habit: Habit) -> None:
        while not game.ended:
            index = len(game.rolls)
            if index % 2 != seat.number:
                await seat.expect(index, None)
            elif index < self.rolls:
                await habit.before_turn(seat)
                try:
                    await seat.roll(index=index)
                except Refused as refusal:  # Where either may roll, the opponent can get in first.
                    if refusal.code != Code.OUT_OF_TURN:
                        raise
                    await seat.expect(index, None)
            else:
                await seat.stop()


async def _play_backgammon(seat: Seat, match: Match, strategy: Strategy, habit: Habit) -> None:
    while await seat.my_turn():
        await habit.before_turn(seat)
        if match.actor != seat.number:
            continue
        if match.phase in ("roll", "reroll") and not match.may_double(seat.number):
            action = None
        else:
            # In a thread and on a copy, so that a slow strategy stalls neither the connection nor other tables.
            try:
                action = await asyncio.to_thread(choose_action, strategy, copy.copy(match), seat.number)
            except StrategyError:
                raise
            except Exception as error:  # It is someone else's code, and its failure is no verdict on the dice.
                place = traceback.extract_tb(error.__traceback__)[-1]
                where = f"{place.filename}, line {place.lineno}"
                raise StrategyError(f"{type(strategy).__name__} raised {error!r} at {where}") from error
        await (seat.act(action) if action else seat.roll())


def choose_action(strategy: Strategy, match: Match, seat: int) -> actions.Action | None:
    """What the strategy would do now. None means roll."""
    if match.phase == "play":
        assert match.dice is not None
        plays = legal_plays(match.board(seat), match.dice, match.rules)
        play = strategy.choose_play(match, seat, plays) if plays else ()
        if plays and play not in plays.values():
            raise StrategyError(
                f"{type(strategy).__name__}.choose_play returned {play!r}, which is no value of `plays`"
            )
        return actions.Play(play)
    if match.phase == "double":
        return actions.Take() if strategy.take(match, seat) else actions.Drop()
    if match.phase == "resignation":
        return actions.Accept() if _resignation_is_enough(match, seat) else actions.Decline()
    return actions.Double() if match.may_double(seat) and strategy.double(match, seat) else None


def _resignation_is_enough(match: Match, seat: int) -> bool:
    """Only if playing on could not win more."""
    wins_the_match = 0 < match.rules.match_length <= match.score[seat] + match.cube * match.resignation
    return wins_the_match or match.resignation == match.highest_level() or match.board(1 - seat).borne_off > 0
