"""Reads dice for the pages, which have no parser of their own.

The text may be a hidden roll's. So it comes in a request's body, is answered to its sender alone, and is neither kept
nor logged.
"""

import time
from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from typing import Annotated

import msgspec
from msgspec import Meta
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.wire import Struct, encode
from fairdice_protocol.tabletop.notation.arithmetic import DEFAULT_ROUNDING
from fairdice_protocol.tabletop.notation.errors import NotationError
from fairdice_protocol.tabletop.notation.faces import replayed
from fairdice_protocol.tabletop.notation.sentences import Language
from fairdice_protocol.tabletop.notation.wording import understand
from fairdice_protocol.tabletop.rounds.sheets import sheet_dice

from .replies import JSON, plain, reply

_MOST_BYTES = 8 << 10
_PRIVATE = {"Cache-Control": "no-store"}


class _Typed(Struct, frozen=True):
    """With `sheet`, only dice that a hero's or a foe's sheet can hold will do."""

    text: str
    language: Language = "en"
    sheet: bool = False


class _Thrown(Struct, frozen=True):
    expression: str
    faces: Annotated[tuple[int, ...], Meta(max_length=300)]
    rounding: str = DEFAULT_ROUNDING


def notation_routes() -> list[Route]:
    return [
        Route("/notation/understand", partial(_answer, _Typed, _understand), methods=["POST"]),
        Route("/notation/replay", partial(_answer, _Thrown, _replay), methods=["POST"]),
    ]


def _understand(typed: _Typed) -> dict[str, object]:
    try:
        dice = understand(typed.text)
        expression = sheet_dice(typed.text) if typed.sheet else dice.expression
    except NotationError as error:
        return _refusal(error, typed.language)
    in_words = {"meanings": dice.meanings(typed.language), "notes": dice.notes(typed.language)}
    return {"expression": expression, "label": dice.label, "suggestion": dice.suggestion, **in_words}


def _replay(thrown: _Thrown) -> dict[str, object]:
    try:
        return {"result": replayed(thrown.expression, thrown.faces, thrown.rounding)}
    except NotationError as error:
        return _refusal(error, "en")


def _refusal(error: NotationError, language: str) -> dict[str, object]:
    fault = {"code": error.code, "message": error.reason(language), "span": error.span}
    return {"error": fault, "suggestion": error.suggestion}


async def _answer[T](kind: type[T], work_out: Callable[[T], dict[str, object]], request: Request) -> Response:
    body = b""
    try:
        async for part in request.stream():
            if len(body := body + part) > _MOST_BYTES:
                return plain(HTTPStatus.CONTENT_TOO_LARGE, f"A request has at most {_MOST_BYTES} bytes.")
        asked = msgspec.json.decode(body, type=kind)
    except (msgspec.DecodeError, UnicodeError, ClientDisconnect) as error:
        return plain(HTTPStatus.BAD_REQUEST, f"The request cannot be read: {error}", _PRIVATE)
    caller, began = request.state.caller, time.thread_time()
    if caller.charge_work(0):
        raise RuleError(Code.RATE_LIMITED, "this address has given the house too much work")
    answer = encode(work_out(asked))
    caller.charge_work(time.thread_time() - began)
    return reply(answer, JSON, _PRIVATE)
