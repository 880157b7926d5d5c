"""Fills an empty database from a backup. Every table that was open is ended, since its next dice may be known."""

from pathlib import Path

from fairdice_server import operating
from fairdice_server.storage.keys import key_file

from ..house_options import HouseParser, operate


def run(arguments: list[str]) -> int:
    parser = HouseParser("restore", __doc__, keys=True)
    parser.add_argument("file", metavar="FILE", type=Path, help="made by `fairdice backup`")
    options = parser.read(arguments)
    count = operate(
        operating.restore(options.file, options.data, key_file(options.data, options.keys), options.database)
    )
    print(f"Restored. Tables and scenes that the server will end and reveal when it starts: {count}.")
    return 0
