"""Moves a stopped house from SQLite to an empty PostgreSQL database. Open tables go on there, with the same keys."""

from fairdice_server import operating
from fairdice_server.storage.keys import key_file

from ..house_options import HouseParser, operate


def run(arguments: list[str]) -> int:
    parser = HouseParser("move", __doc__, database=False, keys=True)
    parser.add_argument("url", metavar="URL", help="postgresql://...")
    parser.add_argument("--from", dest="source", metavar="URL", help="sqlite:///PATH, if it is not the file in DIR")
    options = parser.read(arguments)
    count = operate(operating.move(options.data, key_file(options.data, options.keys), options.source, options.url))
    print(f"Moved, with {count} open. Serve with --database from now on: the SQLite file will not start again.")
    return 0
