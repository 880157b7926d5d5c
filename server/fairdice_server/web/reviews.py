"""Reviews of closed tables: one at a time, from a short queue, and kept for whoever asks next."""

import asyncio
import copy
import logging
from collections import Counter, OrderedDict
from functools import partial
from http import HTTPStatus

from starlette.requests import Request
from starlette.responses import Response

from ..config import CannotReview, Reviewer
from ..rooms.room import Room
from .downloads import NOT_YET, Downloads
from .replies import JSON, plain, reply

logger = logging.getLogger(__name__)

MAX_QUEUED = 8
MAX_QUEUED_BY_ONE = 2
MAX_MATCH_BYTES = 64 << 10  # Of the .mat file: about 1,800 turns.
MAX_EVENTS = 20_000
CACHE_BYTES = 16 << 20
HOLD_SECONDS = 15.0  # Then the caller is told to ask again, before a proxy loses patience.
WORK_SECONDS = 600

_ASK_AGAIN = {"Retry-After": "2"}


class Reviews:
    def __init__(self, reviewer: Reviewer | None, downloads: Downloads) -> None:
        self._reviewer = reviewer
        self._downloads = downloads
        self._cache: OrderedDict[str, bytes] = OrderedDict()
        self._queued: dict[str, asyncio.Task[Response]] = {}
        self._askers = Counter[str]()
        self._turn = asyncio.Lock()

    async def serve(self, request: Request) -> Response:
        if self._reviewer is None:
            return plain(HTTPStatus.NOT_FOUND, "This house reviews no matches.")
        if (room := await self._downloads.finished_room(request)) is None:
            return plain(*NOT_YET)
        if review := self._cache.get(room.id):
            self._cache.move_to_end(room.id)
            request.state.caller.viewing.spend(len(review))
            return reply(review, JSON)
        if room.id not in self._queued:
            asker = request.state.caller.address
            if len(self._queued) >= MAX_QUEUED or self._askers[asker] >= MAX_QUEUED_BY_ONE:
                return plain(HTTPStatus.SERVICE_UNAVAILABLE, "Too many reviews are waiting.", {"Retry-After": "30"})
            self._askers[asker] += 1
            self._queued[room.id] = asyncio.create_task(self._review(self._reviewer, room))
            self._queued[room.id].add_done_callback(partial(self._leave_queue, room.id, asker))
        done, _ = await asyncio.wait([self._queued[room.id]], timeout=HOLD_SECONDS)
        if not done:
            return plain(HTTPStatus.ACCEPTED, "The review is not ready yet. Ask again.", _ASK_AGAIN)
        return copy.deepcopy(done.pop().result())  # Middleware changes a reply's headers.

    async def _review(self, reviewer: Reviewer, room: Room) -> Response:
        too_long = plain(HTTPStatus.CONTENT_TOO_LARGE, "This match is too long for the house to review.")
        if room.stored > MAX_EVENTS:
            return too_long
        async with self._turn:
            try:
                if (text := await asyncio.to_thread(room.kind.match_file, room.log.events[: room.stored])) is None:
                    raise CannotReview("No backgammon was played here.")
                if len(text) > MAX_MATCH_BYTES:
                    return too_long
                review = self._cache[room.id] = await asyncio.wait_for(reviewer(text), WORK_SECONDS)
            except CannotReview as reason:
                return plain(HTTPStatus.UNPROCESSABLE_CONTENT, str(reason))
            except Exception:
                logger.exception("a review failed")
                return plain(HTTPStatus.INTERNAL_SERVER_ERROR, "The review failed.")
        while sum(map(len, self._cache.values())) > CACHE_BYTES:
            self._cache.popitem(last=False)
        return reply(review, JSON)

    def _leave_queue(self, table_id: str, asker: str, _: object) -> None:
        del self._queued[table_id]
        self._askers -= Counter([asker])
