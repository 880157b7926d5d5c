"""Reads a roll's result, which is JSON in tilttek's format."""

from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]


def totals_of(result: list[Json]) -> list[int]:
    """One for each instruction, but several for `repeat`, and none for one whose dice were merged into another."""
    return [total for item in result if item["merged_into"] is None for total in listed(item["output"])]


def listed(output: int | list[int]) -> list[int]:
    return output if isinstance(output, list) else [output]


def sets_in(node: Json) -> Iterator[Json]:
    """Every set of dice under a node, in the order in which they were rolled or judged."""
    parts = node.get("parts") or []
    operands = (node.get(name) for name in ("count", "left", "right", "operand"))
    for child in (*operands, *node.get("arguments", ()), *(parts.values() if isinstance(parts, dict) else parts)):
        yield from sets_in(child) if child else ()
    if node["type"] == "dice":
        yield node


def counting(records: list[Json]) -> list[Json]:
    """Neither dropped nor rerolled."""
    return [record for record in records if record["kept"]]


def record_of(face: int, origin: str = "initial") -> Json:
    return {
        "value": face, "face": None, "origin": origin, "kept": True, "rerolled": False, "exploded": False,
        "success": None, "failure": False, "critical": None, "look": None, "rolls": [face],
    }  # fmt: skip
