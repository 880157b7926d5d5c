"""Copies a house's database, of either kind, to one new file. The server may be running. The keys are not copied."""

from pathlib import Path

from fairdice_server import operating

from ..house_options import HouseParser, operate


def run(arguments: list[str]) -> int:
    parser = HouseParser("backup", __doc__)
    parser.add_argument("file", metavar="FILE", type=Path)
    options = parser.read(arguments)
    count = operate(operating.back_up(options.data, options.database, options.file))
    print(f"Wrote {options.file}. Tables and scenes open in it: {count}. Keep keys.json safe, and apart from it.")
    return 0
