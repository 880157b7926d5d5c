"""WebSocket frames in bulk, through the Sans-I/O protocol of `websockets`."""

import logging
from collections.abc import Sequence
from functools import lru_cache
from typing import cast

from websockets import Frame, Protocol, Side

from fairdice_protocol.messages import MAX_MESSAGE_BYTES

# At its debug level `websockets` logs frames, which hold tokens and contributions. This logger is in no hierarchy,
# so no configuration of an embedding program can turn that on.
SILENT = logging.Logger("fairdice_server.frames", logging.CRITICAL)

# The first byte of an unfragmented frame (RFC 6455, section 5.2).
TEXT, PING, PONG = 0x81, 0x89, 0x8A
_TEXT_HEADS = {6 + size: bytes([TEXT, 0x80 + size]) for size in range(126)}  # Of a short masked frame, by its length.


def open_protocol() -> Protocol:
    return Protocol(Side.SERVER, max_size=MAX_MESSAGE_BYTES, logger=SILENT)


def is_one_short_frame(data: bytes) -> bool:
    """Whether it is exactly one masked frame of at most 125 bytes: two of header, four of mask, and the payload."""
    return 6 <= len(data) <= 131 and data[1] == 0x80 + len(data) - 6


def _is_one_long_text_frame(data: bytes) -> bool:
    return len(data) > 133 and data[:4] == b"\x81\xfe" + (len(data) - 8).to_bytes(2)


class SharedParser:
    """Between whole frames a protocol has no state, so one serves every connection that sends only those."""

    def __init__(self) -> None:
        self._protocol = open_protocol()

    def texts(self, chunks: list[bytes]) -> Sequence[Frame | None]:
        """For each chunk, its frame, if it is exactly one whole text message. None of those can be refused."""
        whole = [data for data in chunks if data[:2] == _TEXT_HEADS.get(len(data)) or _is_one_long_text_frame(data)]
        self._protocol.receive_data(b"".join(whole))
        frames = cast(list[Frame], self._protocol.events_received())
        if len(whole) == len(chunks):
            return frames
        found = dict(zip(whole, frames, strict=True))
        return [found.get(data) for data in chunks]

    def answer(self, control_frame: bytes) -> bytes:
        """A ping's pong, or nothing for a pong."""
        self._protocol.receive_data(control_frame)
        self._protocol.events_received()
        return b"".join(self._protocol.data_to_send())


def text_frames(messages: list[bytes]) -> bytes:
    """A server's frames are not masked, so one serialisation serves every connection."""
    if len(messages) == 1:
        return _header(len(messages[0])) + messages[0]
    return b"".join([_header(len(message)) + message for message in messages])


@lru_cache(maxsize=1)
def ping_frame() -> bytes:
    protocol = open_protocol()
    protocol.send_ping(b"")
    return b"".join(protocol.data_to_send())


@lru_cache(maxsize=1024)
def _header(length: int) -> bytes:
    """A text frame's header depends only on its length, and events come in few lengths."""
    protocol = open_protocol()
    protocol.send_text(bytes(length))
    frame = b"".join(protocol.data_to_send())
    return frame[: len(frame) - length]
