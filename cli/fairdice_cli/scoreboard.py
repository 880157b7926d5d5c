"""Adds up what a run of bots did."""

import time
from collections import Counter
from collections.abc import Sequence

from fairdice_client import Result
from fairdice_client.errors import Accusation
from fairdice_protocol.dice.statistics import wilson_interval
from fairdice_protocol.table.events import Closed, Ended
from fairdice_protocol.text import printable
from fairdice_protocol.verdict import Verdict

_PROBLEMS_SHOWN = 10
_DECIDED = ("played", "stated")
_FORFEITS = {"timeout": "on time", "left": "by leaving"}


class Scoreboard:
    def __init__(self, name: str, opponent: str) -> None:
        self.tables = 0
        self.rolls = 0
        self._names = printable(name), printable(opponent)
        self._games = 0
        self._verdicts: Counter[Verdict] = Counter()
        self._endings: Counter[str] = Counter()
        self._won: dict[str, Counter[bool]] = {"games": Counter(), "matches": Counter()}
        self._forfeits: dict[str, Counter[str]] = {"bot": Counter(), "opponent": Counter()}
        self._problems: list[str] = []
        self._began = time.monotonic()

    @property
    def verdict(self) -> Verdict:
        return next((one for one in (Verdict.INVALID, Verdict.INCOMPLETE) if self._verdicts[one]), Verdict.VERIFIED)

    def add(self, result: Result, seat: int) -> None:
        table = result.table
        assert table.closed is not None
        self.tables += 1
        self.rolls += result.rolls
        self._games += len(table.games)
        self._verdicts[result.verdict] += 1
        self._endings[table.closed.reason] += 1
        endings: dict[str, Sequence[Ended | Closed]] = {
            "games": [game.ended for game in table.games if game.ended],
            "matches": [table.closed],
        }
        for unit, ends in endings.items():
            self._won[unit].update(e.winner == seat for e in ends if e.reason in _DECIDED and e.winner is not None)
        if table.closed.reason in _FORFEITS:
            self._forfeits["bot" if table.closed.seat == seat else "opponent"][table.closed.reason] += 1
        if result.gap:
            self._problems.append(f"Table {table.id}: {result.gap.message}")

    def add_failure(self, error: Accusation) -> None:
        self.tables += 1
        self._verdicts[error.verdict] += 1
        self._problems.append(str(error))

    def as_json(self) -> dict[str, object]:
        verdicts = {str(one): self._verdicts[one] for one in Verdict if one is not Verdict.UNREADABLE}
        counts = {"tables": self.tables, "games": self._games, "rolls": self.rolls}
        wins = {
            unit: {"won": won[True], "of": won.total(), "interval": wilson_interval(won[True], won.total())}
            for unit, won in self._won.items()
            if won
        }
        details = {"endings": self._endings, "wins": wins, "forfeits": self._forfeits, "problems": self._problems}
        seconds = round(time.monotonic() - self._began, 3)
        return {"ok": self.verdict is Verdict.VERIFIED, **counts, **verdicts, **details, "seconds": seconds}

    def as_text(self) -> str:
        seconds = time.monotonic() - self._began
        lines = [f"Tables {self.tables:,}, games {self._games:,}, rolls {self.rolls:,}, in {seconds:.1f} s"]
        if self._endings:
            lines.append(
                "Endings: " + ", ".join(f"{reason} {count:,}" for reason, count in self._endings.most_common())
            )
        for unit, won in self._won.items():
            if won:
                low, high = wilson_interval(won[True], won.total())
                rate = f"{won[True] / won.total():.1%} (95% interval {low:.1%} to {high:.1%})"
                lines.append(
                    f"{self._names[0]} won {won[True]:,} of {won.total():,} {unit} against {self._names[1]}: {rate}"
                )
        for name, (side, forfeits) in zip(self._names, self._forfeits.items(), strict=True):
            who = f"{name} (the {side})" if self._names[0] == self._names[1] else name
            for reason, count in forfeits.items():
                tables = f"{count:,} table{'s' * (count > 1)}"
                lines.append(f"Counted apart from the win rates: {who} forfeited {tables} {_FORFEITS[reason]}")
        lines += self._problems[:_PROBLEMS_SHOWN]
        if self.verdict is Verdict.VERIFIED:
            return "\n".join([*lines, "Every roll checked."])
        return "\n".join([*lines, "Tables " + ", ".join(f"{one} {count:,}" for one, count in self._verdicts.items())])
