"""The events that every kind of log has. An event is encoded once: those bytes are stored, sent and signed."""

from typing import Literal

from .wire import Count, Instant, Message, Signature


class Event(Message, frozen=True):
    n: Count
    at: Instant


class Halted(Event, frozen=True):
    """A deadline or the operator ends the whole table or scene. A host ends one game."""

    cause: Literal["deadline", "operator", "host"]


class Paused(Event, frozen=True):
    """The house was not serving from `since` until now, and no clock ran."""

    since: Instant


class Signed(Event, frozen=True):
    """The house's signature over the digest of the `n` events before this one."""

    signature: Signature
