"""Those who follow a table without a seat."""

import asyncio
from collections.abc import Coroutine, Sequence
from typing import Any

from fairdice_protocol.dice.rolls import Kind
from fairdice_protocol.messages import Ping
from fairdice_protocol.table import commands
from fairdice_protocol.table.events import Ended, Rolled
from fairdice_protocol.table.game import Game
from fairdice_protocol.table.state import PLAYING, Table

from .checking.table import TableChecker
from .errors import GameOver
from .following.follower import Follower
from .house_clock import TimeLeft
from .requests import result_of, roll_command, sides_in
from .result import Result


class Spectator(Follower[TableChecker]):
    _kind_name = "table"

    @property
    def table(self) -> Table:
        """The checked state: settings, players, games, referee and clocks. Read it, but do not change it."""
        assert self._checker.state is not None, "enter the `async with` block first"
        return self._checker.state

    def time_left(self, seat: int) -> TimeLeft:
        """That seat's clock now, by the house's time. It stands still while the house is away."""
        return self._connection.house_clock.time_left(self.table, seat)

    async def result(self) -> Result:
        """Waits for the table to close."""
        await self.until(lambda: self.closed)
        return Result(self._checker.record(), self._checker.gap(), self._caveat, self.table)

    def _background_jobs(self) -> list[Coroutine[Any, Any, None]]:
        return [*super()._background_jobs(), self._ask_the_time()]

    async def _ask_the_time(self) -> None:
        clock = self._connection.house_clock
        while not self.closed:
            await asyncio.sleep(0.25)
            if clock.should_ask:
                clock.asked()
                await self._connection.send(Ping())

    def _place(self) -> tuple[int, int]:
        return len(self.table.games), self.table.step


class Host(Spectator):
    """A site's back end, at a table whose turns are "host". It rolls, and the seats check."""

    async def roll(
        self, kind: Kind = "turn", *, sides: str | Sequence[int] | None = None, index: int | None = None
    ) -> Rolled:
        """Waits until both seats have given their secrets. With `index`, a roll made already is returned as it is."""
        dice, game = sides_in(sides), await self._game_in_play()
        if index is not None and index < len(game.rolls):
            return game.rolls[index]
        if index not in (None, number := len(game.rolls)):
            raise ValueError(f"the next roll is number {number}")
        while len(game.rolls) == number and not game.ended:  # A seat's move may get in first.
            if isinstance(rolled := await self._submit(roll_command(self.table, None, kind, dice)), Rolled):
                return rolled
            await self.until(self._is_at_rest)
        raise GameOver("the table moved on before the roll reached it")

    async def state_result(self, winner: int | None, score: tuple[int, int] = (0, 0)) -> Ended:
        """Ends the game with that winner (None for a draw) and each seat's score. The rules need `results`."""
        result, game = result_of(winner, score), await self._game_in_play()
        while not game.ended:
            await self._submit(commands.State(*self._place(), result))
            await self.until(self._is_at_rest)
        return game.ended

    async def stop(self) -> None:
        """Ends the game, which reveals it."""
        game = await self._game_in_play()
        while not game.ended:
            await self._submit(commands.Stop(*self._place()))
            await self.until(self._is_at_rest)

    async def leave(self) -> None:
        """Ends the whole table, with no score, even if a player has not come."""
        while True:
            await self.until(self._is_at_rest)
            if self.closed:
                return
            await self._submit(commands.Leave(*self._place()))

    @property
    def _wants_tags(self) -> bool:
        return True

    async def _game_in_play(self) -> Game:
        await self.until(lambda: self.closed or (self._is_current and self.table.phase is PLAYING))
        return self.table.game

    def _is_at_rest(self) -> bool:
        return self.closed or (self._is_current and self.table.deadline is not None)
