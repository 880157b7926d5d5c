"""WebSocket frames in bulk, through the Sans-I/O protocol of `websockets`."""

import logging
from functools import lru_cache
from typing import cast

from websockets import Frame, Protocol, Side

from fairdice_protocol.messages import MAX_MESSAGE_BYTES

# At its debug level `websockets` logs frames, which hold tokens and contributions. This logger is in no hierarchy,
# so no configuration of an embedding program can turn that on.
SILENT = logging.Logger("fairdice_server.frames", logging.CRITICAL)

# The first byte of an unfragmented frame (RFC 6455, section 5.2).
TEXT, PING, PONG = 0x81, 0x89, 0x8A


def open_protocol() -> Protocol:
    return Protocol(Side.SERVER, max_size=MAX_MESSAGE_BYTES, logger=SILENT)


def is_one_short_frame(data: bytes) -> bool:
    """Whether it is exactly one masked frame of at most 125 bytes: two of header, four of mask, and the payload."""
    return 6 <= len(data) <= 131 and data[1] == 0x80 + len(data) - 6


def is_one_text_frame(data: bytes) -> bool:
    """Likewise for text, whose header has two more bytes if it is longer."""
    size = len(data)
    if size <= 131:
        return size >= 6 and data[0] == TEXT and data[1] == 0x80 + size - 6
    return size > 133 and data[:4] == b"\x81\xfe" + (size - 8).to_bytes(2)


class SharedParser:
    """Between whole frames a protocol has no state, so one serves every connection that sends only those."""

    def __init__(self) -> None:
        self._protocol = open_protocol()

    def texts(self, frames: list[bytes]) -> list[Frame]:
        """Each must pass `is_one_text_frame`, and then none can be refused."""
        self._protocol.receive_data(b"".join(frames))
        return cast(list[Frame], self._protocol.events_received())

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
