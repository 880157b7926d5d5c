"""Plays backgammon in the terminal: offline against the computer, or at a house against a friend or a stranger."""

import argparse
import asyncio
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import get_args

import fairdice_client as fairdice
from fairdice_client import Device, DiceRules, Result, Seat
from fairdice_client.bots.bot import Bot
from fairdice_client.bots.strategies.levels import ENGINE_LEVELS
from fairdice_client.options import ConnectionOptions
from fairdice_client.witness import is_resumable
from fairdice_protocol.backgammon.levels import DEFAULT_LEVEL, Level
from fairdice_protocol.verdict import Verdict
from fairdice_server import Config, Server

from ..arguments import Failure, Parser, hex32, output_folder
from ..running import run_async, stop_signal
from ..table_options import STRATEGIES, add_table_options, check_agreed, expected_failures, settings_from, strategy
from ..terminal.keyboard import Keyboard
from ..terminal.narration import describe_settings
from ..terminal.player import Player

_OFFLINE_DELAY_SECONDS = 24 * 60 * 60
_OFFLINE_NOTICE = """\
Playing offline, so this device holds the secret behind the dice. The check at the end shows that they were
not changed after the seal, but cannot protect you from your own device."""


def run(arguments: list[str]) -> int:
    parser = Parser("play", __doc__)
    parser.add_argument(
        "url", metavar="URL|INVITE", nargs="?", help="a house at which to open a table, or an invitation"
    )
    parser.add_argument(
        "--lobby", action="store_true", help="take whoever waits with equal settings, instead of inviting"
    )
    parser.add_argument(
        "--resume", metavar="WITNESS", nargs="?", const="", help="go back to a match (default: the latest)"
    )
    parser.add_argument("--name", default="Player", help="what the opponent sees")
    add_table_options(parser, dice=False, length=5)
    opponent = parser.add_mutually_exclusive_group()
    opponent.add_argument(
        "--level", choices=get_args(Level), help=f"of the offline opponent (default: {DEFAULT_LEVEL})"
    )
    opponent.add_argument("--bot", metavar="NAME", help=f"another offline opponent: {STRATEGIES}")
    parser.add_argument("--house-key", metavar="HEX", type=hex32, help="trust this key, and no other")
    parser.add_argument("--out", metavar="DIR", type=output_folder, help="for the proofs and the record")
    options = parser.parse_args(arguments)
    if options.lobby and not options.url:
        raise Failure("--lobby needs a house's address")
    if options.level and (options.url or options.resume is not None):
        raise Failure("--level is for the computer, which this command plays offline; give no address")
    if options.level in ENGINE_LEVELS and options.game == "hypergammon":
        raise Failure("the engine does not know hypergammon, so its levels are beginner and intermediate")
    with expected_failures():
        return run_async(_online(options) if options.url or options.resume is not None else _offline(options))


async def _offline(options: argparse.Namespace) -> Verdict:
    if options.delay is None and options.reserve is None:
        options.delay, options.reserve = _OFFLINE_DELAY_SECONDS, 0
    settings, bot, device = (
        settings_from(options, "backgammon"),
        Bot(strategy=strategy(options.bot or options.level or DEFAULT_LEVEL)),
        Device(remember=False),
    )
    print(_OFFLINE_NOTICE)
    keyboard = Keyboard()
    with tempfile.TemporaryDirectory() as data:
        async with Server(Config(data=Path(data), port=0)) as server:
            while True:
                async with (
                    fairdice.create(server.url, settings, name=options.name, device=device) as seat,
                    fairdice.join(seat.invitation, name="Computer", device=device) as other,
                ):
                    print(f"\n{describe_settings(settings).capitalize()}.")
                    person = asyncio.create_task(_play_or_forfeit(seat, keyboard))
                    try:
                        result, _ = await asyncio.gather(person, bot.play(other))
                    finally:  # If the bot has failed.
                        person.cancel()
                if not await _conclude(result, None, options, keyboard):
                    return result.verdict


async def _play_or_forfeit(seat: Seat, keyboard: Keyboard) -> Result:
    """An offline table does not outlive the program, so it is closed and revealed on Ctrl-C or the input's end."""
    # Only here is the opponent known to be a program. Online, anyone can be called Computer, and a witness be edited.
    player = Player(seat, keyboard, hints=True)
    with stop_signal() as stop:
        playing, interrupted = asyncio.create_task(player.play()), asyncio.create_task(stop.wait())
        try:
            await asyncio.wait([playing, interrupted], return_when=asyncio.FIRST_COMPLETED)
        finally:
            interrupted.cancel()
            playing.cancel()
    with suppress(EOFError, asyncio.CancelledError):
        return await playing
    print("\nAn offline match cannot be resumed, so it ends here.")
    await seat.leave()
    return await seat.result()


async def _online(options: argparse.Namespace) -> Verdict:
    seat, keyboard = await _way_in(options), Keyboard()
    while True:
        async with seat:
            result = await _play_or_pause(seat, keyboard)
        if result is None or not await _conclude(result, seat.witness_path, options, keyboard):
            return result.verdict if result else Verdict.INCOMPLETE
        print("Waiting for your opponent to agree. Ctrl-C stops waiting.")
        seat = seat.rematch()


async def _way_in(options: argparse.Namespace) -> Seat:
    connection: ConnectionOptions = {"house_key": options.house_key, "reconnect_forever": True}
    if options.resume is not None:
        path = options.resume or next(filter(is_resumable, Device().witnesses()), None)
        if path is None:
            raise Failure("this device has no unfinished match")
        return fairdice.resume(path, **connection)
    if "#" in options.url:
        offered = await fairdice.settings_of(options.url, house_key=options.house_key)
        check_agreed(options, offered)
        _require_backgammon(offered)
        return fairdice.join(options.url, name=options.name, **connection)
    if options.lobby:
        print("Waiting for someone with the same settings…")
    enter = fairdice.match if options.lobby else fairdice.create
    return enter(options.url, settings_from(options, "backgammon"), name=options.name, **connection)


def _require_backgammon(settings: fairdice.Settings) -> None:
    if not isinstance(settings.rules, fairdice.BackgammonRules):
        game = "dice-only" if isinstance(settings.rules, DiceRules) else settings.rules.name
        raise Failure(f"that is a {game} table, which an application plays, not this command")


async def _play_or_pause(seat: Seat, keyboard: Keyboard) -> Result | None:
    _require_backgammon(seat.table.settings)
    print(f"{describe_settings(seat.table.settings).capitalize()}.")
    if len(seat.table.players) < 2 and not seat.closed and hasattr(seat, "invitation"):  # Not from the lobby.
        print(
            f"Send your opponent this command, which works once:\n\n  fairdice play '{seat.invitation}'\n", flush=True
        )
    try:
        return await Player(seat, keyboard).play()
    except EOFError:
        return None
    finally:
        if not seat.closed:
            print(
                f"\nThe match is still open and its clock runs. To go back: fairdice play --resume {seat.witness_path}"
            )


async def _conclude(result: Result, witness: Path | None, options: argparse.Namespace, keyboard: Keyboard) -> bool:
    """True if the player wants a rematch."""
    *_, record = result.save(options.out or Device().home / "matches")
    print(f"\n{result}\nThe proofs and the record are in {record.parent}")
    if not result.table.games:
        return False
    print(f"To check again: fairdice verify {record}" + (f" --witness {witness}" if witness else ""))
    print(f"To tell luck from play: fairdice review {record}\nFor other programs: fairdice export {record} > match.mat")
    with suppress(EOFError):
        played_out = result.table.closed is not None and result.table.closed.reason == "played"
        return played_out and await keyboard.ask("Rematch? yes or no > ") in ("y", "yes")
    return False
