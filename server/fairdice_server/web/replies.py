"""The headers that every reply has, plain replies, and problem documents."""

from collections.abc import Mapping
from http import HTTPStatus

from starlette.responses import Response

from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.wire import encode
from fairdice_protocol.site import Problem

API = "/api"
USUAL_HEADERS = {"Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff", "Access-Control-Allow-Origin": "*"}
JSON = "application/json"
PROBLEM = "application/problem+json"
TEXT = "text/plain; charset=utf-8"

_STATUSES = {
    Code.UNKNOWN_TABLE: HTTPStatus.NOT_FOUND,
    Code.TABLE_CLOSED: HTTPStatus.GONE,
    Code.UNAVAILABLE: HTTPStatus.SERVICE_UNAVAILABLE,
    Code.RATE_LIMITED: HTTPStatus.TOO_MANY_REQUESTS,
    Code.TOO_MANY_CONNECTIONS: HTTPStatus.TOO_MANY_REQUESTS,
}
_API_STATUSES = _STATUSES | {
    Code.TABLE_CLOSED: HTTPStatus.CONFLICT,
    Code.MALFORMED: HTTPStatus.BAD_REQUEST,
    Code.TOO_LARGE: HTTPStatus.CONTENT_TOO_LARGE,
    Code.TICKET_REQUIRED: HTTPStatus.UNAUTHORIZED,
    Code.BAD_TICKET: HTTPStatus.UNAUTHORIZED,
}


def is_api_path(path: str) -> bool:
    return f"{path}/".startswith(f"{API}/")


def reply(body: bytes, media_type: str, headers: Mapping[str, str] | None = None, status: int = 200) -> Response:
    return Response(body, status, {**USUAL_HEADERS, **(headers or {})}, media_type)


def plain(status: int, sentence: str, headers: Mapping[str, str] | None = None) -> Response:
    return reply(f"{sentence}\n".encode(), TEXT, headers, status)


def refusal(error: RuleError, headers: Mapping[str, str] | None = None) -> Response:
    return plain(_STATUSES.get(error.code, HTTPStatus.FORBIDDEN), f"{error.code}: {error.message}", headers)


def problem(error: RuleError, status: HTTPStatus | None = None, headers: Mapping[str, str] | None = None) -> Response:
    """A refusal under /api. Most rules of a table give 409."""
    status = status or _API_STATUSES.get(error.code, HTTPStatus.CONFLICT)
    challenge = {"WWW-Authenticate": "Bearer"} if status is HTTPStatus.UNAUTHORIZED else {}
    document = Problem("about:blank", status.phrase, status, error.message, error.code)
    return reply(encode(document), PROBLEM, {**challenge, **(headers or {})}, status)
