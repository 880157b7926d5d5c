"""Chooses the referee that a table's rules name."""

from ..settings import DiceRules, PluginRules, Rules
from .backgammon import Backgammon
from .base import Referee
from .dice_only import DiceOnly
from .supervised import Supervised


def referee_for(rules: Rules, *, audit: bool) -> Referee:
    if isinstance(rules, PluginRules):
        return Supervised(rules, audit=audit)
    return DiceOnly(rules) if isinstance(rules, DiceRules) else Backgammon(rules)


def game_name(rules: Rules) -> str:
    if isinstance(rules, PluginRules):
        return rules.name
    return "dice" if isinstance(rules, DiceRules) else "backgammon"
