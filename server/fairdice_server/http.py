"""The read-only HTTP side. Every change goes over the socket."""

import re
from http import HTTPStatus
from urllib.parse import urlsplit

from websockets.datastructures import Headers
from websockets.http11 import Request, Response

from fairdice_protocol.table.errors import RuleError
from fairdice_protocol.table.record import Record
from fairdice_protocol.table.wire import encode

from .house import House
from .storage.base import StoreFailed

_DOWNLOAD = re.compile(r"/(proof|record)s/([0-9a-f-]{36})(?:\.\1\.json)?")
_ABOUT = "This is a fairdice house. To play here, run: fairdice play ADDRESS\n"


async def respond(house: House, request: Request) -> Response:
    if request.method not in ("GET", "HEAD"):
        response = _text(HTTPStatus.METHOD_NOT_ALLOWED, "HTTP is read-only here.\n")
        response.headers["Allow"] = "GET, HEAD"
        return response
    try:
        response = await _get(house, request.path.partition("?")[0].lower())
    except StoreFailed:
        response = _text(HTTPStatus.SERVICE_UNAVAILABLE, "The database cannot be read.\n")
    if request.method == "HEAD":
        response.body = b""
    return response


def origin_allowed(request: Request, origins: tuple[str, ...]) -> bool:
    """Programs send no Origin. A browser's must be this server's own, or one that the operator listed."""
    hosts = request.headers.get_all("Host")
    try:
        return all(
            origin in origins or urlsplit(origin).netloc in hosts for origin in request.headers.get_all("Origin")
        )
    except ValueError:
        return False


async def _get(house: House, path: str) -> Response:
    if path == "/":
        return _text(HTTPStatus.OK, _ABOUT)
    if path == "/healthz":
        if house.ledger.failing:
            return _text(HTTPStatus.SERVICE_UNAVAILABLE, "The database cannot be written.\n")
        return _text(HTTPStatus.OK, "ok\n")
    if path == "/keys":
        return _json(encode({"houseKey": house.keys.current.public, "successions": house.keys.successions}))
    if download := _DOWNLOAD.fullmatch(path):
        kind, name = download.groups()
        body = await (house.store.read_proof(name) if kind == "proof" else _record(house, name))
        if body is None:
            return _text(HTTPStatus.NOT_FOUND, f"There is no such {kind}. It exists only once play has ended.\n")
        response = _json(body)
        response.headers["Content-Disposition"] = f'attachment; filename="{name}.{kind}.json"'
        return response
    return _text(HTTPStatus.NOT_FOUND, "Not found.\n")


async def _record(house: House, table_id: str) -> bytes | None:
    try:
        room = await house.room(table_id)
    except RuleError:
        return None
    return None if room.dealer else Record.of(room.log.events, (), house.keys.successions).to_json()


def _json(body: bytes) -> Response:
    return _response(HTTPStatus.OK, "application/json", body)


def _text(status: HTTPStatus, text: str) -> Response:
    return _response(status, "text/plain; charset=utf-8", text.encode())


def _response(status: HTTPStatus, content_type: str, body: bytes) -> Response:
    headers = {
        "Content-Type": content_type,
        "Content-Length": str(len(body)),
        "Cache-Control": "no-cache",
        "X-Content-Type-Options": "nosniff",
        "Access-Control-Allow-Origin": "*",
        "Connection": "close",
    }
    return Response(status.value, status.phrase, Headers(headers), body)
