"""Lists a house's open tables and scenes, or ends some, which reveals their games. The server may be running."""

import argparse
import json
from datetime import UTC, datetime

from fairdice_protocol.log.state import LogState
from fairdice_protocol.text import printable
from fairdice_server import operating
from fairdice_server.storage.base import Store

from ..arguments import Failure
from ..house_options import HouseParser, operate

_PATIENCE_SECONDS = 3.0


def run(arguments: list[str]) -> int:
    parser = HouseParser("tables", __doc__)
    parser.add_argument("action", choices=("list", "end"), nargs="?", default="list")
    parser.add_argument("ids", metavar="ID", nargs="*", default=[], help="of the tables to end")
    parser.add_argument("--all", action="store_true", help="end every one, as after any restore by other tools")
    parser.add_argument("--json", action="store_true", help="list one JSON object a line")
    options = parser.read(arguments)
    if (options.action == "end") != (bool(options.ids) + options.all == 1) or (options.ids and options.all):
        parser.error("`end` takes either ids or --all, and `list` takes neither")
    operate(_run(options))
    return 0


async def _run(options: argparse.Namespace) -> None:
    async with operating.opened(options.data, options.database, visiting=True) as store:
        await (_end(store, options.ids) if options.action == "end" else _list(store, options.json))


async def _list(store: Store, as_json: bool) -> None:
    count = 0
    async for table_id, state in operating.open_logs(store):
        row, count = _describe(table_id, state), count + 1
        line = "{id}  {kind:17} {events:>7} events, the last at {active}  {players}"
        print(json.dumps(row) if as_json else printable(line.format_map(row | {"players": _names(state)}), 400))
    if not count and not as_json:
        print("No table or scene is open.")


async def _end(store: Store, given: list[str]) -> None:
    everything = await store.open_tables()
    wanted = {table_id.strip().lower() for table_id in given} or set(everything)
    if unknown := wanted.difference(everything):
        raise Failure(f"no table or scene {min(unknown)} is open; nothing was ended")
    left = await operating.end(store, wanted, _PATIENCE_SECONDS)
    print(f"Ended: {len(wanted) - len(left)}.")
    if left:
        print(f"Marked to end: {len(left)}. A server ends each as soon as it can, and allows no more play there.")


def _describe(table_id: str, state: LogState | None) -> dict[str, object]:
    if state is None:
        return {"id": table_id, "kind": "damaged", "events": 0, "active": None, "players": []}
    kind, players = state.description, [one.player_id for one in state.people]
    active = datetime.fromtimestamp(state.now // 1000, UTC).isoformat()
    return {"id": table_id, "kind": kind, "events": len(state.log.events), "active": active, "players": players}


def _names(state: LogState | None) -> str:
    people = [] if state is None else state.people
    return ", ".join(one.name or one.player_id for one in people)
