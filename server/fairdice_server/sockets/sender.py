"""The sending side of a connection: what the layers below know as a `Peer`."""

import asyncio
from collections.abc import Callable

from fairdice_protocol.log.errors import Code
from fairdice_protocol.log.wire import Message, encode
from fairdice_protocol.messages import Error

from ..metrics import Metrics
from .frames import text_frames


class Sender:
    __slots__ = ("_close", "_metrics", "_most_unread", "gone", "notices", "transport", "writable", "write")

    def __init__(
        self,
        transport: asyncio.Transport,
        close: Callable[[], None],
        notices: frozenset[str],
        most_unread: int,
        metrics: Metrics,
    ) -> None:
        self.transport = transport
        self.write: Callable[[bytes], None] = transport.write
        self.notices = notices
        self.writable = True
        self.gone = False
        self._close = close
        self._most_unread = most_unread
        self._metrics = metrics

    def send(self, message: Message) -> None:
        if type(message) is Error:
            self._metrics.refusals.labels(message.code).inc()
        if self.gone or self.transport.is_closing():
            return
        if self.transport.get_write_buffer_size() > self._most_unread:
            self.transport.abort()
        else:
            self.send_encoded([encode(message)])

    def send_encoded(self, messages: list[bytes]) -> None:
        if not (self.gone or self.transport.is_closing()):
            self.write(text_frames(messages))

    def dismiss(self, code: Code, message: str) -> None:
        if not self.gone:
            self.send(Error(code, message))
            self._close()
