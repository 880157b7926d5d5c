"""Pools the dice of many files by player, and says whether any are unusual."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from fairdice_protocol.dice.statistics import TESTS_PER_SAMPLE, Measure, Measures, measure
from fairdice_protocol.verdict import Verdict

from .examination import Examined, GameDice, Sample

FALSE_ALARM_RATE = 0.01  # The chance that fair dice raise any flag in a whole audit, however many players it has.

_FEWEST_ROLLS = 30
_FACE_NAMES = ("ones", "twos", "threes", "fours", "fives", "sixes")


class Finding(NamedTuple):
    player: str | None  # None stands for all the dice together, including those whose roller is unknown.
    proved: bool
    rolls: int
    measures: Measures

    @property
    def title(self) -> str:
        return (self.player or "All dice") + ("" if self.proved else " (unproved)")

    @property
    def unusual(self) -> bool:
        return self.measures.p_value < FALSE_ALARM_RATE

    @property
    def rows(self) -> list[tuple[str, Measure]]:
        faces = zip(_FACE_NAMES, self.measures.faces, strict=True)
        return [*faces, ("doubles", self.measures.doubles), ("doubles in a row", self.measures.streak)]

    @property
    def sentence(self) -> str:
        if not self.unusual and self.rolls < _FEWEST_ROLLS:
            return f"Only {self.rolls} rolls: too few to tell much."
        if not self.unusual:
            seen, expected, _ = self.measures.doubles
            return f"Nothing unusual: {seen:,} doubles in {self.rolls:,} rolls, against {expected:,.0f} expected."
        name, (seen, expected, p_value) = min(
            self.rows, key=lambda row: (row[1].p_value, -abs(row[1].seen - row[1].expected))
        )
        odds = f"about 1 in {1 / p_value:,.0f}" if p_value > 1e-6 else "less than 1 in a million"
        return (
            f"Unusual: {seen:,} {name}, where fair dice give about {expected:,.0f}. Chance does that in {odds} audits."
        )


class Audit:
    def __init__(self, files: Iterable[Examined]) -> None:
        self.files: Counter[str] = Counter()
        self.problems: list[Examined] = []
        games: dict[bytes, GameDice] = {}
        for file in files:
            self.files["unproved" if file.verdict is None else str(file.verdict)] += 1
            if file.verdict:
                self.problems.append(file)
            for game in file.games:
                if game.key not in games or game.rank > games[game.key].rank:
                    games[game.key] = game
        self.findings = _judge(games.values())
        self.tests = TESTS_PER_SAMPLE * len(self.findings)

    @property
    def verdict(self) -> Verdict:
        """Of the files. Unusual dice are reported, but are no verdict: fair dice are sometimes unusual."""
        return min((file.verdict for file in self.problems if file.verdict), default=Verdict.VERIFIED)

    @property
    def summary(self) -> str:
        counts = ", ".join(f"{count:,} {verdict}" for verdict, count in self.files.most_common())
        return f"Files: {counts}."

    @property
    def method(self) -> str:
        return (
            f"Opening rolls are left out of the doubles. Each p-value is corrected for the {self.tests:,} tests made,"
            f" so fair dice raise a flag in at most {FALSE_ALARM_RATE:.0%} of audits. A p of 1 means ordinary."
        )


def _judge(games: Iterable[GameDice]) -> list[Finding]:
    """The totals first, then the flagged players, then the others by how much they rolled."""
    pools: dict[tuple[str | None, bool], list[Sample]] = defaultdict(list)
    for game in games:
        pools[None, game.proved] += game.samples
        for player, sample in zip(game.players, game.samples, strict=False):
            if sample.faces:
                pools[player, game.proved].append(sample)
    findings = []
    for (name, proved), samples in pools.items():
        faces, doubles = (b"".join(parts) for parts in zip(*samples, strict=True))
        findings.append(Finding(name, proved, len(doubles), measure(faces, doubles, len(pools))))
    return sorted(findings, key=lambda finding: (finding.player is not None, not finding.unusual, -finding.rolls))
