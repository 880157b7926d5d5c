"""An application's own decisions, which the table orders and signs without reading them."""

import json
from typing import Any

from ..dice.canonical import NotCanonical, canonical_json
from ..log.errors import Code, RuleError

MAX_MOVE_BYTES = 4 * 1024
# Each seat has its own allowance at a table, so that a seat that is losing cannot end the table by filling its log.
ALLOWANCE_BYTES = 16 << 20
OVERHEAD_BYTES = 128  # What a move counts against the allowance, beyond its text.


def move_text(move: object) -> bytes:
    """Compare these rather than the values, for which `true` equals 1."""
    try:
        text = canonical_json(move, depth=1)
    except NotCanonical as error:
        raise RuleError(Code.MALFORMED, f"a move must be canonical JSON, but {error}") from None
    if len(text) > MAX_MOVE_BYTES:
        raise RuleError(Code.TOO_LARGE, "a move has at most 4 KiB")
    return text


def as_logged(move: object) -> Any:
    return json.loads(move_text(move))


def is_spelled_in(move: object, event: bytes) -> bool:
    """One spelling leaves no room for two readers to see different moves."""
    try:
        return event.endswith(b',"move":%b}' % move_text(move))
    except RuleError:
        return False
