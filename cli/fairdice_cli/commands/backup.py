"""Copies a house's database, of either kind, to one new file. The server may be running. The keys are not copied."""

from pathlib import Path

from fairdice_server import operating

from ..house_options import HouseParser, operate


def run(arguments: list[str]) -> int:
    parser = HouseParser("backup", __doc__)
    parser.add_argument("file", metavar="FILE", type=Path)
    parser.add_argument("--moved", action="store_true", help="copy the old SQLite file of a house that was moved")
    options = parser.read(arguments)
    count = operate(operating.back_up(options.data, options.database, options.file, even_if_moved=options.moved))
    print(f"Wrote {options.file}. Tables and scenes open in it: {count}. Keep keys.json safe, and apart from it.")
    return 0
