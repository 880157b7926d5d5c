"""A game master's own journal, with no house. The caller brings each seed and each time."""

import json
from collections.abc import Iterable

from ..notation.arithmetic import DEFAULT_ROUNDING
from ..notation.wording import understand
from .chain import Chain
from .entries import Json, commitment_to
from .openings import make_opening, size_with
from .php_json import spelled


class Journal(Chain):
    """A method that refuses raises `ValueError`, and appends nothing. Times are like 2027-01-04T20:15:03.250000Z."""

    def __init__(self, scene: str) -> None:
        super().__init__(scene)
        self._openings: dict[str, str] = {}  # By roll id, as text, which no caller can alter. Secret until revealed.
        self._size = 0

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
        dice = understand(expression)
        opening = make_opening(self.scene, self.length + 1, dice.expression, seed, rounding, dice.context(context))
        entry = self.commitment_entry(commitment_to(opening), at, roller)
        self._size = size_with(opening, self._size)
        self._openings[opening["roll"]] = spelled(opening)
        self.append(entry)
        return opening

    def reveal(self, rolls: Iterable[str], at: str) -> None:
        """All of them, in the order given, or none. It may follow the closing."""
        for one in self.revealable(rolls):
            self.append(self.reveal_entry(self.opening(one), at))

    def close(self, at: str, reveal: Iterable[str] = ()) -> None:
        self.closing_entry(at)  # Refuses before anything is revealed.
        self.reveal(reveal, at)
        self.append(self.closing_entry(at))
