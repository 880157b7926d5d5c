"""Players at every sort of table, for the released client or today's: python players.py STEP URL FOLDER

`begin` plays some tables to their end and leaves the rest open. `resume` takes those up from their witnesses and
finishes them. `stay` does both on the same seats, and between them says "ready" and waits for a line. `look` only
waits for the end of each. Records go to FOLDER/STEP/NAME.
"""

import asyncio
import json
import sys
import uuid
from contextlib import AsyncExitStack
from pathlib import Path

import fairdice_client as fairdice
from fairdice_client.bots.bot import Bot
from fairdice_client.bots.habits import Habit

step, url, folder = sys.argv[1], sys.argv[2], Path(sys.argv[3])
RULES = {"dice": fairdice.DiceRules(), "backgammon": fairdice.preset("backgammon", 1)}
ROLLS_AT_FIRST = 5
WITH_A_ROUND = "open-scene-with-a-round"  # Its verdict is "incomplete", since its round has no beacon.


def witness(name, number):
    return {"witness": folder / f"{name}.{number}.witness"}


async def play_a_little(seats):
    far_enough = asyncio.Event()

    class Stopping(Habit):
        async def before_turn(self, seat):
            if len(seat.game.rolls) >= ROLLS_AT_FIRST:
                far_enough.set()
                await asyncio.Future()

    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(Bot(habit=Stopping).play(seat)) for seat in seats]
        await far_enough.wait()
        for task in tasks:
            task.cancel()


async def begin_tables(enter):
    logs = {}
    for state in ("closed", "open"):
        for game, rules in RULES.items():
            for scheme in ("sealed", "blind"):
                name = f"{state}-{game}-{scheme}"
                settings = fairdice.Settings(rules=rules, scheme=scheme, timing=fairdice.Timing())
                first = await enter(fairdice.create(url, settings, **witness(name, 0)))
                logs[name] = [first, await enter(fairdice.join(first.invitation, **witness(name, 1)))]

    tickets = json.loads((folder / "tickets.json").read_text())
    logs["open-ticket"] = [await enter(fairdice.enter(url, tickets[n], **witness("open-ticket", n))) for n in (0, 1)]
    for seats in logs.values():
        await play_a_little(seats)

    name = "open-taken-over"
    first = await enter(fairdice.create(url, **witness(name, 0)))
    async with fairdice.join(first.invitation, witness=folder / "lost-device") as replaced:
        await play_a_little([first, replaced])
    logs[name] = [first, await enter(fairdice.take_over(url, replaced.token, **witness(name, 1)))]
    return logs


async def begin_scene(enter, name):
    """It has a hidden roll, and perhaps a locked round, whose secrets only the house holds."""
    master = await enter(fairdice.found_scene(url, fairdice.SceneSettings("cave", beacon="none"), **witness(name, 0)))
    player = await enter(fairdice.join_scene(master.invitation, name="Ada", **witness(name, 1)))
    (folder / f"{name}.hidden.json").write_text(json.dumps(await master.hide("3d100")))
    await player.throw("d20")
    if name == WITH_A_ROUND:
        await master.muster(fairdice.Sheets((fairdice.Hero(str(uuid.uuid4()), "Mara"),), ()))
        await master.declare("Mara", "I listen")
        await master.lock()
    return [master, player]


async def finish(name, clients):
    if "scene" not in name:
        await asyncio.gather(*(Bot(rolls=2 * ROLLS_AT_FIRST).play(seat) for seat in clients))
        return
    master, player = clients
    hidden = json.loads((folder / f"{name}.hidden.json").read_text())
    assert await master.show(hidden["roll"]) == hidden
    if name == WITH_A_ROUND:
        await master.land()
    await master.hide("2d6")
    await player.throw("d6")
    await master.close(reveal=None)
    await player.result()
    assert await player.show(hidden["roll"]) == hidden


async def main():
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        if step in ("begin", "stay"):
            logs = await begin_tables(enter)
            logs |= {name: await begin_scene(enter, name) for name in ("closed-scene", "open-scene", WITH_A_ROUND)}
            for name, clients in logs.items():
                if name.startswith("closed"):
                    await finish(name, clients)
        else:
            logs = {}
            for path in sorted(folder.glob("*.witness")):
                resume = fairdice.resume_scene if "scene" in path.name else fairdice.resume
                logs.setdefault(path.name.partition(".")[0], []).append(await enter(resume(path, url)))

        if step == "stay":
            print("ready", flush=True)
            await asyncio.to_thread(input)
        for name, clients in logs.items():
            if name.startswith("open") and step == "begin":
                continue
            if name.startswith("open") and step != "look":
                assert not any(client.closed for client in clients), name
                await finish(name, clients)
            results = [await client.result() for client in clients]
            gaps = {result.gap and result.gap.code for result in results}
            assert step == "look" or gaps == {"round_unchecked" if name == WITH_A_ROUND else None}, (name, gaps)
            results[0].save(folder / step / name)


asyncio.run(asyncio.wait_for(main(), 120))
