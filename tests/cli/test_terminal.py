"""What the terminal says of clocks, waits and forfeits."""

import asyncio
import os
import pty
import re
import termios

import pytest

from fairdice_cli.terminal.narration import game_ended, running_clock, waiting_for
from fairdice_client import Settings, TimeLeft, create, join, match, preset
from fairdice_client.bots.bot import choose_action
from fairdice_client.bots.strategies.heuristic import HeuristicStrategy
from fairdice_protocol.table import actions
from fairdice_server.dishonest.cheats import CHEATS
from fairdice_server.dishonest.house import DishonestHouse
from tests.support.network import FAIRDICE, eventually


async def give_away(seats, loser, level):
    """One game, by resignation."""
    table, game = seats[loser].table, seats[loser].table.game
    await seats[loser].until(lambda: game.rolls and table.referee.match.phase == "play")
    if table.waiting != (loser,):
        await play_any(seats[1 - loser])
    await seats[loser].my_turn()
    await seats[loser].act(actions.Resign(level))
    await seats[1 - loser].my_turn()
    await seats[1 - loser].act(actions.Accept())


async def play_any(seat):
    await seat.my_turn()
    await seat.act(choose_action(HeuristicStrategy(), seat.table.referee.match, seat.number))


@pytest.mark.parametrize(
    ("rules", "prize"), [(preset("backgammon", 7), "the match"), (preset("backgammon", 0, jacoby=False), "3 points")]
)
async def test_a_forfeit_at_six_two_names_the_winner_and_whose_points_were_whose(house, rules, prize):
    async with create(house.url, Settings(rules=rules), name="Ann") as ann, join(ann.invitation, name="Bob") as bob:
        games = ann.games(), bob.games()
        for loser, level in ((0, 2), (1, 3), (1, 3)):
            await asyncio.gather(*map(anext, games))
            await give_away((ann, bob), loser, level)
        await asyncio.gather(*map(anext, games))
        await ann.leave()
    assert game_ended(ann.table, ann.table.games[2]).startswith("Won by Ann (+3). Score: Ann 6, Bob 2.")
    assert f"Bob wins {prize} by forfeit. The score before that: Ann 6, Bob 2." in game_ended(ann.table, ann.table.game)


@pytest.mark.parametrize(
    ("delay", "reserve", "awaited", "face"),
    [(9.2, 360, True, "10 + 6:00"), (12, 360, False, "6:00"), (0, 309.1, True, "5:10"), (61, 0, True, "1:01")],
)
def test_the_clock_reads_as_on_the_page(delay, reserve, awaited, face):
    assert running_clock(TimeLeft(delay, reserve, awaited), awaited=awaited) == face


async def test_a_seat_waits_for_a_guest_then_for_its_opponent_and_then_for_a_connection(house):
    async with create(house.url, name="Ann") as ann:
        assert waiting_for(ann) == "an opponent to join"
        async with join(ann.invitation) as bob:
            await ann.my_turn()
            assert waiting_for(ann) is None
            await eventually(lambda: waiting_for(bob) == "Ann")
            await house.stop()
            await eventually(lambda: waiting_for(bob) == "a connection to the house")


async def test_in_a_real_terminal_the_clock_ticks_and_a_house_that_never_reveals_is_named():
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    screen, loop = bytearray(), asyncio.get_running_loop()
    loop.add_reader(ours, lambda: screen.extend(os.read(ours, 4096)))
    async with DishonestHouse(CHEATS["never-reveal"]) as house:
        process = await asyncio.create_subprocess_exec(
            *FAIRDICE, "play", house.url, "--lobby", stdin=theirs, stdout=theirs, env=os.environ | {"TERM": "xterm"}
        )
        try:
            await eventually(lambda: b"Waiting for someone with the same settings" in screen)
            async with match(house.url, Settings(rules=preset("backgammon", 5)), name="Bob") as bob:
                await eventually(lambda: len(set(re.findall(rb"\x1b\[24;1H[^\n]*? (\d+) \+ 10:00", screen))) > 1)
                leaving = asyncio.create_task(bob.leave())
                await eventually(lambda: b"Waiting for the house to reveal" in screen)
                leaving.cancel()
        finally:
            process.kill()
            await process.wait()
            loop.remove_reader(ours)
            os.close(ours)
            os.close(theirs)
