"""The headers that every reply has, and plain replies."""

from collections.abc import Mapping
from http import HTTPStatus

from starlette.responses import Response

from fairdice_protocol.log.errors import Code, RuleError

USUAL_HEADERS = {"Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff", "Access-Control-Allow-Origin": "*"}
JSON = "application/json"
TEXT = "text/plain; charset=utf-8"

_STATUSES = {
    Code.UNKNOWN_TABLE: HTTPStatus.NOT_FOUND,
    Code.UNAVAILABLE: HTTPStatus.SERVICE_UNAVAILABLE,
    Code.RATE_LIMITED: HTTPStatus.TOO_MANY_REQUESTS,
    Code.TOO_MANY_CONNECTIONS: HTTPStatus.TOO_MANY_REQUESTS,
}


def reply(body: bytes, media_type: str, headers: Mapping[str, str] | None = None, status: int = 200) -> Response:
    return Response(body, status, {**USUAL_HEADERS, **(headers or {})}, media_type)


def plain(status: int, sentence: str, headers: Mapping[str, str] | None = None) -> Response:
    return reply(f"{sentence}\n".encode(), TEXT, headers, status)


def refusal(error: RuleError, headers: Mapping[str, str] | None = None) -> Response:
    return plain(_STATUSES.get(error.code, HTTPStatus.FORBIDDEN), f"{error.code}: {error.message}", headers)
