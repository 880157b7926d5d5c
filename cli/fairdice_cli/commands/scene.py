"""Hidden rolls, open rolls and sealed rounds, in a scene at a house. Begin with `open` or `join`."""

import argparse
from typing import Any, get_args

import fairdice_client as fairdice
from fairdice_client import Device, FairdiceError, Member, SceneSettings
from fairdice_protocol.scene.settings import BeaconPolicy, ChainName
from fairdice_protocol.tabletop.notation.arithmetic import DEFAULT_ROUNDING, ROUNDINGS

from ..arguments import Failure, Parser, beacon_key, between, hex32, output_folder
from ..running import run_async
from ..scenes.actions import Actions
from ..scenes.confirming import confirm, preview, should_ask
from ..scenes.lookup import find_witness

ACTIONS = {
    "open": "open a scene, as its game master",
    "join": "take a player's seat, or your own from another device",
    "link": "print a link that takes your seat to another device, or to the page",
    "members": "list the members and their seats",
    "rename": "change your name, or as game master anyone's",
    "remove": "remove a player, or give a lost seat back",
    "admit": "say whether the invitation seats any more players",
    "roll": "roll in the open",
    "hide": "roll out of sight; the table sees only a commitment",
    "show": "see hidden rolls again, or list the withheld ones",
    "reveal": "reveal hidden rolls: all that are named, or none",
    "close": "close the scene, revealing the rolls that are named",
    "muster": "set the heroes' and foes' sheets",
    "declare": "say what your hero does in the coming round",
    "lock": "lock the round, wait for its beacon, and see its dice",
    "drop": "give up on a round whose beacon is 30 seconds late",
    "land": "publish the round, correcting the narrator's claims",
    "unveil": "turn veiled d20s face up",
    "log": "print what has happened",
    "save": "check the scene, and write its record, journal and rounds",
}
_PATIENCE_SECONDS = 60


def run(arguments: list[str]) -> int:
    action, *rest = arguments or [""]
    if action not in ACTIONS:
        listing = "\n".join(f"  {name:9}{summary}" for name, summary in ACTIONS.items())
        print(f"usage: fairdice scene ACTION [--help]\n\n{__doc__}\n\n{listing}")
        if action in ("-h", "--help"):
            raise SystemExit(0)
        raise Failure(f"there is no action '{action}'" if action else "name an action")
    options = _parser(action).parse_intermixed_args(rest)
    try:
        shown = run_async(_preview(action, options)) if should_ask(action, options) else []
        if shown:
            confirm(shown)  # Between two connections, so that the wait holds neither a socket nor the witness.
        return run_async(_act(action, options, shown))
    except FairdiceError as error:
        raise Failure(error, error.verdict) from None
    except (ValueError, OSError) as error:
        raise Failure(error) from None


async def _preview(action: str, options: argparse.Namespace) -> list[str]:
    async with _member(action, options) as member:
        return await preview(member, action, options)


async def _act(action: str, options: argparse.Namespace, confirmed: list[str]) -> int:
    async with _member(action, options) as member:
        if confirmed and confirmed != await preview(member, action, options):
            raise Failure("the scene changed while you were being asked, so nothing was done")
        return int(await getattr(Actions(member, options), action)() or 0)


def _member(action: str, options: argparse.Namespace) -> Member:
    if action not in ("open", "join"):
        only_reading = action in ("log", "save")
        witness = options.witness or find_witness(Device(), options.scene, options.name, only_reading=only_reading)
        return fairdice.resume_scene(witness, patience=_PATIENCE_SECONDS)
    given: dict[str, Any] = {name: getattr(options, name) for name in ("beacon_key", "house_key", "witness")}
    given["name"] = options.name or ""
    if action == "join":
        return fairdice.join_scene(options.invitation, **given)
    settings = SceneSettings.titled(options.scene, beacon=options.beacon, chain=options.chain)
    return fairdice.found_scene(options.url, settings, **given)


def _parser(action: str) -> Parser:
    parser = Parser(f"scene {action}", f"{ACTIONS[action].capitalize()}.")
    add = parser.add_argument
    match action:
        case "open":
            add("url", metavar="URL", help="the house")
            add("scene", metavar="TITLE")
            add("--beacon", choices=get_args(BeaconPolicy), default="required", help="whether a round waits for drand")
            add("--chain", choices=get_args(ChainName), default="drand-default", help="a beacon each 30 s, or each 3 s")
        case "join":
            add("invitation", metavar="LINK", help="the invitation, or your seat's link")
        case "rename":
            add("new_name", metavar="NAME")
            add("--seat", type=between(0, 24), help="by default, your own")
        case "remove":
            add("seat", metavar="SEAT", type=between(1, 24), help="its number, as `members` lists it")
            add("--heir", metavar="SEAT", type=between(1, 24), help="the same player's new seat, which gets its heroes")
        case "admit":
            add("answer", choices=("yes", "no"))
        case "roll" | "hide":
            add("expression", metavar="DICE", help="such as 2d6+1")
            add("--context", metavar="TEXT", help="what the roll is for")
            add("--rounding", metavar="MODE", choices=ROUNDINGS, default=DEFAULT_ROUNDING, help="of each division")
        case "show" | "reveal" | "close":
            add("rolls", metavar="ROLL", nargs="*", help="the start of its id")
        case "muster":
            add("file", metavar="FILE", help='JSON, with "heroes" and "foes"')
            add("--release", metavar="SUBJECT", action="append", default=[], help="let go of a settled fact")
        case "declare":
            add("hero", metavar="HERO")
            add("text", metavar="TEXT")
            add("--spell", nargs=2, metavar=("NAME", "DICE"))
            add("--wait", action="store_true", help="stay until the round lands, and so witness its lock")
        case "land":
            add("file", metavar="FILE", nargs="?", help="the narrator's claims, in JSON")
            add("--salvage", action="store_true", help="for a model's reply: drop what is unreadable, and land anyway")
            add("--veil", metavar="HERO", action="append", default=[], help="keep this hero's d20s face down")
        case "unveil":
            add("round", metavar="ROUND", type=between(1, 2**31))
            add("heroes", metavar="HERO", nargs="*", help="by default, all who are veiled")
        case "log":
            add("--follow", action="store_true", help="stay until the scene closes")
        case "save":
            add("folder", metavar="DIR", type=output_folder)
    if action == "hide":
        add("--roller", metavar="TEXT", help="who rolls; this is public at once")
    if action in ("reveal", "close"):
        add("--all", action="store_true", help="reveal every withheld roll")
        add("--yes", action="store_true", help="do not ask first, even at a terminal")
    if action in ("open", "join"):
        add("--house-key", metavar="HEX", type=hex32, help="instead of the key pinned on first use")
        add("--beacon-key", metavar="HEX", type=beacon_key, help="a test relay's key, to trust as drand's")
    else:
        add("--scene", metavar="NAME", help="its title or the start of its id, if this device is in several")
    add("--as", dest="name", metavar="NAME", help="your name in the scene")
    add("--witness", metavar="FILE", help="your seat's witness, if it is not kept in the device's folder")
    add("--json", action="store_true", help="print JSON, one value a line")
    return parser
