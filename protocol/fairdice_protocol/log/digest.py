"""A log's events as bytes, and their running digest."""

from bisect import bisect_right
from collections.abc import Iterable
from hashlib import sha256
from operator import itemgetter

import msgspec

from .errors import Code
from .wire import Hex32, Uuid, decode

_STRIDE = 256  # A checkpoint comes after so many events, or sooner if they are long.
_STRIDE_BYTES = 32 << 10


class Heading(msgspec.Struct, rename={"id": "tableId", "house_key": "houseKey"}):
    """What the first event of every log says."""

    type: str
    id: Uuid
    house_key: Hex32


_heading = msgspec.json.Decoder(Heading)


def heading_of(first_event: bytes) -> Heading:
    return decode(_heading, first_event, Code.MALFORMED_EVENT)


class Log:
    __slots__ = ("_checkpoints", "_sizes", "events")

    def __init__(self, events: Iterable[bytes] = ()) -> None:
        self.events = list(events)
        self._sizes = [0]  # The bytes in the first strides: none, one, two and so on.
        self._checkpoints = [(0, sha256())]  # Counts with their running hashes, so that no digest is long work.

    def size_from(self, first: int) -> int:
        """The bytes in the events from that number on. Whole strides are added up only once."""
        events, sizes = self.events, self._sizes
        while (done := (len(sizes) - 1) * _STRIDE) + _STRIDE <= len(events):
            sizes.append(sizes[-1] + sum(map(len, events[done : done + _STRIDE])))

        def before(count: int) -> int:
            return sizes[count // _STRIDE] + sum(map(len, events[count - count % _STRIDE : count]))

        return before(len(events)) - before(min(first, len(events)))

    def digest(self, count: int) -> str:
        """SHA-256 of the first `count` events, each followed by a newline. Hashing waits until it is needed."""
        done, checkpoint = self._checkpoints[bisect_right(self._checkpoints, count, key=itemgetter(0)) - 1]
        running, size = checkpoint.copy(), 0
        while events := self.events[done : min(done + _STRIDE, count)]:
            if sum(map(len, events)) > 4 * _STRIDE_BYTES:
                del events[1:]
            running.update(lines := b"\n".join([*events, b""]))
            done, size = done + len(events), size + len(lines) + len(events) * _STRIDE_BYTES // _STRIDE
            if size >= _STRIDE_BYTES and done > self._checkpoints[-1][0]:
                self._checkpoints.append((done, running.copy()))
                size = 0
        return running.hexdigest()
