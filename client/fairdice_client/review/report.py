"""A whole match's review. As JSON, it is what `fairdice review --json` prints and what the replay viewer shows.

In a match, luck and costs are shares of the chance to win it, so 0.1 is ten percentage points. In money play they are
points.
"""

import copy
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from statistics import fmean

import msgspec
from msgspec.structs import replace

from fairdice_protocol.backgammon.mat.replay import Step, follow_mat
from fairdice_protocol.backgammon.match import Match
from fairdice_protocol.dice.rolls import Dice

from ..engine.base import NoFigures
from ..engine.loading import shared_engine
from ..engine.luck import roll_values
from ..workers import in_processes
from .steps import Decision, Opinion, judge

DEFAULT_PLIES = 2

_PR_SCALE = 500  # PR is the mean error, in 500ths of a point.


class Move(msgspec.Struct, frozen=True, rename="camel"):
    """A roll with its play, or a cube action."""

    game: int
    number: int  # From 1, in its game.
    seat: int
    dice: Dice | None
    luck: float
    chance: float | None  # Seat 0's before a roll: to win the match or, in money play, the game.
    decisions: list[Decision]


class PlayerReview(msgspec.Struct, frozen=True, rename="camel"):
    name: str
    luck: float  # Of this player's own rolls.
    cost: float  # Of this player's errors.
    pr: float | None  # None if the player had no decision to make.
    decisions: int


class Split(msgspec.Struct, frozen=True):
    """Seat 0's gain over the file, and its parts."""

    total: float
    dice: float
    play: float
    rest: float  # Resignations, forfeits, illegal plays, and the engine's own errors.


class Review(msgspec.Struct, frozen=True, rename="camel"):
    engine: str
    plies: int
    match_length: int
    score: tuple[int, int]
    players: list[PlayerReview]
    split: Split
    moves: list[Move]
    notes: list[str]

    def worst(self, seat: int, kind: str, least: float) -> list[tuple[Move, Decision]]:
        """That player's errors of at least so much equity, the largest first."""
        own = ((move, one) for move in self.moves if move.seat == seat for one in move.decisions)
        errors = ((move, one) for move, one in own if one.kind == kind and one.error >= least)
        return sorted(errors, key=lambda found: -found[1].error)


def review_match(
    mat: str,
    plies: int = DEFAULT_PLIES,
    jobs: int | None = None,
    on_progress: Callable[[int, int], object] = lambda done, total: None,
) -> Review:
    """From a .mat file's text. Raises `UnreadableMat`, or `EngineError` if there is no engine for its rules."""
    replay, steps, last = follow_mat(mat)
    engine = shared_engine()
    engine.check_rules(replay.rules)
    if not steps:
        raise NoFigures("no roll was played, so there is nothing to review")
    moves: list[Move] = []
    opinions = (judge(plies, step) for step in steps) if jobs == 1 else in_processes(partial(judge, plies), steps, jobs)
    with closing(opinions):
        for move in _moves(steps, opinions):
            moves.append(move)
            on_progress(len(moves), len(steps))
    left, right = players = [_player(name, seat, moves) for seat, name in enumerate(replay.players)]
    total, dice, play = _standing(last) - _standing(steps[0].before), left.luck - right.luck, right.cost - left.cost
    notes = [f"line {note.line}: {note.text}" for note in replay.notes]
    split = Split(total, dice, play, total - dice - play)
    return Review(engine.name, plies, replay.match_length, replay.score, players, split, moves, notes)


def _moves(steps: list[Step], opinions: Iterator[Opinion]) -> Iterator[Move]:
    numbers = Counter[int]()
    for opinion, (before, entry, _) in zip(opinions, steps, strict=True):
        game, share = before.games_played + 1, 0.5 if before.rules.match_length else 1
        numbers[game] += 1
        decisions = [replace(one, cost=one.cost * share) for one in opinion.decisions]
        assert entry.seat is not None
        yield Move(game, numbers[game], entry.seat, entry.dice, opinion.luck * share, opinion.chance, decisions)


def _player(name: str, seat: int, moves: list[Move]) -> PlayerReview:
    own = [move for move in moves if move.seat == seat]
    decisions = [decision for move in own for decision in move.decisions]
    pr = _PR_SCALE * sum(one.error for one in decisions) / len(decisions) if decisions else None
    return PlayerReview(name, sum(move.luck for move in own), sum(one.cost for one in decisions), pr, len(decisions))


def _standing(match: Match) -> float:
    """Seat 0's points ahead, or its chance to win the match, counting a game in progress as the engine sees it."""
    left, right = match.score
    if not match.rules.match_length:
        return left - right + (0 if match.phase == "over" else _outlook(match))
    if match.over:
        return left > right
    if match.phase == "over":
        match = copy.copy(match)
        match.start_game()
    return (_outlook(match) + 1) / 2


def _outlook(match: Match) -> float:
    values = roll_values(shared_engine(), match)
    return values[match.dice] if match.dice else fmean(values.values())
