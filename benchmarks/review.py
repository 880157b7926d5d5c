"""Holds `fairdice review` against GNU Backgammon's own analysis: `python -m benchmarks.review [--time] [FILE.mat...]`.

With no files it reads the shared real matches. Both look equally deep. With --time, it only times both on every core.
"""

import os
import re
import subprocess
import sys
from pathlib import Path
from statistics import correlation
from time import perf_counter
from typing import NamedTuple

from fairdice_client.engine.gnubg import find_gnubg
from fairdice_client.review.report import DEFAULT_PLIES, review_match
from fairdice_client.review.steps import CUBE_PLIES

MATCHES = Path(__file__).resolve().parents[2] / "shared" / "data" / "backgammon" / "matches"
CLEAR_LUCK, CLEAR_POINTS, CLEAR_PR = 0.1, 1.0, 2.0  # The margins by which GNU Backgammon must tell the players apart.


class Figures(NamedTuple):
    """The left player's, then the right's."""

    luck: list[float]
    pr: list[float]


def analysis_commands(path: Path, threads: int) -> list[str]:
    depths = {"chequerplay": DEFAULT_PLIES, "cubedecision": CUBE_PLIES}
    settings = [f"set analysis {what} evaluation plies {plies - 1}" for what, plies in depths.items()]
    settings.append(f"set threads {threads}")
    return ["set display off", *settings, f'import mat "{path}"', "analyse match", "show statistics match", ""]


def by_gnubg(path: Path, threads: int = 1) -> Figures:
    commands = "\n".join(analysis_commands(path, threads))
    said = subprocess.run([str(find_gnubg()), "-t", "-q", "-r"], input=commands, capture_output=True, text=True).stdout

    def row(label: str) -> list[tuple[str, str, str]]:
        """For each player: the figure in equity, and the same in points or per cent."""
        return re.findall(r"([-+]?[\d.]+) +\( *([-+]?[\d.]+)(%?)\)", re.findall(rf"^{label}.*", said, re.M)[-1])

    luck = [float(value) / (100 if percent else 1) for _, value, percent in row("Luck total")]
    return Figures(luck, [abs(float(rate)) / 2 for rate, _, _ in row("Error rate")])  # Its rate is in thousandths.


def time_both(path: Path) -> None:
    started = perf_counter()
    subprocess.run([sys.executable, "-m", "fairdice_cli", "review", path], capture_output=True, check=True)
    between = perf_counter()
    by_gnubg(path, os.process_cpu_count() or 1)
    print(f"{path.name}: review {between - started:.1f} s, GNU Backgammon {perf_counter() - between:.1f} s")


def compare(paths: list[Path]) -> None:
    lucks, rates = list[tuple[float, float]](), list[tuple[float, float]]()
    margins: dict[str, list[bool]] = {"luckier": [], "better": []}
    for path in paths:
        review = review_match(path.read_text(encoding="utf-8-sig", errors="replace"), jobs=1)
        if any("is illegal" in note for note in review.notes):
            print(f"{path.name}: left out, since the two programs go on differently after an illegal play")
            continue
        ours = Figures([one.luck for one in review.players], [one.pr or 0 for one in review.players])
        theirs = by_gnubg(path)
        if review.match_length:  # Points would swamp shares of a match.
            lucks += zip(ours.luck, theirs.luck, strict=True)
        rates += zip(ours.pr, theirs.pr, strict=True)
        clear = CLEAR_LUCK if review.match_length else CLEAR_POINTS, CLEAR_PR
        for agreed, (a, b), (c, d), margin in zip(margins.values(), ours, theirs, clear, strict=True):
            agreed += [(a > b) == (c > d)] * (abs(c - d) >= margin)
        pairs = ("{:+.2f} {:+.2f}".format(*pair) for pair in (ours.luck, theirs.luck, ours.pr, theirs.pr))
        print("{}: luck {} against {}, PR {} against {}".format(path.name, *pairs), f"rest {review.split.rest:+.2f}")
    for question, agreed in margins.items():
        print(f"Who was {question}: they agree in {sum(agreed)} of the {len(agreed)} files with a clear margin")
    for name, pairs_of_figures in (("luck in matches", lucks), ("error rate", rates)):
        figure = correlation(*zip(*pairs_of_figures, strict=True))
        print(f"Correlation of {name}: {figure:.3f} over {len(pairs_of_figures)} players")


if __name__ == "__main__":
    files = [Path(name) for name in sys.argv[1:] if name != "--time"] or sorted(MATCHES.glob("*.mat"))
    if "--time" in sys.argv:
        for file in files:
            time_both(file)
    else:
        compare(files)
