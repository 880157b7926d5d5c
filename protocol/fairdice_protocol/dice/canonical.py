"""Canonical JSON: the one spelling of a value that gets hashed into a seal."""

import json
from hashlib import sha256

MAX_DEPTH = 64
MAX_BYTES = 1 << 20
MAX_INTEGER = 2**53 - 1

# Python escapes the same characters as JavaScript's JSON.stringify, in the same way.
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


class NotCanonical(ValueError):
    """The value has no canonical form."""


def canonical_json(value: object, depth: int = 0) -> bytes:
    """`depth` is how far below the root the value will lie, if it is to be part of another."""
    try:
        text = _encode(_normalised(value, depth)).encode()
    except UnicodeEncodeError:
        raise NotCanonical("a string holds a lone surrogate") from None
    if len(text) > MAX_BYTES:
        raise NotCanonical("the text is over 1 MiB")
    return text


def hash_settings(settings: object) -> bytes:
    return sha256(canonical_json(settings)).digest()


def _normalised(value: object, depth: int) -> object:
    if depth > MAX_DEPTH:
        raise NotCanonical(f"a value lies more than {MAX_DEPTH} levels deep")
    if value is None or isinstance(value, (str, bool)):
        return value
    if isinstance(value, (int, float)):
        if not abs(value) <= MAX_INTEGER or value % 1:
            raise NotCanonical("a number is not a whole number within ±(2^53 - 1)")
        return int(value)
    if isinstance(value, dict):
        return {key: _normalised(value[key], depth + 1) for key in sorted(value, key=_code_units)}
    if isinstance(value, (list, tuple)):
        return [_normalised(item, depth + 1) for item in value]
    raise NotCanonical(f"a {type(value).__name__} is not a JSON value")


def _code_units(key: object) -> bytes:
    """Keys sort as JavaScript sorts them, which puts U+10000 before U+E000."""
    if not isinstance(key, str):
        raise NotCanonical("a key is not a string")
    return key.encode("utf-16-be")
