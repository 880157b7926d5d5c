"""Archives closed tables and scenes as gzipped records, and deletes them from the database. The server may be
running. Their ids stay used, and sites keep their results."""

import argparse
from pathlib import Path

from fairdice_server import operating
from fairdice_server.pruning import Pruned, prune
from fairdice_server.storage.keys import key_file

from ..arguments import Failure, between
from ..house_options import HouseParser, operate


def run(arguments: list[str]) -> int:
    parser = HouseParser("prune", __doc__, keys=True)
    add = parser.add_argument
    add("--older-than", metavar="DAYS", type=between(0, 36500), required=True, help="counted from a table's closing")
    add("--to", metavar="FOLDER", type=Path, help="where the records go (default: DIR/archive)")
    options = parser.read(arguments)
    archive = options.to or options.data / "archive"
    pruned = operate(_prune(options, archive))
    size = f", {pruned.archive_bytes / 1024:,.0f} KiB in {archive}" if pruned.count else ""
    print(f"Archived: {pruned.count:,}{size}.")
    if damaged := pruned.damaged:
        raise Failure(f"damaged, and left in the database: {len(damaged):,}, such as {', '.join(damaged[:5])}")
    return 0


async def _prune(options: argparse.Namespace, archive: Path) -> Pruned:
    async with operating.opened(options.data, options.database, visiting=True) as store:
        return await prune(store, key_file(options.data, options.keys), archive, options.older_than)
