"""The HTTP request by which some peers hand out a seat."""

import asyncio
from contextlib import closing
from typing import Any
from urllib.parse import urlsplit

import msgspec

from ...table import LoadFailed


async def post(url: str, **fields: object) -> Any:
    """HTTP/1.0, so that the answer is never chunked and no connection stays open to count as memory."""
    address, body = urlsplit(url), msgspec.json.encode(fields)
    head = f"POST {address.path} HTTP/1.0\r\nHost: {address.netloc}\r\n"
    head += f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
    reader, writer = await asyncio.open_connection(address.hostname, address.port)
    with closing(writer):
        writer.write(head.encode() + body)
        response = await reader.read()
    if response.split(maxsplit=2)[1:2] != [b"200"]:
        raise LoadFailed(f"{url} answered {response!r}")
    return msgspec.json.decode(response.partition(b"\r\n\r\n")[2])
