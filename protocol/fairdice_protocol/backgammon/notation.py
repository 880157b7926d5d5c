"""Plays as people write them: `24/18 13/11`, `bar/22*`, `6/off`, `8/5(2)`, `13/7*/5`."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..dice.rolls import Dice
from .board import BAR, OFF, Board
from .plays import Play, apply_play, dice_to_play
from .rules import BackgammonRules, IllegalAction

__all__ = ["format_play", "parse_play"]

Hop = tuple[int, int]  # One checker's (from, to), by one die or several.

_POINT = r"(?:bar|off|2[0-5]|[01]?[0-9])\*?"
_PATH = re.compile(rf"({_POINT}(?:/{_POINT})+)(?:\(([1-4])\)(\*?))?")
_NAMES = {BAR: "bar", OFF: "off"}
_NUMBERS = {"bar": BAR, "off": OFF}


class WrittenPlay(NamedTuple):
    """What a text says, before it is held against a position and a roll."""

    hops: tuple[Hop, ...]
    hits: int


def format_play(board: Board, play: Play) -> str:
    """The shortest standard form of a legal play. An empty play gives an empty text."""
    paths: list[list[int]] = []
    hit = set()
    for source, target in play:
        if target != OFF and board.opposing(target):
            hit.add(target)
        path = next((path for path in paths if path[-1] == source), None)
        if path is None:
            paths.append([source, target])
        elif source in hit:
            path.append(target)
        else:
            path[-1] = target
    words = []
    for points in sorted(set(map(tuple, paths)), reverse=True):
        stops = (_name(point) + "*" * (point in hit) for point in points[1:])
        count = paths.count(list(points))
        words.append("/".join((_name(points[0]), *stops)) + (f"({count})" if count > 1 else ""))
        hit.difference_update(points[1:])
    return " ".join(words)


def parse_play(text: str, board: Board, dice: Dice, rules: BackgammonRules) -> Play:
    """The legal play that `text` describes, with its moves in an order that `apply_play` accepts."""
    return resolve_play(read_play(text), board, dice, rules)


def read_play(text: str) -> WrittenPlay:
    hops: list[Hop] = []
    for word in text.lower().replace(",", " ").replace(" (", "(").split():
        found = _PATH.fullmatch(word)
        if not found:
            raise IllegalAction(f"cannot read {word[:20]!r}: write moves like 24/18 13/11, bar/22, 6/off or 8/5(2)")
        points = [_NUMBERS[name] if name in _NUMBERS else int(name) for name in found[1].replace("*", "").split("/")]
        hops += list(pairwise(points)) * int(found[2] or 1)
    return WrittenPlay(tuple(hops), text.count("*"))


def resolve_play(written: WrittenPlay, board: Board, dice: Dice, rules: BackgammonRules) -> Play:
    """Shares the dice among the hops. A joined hop hits on its way only if it is starred or has no other way."""
    for source, target in written.hops:
        if target >= source:
            raise IllegalAction(f"{_write([(source, target)])} does not move towards the 1-point")
    readings: dict[Board, Play] = {}
    refusal = None
    for moves in _routes(written.hops, dice_to_play(dice)):
        play = tuple(sorted(moves, reverse=True))  # If any order is legal, then so is the one from the rear forwards.
        try:
            readings.setdefault(apply_play(board, dice, play, rules), play)
        except IllegalAction as error:
            refusal = refusal or error
    if not readings:
        raise refusal or IllegalAction(f"{_write(written.hops[:5])} does not fit a roll of {dice[0]}-{dice[1]}")
    misfits = {after: abs(after.theirs[BAR] - board.theirs[BAR] - written.hits) for after in readings}
    plays = [play for after, play in readings.items() if misfits[after] == min(misfits.values())]
    if len(plays) > 1:
        raise IllegalAction("say where the checker stops: " + " or ".join(format_play(board, play) for play in plays))
    return plays[0]


def _routes(hops: Sequence[Hop], dice: tuple[int, ...]) -> Iterator[Play]:
    """Every way to cut the hops into moves of one die each, whatever stands on the board."""
    if not hops:
        yield ()
    elif len(hops) <= len(dice):
        (source, target), *later = hops
        for die in dict.fromkeys(dice):
            stop = max(source - die, OFF)
            if stop >= target:
                spent = dice.index(die)
                left = later if stop == target else [(stop, target), *later]
                for moves in _routes(left, dice[:spent] + dice[spent + 1 :]):
                    yield ((source, stop), *moves)


def _write(hops: Sequence[Hop]) -> str:
    return " ".join(f"{_name(source)}/{_name(target)}" for source, target in hops)


def _name(point: int) -> str:
    return _NAMES.get(point) or str(point)
