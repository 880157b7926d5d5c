"""The read-only HTTP side. Every change goes over the socket."""

import gzip
import re
from collections.abc import Mapping
from functools import cache
from http import HTTPStatus
from urllib.parse import urlsplit

from websockets.datastructures import Headers
from websockets.http11 import Request, Response

from fairdice_protocol.table.errors import RuleError
from fairdice_protocol.table.matfile import mat_text
from fairdice_protocol.table.record import Record
from fairdice_protocol.table.signing import PublishedKeys
from fairdice_protocol.table.wire import encode

from .config import Page
from .counters import published
from .house import House
from .storage.base import StoreFailed

_DOWNLOAD = re.compile(r"/(proofs|records|matches)/([0-9a-f-]{36})(\.proof\.json|\.record\.json|\.mat)?")
_SUFFIXES = {"proofs": ".proof.json", "records": ".record.json", "matches": ".mat"}
_JSON = {"Content-Type": "application/json"}
_TEXT = {"Content-Type": "text/plain; charset=utf-8"}

_compressed = cache(gzip.compress)


class Site:
    def __init__(self, house: House, pages: Mapping[str, Page]) -> None:
        self._house = house
        self._pages = pages

    async def respond(self, request: Request) -> Response:
        if request.method not in ("GET", "HEAD"):
            return response(HTTPStatus.METHOD_NOT_ALLOWED, {**_TEXT, "Allow": "GET, HEAD"}, b"HTTP is read-only.\n")
        path = request.path.partition("?")[0].lower()
        if path in self._pages:
            reply = _page(self._pages[path], request)
        else:
            try:
                reply = await self._data(path)
            except StoreFailed:
                reply = response(HTTPStatus.SERVICE_UNAVAILABLE, _TEXT, b"The database cannot be read.\n")
        if request.method == "HEAD":
            reply.body = b""
        return reply

    async def _data(self, path: str) -> Response:
        house = self._house
        if path == "/healthz":
            if house.ledger.failing:
                return response(HTTPStatus.SERVICE_UNAVAILABLE, _TEXT, b"The database cannot be written.\n")
            return response(HTTPStatus.OK, _TEXT, b"ok\n")
        if path == "/keys":
            keys = PublishedKeys(house.keys.current.public, house.keys.successions)
            return response(HTTPStatus.OK, _JSON, encode(keys))
        if path == "/counters":
            return response(HTTPStatus.OK, _JSON, encode(published(await house.store.read_counters())))
        download = _DOWNLOAD.fullmatch(path)
        if download is None or download[3] not in (None, _SUFFIXES[download[1]]):
            return response(HTTPStatus.NOT_FOUND, _TEXT, b"Not found.\n")
        folder, name, _ = download.groups()
        body = await (house.store.read_proof(name) if folder == "proofs" else self._closed_table(name, folder))
        if body is None:
            return response(
                HTTPStatus.NOT_FOUND, _TEXT, b"There is no such file. It exists only once play has ended.\n"
            )
        saved_as = {"Content-Disposition": f'attachment; filename="{name}{_SUFFIXES[folder]}"'}
        return response(HTTPStatus.OK, (_TEXT if folder == "matches" else _JSON) | saved_as, body)

    async def _closed_table(self, table_id: str, folder: str) -> bytes | None:
        try:
            room = await self._house.room(table_id)
        except RuleError:
            return None
        if room.dealer:
            return None
        if folder == "records":
            return Record.of(room.log.events, (), self._house.keys.successions).to_json()
        text = mat_text(room.log.events)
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


def _page(page: Page, request: Request) -> Response:
    headers, body = page
    if any("gzip" in accepted for accepted in request.headers.get_all("Accept-Encoding")):
        headers, body = {**headers, "Content-Encoding": "gzip"}, _compressed(body)
    return response(HTTPStatus.OK, {**headers, "Vary": "Accept-Encoding"}, body)
