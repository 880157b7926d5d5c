"""All that a game's author needs to write a referee. docs/referees.md describes it."""

from .table.referees.base import IllegalMove, Outcome, Referee
from .table.referees.installed import register
from .table.settings import PluginRules

__all__ = ["IllegalMove", "Outcome", "PluginRules", "Referee", "register"]
