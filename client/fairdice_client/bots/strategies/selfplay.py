"""Two strategies against each other in memory. These dice are not sealed."""

from collections.abc import Callable, Sequence
from random import Random

from fairdice_protocol.backgammon.mat.writing import MatWriter
from fairdice_protocol.backgammon.match import Match
from fairdice_protocol.backgammon.rules import BackgammonRules
from fairdice_protocol.dice.rolls import Dice
from fairdice_protocol.table.actions import Action
from fairdice_protocol.table.matfile import write_action
from fairdice_protocol.table.referees.backgammon import Backgammon

from .base import Strategy
from .deciding import choose_action


def play_match(
    rules: BackgammonRules,
    strategies: Sequence[Strategy],
    dice: Random,
    *,
    decide: Callable[[Strategy, Match, int], Action | None] = choose_action,
    before_roll: Callable[[Match, Dice], object] = lambda match, dice: None,
    writer: MatWriter | None = None,
) -> Match:
    referee, writer = Backgammon(rules), writer or MatWriter(rules, ("", ""))
    match = referee.match
    while not match.over:
        match.start_game()
        writer.start_game()
        while match.phase != "over":
            seat = match.actor
            if seat is not None and (action := decide(strategies[seat], match, seat)):
                referee.act(seat, action)
                write_action(writer, seat, action)
                continue
            roll = dice.randint(1, 6), dice.randint(1, 6)
            before_roll(match, roll)
            match.roll(roll)
            if match.dice and match.turn is not None:
                writer.roll(match.turn, match.dice)
        writer.end_game(match.result)
    return match
