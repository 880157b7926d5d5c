"""Draws the faces of a set of dice, with its rerolls and explosions. The order of the draws is part of the format."""

from collections.abc import Callable

from .errors import RollFailed
from .judging import matches
from .limits import MAX_EXTRA_DICE
from .results import Json, counting, record_of
from .syntax import Dice

Draw = Callable[[int, int], int]


class Drawer:
    """One serves a whole expression, since the limits on extra dice do."""

    def __init__(self, draw: Draw) -> None:
        self._draw = draw
        self._extra = {"too_many_rerolls": 0, "too_many_explosions": 0}

    def records(self, dice: Dice, count: int, cap: int | None) -> list[Json]:
        records: list[Json] = []
        batch, origin, faces = 0, "initial", dice.faces
        while True:
            for _ in range(count):
                if batch:
                    self._count("too_many_explosions")
                self._explode(dice, faces, self._reroll(dice, faces, origin, records), cap, records)
            latest = counting(records[batch:]) if dice.modifiers.alike else []
            if len({record["value"] for record in latest}) != 1:
                return records
            for record in latest:
                record["exploded"] = True
            batch, origin = len(records), "explosion"

    def _reroll(self, dice: Dice, faces: range, origin: str, records: list[Json]) -> Json:
        """Adds the faces that are rerolled, and gives the one that stays."""
        record, reroll, unique = (
            record_of(self._face(dice, faces), origin),
            dice.modifiers.reroll,
            dice.modifiers.unique,
        )
        while reroll and matches(reroll, record["value"]):
            record = self._replaced(dice, faces, record, records)
            reroll = reroll if reroll.symbol == "r" else None
        while unique and any(shown["kept"] and shown["value"] == record["value"] for shown in records):
            record = self._replaced(dice, faces, record, records)
            unique = unique if unique.symbol == "u" else None
        return record

    def _replaced(self, dice: Dice, faces: range, record: Json, records: list[Json]) -> Json:
        self._count("too_many_rerolls")
        records.append(record | {"kept": False, "rerolled": True})
        return record_of(self._face(dice, faces), "reroll")

    def _explode(self, dice: Dice, faces: range, record: Json, cap: int | None, records: list[Json]) -> None:
        face, explosion, explosions = record["value"], dice.modifiers.explosion, 0
        records.append(record)
        while explosion and (cap is None or explosions < cap) and matches(explosion, face, faces[-1]):
            self._count("too_many_explosions")
            explosions += 1
            face = self._face(dice, faces)
            amount = face - explosion.symbol.endswith("p")
            records[-1]["exploded"] = True
            if explosion.symbol.startswith("!!"):
                records[-1]["rolls"].append(amount)
                records[-1]["value"] += amount
            else:
                records.append(record_of(amount, "explosion"))

    def _face(self, dice: Dice, faces: range) -> int:
        if dice.sides == "F.1":
            return {1: -1, 6: 1}.get(self._draw(1, 6), 0)
        return self._draw(faces.start, faces.stop - 1)

    def _count(self, code: str) -> None:
        self._extra[code] += 1
        if self._extra[code] > MAX_EXTRA_DICE:
            raise RollFailed(code, most=MAX_EXTRA_DICE)
