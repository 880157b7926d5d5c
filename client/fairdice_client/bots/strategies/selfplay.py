"""Two strategies against each other in memory, to compare them quickly. These dice are not sealed."""

from collections.abc import Sequence
from random import Random

from fairdice_protocol.backgammon.match import Match
from fairdice_protocol.backgammon.plays import legal_plays
from fairdice_protocol.backgammon.rules import BackgammonRules

from .base import Strategy


def play_match(rules: BackgammonRules, strategies: Sequence[Strategy], dice: Random) -> Match:
    match = Match(rules)
    while not match.over:
        seat = match.actor
        if match.phase == "over":
            match.start_game()
        elif seat is not None and match.dice:
            plays = legal_plays(match.board(seat), match.dice, rules)
            match.play(seat, strategies[seat].choose_play(match, seat, plays) if plays else ())
        elif seat is not None and match.phase == "double":
            (match.take if strategies[seat].take(match, seat) else match.drop)(seat)
        elif seat is not None and match.may_double(seat) and strategies[seat].double(match, seat):
            match.double(seat)
        else:
            match.roll((dice.randint(1, 6), dice.randint(1, 6)))
    return match
