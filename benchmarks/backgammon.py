"""Times the backgammon rules, and measures the heuristic bot against the other two.

Run it as `python benchmarks/backgammon.py [--games N]`.
"""

import argparse
import json
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from math import sqrt
from pathlib import Path
from random import Random
from time import process_time

from fairdice_client.bots.strategies.base import Strategy, StrategyError
from fairdice_client.bots.strategies.gnubg import GnubgStrategy
from fairdice_client.bots.strategies.heuristic import HeuristicStrategy
from fairdice_client.bots.strategies.random import RandomStrategy
from fairdice_client.bots.strategies.selfplay import play_match
from fairdice_protocol.backgammon.board import BAR, Board
from fairdice_protocol.backgammon.match import Match
from fairdice_protocol.backgammon.plays import Play, apply_play, legal_plays
from fairdice_protocol.backgammon.rules import preset
from fairdice_protocol.dice.rolls import Dice

SHARED_POSITIONS = Path(__file__).resolve().parents[2] / "shared" / "data" / "backgammon" / "legal-moves.jsonl"
ONE_POINT = preset("backgammon", 1)
WORKERS = 8  # GNU Backgammon sleeps for most of each answer.


class Recorder(HeuristicStrategy):
    def __init__(self) -> None:
        self.positions: list[tuple[Board, Dice]] = []

    def choose_play(self, match: Match, seat: int, plays: Mapping[Board, Play]) -> Play:
        assert match.dice
        self.positions.append((match.board(seat), match.dice))
        return super().choose_play(match, seat, plays)


def shared_positions() -> list[tuple[Board, Dice]]:
    positions = []
    for row in map(json.loads, SHARED_POSITIONS.read_text().splitlines()):
        mine = {point: count for point, count in enumerate(row["board"], 1) if count > 0}
        theirs = {BAR - point: -count for point, count in enumerate(row["board"], 1) if count < 0}
        positions.append((Board.of(mine | {BAR: row["bar"][0]}, theirs | {BAR: row["bar"][1]}), tuple(row["dice"])))
    return positions


def played_positions() -> list[tuple[Board, Dice]]:
    recorder = Recorder()
    play_match(preset("backgammon", 0, games=30, cube=False), (recorder, recorder), Random(0))
    return recorder.positions


def microseconds_each(work: Callable[[], list[object]]) -> float:
    """The median of five runs."""
    times = []
    for _ in range(5):
        start = process_time()
        count = len(work())
        times.append((process_time() - start) / count * 1e6)
    return sorted(times)[2]


def time_rules() -> None:
    shared = SHARED_POSITIONS.exists()
    positions = shared_positions() if shared else played_positions()
    plays = [(board, dice, play) for board, dice in positions for play in legal_plays(board, dice, ONE_POINT).values()]
    listing = microseconds_each(lambda: [len(legal_plays(*position, ONE_POINT)) for position in positions])
    checking = microseconds_each(lambda: [apply_play(*play, ONE_POINT) for play in plays])
    print(f"legal_plays: {listing:.1f} µs over {len(positions)} {'shared' if shared else 'self-play'} positions")
    print(f"apply_play: {checking:.1f} µs over their {len(plays)} plays")


def wilson_interval(wins: int, games: int) -> tuple[float, float]:
    z = 1.96
    centre, spread = wins + z * z / 2, z * sqrt(wins * (games - wins) / games + z * z / 4)
    return (centre - spread) / (games + z * z), (centre + spread) / (games + z * z)


def measure_against(name: str, opponent: Callable[[int], Strategy], games: int) -> None:
    def wins_of(worker: int) -> int:
        with closing(opponent(worker)) as other:
            players = (HeuristicStrategy(), other)
            matches = (play_match(ONE_POINT, players, Random(seed)) for seed in range(worker, games, WORKERS))
            return sum(match.score[0] > 0 for match in matches)

    with ThreadPoolExecutor(WORKERS) as pool:
        wins = sum(pool.map(wins_of, range(WORKERS)))
    low, high = wilson_interval(wins, games)
    print(f"heuristic against {name}: {wins} of {games} one-point games, {wins / games:.1%}", end=" ")
    print(f"(95% interval {low:.1%} to {high:.1%})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000)
    games = parser.parse_args().games
    time_rules()
    measure_against("random", RandomStrategy, games)
    try:
        measure_against("gnubg at 0 plies", lambda _: GnubgStrategy(), games)
    except StrategyError as error:
        print(f"heuristic against gnubg: not measured: {error}")


if __name__ == "__main__":
    main()
