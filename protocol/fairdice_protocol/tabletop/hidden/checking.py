"""Checks a journal: its chain, and each revealed roll against its commitment and its seed."""

from collections.abc import Iterator
from typing import NamedTuple

from ..notation.arithmetic import ROUNDINGS
from ..notation.errors import NotationError, Unsupported
from ..notation.parsing import parse
from ..notation.rolling import roll
from ..notation.stream import Stream
from .entries import FIRST_PREVIOUS, Json, commitment_to, entry_hash, roll_id
from .php_json import spelled

NOT_SUPPORTED = "not-supported"  # The one code that is no fault: the roll is neither verified nor forged.


class Problem(NamedTuple):
    entry: int  # From 1.
    code: str


class Checked:
    def __init__(self, scene: str, entries: list[Json]) -> None:
        self.scene = scene
        self.closed = False
        self.committed: dict[str, tuple[int, str]] = {}  # Each roll's entry number and commitment.
        self.revealed: dict[str, Json] = {}  # Each roll's opening.
        self._previous = FIRST_PREVIOUS
        self.problems = [Problem(n, code) for n, entry in enumerate(entries, 1) for code in self._follow(n, entry)]

    @property
    def withheld(self) -> list[str]:
        return [roll for roll in self.committed if roll not in self.revealed]

    def _follow(self, number: int, entry: Json) -> Iterator[str]:
        if entry["scene"] != self.scene:
            yield "wrong-scene"
        if entry["position"] != number:
            yield "wrong-position"
        if entry["previous"] != self._previous:
            yield "broken-chain"
        if entry["hash"] != entry_hash(entry):
            yield "bad-hash"
        self._previous = entry["hash"]
        if entry["kind"] == "revealed":
            yield from self._follow_reveal(entry)
        elif entry["kind"] == "closed":
            yield from ["closed-twice"] * self.closed
            self.closed = True
        else:
            yield from ["commit-after-close"] * self.closed
            if entry["roll"] in self.committed or entry["roll"] != roll_id(self.scene, number):
                yield "bad-roll-id"
            self.committed[entry["roll"]] = number, entry["commitment"]

    def _follow_reveal(self, entry: Json) -> Iterator[str]:
        opening, repeated = entry["opening"], entry["roll"] in self.revealed
        self.revealed[entry["roll"]] = opening
        if entry["roll"] not in self.committed:
            yield "unknown-roll"
            return
        position, commitment = self.committed[entry["roll"]]
        yield from ["revealed-twice"] * repeated
        if (opening["scene"], opening["position"]) != (self.scene, position):
            yield "misplaced-opening"
        try:
            if not (entry["commitment"] == commitment == commitment_to(opening) and _rolls_as_told(opening)):
                yield "bad-opening"
        except Unsupported:
            yield NOT_SUPPORTED
        except NotationError:
            yield "bad-opening"


def _rolls_as_told(opening: Json) -> bool:
    if opening["rounding"] not in ROUNDINGS:
        return False
    pool = parse(opening["expression"])
    if str(pool) != opening["expression"]:
        return False
    result = roll(pool, Stream.of(bytes.fromhex(opening["seed"]), opening["roll"]).draw, opening["rounding"])
    return spelled(result) == spelled(opening["result"])  # As text, because key order counts and `true` is not 1.
