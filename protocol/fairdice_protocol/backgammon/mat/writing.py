"""Writes a match as it is played, in GNU Backgammon's layout."""

from collections.abc import Sequence

from ...dice.rolls import Dice
from ..board import OFF, Board
from ..match import GameResult, level_lost
from ..plays import Play
from ..rules import BackgammonRules
from .tags import last_turn_tag, no_score_tag, tags_for

__all__ = ["MatWriter"]

_WIDTH = 33  # The longest play takes 31, and readers split the columns at two spaces.
_MAX_NAME_BYTES = 28  # GNU Backgammon keeps 31.
_UNPLAYED = "????"
_RESERVED = frozenset(':;#"[]\\,')


class MatWriter:
    """Takes actions that a `Match` has accepted, and checks none of them. Seat 0 is the left column."""

    def __init__(self, rules: BackgammonRules, names: Sequence[str]) -> None:
        self._rules = rules
        self._names = written_names(names)
        self._tags = {"Player 1": self._names[0], "Player 2": self._names[1], **tags_for(rules)}
        self._lines = ["", f" {rules.match_length} point match"]
        self._score = [0, 0]
        self._games = 0
        self._set_up()

    def _set_up(self) -> None:
        self._entries: list[tuple[int, str]] = []
        self._cube = 1
        self._boards = [Board.start(self._rules.variant)] * 2  # As each seat sees it.

    def start_game(self) -> None:
        self._games += 1
        left, right = (f"{name} : {points}" for name, points in zip(self._names, self._score, strict=True))
        self._lines += ["", f" Game {self._games}", f" {left:{_WIDTH + 2}}  {right}"]

    def roll(self, seat: int, dice: Dice) -> None:
        """Dice that `seat` must play. An opening roll that is tied, or only decides who starts, is not written."""
        self._entries.append((seat, f"{dice[0]}{dice[1]}: {_UNPLAYED}"))

    def play(self, seat: int, play: Play) -> None:
        board = self._boards[seat]
        words = [self._entries.pop()[1].split()[0]]
        for source, target in play:
            words.append(f"{source}/{target}" + "*" * (target != OFF and board.opposing(target)))
            board = board.moved(source, target)
        self._entries.append((seat, " ".join(words)))
        self._boards[seat], self._boards[1 - seat] = board, board.flip()

    def double(self, seat: int) -> None:
        self._cube *= 2
        self._entries.append((seat, f" Doubles => {self._cube}"))

    def take(self, seat: int) -> None:
        self._entries.append((seat, " Takes"))

    def drop(self, seat: int) -> None:
        self._entries.append((seat, " Drops"))

    def beaver(self, seat: int) -> None:
        self._cube *= 2
        self._entries.append((seat, f" Beavers => {self._cube}"))

    def end_game(self, result: GameResult | None) -> None:
        """Takes `Match.result`, however the game ended."""
        if self._entries and self._gnubg_would_miscount(result):
            seat, turn = self._entries.pop()
            self._tags[last_turn_tag(self._games, seat)] = turn
        if self._entries and "Beavers" in self._entries[-1][1]:
            self.take(1 - self._entries[-1][0])  # GNU Backgammon turns the cube only when the doubler takes or rolls.
        self._lines += self._rows()
        if result is None:
            self._tags[no_score_tag(self._games)] = "On"
        else:
            self._score[result.winner] += result.points
            wins = f" Wins {result.points} point" + "s" * (result.points > 1)
            if 0 < self._rules.match_length <= self._score[result.winner]:
                wins += " and the match"
            # On a row of its own after a drop in the left column, GNU Backgammon scores the game twice.
            left = self._lines.pop() if self._entries[-1:] == [(0, " Drops")] else ""
            self._lines.append(left.ljust(5 + _WIDTH * result.winner) + wins)
        self._set_up()

    def text(self) -> str:
        """The file so far. A game in progress has no last line, and so reads as unfinished."""
        tags = (f'; [{name} "{value}"]' for name, value in self._tags.items())
        return "\n".join([*tags, *self._lines, *self._rows(), "", ""])

    def _gnubg_would_miscount(self, result: GameResult | None) -> bool:
        """Once the last checker is off it ignores `Wins` and the tags: triples count, and Jacoby rules money play."""
        seat, last = self._entries[-1]
        board = self._boards[seat]
        if last.endswith(_UNPLAYED):
            return board.pips <= 24  # It makes a forced play by itself, even one that wins.
        if board.rearmost != OFF or result is None:
            return False
        jacoby = not self._rules.match_length and self._cube == 1
        return result.points != (1 if jacoby else self._cube * level_lost(board.flip()))

    def _rows(self) -> list[str]:
        rows: list[list[str]] = []
        for seat, entry in self._entries:
            if seat == 0 or not rows or rows[-1][1]:
                rows.append(["", ""])
            rows[-1][seat] = entry
        return [f"{number:3}) {left:{_WIDTH}}{right}".rstrip() for number, (left, right) in enumerate(rows, 1)]


def written_names(names: Sequence[str]) -> tuple[str, str]:
    left, right = (_safe_name(name) or f"Seat {seat}" for seat, name in enumerate(names))
    return left, f"{right} 2" if left.casefold() == right.casefold() else right


def _safe_name(name: str) -> str:
    """A name on one line, without the characters that mark scores, ratings, tags and comments."""
    kept = "".join(char if char.isprintable() and char not in _RESERVED else " " for char in name)
    return " ".join(kept.split()).encode()[:_MAX_NAME_BYTES].decode(errors="ignore").strip()
