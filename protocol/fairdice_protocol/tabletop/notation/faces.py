"""A roll's faces for people to read, with what became of each die."""

from collections.abc import Iterable

from .arithmetic import DEFAULT_ROUNDING
from .errors import Invalid
from .parsing import parse
from .results import Json, sets_in
from .rolling import roll


def replayed(expression: str, faces: Iterable[int], rounding: str = DEFAULT_ROUNDING) -> list[Json]:
    """The whole result of an open roll, whose event has only the faces, in the order drawn."""
    left = iter(faces)

    def draw(low: int, high: int) -> int:
        if (face := next(left, None)) is None or not low <= face <= high:
            raise Invalid("other_faces")
        return face

    result = roll(parse(expression), draw, rounding)
    if next(left, None) is not None:
        raise Invalid("other_faces")
    return result


def faces_text(result: list[Json]) -> str:
    """Each set in brackets, such as `[1 rerolled, 6!, 3, 2 dropped]`."""
    sets = (one for item in result for one in sets_in(item["detail"]))
    return " ".join(f"[{', '.join(map(_face, one['dice']))}]" for one in sets)


def _face(record: Json) -> str:
    rolls, value = record["rolls"], record["value"]
    text = "+".join(map(str, rolls)) + ("!" if record["exploded"] and len(rolls) == 1 else "")
    marks = {
        f"as {value}": value != sum(rolls),
        "rerolled": record["rerolled"],
        "dropped": not record["kept"] and not record["rerolled"],
        "success": record["success"],
        "failure": record["failure"],
        "critical": record["critical"] == "critical-success",
        "fumble": record["critical"] == "critical-failure",
    }
    return " ".join([text, *(mark for mark, applies in marks.items() if applies)])
