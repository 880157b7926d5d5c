"""A table's events as bytes, and their running digest."""

from collections.abc import Iterable
from hashlib import sha256

from .commands import Command, resulted_in
from .events import AnyEvent, decode_event

_STRIDE = 256


class Log:
    __slots__ = ("_checkpoints", "events")

    def __init__(self, events: Iterable[bytes] = ()) -> None:
        self.events = list(events)
        self._checkpoints = [sha256()]  # After each stride of events, so that no digest costs more than one stride.

    def digest(self, count: int) -> str:
        """SHA-256 of the first `count` events, each followed by a newline. Hashing waits until it is needed."""
        for start in range(min(len(self._checkpoints) - 1, count // _STRIDE) * _STRIDE, count + 1, _STRIDE):
            running = self._checkpoints[start // _STRIDE].copy()
            running.update(b"\n".join([*self.events[start : min(start + _STRIDE, count)], b""]))
            if start + _STRIDE <= count:
                self._checkpoints.append(running)
        return running.hexdigest()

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
