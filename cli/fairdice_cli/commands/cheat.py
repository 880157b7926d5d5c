"""Runs a house that cheats at every table, on loopback, so that you can see whether your own client notices.
Take seat 0, by creating the table or by being the first in the lobby: most cheats aim at it."""

import pkgutil
import sys
import tempfile
from pathlib import Path

from fairdice_server.dishonest.cheat import Cheat
from fairdice_server.dishonest.cheats import CHEATS
from fairdice_server.dishonest.house import DishonestHouse
from fairdice_web.site import pages

from ..arguments import Failure, Parser, between
from ..computer.supervisor import Computer
from ..house_options import operate
from ..running import stop_signal


def run(arguments: list[str]) -> int:
    parser = Parser("cheat", __doc__)
    parser.add_argument("name", metavar="NAME", nargs="?", help="a cheat's name, or your own as module:Class")
    parser.add_argument("--list", action="store_true", help="describe the cheats")
    parser.add_argument("--port", type=between(0, 65535), default=0, help="(default: a free one)")
    options = parser.parse_args(arguments)
    if options.list or not options.name:
        for name, cheat in CHEATS.items():
            only = f" With {cheat.schemes[0]} dice only." if len(cheat.schemes) == 1 else ""
            print(f"{name:22}{cheat.__doc__}{only}")
        return 0
    operate(_serve(_load(options.name), options.port))
    return 0


def _load(name: str) -> type[Cheat]:
    sys.path.append(str(Path.cwd()))
    try:
        cheat = CHEATS.get(name) or pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise Failure(f"there is no cheat {name} ({error}); see fairdice cheat --list") from None
    if not (isinstance(cheat, type) and issubclass(cheat, Cheat)):
        raise Failure(f"{name} is not a subclass of {Cheat.__module__}.Cheat")
    return cheat


async def _serve(cheat: type[Cheat], port: int) -> None:
    with stop_signal() as stop, tempfile.TemporaryDirectory() as home:
        computer = Computer(Path(home))
        async with (
            DishonestHouse(cheat, port, pages(), computer.call) as house,
            computer.running(house.url, house.key.public),
        ):
            print(f"Cheating on {house.url}\nHouse key {house.key.public}", flush=True)
            await stop.wait()
