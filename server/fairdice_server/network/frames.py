"""Frames in bulk, through the frame layer of `websockets`."""

from collections.abc import Generator
from functools import lru_cache
from io import BytesIO

from websockets.exceptions import WebSocketException
from websockets.frames import Frame, Opcode


def whole_frames(chunks: list[bytes]) -> list[Frame | None]:
    """For each chunk, its frame, if it is exactly one well-formed frame from a client."""
    found: list[Frame | None] = []
    stream = BytesIO()

    def read_exact(size: int) -> Generator[None, None, bytes]:
        if len(data := stream.read(size)) < size:
            raise EOFError
        return data
        yield

    def parse_all() -> Generator[None]:
        nonlocal stream
        for chunk in chunks:
            stream = BytesIO(chunk)
            try:
                frame = yield from Frame.parse(read_exact, mask=True, max_size=len(chunk))
                found.append(None if stream.read(1) else frame)
            except EOFError, WebSocketException:
                found.append(None)

    next(parse_all(), None)  # It never has to wait, so one step runs it to the end.
    return found


def text_frames(messages: list[bytes]) -> bytes:
    """A server's frames are not masked, so one serialisation serves every connection."""
    if len(messages) == 1:
        return _header(len(messages[0])) + messages[0]
    return b"".join([_header(len(message)) + message for message in messages])


@lru_cache(maxsize=1024)
def _header(length: int) -> bytes:
    """A text frame's header depends only on its length, and events come in few lengths."""
    frame = Frame(Opcode.TEXT, bytes(length)).serialize(mask=False)
    return frame[: len(frame) - length]
