"""A round with a narrator who gets its numbers wrong. It runs a house and a test relay of its own, on loopback."""

import asyncio
import tempfile
import uuid
from pathlib import Path

import fairdice_client as fairdice
from fairdice_client import Attack, Claims, Device, Foe, Hero, Sheets
from fairdice_server import Config, Server
from fairdice_server.testing.relay import Clock, Relay

SHEETS = Sheets(
    heroes=(
        Hero(str(uuid.uuid4()), "Mara", 1, {"attack": 5}, advantages=("attack",), armour=15, weapon="1d8+3"),
        Hero(str(uuid.uuid4()), "Tam", modifiers={"medicine": 9}, lucky=True),
        Hero(str(uuid.uuid4()), "Bo", dying=True),
    ),
    foes=(Foe("wolf", "The wolf", armour=13, attacks=(Attack(bonus=4, damage="2d4+2"),)),),
)


def narrate(notes: list[str]) -> object:
    """A language model would go here: put the notes in its prompt, and return its reply as parsed JSON."""
    return {
        "story": "Mara's blade flashes. Tam kneels by Bo. The ferryman's offer is refused for good.",
        "checks": [
            {"hero": "Mara", "ability": "attack", "foe": "wolf", "die": 20, "modifier": 7, "success": True},
            {"hero": "Tam", "ability": "medicine", "dc": 10, "stabilises": "Bo"},
        ],
        "wounds": [{"source": "Mara", "target": "wolf", "amount": 40}],
        "states": {"Bo": "dead"},
        "settles": {"the ferry quest": "refused"},
    }


async def play(master: fairdice.Member, player: fairdice.Member, clock: Clock) -> None:
    await master.muster(SHEETS)
    await player.until(lambda: player.scene.sheets.heroes)
    await player.declare("Mara", "I go for the wolf.")
    await master.declare("Tam", "I tend to Bo.")
    locking = asyncio.create_task(master.lock())
    await player.until(lambda: player.scene.round_in_flight)
    clock.skip(31)  # With the real drand, this is where the table waits for the beacon.
    dice = await locking
    turn = await master.land(Claims.salvage(narrate(master.notes(dice))))
    print(*master.notes(dice), *turn.checks, *turn.wounds, f"Corrected: {turn.corrections}", sep="\n")
    await master.close()
    print(await player.result())


async def main(folder: Path) -> None:
    clock, device = Clock(), Device(folder)
    with Relay(clock) as relay:
        async with (
            Server(Config(data=folder, port=0, relays=(relay.url,), beacon_key=relay.key, clock=clock)) as house,
            fairdice.found_scene(house.url, "the-ford", beacon_key=relay.key, clock=clock, device=device) as master,
            fairdice.join_scene(master.invitation, beacon_key=relay.key, clock=clock, device=device) as player,
        ):
            await play(master, player, clock)


with tempfile.TemporaryDirectory() as temporary:
    asyncio.run(main(Path(temporary)))
