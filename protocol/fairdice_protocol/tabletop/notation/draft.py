"""Text on its way from words to notation."""

import re
from collections.abc import Callable

from .tokens import Span

type Match = re.Match[str]


class Draft:
    """It remembers where each of its characters was typed, so that an error can be marked there."""

    def __init__(self, typed: str) -> None:
        self.typed = self.text = typed
        self._places = [(at, at + 1) for at in range(len(typed))]
        self._labels: list[Span] = []

    @property
    def label(self) -> str | None:
        labels = (" ".join(self.typed[start:end].split()).strip(" ,:") for start, end in sorted(self._labels))
        labels = (label + ")" * (label.count("(") > label.count(")")) for label in labels)  # As in `d20 Stealth (Dex)`.
        return ", ".join(dict.fromkeys(filter(None, labels))) or None

    def place_of(self, start: int, end: int) -> Span:
        places = self._places[start:end]
        return (min(places)[0], max(place[1] for place in places)) if places else (len(self.typed), len(self.typed))

    def put(self, start: int, end: int, new: str, place: Span | None = None) -> None:
        self._places[start:end] = [place or self.place_of(start, end)] * len(new)
        self.text = self.text[:start] + new + self.text[end:]

    def rewrite(self, pattern: re.Pattern[str], new: Callable[[Match], str]) -> None:
        for match in reversed(list(pattern.finditer(self.text))):
            self.put(*match.span(), new(match))

    def take_label(self, match: Match) -> None:
        """Moves the match's group `label` to the label, and blanks the whole match."""
        if match["label"]:
            self._labels.append(self.place_of(*match.span("label")))
        self.put(*match.span(), " ")
