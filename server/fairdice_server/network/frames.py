"""A server's frames are not masked, so one serialisation serves every connection."""

from functools import lru_cache

from websockets.frames import Frame, Opcode


def text_frames(messages: list[bytes]) -> bytes:
    if len(messages) == 1:
        return _header(len(messages[0])) + messages[0]
    return b"".join([_header(len(message)) + message for message in messages])


@lru_cache(maxsize=1024)
def _header(length: int) -> bytes:
    """A text frame's header depends only on its length, and events come in few lengths."""
    frame = Frame(Opcode.TEXT, bytes(length)).serialize(mask=False)
    return frame[: len(frame) - length]
