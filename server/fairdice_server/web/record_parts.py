"""A record's file, made a part at a time."""

import json
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from fairdice_protocol.log.record import Record
from fairdice_protocol.log.signing import Succession

_EVENTS_AT_A_TIME = 250
_BYTES_AT_A_TIME = 128 << 10


def record_in_parts(events: list[bytes], successions: Iterable[Succession]) -> Iterator[bytes]:
    """Joined, they are the bytes of `Record.to_json`."""
    empty = replace(Record.of([], (), successions), length=len(events)).to_json()
    head, key, tail = empty.partition(b'"events": [')
    before, done = head + key, 0
    while some := events[done : done + _EVENTS_AT_A_TIME]:
        while len(some) > 1 and sum(map(len, some)) > _BYTES_AT_A_TIME:
            del some[len(some) // 2 :]
        yield before + json.dumps(Record.of(some).events, separators=(",\n", ""))[1:-1].encode()
        before, done = b",\n", done + len(some)
    yield tail
