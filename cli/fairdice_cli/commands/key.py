"""Shows the house's public signing key, or replaces its keys. The old signing key signs its successor, so that
clients follow and old records still verify. A server takes up the new keys at its next start."""

import sys

from fairdice_server import CannotStart
from fairdice_server.keys import FILE_NAME, Keys

from ..arguments import Failure
from ..house_options import HouseParser


def run(arguments: list[str]) -> int:
    parser = HouseParser("key", __doc__, database=False)
    parser.add_argument("action", choices=("show", "replace"), nargs="?", default="show")
    options = parser.read(arguments)
    try:
        keys = Keys.load(options.data)
        if options.action == "replace":
            keys = keys.with_successor(options.data)
            advice = "later backups need it. Then restart the server"
            print(f"Keep a new copy of {options.data / FILE_NAME}, since {advice}.", file=sys.stderr)
    except (CannotStart, OSError) as error:
        raise Failure(error) from None
    print(keys.current.public)
    return 0
