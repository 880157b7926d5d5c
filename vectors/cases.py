"""One file and the one verdict that it must get."""

import copy
import json
from typing import Any, NamedTuple

from kit import Json

REMOVED = object()


class Case(NamedTuple):
    name: str
    content: bytes
    expected: Json


def spelled(document: object) -> bytes:
    return json.dumps(document, indent=1).encode() + b"\n"


def case(name: str, content: object, verdict: str, **expected: object) -> Case:
    return Case(name, content if isinstance(content, bytes) else spelled(content), {"verdict": verdict, **expected})


def invalid(name: str, content: object, code: str, **expected: object) -> Case:
    return case(name, content, "invalid", errorCode=code, **expected)


def changed(document: Json, path: str, value: object) -> Json:
    """A copy with one value replaced or `REMOVED`. The path looks like `rolls.2.dice.0`."""
    result = copy.deepcopy(document)
    *parents, last = (int(key) if key.isdigit() else key for key in path.split("."))
    node: Any = result
    for key in parents:
        node = node[key]
    if value is REMOVED:
        del node[last]
    else:
        node[last] = value
    return result
