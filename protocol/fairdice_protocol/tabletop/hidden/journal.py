"""Writes a journal. The caller brings each seed and each time, and keeps the openings out of sight."""

import json
from collections.abc import Iterable

from ..notation.arithmetic import DEFAULT_ROUNDING
from ..notation.parsing import parse
from ..notation.rolling import roll
from ..notation.stream import Stream
from .entries import FIRST_PREVIOUS, MAX_BYTES, Json, commitment_to, entry_hash, is_scene, is_text, is_time, roll_id
from .php_json import MAX_DEPTH, depth, spelled

MAX_ENTRIES_TO_ROLL = 4999  # So that every roll can still be revealed, and the scene closed.

_LEVELS_ABOVE_AN_OPENING = 3
_ENTRY_BYTES = 1300  # More than an entry takes beside its opening, with the longest scene and roller.


class Journal:
    """A method that refuses raises `ValueError`, and appends nothing. Times are like 2027-01-04T20:15:03.250000Z."""

    def __init__(self, scene: str) -> None:
        if not is_scene(scene):
            raise ValueError("a scene's name is 1 to 128 letters, digits, dots, colons, underscores or hyphens")
        self.scene = scene
        self._entries: list[Json] = []
        self.closed = False
        self._openings: dict[str, str] = {}  # By roll id, as text, which no caller can alter. Secret until revealed.
        self._withheld: dict[str, str] = {}  # Each roll's commitment.
        self._bytes_once_revealed = 2 * _ENTRY_BYTES

    @property
    def withheld(self) -> list[str]:
        return list(self._withheld)

    def opening(self, roll: str) -> Json:
        """A copy of a roll's opening, hidden or not."""
        opening: Json = json.loads(self._openings[roll])
        return opening

    def roll(
        self,
        expression: str,
        seed: bytes,
        at: str,
        *,
        roller: str | None = None,
        context: str | None = None,
        rounding: str = DEFAULT_ROUNDING,
    ) -> Json:
        """Appends a commitment, and gives the opening. `roller` is public; `context` is hidden with the result."""
        if self.closed or len(self._entries) >= MAX_ENTRIES_TO_ROLL:
            raise ValueError("the scene is closed" if self.closed else "the journal has no room for another roll")
        if not (is_text(roller, 320) and is_text(context, 1024)):
            raise ValueError("a roller has 1 to 320 bytes and a context 1 to 1,024, with no control characters")
        if not isinstance(seed, bytes) or len(seed) != 32:
            raise ValueError("a seed is 32 random bytes")
        _check_time(at)
        # A verifier reads the canonical form, which can be longer than what was typed.
        canonical = str(parse(expression, portable=True))
        position = len(self._entries) + 1
        identifier = roll_id(self.scene, position)
        result = roll(parse(canonical), Stream.of(seed, identifier).draw, rounding)
        opening = {"roll": identifier, "scene": self.scene, "position": position, "expression": canonical}
        opening |= {"rounding": rounding, "seed": seed.hex(), "result": result, "context": context}
        text = spelled(opening)
        size = self._bytes_once_revealed + 2 * _ENTRY_BYTES + len(text.encode())
        if depth(opening) + _LEVELS_ABOVE_AN_OPENING > MAX_DEPTH or size > MAX_BYTES:
            raise ValueError("revealing this roll would make the journal too deep or too large to read")
        self._bytes_once_revealed = size
        self._openings[identifier], self._withheld[identifier] = text, commitment_to(opening)
        self._append("committed", at, identifier, self._withheld[identifier], roller)
        return opening

    def reveal(self, rolls: Iterable[str], at: str) -> None:
        """All of them, in the order given, or none. It may follow the closing."""
        rolls = [rolls] if isinstance(rolls, str) else list(dict.fromkeys(rolls))
        _check_time(at)
        for one in rolls:
            if one not in self._withheld:
                raise ValueError(f"roll {one!r} " + ("is revealed already" if one in self._openings else "is unknown"))
        for one in rolls:
            self._append("revealed", at, one, self._withheld.pop(one), opening=self.opening(one))

    def close(self, at: str, reveal: Iterable[str] = ()) -> None:
        if self.closed:
            raise ValueError("the scene is closed already")
        self.reveal(reveal, at)
        self._append("closed", at)
        self.closed = True

    def export(self) -> str:
        return spelled({"scene": self.scene, "entries": self._entries})

    def _append(
        self,
        kind: str,
        at: str,
        roll: str | None = None,
        commitment: str | None = None,
        roller: str | None = None,
        opening: Json | None = None,
    ) -> None:
        entry: Json = {"scene": self.scene, "position": len(self._entries) + 1, "kind": kind, "roll": roll}
        entry |= {"commitment": commitment, "roller": roller, "opening": opening, "at": at}
        entry["previous"] = self._entries[-1]["hash"] if self._entries else FIRST_PREVIOUS
        self._entries.append(entry | {"hash": entry_hash(entry)})


def _check_time(at: str) -> None:
    if not is_time(at):
        raise ValueError("a time is in UTC, written like 2027-01-04T20:15:03.250000Z")
