"""The read-only HTTP side. Every change goes over the socket."""

import gzip
import re
from collections.abc import Mapping
from functools import cache
from http import HTTPStatus
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from websockets.datastructures import Headers
from websockets.http11 import Request, Response

from fairdice_protocol.log.digest import heading_of
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.record import Record
from fairdice_protocol.log.signing import PublishedKeys
from fairdice_protocol.log.wire import encode
from fairdice_protocol.scene.dealer import SceneDealer
from fairdice_protocol.table.matfile import mat_text

from ..config import Page
from ..counters import published
from ..lobby.admission import SEEN_ALL
from ..room import Room
from ..storage.base import StoreFailed
from .gate import Address, Caller

if TYPE_CHECKING:
    from ..server import Server

_DOWNLOAD = re.compile(r"/(proofs|records|matches)/([0-9a-f-]{36})(\.proof\.json|\.record\.json|\.mat)?")
_SUFFIXES = {"proofs": ".proof.json", "records": ".record.json", "matches": ".mat"}
_JSON = {"Content-Type": "application/json"}
_TEXT = {"Content-Type": "text/plain; charset=utf-8"}
_METRICS = {"Content-Type": CONTENT_TYPE_PLAIN_0_0_4}
_STATUSES = {
    Code.UNKNOWN_TABLE: HTTPStatus.NOT_FOUND,
    Code.UNAVAILABLE: HTTPStatus.SERVICE_UNAVAILABLE,
    Code.RATE_LIMITED: HTTPStatus.TOO_MANY_REQUESTS,
    Code.TOO_MANY_CONNECTIONS: HTTPStatus.TOO_MANY_REQUESTS,
}

_compressed = cache(gzip.compress)


class Site:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._house = server.house

    async def respond(self, request: Request, address: Address, refusal: RuleError | None) -> Response:
        if request.method not in ("GET", "HEAD"):
            return response(HTTPStatus.METHOD_NOT_ALLOWED, {**_TEXT, "Allow": "GET, HEAD"}, b"HTTP is read-only.\n")
        path, pages = request.path.partition("?")[0].lower(), self._house.config.pages
        try:
            if refusal:
                raise refusal
            reply = _page(pages[path], request) if path in pages else await self._data(path, request, address)
        except StoreFailed:
            reply = _plain(HTTPStatus.SERVICE_UNAVAILABLE, "The database cannot be read.")
        except RuleError as error:
            self._house.metrics.refusals.labels(error.code).inc()
            reply = _plain(_STATUSES.get(error.code, HTTPStatus.FORBIDDEN), f"{error.code}: {error.message}")
        if request.method == "HEAD":
            reply.body = b""
        return reply

    async def _data(self, path: str, request: Request, address: Address) -> Response:
        house = self._house
        if path in ("/healthz", "/readyz", "/livez"):
            trouble = None if path == "/livez" else self._server.trouble
            return _plain(HTTPStatus.SERVICE_UNAVAILABLE if trouble else HTTPStatus.OK, trouble or "ok")
        if path == "/metrics" and self._server.gate.may_see_metrics(address):
            return response(HTTPStatus.OK, _METRICS, generate_latest(house.metrics.registry))
        if path == "/keys":
            keys = PublishedKeys(house.keys.current.public, house.keys.successions)
            return response(HTTPStatus.OK, _JSON, encode(keys))
        if path == "/counters":
            return response(HTTPStatus.OK, _JSON, encode(published(await house.store.read_counters())))
        download = _DOWNLOAD.fullmatch(path)
        if download is None or download[3] not in (None, _SUFFIXES[download[1]]):
            return _plain(HTTPStatus.NOT_FOUND, "Not found.")
        folder, name, _ = download.groups()
        caller = self._server.gate.caller(address)
        caller.viewing.check()
        if folder == "proofs":
            body = await house.store.read_proof(name)
            caller.viewing.spend(len(body or b""))
        else:
            body = await self._closed(name, folder, request, caller)
        if body is None:
            return _plain(HTTPStatus.NOT_FOUND, "There is no such file. It exists only once play has ended.")
        saved_as = {"Content-Disposition": f'attachment; filename="{name}{_SUFFIXES[folder]}"'}
        return response(HTTPStatus.OK, (_TEXT if folder == "matches" else _JSON) | saved_as, body)

    async def _closed(self, table_id: str, folder: str, request: Request, caller: Caller) -> bytes | None:
        house = self._house
        bearer = next((header.split()[-1] for header in request.headers.get_all("Authorization") if header), None)
        seen = SEEN_ALL if table_id in house.rooms and _is_in_play(house.rooms[table_id]) else 0
        room = await self._server.lobby.room_to_read(caller, table_id, bearer, seen)
        if not house.ledger.failing:
            await house.ledger.bring_up_to_date(room)  # Another node may have closed it.
        if _is_in_play(room):
            return None
        events = room.log.events[: room.stored]
        if seen:  # It turned out to have closed.
            caller.viewing.spend(sum(map(len, events)))
        if folder == "records":
            return Record.of(events, (), house.keys.successions).to_json()
        text = None if heading_of(events[0]).is_scene else mat_text(events)
        return None if text is None else text.encode()


def origin_allowed(request: Request, origins: tuple[str, ...]) -> bool:
    """Programs send no Origin. A browser's must be this server's own, or one that the operator listed."""
    hosts = request.headers.get_all("Host")
    try:
        return all(
            origin in origins or urlsplit(origin).netloc in hosts for origin in request.headers.get_all("Origin")
        )
    except ValueError:
        return False


def response(status: HTTPStatus, headers: Mapping[str, str], body: bytes) -> Response:
    always = {
        "Content-Length": str(len(body)),
        "Cache-Control": "no-cache",
        "X-Content-Type-Options": "nosniff",
        "Access-Control-Allow-Origin": "*",
        "Connection": "close",
    }
    return Response(status.value, status.phrase, Headers({**always, **headers}), body)


def _is_in_play(room: Room) -> bool:
    return room.dealer is not None and not (isinstance(room.dealer, SceneDealer) and room.dealer.state.closed)


def _plain(status: HTTPStatus, sentence: str) -> Response:
    return response(status, _TEXT, f"{sentence}\n".encode())


def _page(page: Page, request: Request) -> Response:
    headers, body = page
    if any("gzip" in accepted for accepted in request.headers.get_all("Accept-Encoding")):
        headers, body = {**headers, "Content-Encoding": "gzip"}, _compressed(body)
    return response(HTTPStatus.OK, {**headers, "Vary": "Accept-Encoding"}, body)
