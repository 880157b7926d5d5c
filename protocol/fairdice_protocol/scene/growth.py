"""Tells the events that the first release can read from those that came later."""

from .rolls import needs_wider_notation

_NEWER_TYPES = tuple(b'{"type":"%s"' % name for name in (b"renamed", b"removed", b"admitting", b"dropping"))


def is_newer(event: bytes) -> bool:
    """Of an event as the house spells it. Inside a string a quotation mark is escaped, so no text can match."""
    if event.startswith(b'{"type":"founded"'):
        return b',"title":' in event
    # A mark is an event's last field, and every field that holds a member's own keys is an object.
    return event.startswith(_NEWER_TYPES) or event[-75:-66] == b',"mark":"' or needs_wider_notation(event)
