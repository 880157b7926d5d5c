"""Shows the house's public signing key, creates its keys, or replaces them. The old signing key signs its successor,
so that clients follow and old records still verify. A server takes up the new keys at its next start."""

import sys

from fairdice_server import CannotStart
from fairdice_server.storage.keys import Keys, key_file

from ..arguments import Failure
from ..house_options import HouseParser


def run(arguments: list[str]) -> int:
    parser = HouseParser("key", __doc__, database=False, keys=True)
    parser.add_argument("action", choices=("show", "create", "replace"), nargs="?", default="show")
    options = parser.read(arguments)
    path = key_file(options.data, options.keys)
    try:
        keys = Keys.create(path) if options.action == "create" else Keys.load(path)
        if options.action == "replace":
            keys = keys.with_successor(path)
            advice = "later backups need it. Then restart the server"
            print(f"Keep a new copy of {path}, since {advice}.", file=sys.stderr)
    except (CannotStart, OSError) as error:
        raise Failure(error) from None
    print(keys.current.public)
    return 0
