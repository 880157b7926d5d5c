"""Seeded matches that use every action, and GNU Backgammon as an oracle."""

import os
import subprocess
from random import Random

from fairdice_protocol.backgammon.mat.writing import MatWriter
from fairdice_protocol.backgammon.match import Match
from fairdice_protocol.backgammon.plays import legal_plays
from tests.support.needs import program


def random_actions(match, seed, resignations=0.004):
    """Yields (method name, arguments) for the caller to apply to `match`, until it is over."""
    random = Random(seed)
    while not match.over:
        seat = match.actor
        if match.phase == "over":
            yield "start_game", ()
        elif match.phase == "double":
            yield random.choice(["take", "take", "drop", *["beaver"] * 2 * match.may_beaver(seat)]), (seat,)
        elif match.phase == "resignation":
            yield random.choice(["accept", "decline"]), (seat,)
        elif match.phase in ("roll", "play") and not match.resignation and random.random() < resignations:
            yield "resign", (seat, random.randint(1, match.highest_level()))
        elif match.phase == "play":
            plays = legal_plays(match.board(seat), match.dice, match.rules)
            yield "play", (seat, random.choice(list(plays.values())) if plays else ())
        elif match.may_double(seat) and random.random() < 0.02:
            yield "double", (seat,)
        else:
            yield "roll", ((random.randint(1, 6), random.randint(1, 6)),)


def written_match(rules, seed, names=("Ann", "Bob")):
    """The finished match, its file, and each roll that was to be played."""
    match, writer, rolls = Match(rules), MatWriter(rules, names), []
    for action, arguments in random_actions(match, seed):
        kind = match.next_kind()
        getattr(match, action)(*arguments)
        if action == "roll":
            if match.dice:
                writer.roll(match.turn, match.dice)
                rolls.append((match.turn, match.dice, kind == "opening"))
        elif action not in ("resign", "accept", "decline"):
            getattr(writer, action)(*arguments)
        if match.phase == "over":
            writer.end_game(match.result)
    return match, writer.text(), rolls


def gnubg(*commands):
    return subprocess.run(
        [program("gnubg"), "-t", "-q", "-r"],
        input="\n".join(("set display off", *commands, "")),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=os.environ | {"LC_ALL": "C.UTF-8", "LANGUAGE": "C"},
        encoding="utf-8",
        errors="replace",
        timeout=120,
    ).stdout
