"""Tells a client that has no rules of its own which plays are legal."""

from ..backgammon.plays import ways_on
from ..backgammon.rules import IllegalAction
from ..log.errors import Code, RuleError
from ..log.requests import Question
from ..log.wire import Count, Message
from .actions import Moves
from .referees.backgammon import Backgammon
from .state import Table


class Guide(Question, frozen=True):
    """For a client that lacks the rules: asks how the seat may go on, having made these moves of its play so far."""

    step: Count
    moves: Moves = ()


class Guidance(Message, frozen=True):
    """`runs` are the ways in which one checker may move next. None is left once the play is whole."""

    step: Count
    moves: Moves
    runs: list[Moves]


def guidance(table: Table, seat: int, guide: Guide) -> Guidance:
    if guide.step != table.step:
        raise RuleError(Code.STALE, f"the table is at step {table.step}")
    if not isinstance(table.referee, Backgammon):
        raise RuleError(Code.NOT_ALLOWED, "only a backgammon table has plays to explain")
    match = table.referee.match
    if match.phase != "play" or match.dice is None or seat not in table.waiting:
        raise RuleError(Code.OUT_OF_TURN, "this seat has no dice to play")
    try:
        return Guidance(guide.step, guide.moves, ways_on(match.board(seat), match.dice, guide.moves, match.rules))
    except IllegalAction as error:
        raise RuleError(Code.ILLEGAL_ACTION, str(error)) from None
