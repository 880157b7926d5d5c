"""Runs a house until SIGTERM or Ctrl-C. Open tables go on at the next start."""

import argparse
import gc
import logging
from dataclasses import replace
from pathlib import Path

from fairdice_server import CannotStart, Config, Server
from fairdice_web.site import pages

from ..arguments import Failure, Parser, between
from ..computer.supervisor import Computer
from ..house_options import add_data_option
from ..running import run_async, stop_signal


def run(arguments: list[str]) -> int:
    parser = Parser("serve", __doc__)
    parser.add_argument("--host", default=Config.host, help="the address to listen on (default: %(default)s)")
    parser.add_argument(
        "--port", type=between(0, 65535), default=Config.port, help="0 picks a free one (default: %(default)s)"
    )
    add_data_option(parser)
    parser.add_argument("--database", metavar="URL", type=_sqlite_path, help="sqlite:///PATH, instead of a file in DIR")
    parser.add_argument(
        "--origin",
        action="append",
        default=[],
        help="another site whose pages may connect, such as https://example.com; may be repeated",
    )
    parser.add_argument("--no-computer", action="store_true", help="offer no computer opponent")
    options = parser.parse_args(arguments)
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    origins = tuple(origin.rstrip("/").lower() for origin in options.origin)
    config = Config(
        data=options.data,
        database=options.database,
        host=options.host,
        port=options.port,
        origins=origins,
        pages=pages(),
    )
    try:
        run_async(_serve(config, not options.no_computer))
    except CannotStart as error:
        raise Failure(error) from None
    return 0


async def _serve(config: Config, with_computer: bool) -> None:
    computer = Computer(config.data / "computer")
    if with_computer:
        config = replace(config, call_computer=computer.call)
    with stop_signal() as stop:
        async with Server(config) as server, computer.running(server.url, server.house.keys.current.public):
            gc.freeze()  # What exists now lives for good, so the collector need not look at it again.
            gc.set_threshold(
                50_000
            )  # A batch's objects are gone by the next one; looking at them in between is wasted.
            print(f"Serving on {server.url}")
            print("Open that address in a browser to play, or give it to: fairdice play")
            print(f"House key {server.house.keys.current.public}")
            print(f"Data in {config.data}; open tables: {len(server.house.rooms)}", flush=True)
            await server.serve_until(stop)
    print("Stopped.")


def _sqlite_path(url: str) -> Path:
    path = url.removeprefix("sqlite:///")
    if "://" in path or path in ("", ":memory:"):
        raise argparse.ArgumentTypeError("must be sqlite:///PATH")  # The URL may hold a password, so it is not shown.
    return Path(path)
