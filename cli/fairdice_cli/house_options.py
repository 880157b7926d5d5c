"""The flags that say where a house keeps its data."""

from pathlib import Path

import platformdirs

from .arguments import Parser


def add_data_option(parser: Parser) -> None:
    parser.add_argument(
        "--data",
        metavar="DIR",
        type=Path,
        default=platformdirs.user_data_path("fairdice") / "house",
        help="holds the keys and the database (default: %(default)s)",
    )
