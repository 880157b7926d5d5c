"""Shows the house's public signing key, or replaces it. The old key signs its successor, so that clients follow
and old records still verify. A running server takes up the new key at its next start."""

from fairdice_server import CannotStart
from fairdice_server.keys import Keys

from ..arguments import Failure, Parser
from ..house_options import add_data_option


def run(arguments: list[str]) -> int:
    parser = Parser("key", __doc__)
    parser.add_argument("action", choices=("show", "replace"), nargs="?", default="show")
    add_data_option(parser)
    options = parser.parse_args(arguments)
    try:
        keys = Keys.load(options.data)
        if options.action == "replace":
            keys = keys.with_successor(options.data)
    except (CannotStart, OSError) as error:
        raise Failure(error) from None
    print(keys.current.public)
    return 0
