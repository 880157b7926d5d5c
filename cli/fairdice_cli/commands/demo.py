"""Starts a real server, has two bots play a short match over WebSockets, and checks the files that they save."""

import argparse
import asyncio
import tempfile
from contextlib import suppress
from pathlib import Path

from fairdice_client import Device, FairdiceError, Result, Seat, Settings
from fairdice_client.bots.bot import Bot
from fairdice_client.bots.duel import duel
from fairdice_client.errors import Accusation
from fairdice_protocol.table.events import Ended, Rolled, Sealed
from fairdice_protocol.verdict import Verdict
from fairdice_server import Config, Server
from fairdice_server.dishonest.cheats import CHEATS
from fairdice_server.dishonest.house import DishonestHouse

from ..arguments import Failure, Parser, output_folder
from ..running import run_async
from ..table_options import add_table_options, expected_failures, settings_from
from ..terminal.narration import describe_settings, game_ended, game_sealed
from ..verification.file import verify_file
from ..verification.report import Anchors

_NAMES = ("White bot", "Black bot")
_ROLLS_SHOWN = 16


def run(arguments: list[str]) -> int:
    parser = Parser("demo", __doc__)
    parser.add_argument("--out", metavar="DIR", type=output_folder, help="for the files (default: a new temporary one)")
    add_table_options(parser, dice=True, length=3)
    parser.add_argument(
        "--cheat",
        metavar="NAME",
        choices=CHEATS,
        help="play at a dishonest house instead, and exit with the verdict that the bots reach: " + ", ".join(CHEATS),
    )
    options = parser.parse_args(arguments)
    if options.cheat:
        schemes = CHEATS[options.cheat].schemes
        options.scheme = options.scheme or schemes[0]
        if options.scheme not in schemes:
            raise Failure(f"the cheat {options.cheat} needs --scheme {schemes[0]}")
        if options.game == "dice" and CHEATS[options.cheat].needs_referee:
            raise Failure(f"the cheat {options.cheat} needs a referee, which --game dice lacks")
    settings = settings_from(options, "backgammon")
    if options.cheat and (rules := CHEATS[options.cheat].rules):
        if options.game not in (None, "dice"):
            raise Failure(f"the cheat {options.cheat} needs --game dice")
        settings = Settings(rules=rules, scheme=settings.scheme)
    out = Path(options.out or tempfile.mkdtemp(prefix="fairdice-demo-"))
    with expected_failures():
        return run_async(_cheated(options, settings, out) if options.cheat else _honest(settings, out))


async def _honest(settings: Settings, out: Path) -> Verdict:
    with tempfile.TemporaryDirectory() as data:
        async with Server(Config(data=Path(data), port=0)) as server:
            print(f"A house is serving on {server.url}")
            result = await _play(server.url, settings, out, patience=30)
            house_key = server.house_key
    *proofs, record = result.save(out)
    print(f"\nThe server has stopped. Checking what the bots saved in {out}")
    checks = [(path, Anchors(seal=game.seal)) for path, game in zip(proofs, result.table.games, strict=True)]
    verdicts = [result.verdict]
    for path, anchors in [*checks, (record, Anchors(house_key=house_key))]:
        report = verify_file(str(path), anchors)
        print(f"  {path.name}\n    {report.lines[0].in_language('en')}")
        verdicts.append(report.verdict)
    print(f"\nTo see what a file does and does not prove: fairdice verify {proofs[0]}")
    return max(verdicts)


async def _cheated(options: argparse.Namespace, settings: Settings, out: Path) -> Verdict:
    async with DishonestHouse(CHEATS[options.cheat]) as house:
        print(f"A dishonest house is serving on {house.url}\nIts cheat: {CHEATS[options.cheat].__doc__}")
        try:
            result = await _play(house.url, settings, out, patience=2, keep_witnesses=True)
        except Accusation as error:
            print(f"\nCaught: {error}")
            return error.verdict
    *_, record = result.save(out)
    print(f"\nCaught: {result.gap.message} ({result.gap.code})." if result.gap else "\nThe cheat never came into play.")
    print(f"The record is in {record}")
    return result.verdict


async def _play(url: str, settings: Settings, out: Path, patience: float, keep_witnesses: bool = False) -> Result:
    print(f"{_NAMES[0]} and {_NAMES[1]} sit down: {describe_settings(settings)}")
    narrators: list[asyncio.Task[None]] = []

    def start_narrating(seat: Seat) -> None:
        narrators.append(asyncio.create_task(_narrate(seat)))

    try:
        device = Device(out, remember=keep_witnesses)
        return await duel(url, settings, (Bot(), Bot()), _NAMES, start_narrating, device=device, patience=patience)
    finally:
        await asyncio.gather(*narrators)


async def _narrate(seat: Seat) -> None:
    games = iter(seat.table.games)
    with suppress(FairdiceError):
        async for event in seat.events():
            if isinstance(event, Sealed):
                game = next(games)
                print(f"\n{game_sealed(game)}\n ", end="")
            elif isinstance(event, Rolled) and event.index < _ROLLS_SHOWN:
                print("", "-".join(map(str, event.dice)) or "private", end="")
            elif isinstance(event, Ended):
                print(" …" * (len(game.rolls) > _ROLLS_SHOWN), f"\n  {game_ended(seat.table, game)}")
