"""Checks a call's token, parameters and body, and turns every refusal into a problem document."""

import asyncio
import logging
from functools import cache, partial
from http import HTTPStatus
from urllib.parse import quote_from_bytes, unquote

import msgspec
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.wire import Struct, decode, encode, in_words

from ...access.tickets import TicketChecker
from ...metrics import Metrics
from ...rooms.registry import Archived
from ...storage.base import StoreFailed
from ..replies import API, JSON, is_api_path, problem, reply
from .openapi import openapi_document
from .operations import AtTable, Call, Operation, Operations

logger = logging.getLogger(__name__)

_MAX_BODY_BYTES = 64 << 10
_PATIENCE_SECONDS = 15
_decoder = cache(msgspec.json.Decoder)


class Api:
    def __init__(self, operations: Operations, tickets: TicketChecker, metrics: Metrics) -> None:
        self._tickets = tickets
        self._metrics = metrics
        document = cache(lambda: encode(openapi_document(operations.all)))

        async def describe(request: Request) -> Response:
            return reply(document(), JSON)

        paths: dict[str, dict[str, Operation]] = {}
        for operation in operations.all:
            paths.setdefault(API + operation.path, {})[operation.method] = operation
        routes = [Route(path, partial(self._answer, methods), methods=methods) for path, methods in paths.items()]
        self._app = Starlette(
            routes=[*routes, Route(f"{API}/openapi.json", describe)], exception_handlers={HTTPException: self._no_route}
        )
        self._app.router.redirect_slashes = False

    def in_front_of(self, others: ASGIApp) -> ASGIApp:
        """Takes all under /api, and routes by the path as it was sent: a site's id may hold a slash or a newline."""

        async def route(scope: Scope, receive: Receive, send: Send) -> None:
            if is_api_path(scope["path"]):
                await self._app({**scope, "path": quote_from_bytes(scope["raw_path"], "/%")}, receive, send)
            else:
                await others(scope, receive, send)

        return route

    async def _answer(self, methods: dict[str, Operation], request: Request) -> Response:
        operation = methods["GET" if request.method == "HEAD" else request.method]
        try:
            issuer = self._issuer(request)
        except RuleError as error:
            return self._refuse(error, HTTPStatus.FORBIDDEN if error.code is Code.NOT_ALLOWED else None)
        try:
            parameters = _parameters(request, operation.parameters)
            if isinstance(parameters, AtTable):
                self._tickets.check_table(issuer, parameters.table, Code.MALFORMED)
            body = operation.body and decode(_decoder(operation.body), await _body(request), Code.MALFORMED)
            async with asyncio.timeout(_PATIENCE_SECONDS):
                return await operation.handler(Call(issuer, request.state.caller, parameters, body))
        except RuleError as error:
            return self._refuse(error, HTTPStatus.GONE if isinstance(error, Archived) else None)
        except Exception as error:
            if not isinstance(error, (StoreFailed, TimeoutError, ClientDisconnect)):
                logger.exception("an internal error, while answering a site")
            return self._refuse(RuleError(Code.UNAVAILABLE, "the house cannot answer just now; repeat the call"))

    def _issuer(self, request: Request) -> str:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not token.strip():
            raise RuleError(Code.TICKET_REQUIRED, "send the header `Authorization: Bearer` and a site's token")
        return self._tickets.check_site(token.strip())

    async def _no_route(self, request: Request, error: Exception) -> Response:
        assert isinstance(error, HTTPException)
        methods = (error.headers or {}).get("Allow")
        why = f"that path takes only {methods}" if methods else "there is no such call (a slash in an id is %2F)"
        response = self._refuse(
            RuleError(Code.MALFORMED, f"{why}; see {API}/openapi.json"), HTTPStatus(error.status_code)
        )
        response.headers.update(error.headers or {})
        return response

    def _refuse(self, error: RuleError, status: HTTPStatus | None = None) -> Response:
        self._metrics.refusals.labels(error.code).inc()
        return problem(error, status)


def _parameters(request: Request, kind: type[Struct]) -> Struct:
    try:
        path = {name: unquote(value, errors="strict") for name, value in request.path_params.items()}
        query = {name: value for name, value in request.query_params.items() if value}
        return msgspec.convert(query | path, kind, strict=False)
    except UnicodeError:
        raise RuleError(Code.MALFORMED, "the path is not percent-encoded UTF-8") from None
    except msgspec.ValidationError as error:
        raise RuleError(Code.MALFORMED, in_words(error)) from None


async def _body(request: Request) -> bytes:
    """Whatever its `Content-Type` says, since `curl -d` calls everything a form."""
    body = bytearray()
    async for part in request.stream():
        body += part
        if len(body) > _MAX_BODY_BYTES:
            raise RuleError(Code.TOO_LARGE, f"a body may have {_MAX_BODY_BYTES >> 10} KiB")
    return bytes(body).removeprefix(b"\xef\xbb\xbf").strip() or b"{}"
