"""The flags that describe a table and how to reach its house, shared by the commands that sit at one."""

import argparse
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import msgspec

from fairdice_client import DiceRules, FairdiceError, PluginRules, Settings, preset
from fairdice_client.bots.strategies.base import Strategy, StrategyError
from fairdice_client.bots.strategies.loading import load_strategy
from fairdice_client.engine.base import EngineError
from fairdice_protocol.backgammon.rules import MAX_GAMES, MAX_MATCH_LENGTH, VARIANTS
from fairdice_protocol.dice.sides import Sides, sides_of, written
from fairdice_protocol.table.settings import DEFAULT_CHAIN_LENGTH, WEEK, default_timing

from .arguments import Failure, Parser, between

STRATEGIES = "heuristic, random, engine[:PLIES], gnubg[:PLIES], a level, module:Class or exec:COMMAND"


def add_table_options(parser: Parser, *, dice: bool, length: int) -> None:
    parser.add_argument("--game", choices=("dice",) * dice + VARIANTS)
    parser.add_argument("--scheme", choices=("sealed", "blind"), help="how the dice are made (default: sealed)")
    parser.add_argument(
        "--length",
        metavar="POINTS",
        type=between(0, MAX_MATCH_LENGTH),
        help=f"of the match; 0 is a money session (default: {length})",
    )
    parser.add_argument(
        "--games", metavar="N", type=between(1, MAX_GAMES), help="in a money session or at a dice-only table"
    )
    parser.add_argument("--delay", metavar="SECONDS", type=between(1, WEEK // 1000), help="free on each turn")
    parser.add_argument("--reserve", metavar="SECONDS", type=between(0, WEEK // 1000), help="for the whole match")
    parser.set_defaults(default_length=length)


def settings_from(options: argparse.Namespace, default_game: str, rolls: int = 0) -> Settings:
    game, scheme = options.game or default_game, options.scheme or "sealed"
    games = {"games": options.games} if options.games else {}
    length = options.default_length if options.length is None else options.length
    dice = getattr(options, "dice", None) or msgspec.UNSET
    with expected_failures():
        rules = DiceRules(**games, dice=dice) if game == "dice" else preset(game, length, **games)  # type: ignore[arg-type]
    given = {"delay_ms": options.delay, "reserve_ms": options.reserve}
    timing = msgspec.structs.replace(default_timing(rules), **{k: v * 1000 for k, v in given.items() if v is not None})
    needs_longer_chain = scheme == "blind" and game == "dice" and rolls > DEFAULT_CHAIN_LENGTH
    return Settings(rules=rules, scheme=scheme, timing=timing, max_rolls=rolls if needs_longer_chain else 0)  # type: ignore[arg-type]


def check_agreed(options: argparse.Namespace, offered: Settings) -> None:
    """An invitation brings its own settings. A flag that says otherwise must not be passed over in silence."""
    rules = offered.rules
    if isinstance(rules, PluginRules):
        raise Failure(f"the invitation is for {rules.name}, which needs that game's own program; it has not been used")
    if (dice := getattr(options, "dice", None)) and not (isinstance(rules, DiceRules) and rules.usual_dice == dice):
        raise Failure(f"the invitation is not for --dice {written(dice)}; it has not been used")
    game, length = ("dice", None) if isinstance(rules, DiceRules) else (rules.variant, rules.match_length)
    assert offered.timing is not None
    actual = {"scheme": offered.scheme, "game": game, "length": length, "games": rules.games}
    actual |= {"delay": offered.timing.delay_ms // 1000, "reserve": offered.timing.reserve_ms // 1000}
    for flag, value in actual.items():
        if getattr(options, flag) not in (None, value):
            raise Failure(f"the invitation is for --{flag} {value}, not {getattr(options, flag)}; it has not been used")


def dice_flag(text: str) -> Sides:
    try:
        return sides_of(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(error) from None


def strategy(name: str) -> Callable[[], Strategy]:
    """Makes one at once, so that a missing program or a broken class is reported before any table opens."""
    sys.path.append(str(Path.cwd()))  # An installed command does not look in the current folder by itself.
    with expected_failures(), redirect_stdout(sys.stderr):  # What a bot prints must not mix with --json.
        factory = load_strategy(name)
        try:
            factory().close()
        except StrategyError, EngineError:
            raise
        except (Exception, SystemExit) as error:  # It is the user's code, so this is no fault in fairdice.
            place = traceback.extract_tb(error.__traceback__)[-1]
            raise Failure(
                f"cannot start {name}: {type(error).__name__}: {error} ({place.filename}, line {place.lineno})"
            ) from None
    return factory


@contextmanager
def expected_failures() -> Iterator[None]:
    try:
        yield
    except FairdiceError as error:
        raise Failure(error, error.verdict) from None
    except (ValueError, StrategyError, EngineError, OSError) as error:
        raise Failure(error) from None
