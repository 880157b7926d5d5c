"""Plays bots against each other at a house, or seats one by invitation or from the lobby.
The exit status is 0 only if every game verified."""

import argparse
import asyncio
import json
import sys
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from msgspec.structs import replace
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

import fairdice_client as fairdice
from fairdice_client import DiceRules, Result, Seat, Settings
from fairdice_client.address import house_address
from fairdice_client.bots.bot import Bot
from fairdice_client.bots.duel import duel
from fairdice_client.bots.habits import HABITS, Habit
from fairdice_client.errors import Accusation
from fairdice_client.options import ConnectionOptions
from fairdice_protocol.dice.rolls import MAX_ROLLS

from ..arguments import Failure, Parser, between, hex32, output_folder
from ..running import run_async
from ..scoreboard import Scoreboard
from ..table_options import (
    STRATEGIES,
    add_table_options,
    check_agreed,
    dice_flag,
    expected_failures,
    settings_from,
    strategy,
)

_QUICK_STRATEGIES = {"heuristic", "random"}  # They decide in milliseconds.
_QUICK_TABLES_AT_ONCE = 200
_THINKING_TABLES_AT_ONCE = 8  # Many more busy threads would starve the one that serves the connections.
_SEATING_AT_ONCE = 20  # On a busy machine, a whole crowd connecting would take the house for unreachable.


def run(arguments: list[str]) -> int:
    parser = Parser("bots", __doc__)
    parser.add_argument("url", metavar="URL|INVITE", help="a house's address, or an invitation for one bot")
    add_table_options(parser, dice=True, length=3)
    parser.add_argument("--tables", metavar="N", type=between(1, 1_000_000), default=1)
    parser.add_argument(
        "--parallel",
        metavar="N",
        type=between(1, 1000),
        help="tables at a time (default: 200; 8 with gnubg or your own bot; 1 with --delay or --reserve)",
    )
    parser.add_argument("--rolls", metavar="N", type=between(0, MAX_ROLLS), help="in a dice-only game (default: 60)")
    parser.add_argument("--dice", type=dice_flag, help="in each dice-only roll, such as 3d6+1d20 (default: 2d6)")
    parser.add_argument("--bot", metavar="NAME", help=f"{STRATEGIES} (default: heuristic)")
    parser.add_argument("--opponent", metavar="NAME", help="the bot in the other seat (default: heuristic)")
    parser.add_argument("--habit", choices=HABITS, help="makes the first bot behave badly")
    parser.add_argument("--lobby", action="store_true", help="seat one bot by quick match, one table after another")
    parser.add_argument("--house-key", metavar="HEX", type=hex32, help="refuse a house with any other key")
    parser.add_argument("--patience", metavar="SECONDS", type=between(1, 86400), default=60, help="with a silent house")
    parser.add_argument("--out", metavar="DIR", type=output_folder, help="receives each proof and record")
    parser.add_argument("--json", action="store_true", help="print the summary as one line of JSON")
    options = parser.parse_args(arguments)
    if options.rolls is not None and options.game not in (None, "dice"):
        raise Failure("--rolls is for --game dice; a match has a --length")
    if options.dice and (options.game not in (None, "dice") or options.length is not None):
        raise Failure("--dice is for --game dice")
    if options.length is not None and options.game == "dice":
        raise Failure("--length is for a match; --game dice has --rolls")
    if options.parallel and (options.lobby or "#" in options.url):
        raise Failure("--parallel is for two bots; one bot plays one table at a time")
    with expected_failures():
        house_address(options.url)
        scoreboard = run_async(_Run(options).play())
    print(json.dumps(scoreboard.as_json()) if options.json else scoreboard.as_text())
    return scoreboard.verdict


class _Run:
    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        self._invited = "#" in options.url
        self._alone = self._invited or options.lobby
        rolls = Bot.rolls if options.rolls is None else options.rolls
        is_dice = options.rolls is not None or options.dice
        is_match = not is_dice and (options.length is not None or options.bot or options.opponent)
        self._settings: Settings = settings_from(options, "backgammon" if is_match else "dice", rolls)
        self._names = options.bot or "heuristic", options.opponent or "heuristic"
        first = Bot(strategy=strategy(self._names[0]), habit=HABITS.get(options.habit, Habit), rolls=rolls)
        self._bots = first, Bot(strategy=strategy(self._names[1]), rolls=rolls)
        # Bots that only play each other have nothing to resume, and need not wait for a disk on every turn.
        device = fairdice.Device(remember=self._alone)
        self._connection: ConnectionOptions = {
            "device": device,
            "house_key": options.house_key,
            "patience": options.patience,
        }
        title = f"{options.habit} {self._names[0]}" if options.habit else self._names[0]
        self._scoreboard = Scoreboard(title, "the opponent" if self._alone else self._names[1])
        self._seats: dict[int, Seat] = {}
        self._seating = asyncio.Semaphore(_SEATING_AT_ONCE)

    async def play(self) -> Scoreboard:
        count = 1 if self._invited else self._options.tables
        at_once = 1 if self._alone else self._share_the_machine()
        numbers, play_table = iter(range(count)), self._seat_one if self._alone else self._seat_two
        workers = [self._work(numbers, play_table) for _ in range(at_once)]
        progress = asyncio.create_task(self._show_progress(count))
        try:
            await asyncio.gather(*workers)
        finally:
            progress.cancel()
            await asyncio.wait([progress])
        return self._scoreboard

    def _share_the_machine(self) -> int:
        """How many tables to play at a time. Sees to it that no bot runs out of time for waiting on the others."""
        options, settings = self._options, self._settings
        quick = isinstance(settings.rules, DiceRules) or set(self._names) <= _QUICK_STRATEGIES
        timed = options.delay is not None or options.reserve is not None
        usual = 1 if timed else _QUICK_TABLES_AT_ONCE if quick else _THINKING_TABLES_AT_ONCE
        at_once: int = min(options.tables, options.parallel or usual)
        if not quick:
            asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(2 * at_once))  # One for each seat.
        if not quick and not timed:  # At worst the tables share one core, and each turn takes that many times as long.
            assert settings.timing is not None
            timing = replace(settings.timing, delay_ms=settings.timing.delay_ms * at_once)
            self._settings = replace(settings, timing=timing)
        return at_once

    async def _work(self, numbers: Iterator[int], play_table: Callable[[int], Awaitable[Result]]) -> None:
        for number in numbers:
            try:
                result = await play_table(number)
                if self._options.out:
                    result.save(self._options.out)
                self._scoreboard.add(result, self._seats[number].number)
            except Accusation as error:
                self._scoreboard.add_failure(error)
            finally:
                self._seats.pop(number, None)

    async def _seat_two(self, number: int) -> Result:
        names = f"{self._names[0][:36]} (0)", f"{self._names[1][:36]} (1)"
        await self._seating.acquire()
        with ExitStack() as seating:
            seating.callback(self._seating.release)

            def note_seat(seat: Seat) -> None:
                self._seats[number] = seat
                seating.close()

            return await duel(self._options.url, self._settings, self._bots, names, note_seat, **self._connection)

    async def _seat_one(self, number: int) -> Result:
        url, name = self._options.url, self._names[0][:40]
        if self._invited:
            check_agreed(self._options, await fairdice.settings_of(url, **self._connection))
            entrance = fairdice.join(url, name=name, **self._connection)
        else:
            entrance = fairdice.match(url, self._settings, name=name, **self._connection)
        async with entrance as self._seats[number]:
            return await self._bots[0].play(entrance)

    async def _show_progress(self, count: int) -> None:
        """A bar on a terminal, and otherwise a line every few seconds."""
        console, board, printed_at = Console(stderr=True), self._scoreboard, time.monotonic()
        columns = BarColumn(), MofNCompleteColumn(), TextColumn("tables, {task.description}"), TimeElapsedColumn()
        with Progress(
            *columns, console=console, transient=True, auto_refresh=False, disable=not console.is_terminal
        ) as bar:
            task = bar.add_task("", total=count)
            while True:
                rolls = board.rolls + sum(seat.table.roll_count for seat in self._seats.values())
                status = "waiting for an opponent" if self._options.lobby and not self._seats else f"{rolls:,} rolls"
                bar.update(task, completed=board.tables, description=status, refresh=True)
                if not console.is_terminal and time.monotonic() - printed_at > 5:
                    print(f"{board.tables}/{count} tables, {status}", file=sys.stderr)
                    printed_at = time.monotonic()
                await asyncio.sleep(0.2)
