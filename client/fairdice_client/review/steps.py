"""The engine's opinion of one step of a match: the roll, the play and any cube decision."""

import copy
from statistics import fmean
from typing import Literal, NamedTuple

import msgspec

from fairdice_protocol.backgammon.board import Board
from fairdice_protocol.backgammon.ids import gnubg_id, xgid
from fairdice_protocol.backgammon.mat.replay import Step
from fairdice_protocol.backgammon.match import Match
from fairdice_protocol.backgammon.notation import format_play
from fairdice_protocol.backgammon.plays import legal_plays
from fairdice_protocol.dice.rolls import Dice

from ..engine.base import Engine
from ..engine.judging import after_plays, cube_equities, rank, scale, weigh_double
from ..engine.loading import shared_engine
from ..engine.luck import luck_of, roll_values
from ..engine.stakes import Stakes

_NO_DIFFERENCE = 0.001
_CLOSE_TO_A_DOUBLE = 0.2
# At least. With fewer, the search ends before the next chance to double, and so overstates the cost of waiting.
CUBE_PLIES = 3


class Decision(msgspec.Struct, frozen=True, rename="camel"):
    """One that counts towards the error rate: forced plays and plainly early doubles do not."""

    kind: Literal["play", "cube"]
    made: str  # A play's notation, or: no double, double, take, drop, beaver.
    best: str
    error: float  # The equity given up.
    cost: float  # The same, on the scale of the result.
    xgid: str
    gnubg_id: str


class Opinion(NamedTuple):
    luck: float  # For the player, on the scale of the result.
    chance: float | None  # Seat 0's before a roll: to win the match or, in money play, the game.
    decisions: list[Decision]


def judge(plies: int, step: Step) -> Opinion:
    engine, (match, entry, after) = shared_engine(), step
    seat = entry.seat
    assert seat is not None
    if entry.dice is None:
        weigh = _double if entry.action == "double" else _answer
        return Opinion(0, None, weigh(engine, match, entry.action, plies))
    values = roll_values(engine, match)
    decisions = _double(engine, match, "no double", plies) if match.may_double(seat) else []
    if after is not None:
        rolled = copy.copy(match)
        rolled.turn, rolled.phase, rolled.dice = seat, "play", entry.dice
        decisions += _play(engine, rolled, after, plies)
    luck = luck_of(as_thrown(step), values) * (-1 if seat else 1)
    return Opinion(luck, _chance(engine, match, fmean(values.values())), decisions)


def as_thrown(step: Step) -> Dice:
    """In an opening roll the first die is seat 0's, whichever a file writes first."""
    assert step.entry.dice
    low, high = sorted(step.entry.dice)
    return (low, high) if step.entry.seat else (high, low)


def _chance(engine: Engine, match: Match, value: float) -> float:
    if match.rules.match_length:
        return (value + 1) / 2
    if match.turn is None:
        return 0.5
    [chances] = engine.cubeless([match.board(match.turn)], 1)
    return 1 - chances.win if match.turn else chances.win


def _play(engine: Engine, match: Match, after: Board, plies: int) -> list[Decision]:
    assert match.turn is not None and match.dice
    board, stakes = match.board(match.turn), Stakes.of(match, match.turn)
    plays = legal_plays(board, match.dice, match.rules)
    if len(plays) < 2:
        return []
    glance = after_plays(engine, plays, stakes, 1)
    if max(glance) - min(glance) < _NO_DIFFERENCE:
        return []
    ranked = rank(engine, plays, stakes, plies, keep=after)
    made = next(one for one in ranked if one.after == after)
    best = ranked[0] if ranked[0].equity > made.equity else made
    texts = format_play(board, plays[after]), format_play(board, plays[best.after])
    return [_decision(engine, match, "play", *texts, best.equity - made.equity)]


def _double(engine: Engine, match: Match, made: str, plies: int) -> list[Decision]:
    assert match.turn is not None
    board, stakes = match.board(match.turn), Stakes.of(match, match.turn)
    equities = weigh_double(engine, board, stakes, CUBE_PLIES - 1)
    # The shallower search leans towards doubling, so where even it would wait, waiting needs no second look.
    if made == "double" or equities.double > equities.no_double:
        equities = cube_equities(engine, board, stakes, max(plies, CUBE_PLIES))
    options = {"no double": equities.no_double, "double": equities.double}
    is_plain = equities.no_double - equities.double > _CLOSE_TO_A_DOUBLE or equities.best < -1 + _NO_DIFFERENCE
    return [] if made == "no double" and is_plain else [_choice(engine, match, made, options)]


def _answer(engine: Engine, match: Match, made: str, plies: int) -> list[Decision]:
    assert match.turn is not None
    equities = cube_equities(engine, match.board(match.turn), Stakes.of(match, match.turn), max(plies, CUBE_PLIES))
    options = {"take": -equities.take, "drop": -1}
    # Match files seldom say whether beavers were allowed, so only one that was made is judged.
    return [_choice(engine, match, made, options | ({"beaver": -2 * equities.take} if made == "beaver" else {}))]


def _choice(engine: Engine, match: Match, made: str, options: dict[str, float]) -> Decision:
    best = max(options, key=lambda option: (options[option], option == made))
    return _decision(engine, match, "cube", made, best, options[best] - options[made])


def _decision(
    engine: Engine, match: Match, kind: Literal["play", "cube"], made: str, best: str, error: float
) -> Decision:
    assert match.turn is not None
    _, unit = scale(engine, Stakes.of(match, match.turn))
    return Decision(kind, made, best, error, error * unit, xgid(match), gnubg_id(match))
