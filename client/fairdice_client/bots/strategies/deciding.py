"""Asks a strategy for its next action, and holds it to the rules."""

import copy
import traceback

from fairdice_protocol.backgammon.ids import xgid
from fairdice_protocol.backgammon.match import Match
from fairdice_protocol.backgammon.plays import legal_plays
from fairdice_protocol.table import actions

from .base import Strategy, StrategyError


def choose_action(strategy: Strategy, match: Match, seat: int) -> actions.Action | None:
    """What the strategy would do now. None means roll. Any failure is a `StrategyError` that names the position."""
    try:
        return _choose(strategy, copy.copy(match), seat)
    except StrategyError as error:
        raise StrategyError(f"{error}, in the position {xgid(match)}") from error
    except (Exception, SystemExit) as error:  # It is someone else's code, and its failure is no verdict on the dice.
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{place.filename}, line {place.lineno}, in the position {xgid(match)}"
        raise StrategyError(f"{type(strategy).__name__} raised {error!r} at {where}") from error


def _choose(strategy: Strategy, match: Match, seat: int) -> actions.Action | None:
    if match.phase == "play":
        assert match.dice is not None
        plays = legal_plays(match.board(seat), match.dice, match.rules)
        play = strategy.choose_play(match, seat, plays.copy()) if plays else ()
        if plays and play not in plays.values():
            raise StrategyError(
                f"{type(strategy).__name__}.choose_play returned {play!r}, which is no value of `plays`"
            )
        return actions.Play(play)
    if match.phase == "double":
        return actions.Take() if strategy.take(match, seat) else actions.Drop()
    if match.phase == "resignation":
        return actions.Accept() if _resignation_is_enough(match, seat) else actions.Decline()
    return actions.Double() if match.may_double(seat) and strategy.double(match, seat) else None


def _resignation_is_enough(match: Match, seat: int) -> bool:
    """Only if playing on could not win more."""
    wins_the_match = 0 < match.rules.match_length <= match.score[seat] + match.cube * match.resignation
    return wins_the_match or match.resignation == match.highest_level() or match.board(1 - seat).borne_off > 0
