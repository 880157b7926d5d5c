"""Two greedy bots play Yacht: yacht-bots URL [sealed|blind]. The proof and the record go into this folder."""

import asyncio
import sys
from statistics import mode
from typing import Any

import fairdice_client as fairdice

from .referee import Yacht, points


def choose(game: Yacht, seat: int) -> Any:
    """Scores a good hand, and otherwise keeps its commonest face."""
    boxes = [move["score"] for move in game.legal_moves(seat) if "score" in move]
    best = max(boxes, key=lambda box: points(box, game.dice) - 10 * (box == "choice"))
    kept = [face for face in game.dice if face == mode(game.dice[::-1])]
    return {"keep": kept} if game.rolls_left and len(kept) < 5 and points(best, game.dice) < 25 else {"score": best}


async def play(seat: fairdice.Seat) -> fairdice.Result:
    async for _ in seat.games():
        while await seat.my_turn():
            game = seat.table.plugin
            await (seat.roll() if game.roll_due else seat.move(choose(game, seat.number)))
    return await seat.result()


async def duel(url: str, scheme: Any = "sealed") -> fairdice.Result:
    settings = fairdice.Settings(rules=fairdice.PluginRules(name="yacht"), scheme=scheme)
    async with fairdice.create(url, settings, name="Ada") as ada, fairdice.join(ada.invitation, name="Bo") as bo:
        return (await asyncio.gather(play(ada), play(bo)))[0]


def main() -> None:
    result = asyncio.run(duel(*sys.argv[1:]))
    print("Ada {}, Bo {}.".format(*result.table.score), result, *result.save("."), sep="\n")
