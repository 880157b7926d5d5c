"""The API's calls. The routes and the OpenAPI document are both made from this list."""

from collections.abc import Awaitable, Callable
from http import HTTPStatus
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta
from starlette.responses import Response

from fairdice_protocol.log.record import Record
from fairdice_protocol.log.wire import Count, Struct, encode, pattern
from fairdice_protocol.site import (
    MAX_LIMIT,
    USUAL_LIMIT,
    HostedRoll,
    NewTable,
    ResultPage,
    ResultRequest,
    RollRequest,
    StopRequest,
    Summary,
    TablePage,
)

from ...access.addresses import Caller
from ...access.site_calls import SiteCalls
from ..downloads import Downloads
from ..replies import JSON, reply

_Id = Annotated[str, Meta(min_length=1, max_length=200)]
_Limit = Annotated[int, Meta(ge=1, le=MAX_LIMIT)]
_CURSOR = "the `next` of an earlier page of this list"


class AtTable(Struct, frozen=True):
    table: Annotated[_Id, Meta(description="The site's own id for the table, percent-encoded.")]


class AtRoll(AtTable, frozen=True):
    index: Annotated[Count, Meta(description="A game's rolls count from 0.")]


class TablesWanted(Struct, frozen=True):
    player: _Id | None = None
    after: Annotated[str, pattern(r"^(t[0-9]{1,18}_[0-9a-f-]{0,36})?$", _CURSOR)] = ""
    limit: _Limit = USUAL_LIMIT


class ResultsWanted(Struct, frozen=True):
    player: _Id | None = None
    after: Annotated[str, pattern(r"^(r[0-9]{1,18})?$", _CURSOR)] = ""
    limit: _Limit = USUAL_LIMIT


class Call[P, B](NamedTuple):
    issuer: str
    caller: Caller
    parameters: P
    body: B


class Operation(NamedTuple):
    """The handler's name and docstring are the operation's id and description."""

    method: str
    path: str
    handler: Callable[[Call[Any, Any]], Awaitable[Response]]
    parameters: type[Struct]  # From the path and the query.
    body: type[Struct] | None
    reply: type


class Operations:
    def __init__(self, calls: SiteCalls, downloads: Downloads) -> None:
        self._calls = calls
        self._downloads = downloads
        self.all = [
            Operation("GET", "/tables", self.list_tables, TablesWanted, None, TablePage),
            Operation("PUT", "/tables/{table}", self.open_table, AtTable, NewTable, Summary),
            Operation("GET", "/tables/{table}", self.get_table, AtTable, None, Summary),
            Operation("POST", "/tables/{table}/end", self.end_table, AtTable, None, Summary),
            Operation("PUT", "/tables/{table}/rolls/{index}", self.roll, AtRoll, RollRequest, HostedRoll),
            Operation("POST", "/tables/{table}/stop", self.stop_game, AtTable, StopRequest, Summary),
            Operation("POST", "/tables/{table}/result", self.state_result, AtTable, ResultRequest, Summary),
            Operation("GET", "/tables/{table}/record", self.get_record, AtTable, None, Record),
            Operation("GET", "/results", self.list_results, ResultsWanted, None, ResultPage),
        ]

    async def list_tables(self, call: Call[TablesWanted, None]) -> Response:
        """Lists the open tables, oldest first. An empty page is the last."""
        wanted = call.parameters
        at, _, table_id = wanted.after[1:].partition("_")
        after = int(at or 0), table_id
        tables, after = await self._calls.open_tables(call.issuer, wanted.player, after, wanted.limit)
        return _json(TablePage(tables, f"t{after[0]}_{after[1]}"))

    async def open_table(self, call: Call[AtTable, NewTable]) -> Response:
        """Opens a table. It gives 201, or 200 for a repeat, or 409 if the table exists and differs."""
        summary, is_new = await self._calls.open(call.issuer, call.parameters.table, call.body)
        return _json(summary, HTTPStatus.CREATED if is_new else HTTPStatus.OK)

    async def get_table(self, call: Call[AtTable, None]) -> Response:
        """Gives a table's summary."""
        return _json(await self._calls.summary(call.issuer, call.parameters.table))

    async def end_table(self, call: Call[AtTable, None]) -> Response:
        """Ends a table with no winner, which reveals its game. A closed table stays as it is."""
        return _json(await self._calls.end(call.issuer, call.parameters.table))

    async def roll(self, call: Call[AtRoll, RollRequest]) -> Response:
        """Makes that roll at a hosted table, or gives it again. 409 if it is not the next, or a player is awaited."""
        return _json(await self._calls.roll(call.issuer, call.parameters.table, call.parameters.index, call.body))

    async def stop_game(self, call: Call[AtTable, StopRequest]) -> Response:
        """Ends a hosted game, which reveals it. The table closes after its last game."""
        return _json(await self._calls.stop(call.issuer, call.parameters.table, call.body))

    async def state_result(self, call: Call[AtTable, ResultRequest]) -> Response:
        """Ends a hosted game with a winner and a score. The rules need `results`. 409 if it has ended otherwise."""
        return _json(await self._calls.state_result(call.issuer, call.parameters.table, call.body))

    async def get_record(self, call: Call[AtTable, None]) -> Response:
        """Gives the signed record. 409 while the table is open, and 410 once the operator has archived it."""
        call.caller.viewing.check()
        room = await self._calls.closed_room(call.issuer, call.parameters.table)
        call.caller.viewing.spend(room.log.size_from(0))
        return self._downloads.record_of(room)

    async def list_results(self, call: Call[ResultsWanted, None]) -> Response:
        """Lists the closed tables, oldest first. Following `next` gives each exactly once, now and later."""
        wanted = call.parameters
        summaries, after = await self._calls.results(
            call.issuer, wanted.player, int(wanted.after[1:] or 0), wanted.limit
        )
        return _json({"results": list(map(msgspec.Raw, summaries)), "next": f"r{after}"})


def _json(value: object, status: int = HTTPStatus.OK) -> Response:
    return reply(encode(value), JSON, {"Cache-Control": "no-store"}, status)
