"""Tells the events that the first release can read from those that came later."""

import re

from .rolls import needs_wider_notation

_MARK = re.compile(rb',"mark":"[0-9a-f]{64}"}')  # It is an event's last field.
_NEWER_TYPES = tuple(b'{"type":"%s"' % name for name in (b"renamed", b"removed", b"admitting", b"dropping"))


def is_newer(event: bytes) -> bool:
    """Of an event as the house spells it. Inside a string a quotation mark is escaped, so no text can match."""
    if event.startswith(b'{"type":"founded"'):
        return b',"title":' in event
    return event.startswith(_NEWER_TYPES) or bool(_MARK.fullmatch(event[-75:])) or needs_wider_notation(event)
