"""A journal's entries and openings: their fields, their types and their hashes."""

import calendar
import re
from collections.abc import Callable, Mapping
from typing import Any

from . import php_json
from .php_json import UnreadableJournal

Json = dict[str, Any]
_Rule = Callable[[Any], object]

TAG = "tilttek-secret-rolls/1"
MAX_BYTES = 32 << 20
MAX_ENTRIES = 9999
FIRST_PREVIOUS = "0" * 64

_TIME = re.compile(r"(\d{4})-(0[1-9]|1[0-2])-(\d\d)T([01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{6}Z", re.ASCII)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def _matching(pattern: str) -> _Rule:
    fullmatch = re.compile(pattern).fullmatch
    return lambda value: isinstance(value, str) and fullmatch(value)


def is_text(value: object, most_bytes: int) -> bool:
    return value is None or (
        isinstance(value, str) and not _CONTROL.search(value) and 0 < len(value.encode()) <= most_bytes
    )


def is_time(value: object) -> bool:
    found = _TIME.fullmatch(value) if isinstance(value, str) else None
    if found is None:
        return False
    year, month, day = map(int, found.group(1, 2, 3))
    return 1 <= day <= calendar.monthrange(year or 400, month)[1]  # Python has no year 0, which was a leap year too.


is_scene = _matching(r"[A-Za-z0-9._:-]{1,128}")
_is_id, _is_hash = _matching("[0-9a-f]{32}"), _matching("[0-9a-f]{64}")


def _is_position(value: object) -> bool:
    return type(value) is int and value >= 1


def _is_null(value: object) -> bool:
    return value is None


def _is_opening(value: object) -> bool:
    return isinstance(value, dict) and list(value) == list(_OPENING) and _first_misfit(value, _OPENING) is None


_OPENING: dict[str, _Rule] = {
    "roll": _is_id,
    "scene": is_scene,
    "position": _is_position,
    "expression": lambda value: isinstance(value, str) and 0 < len(value.encode()) <= 4096,
    "rounding": lambda value: isinstance(value, str),
    "seed": _is_hash,
    "result": lambda value: isinstance(value, list) and value and all(type(item) in (dict, list) for item in value),
    "context": lambda value: is_text(value, 1024),
}
_CLOSING: dict[str, _Rule] = {
    "scene": is_scene,
    "position": _is_position,
    "kind": bool,
    "roll": _is_null,
    "commitment": _is_null,
    "roller": _is_null,
    "opening": _is_null,
    "at": is_time,
    "previous": _is_hash,
    "hash": _is_hash,
}
_ENTRIES: dict[str, dict[str, _Rule]] = {
    "committed": _CLOSING | {"roll": _is_id, "commitment": _is_hash, "roller": lambda value: is_text(value, 320)},
    "revealed": _CLOSING | {"roll": _is_id, "commitment": _is_hash, "opening": _is_opening},
    "closed": _CLOSING,
}
_HASHED = list(_CLOSING)[:-1]


def roll_id(scene: str, position: int) -> str:
    return php_json.digest([TAG, scene, position])[:32]


def commitment_to(opening: Json) -> str:
    return php_json.digest([TAG, *opening.values()])


def entry_hash(entry: Json) -> str:
    return php_json.digest([TAG, *map(entry.get, _HASHED)])


def read_journal(text: str) -> tuple[str, list[Json]]:
    """The scene and its entries, each with all ten fields in order. Only their types have been checked."""
    if len(text.encode(errors="surrogatepass")) > MAX_BYTES:
        raise UnreadableJournal("it is larger than 32 MiB")
    document = php_json.read(text)
    if not isinstance(document, dict) or not is_scene(document.get("scene")):
        raise UnreadableJournal("its scene is not 1 to 128 letters, digits, dots, colons, underscores or hyphens")
    entries = document.get("entries")
    if not isinstance(entries, list) or len(entries) > MAX_ENTRIES:
        raise UnreadableJournal(f"its entries are not a list of at most {MAX_ENTRIES:,}")
    for number, entry in enumerate(entries, 1):
        rules = _ENTRIES.get(str(entry.get("kind"))) if isinstance(entry, dict) else None
        if field := "kind" if rules is None else _first_misfit(entry, rules):
            hint = ", whose eight fields have a fixed order" * (field == "opening")
            raise UnreadableJournal(f"entry {number} has a wrong '{field}'{hint}")
    return document["scene"], [{field: entry.get(field) for field in _CLOSING} for entry in entries]


def _first_misfit(value: Json, rules: Mapping[str, _Rule]) -> str | None:
    return next((field for field, rule in rules.items() if not rule(value.get(field))), None)
