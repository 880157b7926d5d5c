"""One program as creator, guest and spectator, on blind dice: python invite_and_watch.py http://127.0.0.1:8765"""

import asyncio
import sys

import fairdice_client as fairdice
from fairdice_protocol.table.events import Rolled


async def play(seat: fairdice.Seat) -> None:
    async for _ in seat.games():
        for index in range(4):
            await (seat.roll() if index % 2 == seat.number else seat.expect(index))
        if await seat.my_turn():
            await seat.stop()
    print(f"Seat {seat.number}: {await seat.result()}")


async def commentate(spectator: fairdice.Spectator) -> None:
    async for event in spectator.events():
        if isinstance(event, Rolled):
            print(f"Seat {event.seat} rolls {event.dice}")


async def main(url: str) -> None:
    settings = fairdice.Settings(scheme="blind", rules=fairdice.DiceRules(games=2))
    async with (
        fairdice.create(url, settings, name="Creator") as creator,
        fairdice.join(creator.invitation, name="Guest") as guest,
        fairdice.watch(url, creator.table.id) as spectator,
    ):
        await asyncio.gather(play(creator), play(guest), commentate(spectator))
        await creator.compare(await guest.receipt())  # Shows that both seats were given the same log.


asyncio.run(main(sys.argv[1]))
