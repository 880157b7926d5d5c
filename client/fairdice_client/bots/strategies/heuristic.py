"""The default opponent: a weighted sum of features while the sides can still hit, and counting in a race."""

from collections.abc import Mapping
from math import erf, exp, sqrt
from operator import mul

from fairdice_protocol.backgammon.board import BAR, HOME, Board
from fairdice_protocol.backgammon.match import Match
from fairdice_protocol.backgammon.plays import Play

from .base import Strategy
from .features import features, in_contact

# Fitted to GNU Backgammon's judgement of positions from its own games. The features overlap, so a weight means
# little alone. Columns: own and opposing side for ranking plays, then the same for the log odds of winning.
_SIDE_WEIGHTS = (
    (-0.09, -0.21, 0.01, -0.03),  # chance to hit
    (0.17, -1.53, 0.09, -0.58),  # chance to hit a checker that has come far
    (1.38, -4.66, -0.03, -0.41),  # chance to hit, with a strong board
    (-0.88, -17.50, 1.70, -1.80),  # chance to hit, with the other side bearing off
    (-0.49, -0.20, 0.10, -0.21),  # blots to aim at, with a strong board
    (0.23, 0.00, -0.11, 0.10),  # checkers held on the bar
    (2.43, 0.00, 0.64, -0.72),  # checkers held on the bar, with a strong board
    (0.63, 0.00, -0.11, 0.10),  # home points
    (1.82, 0.00, 0.96, -0.61),  # strength of the board
    (0.30, 0.00, 0.15, -0.13),  # 5-point
    (0.07, 0.00, 0.09, -0.09),  # 4-point
    (0.22, 0.00, 0.13, -0.12),  # 7, 8 and 9-points
    (1.29, -0.66, 0.61, -0.31),  # best prime
    (0.83, -0.48, 0.20, -0.30),  # prime right in front of the last checker
    (0.48, -0.20, 0.04, -0.03),  # best prime, by the checkers behind it
    (-0.61, 0.00, -0.07, 0.00),  # any anchor
    (0.88, 0.00, -0.04, 0.06),  # advanced anchor
    (0.00, -0.03, 0.10, -0.02),  # back checkers
    (-0.54, 0.04, -1.74, 1.47),  # distance of the last checker
    (-0.42, 1.07, -0.06, 0.06),  # checkers buried on the 1 and 2-points
    (-0.21, 1.85, 0.00, 0.02),  # checkers stacked above three
    (0.18, 0.02, 0.00, 0.00),  # checkers in range to attack
    (0.04, -0.25, 0.12, -0.08),  # blots
    (0.01, -0.10, -0.03, 0.04),  # blots at home
    (0.33, 0.00, 0.19, -0.13),  # points held further back
    (0.03, 0.00, 0.20, -0.17),  # checkers borne off
)
_OWN_RANK, _OTHER_RANK, _OWN_ODDS, _OTHER_ODDS = zip(*_SIDE_WEIGHTS, strict=True)
_RANK = (0, 0.93, 0.46, *_OWN_RANK, *_OTHER_RANK)
_ODDS = (-0.21, 0.07, 0.28, *_OWN_ODDS, *_OTHER_ODDS)

_DOUBLE_POINT = 0.70
_TAKE_POINT = 0.22
_TAKE_POINT_IN_CONTACT = 0.27  # Some of the losses will be gammons.


class HeuristicStrategy(Strategy):
    def choose_play(self, match: Match, seat: int, plays: Mapping[Board, Play]) -> Play:
        if len(plays) == 1:
            return next(iter(plays.values()))
        if not in_contact(match.board(seat)):
            return plays[max(plays, key=_race_rank)]
        return plays[max(plays, key=_contact_rank)]

    def double(self, match: Match, seat: int) -> bool:
        return _loss_ends_match(match, seat) or winning_chance(match.board(seat)) >= _DOUBLE_POINT

    def take(self, match: Match, seat: int) -> bool:
        board = match.board(1 - seat)
        take_point = _TAKE_POINT_IN_CONTACT if in_contact(board) else _TAKE_POINT
        return _loss_ends_match(match, seat) or 1 - winning_chance(board) >= take_point


def winning_chance(board: Board) -> float:
    """An estimate for the side that is about to roll."""
    if in_contact(board):
        return 1 / (1 + exp(sum(map(mul, _ODDS, features(board.flip()), strict=False))))
    # Kleinman's formula. Being on roll is worth four pips, and the pips that are always wasted add no spread.
    mine, theirs = _effective_pips(board), _effective_pips(board.flip())
    variance = 1.83 * max(mine + theirs - 18, 4)
    return (1 + erf((theirs - mine + 4) / sqrt(2 * variance))) / 2


def _loss_ends_match(match: Match, seat: int) -> bool:
    """If so, a higher cube costs `seat` nothing."""
    return 0 < match.rules.match_length <= match.score[1 - seat] + match.cube


def _contact_rank(after: Board) -> tuple[bool, float]:
    return not after.rearmost, sum(map(mul, _RANK, features(after), strict=False))


def _race_rank(after: Board) -> tuple[int, int, int]:
    """Bears off, brings checkers home by the fewest crossings, which also saves gammons, and wastes least."""
    crossings = sum(after[point] * ((point - 1) // HOME) for point in range(HOME + 1, BAR + 1))
    return after.borne_off, -crossings, -_keith_count(after)


def _keith_count(board: Board) -> int:
    """Pips, and Tom Keith's penalties for stacks on the low points and gaps on the high ones."""
    stacks = 2 * max(board[1] - 1, 0) + max(board[2] - 1, 0) + max(board[3] - 3, 0)
    return board.pips + stacks + board[4:7].count(0)


def _effective_pips(board: Board) -> int:
    """However low the checkers stand, an ordinary roll bears off only two."""
    rolls = (sum(board.mine[1:]) + 1) // 2
    return max(_keith_count(board) + 5, 7 * rolls + 1)
