"""How a bot plays at a table with no referee. It keeps no score, and uses whatever the settings allow."""

from contextlib import suppress

from fairdice_protocol.log.errors import Code
from fairdice_protocol.table.game import Game
from fairdice_protocol.table.settings import DiceRules

from ..errors import GameOver, Refused
from ..seat import Seat
from .habits import Habit


async def roll_dice(seat: Seat, game: Game, habit: Habit, rolls: int) -> None:
    """Ends the game after so many rolls: as a draw where results are stated, and otherwise by stopping it."""
    rules = seat.table.settings.rules
    if not isinstance(rules, DiceRules):
        await seat.leave()
        raise Refused(Code.NOT_ALLOWED, "this bot does not know that game")
    with suppress(GameOver):
        await (
            _hold_turns(seat, game, habit, rolls, rules)
            if rules.turns == "held"
            else _alternate(seat, game, habit, rolls)
        )
    if not game.ended:
        await (seat.state_result(None) if rules.results else seat.stop())


async def _alternate(seat: Seat, game: Game, habit: Habit, rolls: int) -> None:
    while not game.ended:
        index = len(game.rolls)
        if index % 2 != seat.number:
            await seat.expect(index, None, sides="any")
        elif index >= rolls:
            return
        else:
            await habit.before_turn(seat)
            try:
                await seat.roll(index=index)
            except Refused as refusal:  # Where either may roll, the opponent can get in first.
                if refusal.code != Code.OUT_OF_TURN:
                    raise
                await seat.expect(index, None, sides="any")


async def _hold_turns(seat: Seat, game: Game, habit: Habit, rolls: int, rules: DiceRules) -> None:
    while True:
        with suppress(Refused):  # Which says that the opponent has passed.
            while True:
                await seat.expect(len(game.rolls), None, sides="any")
        if len(game.rolls) >= rolls:
            return
        await habit.before_turn(seat)
        first = await seat.roll(private=bool(rules.private))
        if rules.moves:
            await seat.move({"keep": first.index})
        await seat.roll()
        await seat.show(first.index)
        await seat.pass_turn()
