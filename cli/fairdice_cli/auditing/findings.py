"""Pools the dice of many files by player, and says whether any are unusual."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from fairdice_protocol.dice.statistics import TESTS_PER_SAMPLE, DieMeasure, Measure, Measures, measure, measure_die
from fairdice_protocol.verdict import Verdict

from .copies import without_copies
from .file import OTHER, ROUND, WITNESS, AuditedFile
from .games import GameDice, Sample
from .search import MATCH_FORMATS

FALSE_ALARM_RATE = 0.01  # The chance that fair dice raise any flag in a whole audit, however many players it has.

_FEWEST_ROLLS = 30
_FACE_NAMES = ("ones", "twos", "threes", "fours", "fives", "sixes")
_ADVICE = {
    ROUND: "A round is checked as part of its scene's record, or alone by `fairdice verify`.",
    WITNESS: "A witness is for `fairdice verify --witness`.",
}


class Finding(NamedTuple):
    player: str | None  # None stands for all the dice together, including those whose roller is unknown.
    proved: bool
    rolls: int
    measures: Measures  # Of the six-sided dice.
    others: tuple[DieMeasure, ...] = ()  # One for each other size of die.
    other_rolls: int = 0  # How many of the rolls were not 2d6.

    @property
    def title(self) -> str:
        if self.player is None:
            return "All proved dice" if self.proved else "All unproved dice"
        return (self.player or "(no name)") + ("" if self.proved else " (unproved)")

    @property
    def unusual(self) -> bool:
        return any(measure.p_value < FALSE_ALARM_RATE for _, measure in self.rows + self.other_rows)

    @property
    def rows(self) -> list[tuple[str, Measure]]:
        faces = zip(_FACE_NAMES, self.measures.faces, strict=True)
        return [*faces, ("doubles", self.measures.doubles), ("doubles in a row", self.measures.streak)]

    @property
    def other_rows(self) -> list[tuple[str, Measure]]:
        return [(f"throws of {one.face} on a d{one.sides}", one.measure) for one in self.others]

    @property
    def has_d6(self) -> bool:
        return any(face.seen for face in self.measures.faces)

    @property
    def sentence(self) -> str:
        if not self.unusual and self.rolls < _FEWEST_ROLLS:
            return f"Only {counted(self.rolls, 'roll')}: too few to tell much."
        if not self.unusual:
            seen, expected, _ = self.measures.doubles
            scope = " in the total" if self.player is None else ""  # One player's dice may be unusual all the same.
            if self.other_rolls:
                sizes = sorted([6] * self.has_d6 + [one.sides for one in self.others])
                return f"Nothing unusual{scope} in {self.rolls:,} rolls, of {', '.join(f'd{n}' for n in sizes)}."
            doubles = f"{counted(seen, 'double')} in {self.rolls:,} rolls"
            return f"Nothing unusual{scope}: {doubles}, against {expected:,.0f} expected."
        name, (seen, expected, p_value) = min(
            self.rows + self.other_rows, key=lambda row: (row[1].p_value, -abs(row[1].seen - row[1].expected))
        )
        odds = f"about 1 in {1 / p_value:,.0f}" if p_value > 1e-6 else "less than 1 in a million"
        return (
            f"Unusual: {seen:,} {name}, where fair dice give about {expected:,.0f}. Chance does that in {odds} audits."
        )


class Audit:
    def __init__(self, files: Iterable[AuditedFile]) -> None:
        self.files: Counter[str] = Counter()
        self.skipped: Counter[str] = Counter()
        self.problems: list[AuditedFile] = []
        games: list[GameDice] = []
        for file in files:
            if file.skipped:
                self.skipped[file.skipped] += 1
                continue
            self.files["unproved" if file.verdict is None else str(file.verdict)] += 1
            if file.verdict:
                self.problems.append(file)
            games += file.games
        games = without_copies(games)
        self.findings = _judge(games)
        self.tests = sum(TESTS_PER_SAMPLE + len(finding.others) for finding in self.findings)
        self.uncounted = sum(game.has_free_sides for game in games)

    @property
    def verdict(self) -> Verdict:
        """Of the files. Unusual dice are reported, but are no verdict: fair dice are sometimes unusual."""
        return min((file.verdict for file in self.problems if file.verdict), default=Verdict.VERIFIED)

    @property
    def summary(self) -> str:
        counts = ", ".join(f"{count:,} {verdict}" for verdict, count in self.files.most_common())
        summary = f"Files: {counts}. {self.skipping}".rstrip()
        if self.uncounted:
            summary += f" Not counted: the dice of {counted(self.uncounted, 'proof')}, whose sides are not sealed."
            summary += " Give the records instead."
        return summary

    @property
    def skipping(self) -> str:
        """Empty if no file was skipped."""
        if not self.skipped:
            return ""
        sentence = f"Skipped {counted(self.skipped.total(), 'file')}"
        if self.skipped.keys() == {OTHER}:
            return f"{sentence} that audit does not read."
        kinds = sorted(self.skipped, key=lambda kind: (kind == OTHER, kind))
        sentences = [f"{sentence}: " + ", ".join(f"{self.skipped[kind]:,} {kind}" for kind in kinds) + "."]
        if formats := [kind for kind in kinds if kind in MATCH_FORMATS.values()]:
            sentences.append(f"Audit does not read {' or '.join(formats)} files: export those matches as .mat.")
        return " ".join(sentences + [_ADVICE[kind] for kind in kinds if kind in _ADVICE])

    @property
    def method(self) -> str:
        return (
            f"Opening rolls are left out of the doubles. Each p-value is corrected for the {self.tests:,} tests made,"
            f" so fair dice raise a flag in at most {FALSE_ALARM_RATE:.0%} of audits. A p of 1 means ordinary."
        )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1)


def _judge(games: Iterable[GameDice]) -> list[Finding]:
    """The totals first, then the flagged players, then the others by how much they rolled."""
    pools: dict[tuple[str | None, bool], list[Sample]] = defaultdict(list)
    for game in games:
        if any(sample.has_dice for sample in game.samples):
            pools[None, game.proved] += game.samples
        for player, sample in zip(game.players, game.samples, strict=False):
            if sample.has_dice:
                pools[player, game.proved].append(sample)
    findings = []
    others = {pool: _other_faces(samples) for pool, samples in pools.items()}
    other_tests = sum(map(len, others.values()))
    for pool, samples in pools.items():
        faces, doubles = b"".join(one.faces for one in samples), b"".join(one.doubles for one in samples)
        measures = measure(faces, doubles, len(pools), other_tests)
        dice = tuple(measure_die(counts, TESTS_PER_SAMPLE * len(pools) + other_tests) for counts in others[pool])
        other_rolls = sum(one.other_rolls for one in samples)
        findings.append(Finding(*pool, len(doubles) + other_rolls, measures, dice, other_rolls))
    return sorted(findings, key=lambda finding: (finding.player is not None, not finding.unusual, -finding.rolls))


def _other_faces(samples: list[Sample]) -> list[list[int]]:
    """For each size of die but six, smallest first: how often each face came up."""
    counts: dict[int, list[int]] = {}
    for sample in samples:
        for (sides, face), times in sample.others:
            counts.setdefault(sides, [0] * sides)[face - 1] += times
    return sorted(counts.values(), key=len)
