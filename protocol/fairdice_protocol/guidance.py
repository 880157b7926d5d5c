"""Tells a client that has no rules of its own which plays are legal."""

from .backgammon.plays import ways_on
from .backgammon.rules import IllegalAction
from .log.errors import Code, RuleError
from .messages import Guidance, Guide
from .table.referees.backgammon import Backgammon
from .table.state import Table


def guidance(table: Table, seat: int, guide: Guide) -> Guidance:
    if guide.step != table.step:
        raise RuleError(Code.STALE, f"the table is at step {table.step}")
    if not isinstance(table.referee, Backgammon):
        raise RuleError(Code.NOT_ALLOWED, "a dice-only table has no rules to explain")
    match = table.referee.match
    if match.phase != "play" or match.dice is None or seat not in table.waiting:
        raise RuleError(Code.OUT_OF_TURN, "this seat has no dice to play")
    try:
        return Guidance(guide.step, guide.moves, ways_on(match.board(seat), match.dice, guide.moves, match.rules))
    except IllegalAction as error:
        raise RuleError(Code.ILLEGAL_ACTION, str(error)) from None
