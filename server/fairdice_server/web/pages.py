"""Serves the fixed files, compressed, with a validator so that a browser need not fetch one twice."""

import gzip
from functools import cache
from hashlib import sha256
from http import HTTPStatus

from starlette.requests import Request
from starlette.responses import Response

from ..config import Page
from .replies import USUAL_HEADERS


async def page_reply(page: Page, request: Request) -> Response:
    own_headers, body = page
    headers = {**USUAL_HEADERS, **own_headers, "Vary": "Accept-Encoding", "ETag": (etag := _etag(body))}
    if etag.removeprefix("W/") in request.headers.get("If-None-Match", ""):
        return Response(None, HTTPStatus.NOT_MODIFIED, headers)
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        return Response(_compressed(body), headers={**headers, "Content-Encoding": "gzip"})
    return Response(body, headers=headers)


@cache
def _etag(body: bytes) -> str:
    return f'W/"{sha256(body).hexdigest()[:32]}"'  # Weak, since both encodings have it.


@cache
def _compressed(body: bytes) -> bytes:
    return gzip.compress(body, 6)
