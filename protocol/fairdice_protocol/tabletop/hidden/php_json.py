"""JSON as PHP reads and writes it, since the journal's hashes are of PHP's spelling."""

import json
import math
from decimal import Decimal
from hashlib import sha256
from typing import Any, NoReturn

MAX_DEPTH = 63

_MARK = "\ud800"  # No readable text holds it, so it can mark a place where the encoder's quotes must go.


class UnreadableJournal(ValueError):
    pass


class _Float:
    """Floats occur only in forgeries. Kept apart from Python's, `7.0` neither equals 7 nor loses PHP's spelling."""

    def __init__(self, text: str) -> None:
        self.value = float(text)

    def marked(self) -> str:
        if math.isinf(self.value):
            raise UnreadableJournal("a number is too large to hash")
        if "e" not in (shortest := repr(self.value)):
            return f"{_MARK}{shortest}{_MARK}"
        digits = Decimal(shortest).normalize()
        plain = 1e-4 <= abs(self.value) < 1e17
        mantissa, e, exponent = format(digits, "f" if plain else "e").partition("e")
        return f"{_MARK}{mantissa if '.' in mantissa else mantissa + '.0'}{e}{exponent}{_MARK}"


def read(text: str) -> Any:
    try:
        text.encode()  # A lone surrogate may be in the text itself, or in an escape.
        value = _decode(text)
        if "\\ud" in text or "\\uD" in text:
            json.dumps(value, ensure_ascii=False, default=str).encode()
    except RecursionError:
        raise UnreadableJournal("it is nested too deeply") from None
    except UnicodeError:
        raise UnreadableJournal("it holds a lone surrogate") from None
    except ValueError as error:
        raise UnreadableJournal(f"it is not JSON: {error}") from None
    if depth(value) > MAX_DEPTH:
        raise UnreadableJournal(f"it is nested more than {MAX_DEPTH} deep")
    return value


def spelled(value: object) -> str:
    text = _encode(value).replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")
    return text.replace(f'"{_MARK}', "").replace(f'{_MARK}"', "")


def digest(value: object) -> str:
    return sha256(spelled(value).encode()).hexdigest()


def depth(value: object) -> int:
    levels, layer = 0, [value]
    while layer := [node for node in layer if type(node) is dict or type(node) is list]:
        levels += 1
        layer = [child for node in layer for child in (node.values() if isinstance(node, dict) else node)]
    return levels


def _array(members: dict[str, object]) -> object:
    """PHP has one array type, and writes it as a list if its keys count up from 0."""
    is_list = not members or ("0" in members and list(members) == list(map(str, range(len(members)))))
    return list(members.values()) if is_list else members


def _integer(text: str) -> int | _Float:
    fits = len(text) < 19 or (len(text) < 21 and -(2**63) <= int(text) < 2**63)
    return int(text) if fits and text != "-0" else _Float(text)


def _no_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a number")


_decode = json.JSONDecoder(
    object_hook=_array, parse_float=_Float, parse_int=_integer, parse_constant=_no_constant
).decode
_encode = json.JSONEncoder(
    ensure_ascii=False, separators=(",", ":"), check_circular=False, default=_Float.marked
).encode
