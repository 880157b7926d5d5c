"""Tags: the house's keyed mark on a log's length. A client that shows one later proves that the log had got so far."""

from hashlib import blake2s
from hmac import compare_digest
from typing import NamedTuple

import msgspec

TAG_INTERVAL_MS = 250  # Events that come faster go without a tag, and get one when the log next falls quiet.


class Reach(NamedTuple):
    """A log had `length` events, and the last was dated `at`."""

    length: int
    at: int


class _Dated(msgspec.Struct):
    at: int


_dated = msgspec.json.Decoder(_Dated).decode


def time_of(event: bytes) -> int:
    return _dated(event).at


class Tagger:
    __slots__ = ("_keyed",)

    def __init__(self, key: bytes) -> None:
        self._keyed = blake2s(key=key, digest_size=16)  # Keyed BLAKE2 is a MAC, at a third of an HMAC's cost.

    def notice(self, table_id: str, count: int, at: int) -> bytes:
        """A `tag` message, encoded."""
        reach, mac = f"{count}.{at}.", self._keyed.copy()
        mac.update((table_id + reach).encode())
        return f'{{"type":"tag","tag":"{reach}{mac.hexdigest()}"}}'.encode()

    def check(self, table_id: str, tag: str) -> Reach | None:
        """None unless the house made that tag for that log."""
        try:
            reach = Reach(*map(int, tag.split(".")[:2]))
        except ValueError, TypeError:
            return None
        shown = msgspec.json.encode({"type": "tag", "tag": tag})
        return reach if compare_digest(shown, self.notice(table_id, *reach)) else None
