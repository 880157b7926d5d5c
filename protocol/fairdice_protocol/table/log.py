"""A table's events as bytes, and their running digest."""

from collections.abc import Iterable
from hashlib import sha256

from .commands import Command, resulted_in
from .events import AnyEvent, decode_event


class Log:
    __slots__ = ("_hash", "_hashed", "events")

    def __init__(self, events: Iterable[bytes] = ()) -> None:
        self.events = list(events)
        self._hash = sha256()
        self._hashed = 0

    def digest(self, count: int) -> str:
        """SHA-256 of the first `count` events, each followed by a newline. Hashing waits until it is needed."""
        if count < self._hashed:
            return Log(self.events[:count]).digest(count)
        self._hash.update(b"\n".join([*self.events[self._hashed : count], b""]))
        self._hashed = count
        return self._hash.hexdigest()

    def result_of(self, seat: int, command: Command) -> AnyEvent | None:
        """The event that an earlier copy of this command gave, if there was one."""
        # A step is the number of the event that began it, so its answers come right after that event.
        for n in range(command.step + 1, len(self.events)):
            event = decode_event(self.events[n])
            if resulted_in(seat, command, event):
                return event
            if getattr(event, "step", 0) > command.step:
                break
        return None
