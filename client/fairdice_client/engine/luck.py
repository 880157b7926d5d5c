"""Luck: what a roll was worth, less the average of all the rolls that could have come.

The values are fixed before the roll, so with fair dice luck averages zero however poorly the engine judges.
Every value here is seat 0's, on the scale of the result, as `scale` defines it.
"""

from statistics import fmean

from fairdice_protocol.backgammon.match import Match
from fairdice_protocol.dice.rolls import Dice

from .base import Engine
from .judging import after_rolls, scale
from .stakes import Stakes


def roll_values(engine: Engine, match: Match) -> dict[Dice, float]:
    """For each equally likely fall of the dice that are due. An opening roll's ties are left out."""
    values = {}
    opening = match.turn is None
    for seat in (0, 1) if match.turn is None else (match.turn,):
        stakes = Stakes.of(match, seat)
        middle, unit = scale(engine, stakes)
        for (high, low), equity in after_rolls(engine, match.board(seat), stakes).items():
            value = (middle + unit * equity) * (-1 if seat else 1)
            if not opening:
                values[high, low] = values[low, high] = value
            elif high != low:
                values[(low, high) if seat else (high, low)] = value
    return values


def luck_of(dice: Dice, values: dict[Dice, float]) -> float:
    return values[dice] - fmean(values.values())
