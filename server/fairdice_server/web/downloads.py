"""Proofs, records and match files. Long ones are made and sent a part at a time."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from functools import partial
from http import HTTPStatus
from uuid import UUID

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from ..access.addresses import Caller
from ..access.reading import SEEN_ALL, Reading
from ..pacer import Pacer
from ..rooms.pending import Pending
from ..rooms.registry import LONG_LOG, Rooms
from ..rooms.room import Room
from ..storage.base import Store
from ..storage.committer import Committer
from ..storage.keys import Keys
from .record_parts import record_in_parts
from .replies import JSON, TEXT, USUAL_HEADERS, plain, reply

_KEPT_SECONDS = 5
_REST_SECONDS = 0.001  # After each part. A loop that is never idle competes with the store's thread for a core.
NOT_YET = HTTPStatus.NOT_FOUND, "There is no such file. It exists only once play has ended."


class Downloads:
    def __init__(
        self,
        store: Store,
        keys: Keys,
        committer: Committer,
        pending: Pending,
        rooms: Rooms,
        reading: Reading,
        pacer: Pacer,
    ) -> None:
        self._store = store
        self._keys = keys
        self._committer = committer
        self._pending = pending
        self._rooms = rooms
        self._reading = reading
        self._pacer = pacer

    async def proof(self, request: Request) -> Response:
        game_id, caller = _id_in(request), request.state.caller
        caller.viewing.check()
        if (proof := await self._store.read_proof(game_id)) is None:
            return plain(*NOT_YET)
        caller.viewing.spend(len(proof))
        return reply(proof, JSON, _saved_as(f"{game_id}.proof.json"))

    async def record(self, request: Request) -> Response:
        if (room := await self.finished_room(request)) is None:
            return plain(*NOT_YET)
        return self.record_of(room)

    def record_of(self, room: Room) -> Response:
        parts = record_in_parts(room.log.events[: room.stored], self._keys.successions)
        headers = USUAL_HEADERS | _saved_as(f"{room.id}.record.json")
        return StreamingResponse(self._paced(parts, room), headers=headers, media_type=JSON)

    async def match(self, request: Request) -> Response:
        room = await self.finished_room(request)
        text = await asyncio.to_thread(room.kind.match_file, room.log.events[: room.stored]) if room else None
        if room is None or text is None:
            return plain(*NOT_YET)
        return reply(text.encode(), TEXT, _saved_as(f"{room.id}.mat"))

    async def finished_room(self, request: Request) -> Room | None:
        table_id = _id_in(request)
        caller: Caller = request.state.caller
        caller.viewing.check()
        *_, bearer = None, *request.headers.get("Authorization", "").split()
        seen = SEEN_ALL if (live := self._rooms.live.get(table_id)) and live.is_in_play else 0
        room = await self._reading.as_spectator(caller, table_id, bearer, seen)
        if not self._committer.failing:
            await self._pending.bring_up_to_date(room)  # Another node may have closed it.
            if room.stored < len(room.log.events) and not room.is_in_play:
                await self._committer.flush()
        if room.is_in_play or room.stored < len(room.log.events) or self._rooms.in_memory(table_id) is not room:
            return None
        if room.stored > LONG_LOG:  # Reading it again would take long, so it stays in memory for a moment.
            asyncio.get_running_loop().call_later(_KEPT_SECONDS, lambda: room)
        if seen:  # It turned out to have closed.
            caller.viewing.spend(room.log.size_from(0))
        return room

    async def _paced(self, parts: Iterator[bytes], room: Room) -> AsyncIterator[bytes]:
        """Holding the room keeps it in memory, for anyone else who asks for it meanwhile."""
        while part := await self._pacer.run(partial(next, parts, b"")):
            yield part
            await asyncio.sleep(_REST_SECONDS)


def _id_in(request: Request) -> str:
    found: UUID = request.path_params["id"]
    return str(found)


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}
