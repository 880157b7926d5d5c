"""Scripts a house that deals one seat nothing but sixes, and shows the client catching it."""

import asyncio

from msgspec.structs import replace

from fairdice_client import HouseCaught, Settings
from fairdice_client.bots.bot import Bot
from fairdice_client.bots.duel import duel
from fairdice_protocol.table.events import Rolled
from fairdice_server.dishonest.cheat import Cheat
from fairdice_server.dishonest.house import DishonestHouse
from fairdice_server.dishonest.table import CrookedTable


class Sixes(Cheat):
    def deal(self, table: CrookedTable, roll: Rolled) -> Rolled:
        return replace(roll, dice=(6, 6)) if roll.seat == 1 else roll


async def main() -> None:
    async with DishonestHouse(Sixes) as house:
        try:
            await duel(house.url, Settings(scheme="blind"), (Bot(), Bot()))
        except HouseCaught as caught:
            print(f"Caught: {caught}")


if __name__ == "__main__":
    asyncio.run(main())
