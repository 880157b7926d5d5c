"""Runs a house until SIGTERM or Ctrl-C. Open tables go on at the next start. Each flag can also be set in the
environment: --tls-key as FAIRDICE_TLS_KEY."""

import gc
import logging
import sys
from dataclasses import replace

from fairdice_client.bots.strategies.levels import available_levels
from fairdice_client.engine.loading import has_engine
from fairdice_server import Config, Server
from fairdice_web.site import pages

from ..computer.reviewer import review_in_process
from ..computer.supervisor import Computer
from ..house_options import operate
from ..logs import log_to_stderr
from ..running import stop_signal
from ..serve_options import config_from, serve_parser

logger = logging.getLogger(__name__)


def run(arguments: list[str]) -> int:
    options = serve_parser(__doc__).read(arguments)
    log_to_stderr(options.log == "json" if options.log else not sys.stderr.isatty())
    config, levels, reviews = config_from(options), available_levels(), has_engine() and not options.no_reviews
    site = pages(guests=config.admits_guests, levels=levels, reviews=reviews)
    config = replace(config, pages=site, computer_levels=levels, review=review_in_process if reviews else None)
    operate(_serve(config, config.admits_guests and not options.no_computer, options.drain))
    return 0


async def _serve(config: Config, with_computer: bool, drain: int) -> None:
    computer = Computer(config.data / "computer")
    if with_computer:
        config = replace(config, call_computer=computer.call)
    with stop_signal() as stop:
        async with Server(config) as server, computer.running(server.local_url, server.house_key):
            gc.freeze()  # What exists now lives for good, so the collector need not look at it again.
            gc.set_threshold(50_000)  # A batch's objects are gone by the next one, so looking sooner is wasted.
            key, guests = server.house_key, config.admits_guests
            print(f"Serving on {server.url}")
            print("Open that address in a browser to play, or give it to: fairdice play" if guests else "Tickets only.")
            print(f"House key {key}")
            print(f"Data in {config.data}", flush=True)
            if not sys.stderr.isatty():
                logger.info("serving", extra={"url": server.url, "house_key": key, "guests": guests})
            await server.serve_until(stop, drain)
    print("Stopped.")
