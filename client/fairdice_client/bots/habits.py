"""Ways for a bot to behave badly, so that a site can be tested against the players that it will really get."""

import asyncio
import random

from fairdice_protocol.table.actions import Play

from ..errors import FairdiceError, Refused
from ..seat import Seat


class Habit:
    """This one is well behaved."""

    async def before_turn(self, seat: Seat) -> None:
        pass


class Slow(Habit):
    """Thinks for up to three seconds."""

    async def before_turn(self, seat: Seat) -> None:
        await asyncio.sleep(random.uniform(0.5, 3))


class Flaky(Habit):
    """Loses its connection on one turn in five, just as its command is on the way."""

    async def before_turn(self, seat: Seat) -> None:
        if random.random() < 0.2:
            asyncio.get_running_loop().call_later(random.uniform(0, 0.002), seat.reconnect)


class Quitting(Habit):
    """Leaves the table within its first ten turns."""

    def __init__(self) -> None:
        self._turns_left = random.randint(1, 10)

    async def before_turn(self, seat: Seat) -> None:
        self._turns_left -= 1
        if not self._turns_left:
            await seat.leave()


class Illegal(Habit):
    """Tries to move a checker backwards before every turn."""

    async def before_turn(self, seat: Seat) -> None:
        try:
            await seat.act(Play(((6, 13),)))
        except Refused:
            return
        raise FairdiceError("the house accepted an illegal play")


HABITS: dict[str, type[Habit]] = {"slow": Slow, "flaky": Flaky, "quitting": Quitting, "illegal": Illegal}
