"""The public side of a journal: its chain of entries. It holds no hidden opening."""

from collections.abc import Iterable

from .entries import FIRST_PREVIOUS, Json, entry_hash, is_scene, is_text, is_time, roll_id
from .php_json import spelled

MAX_ENTRIES_TO_ROLL = 4999  # So that every roll can still be revealed, and the scene closed.


class Chain:
    """The methods that give an entry append nothing, and raise `ValueError` if it may not come next."""

    def __init__(self, scene: str) -> None:
        if not is_scene(scene):
            raise ValueError("a scene's name is 1 to 128 letters, digits, dots, colons, underscores or hyphens")
        self.scene = scene
        self.closed = False
        self.length = 0
        self._lines: list[str] = []  # As text, which no caller can alter.
        self._previous = FIRST_PREVIOUS
        self._withheld: dict[str, str] = {}  # Each roll's commitment.
        self._revealed: set[str] = set()

    @property
    def withheld(self) -> list[str]:
        return list(self._withheld)

    @property
    def withholds_any(self) -> bool:
        return bool(self._withheld)

    def commitment_entry(self, commitment: str, at: str, roller: str | None) -> Json:
        if self.closed or self.length >= MAX_ENTRIES_TO_ROLL:
            raise ValueError("the scene is closed" if self.closed else "the journal has no room for another roll")
        if not is_text(roller, 320):
            raise ValueError("a roller has 1 to 320 bytes, with no control characters")
        return self._entry("committed", at, roll_id(self.scene, self.length + 1), commitment, roller)

    def reveal_entry(self, opening: Json, at: str) -> Json:
        return self._entry("revealed", at, opening["roll"], self._withheld[opening["roll"]], opening=opening)

    def closing_entry(self, at: str) -> Json:
        if self.closed:
            raise ValueError("the scene is closed already")
        return self._entry("closed", at)

    def revealable(self, rolls: Iterable[str]) -> list[str]:
        """The rolls without repeats, if every one of them is withheld."""
        rolls = [rolls] if isinstance(rolls, str) else list(dict.fromkeys(rolls))
        for one in rolls:
            if one not in self._withheld:
                raise ValueError(f"roll {one!r} " + ("is revealed already" if one in self._revealed else "is unknown"))
        return rolls

    def append(self, entry: Json) -> None:
        if entry["kind"] == "committed":
            self._withheld[entry["roll"]] = entry["commitment"]
        elif entry["kind"] == "revealed":
            del self._withheld[entry["roll"]]
            self._revealed.add(entry["roll"])
        self.closed |= entry["kind"] == "closed"
        self.length += 1
        self._lines.append(spelled(entry))
        self._previous = entry["hash"]

    def export(self) -> str:
        return f'{{"scene":"{self.scene}","entries":[{",".join(self._lines)}]}}'

    def _entry(
        self,
        kind: str,
        at: str,
        roll: str | None = None,
        commitment: str | None = None,
        roller: str | None = None,
        opening: Json | None = None,
    ) -> Json:
        if not is_time(at):
            raise ValueError("a time is in UTC, written like 2027-01-04T20:15:03.250000Z")
        entry: Json = {"scene": self.scene, "position": self.length + 1, "kind": kind, "roll": roll}
        entry |= {"commitment": commitment, "roller": roller, "opening": opening, "at": at, "previous": self._previous}
        return entry | {"hash": entry_hash(entry)}
