"""Tells a client that has no rules of its own what its seat may do."""

from ..backgammon.plays import ways_on
from ..backgammon.rules import IllegalAction
from .errors import Code, RuleError
from .messages import Guidance, Guide
from .referees.backgammon import Backgammon
from .state import PLAYING, Table


def guidance(table: Table, seat: int, guide: Guide) -> Guidance:
    if guide.step != table.step:
        raise RuleError(Code.STALE, f"the table is at step {table.step}")
    if not isinstance(table.referee, Backgammon):
        raise RuleError(Code.NOT_ALLOWED, "a dice-only table has no rules to explain")
    if table.phase is not PLAYING or table.ask or seat not in table.waiting:
        raise RuleError(Code.OUT_OF_TURN, "this seat has nothing to decide now")
    match = table.referee.match
    try:
        runs = (
            ways_on(match.board(seat), match.dice, guide.moves, match.rules)
            if match.phase == "play" and match.dice
            else []
        )
    except IllegalAction as error:
        raise RuleError(Code.ILLEGAL_ACTION, str(error)) from None
    levels = range(match.resignation + 1, match.highest_level() + 1) if match.phase in ("roll", "play") else ()
    return Guidance(guide.step, guide.moves, runs, match.may_double(seat), match.may_beaver(seat), list(levels))
