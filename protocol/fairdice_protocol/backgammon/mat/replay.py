"""Referees a match file from any site, with the rulebook that referees a live table."""

import copy
from contextlib import suppress
from itertools import takewhile
from operator import itemgetter
from typing import NamedTuple

from msgspec.structs import replace

from ..board import Board
from ..match import GameResult, Match
from ..notation import resolve_play
from ..plays import legal_plays
from ..rules import BackgammonRules, IllegalAction
from .errors import IllegalInMat, UnreadableMat
from .following import moved_freely
from .reading import ENDINGS, Entry, MatFile, MatGame, MatRoll, read_mat

__all__ = ["follow_mat", "replay_mat"]

# Judging an illegal play means listing every legal one, and four characters are enough to write it.
_MAX_FOLLOWED = 100


class Note(NamedTuple):
    """A place where the file's arithmetic differs from the referee's."""

    line: int
    text: str


class Step(NamedTuple):
    """A roll with its play, or a cube action, that could be followed on the board."""

    before: Match
    entry: Entry
    after: Board | None  # As the player sees it. None unless the checkers were played, and legally.


class Replay(NamedTuple):
    players: tuple[str, str]
    rules: BackgammonRules
    score: tuple[int, int]
    results: list[GameResult | None]  # None for a game that ended with no score.
    rolls: list[MatRoll]
    notes: list[Note]
    unfinished: bool  # The file stops in the middle of a game, which `results` leaves out.

    @property
    def match_length(self) -> int:
        return self.rules.match_length


def replay_mat(text: str) -> Replay:
    """Raises `UnreadableMat` or `IllegalInMat`."""
    file = read_mat(text)
    try:
        return _referee(file, keep_steps=False).checked()
    except IllegalInMat as fault:
        # Half of a legal play is an illegal one, and a cut file must not read as cheating.
        last = file.games[-1].entries[-1:]
        if last and last[0].line == fault.line and text[-1] not in "\r\n" and last[0].action not in ENDINGS:
            raise UnreadableMat(fault.line, "the file is cut off in the middle of a game") from None
        raise


def follow_mat(text: str) -> tuple[Replay, list[Step], Match]:
    """For study: the replay, its steps, and the match as the file leaves it. Raises `UnreadableMat`.

    It goes on past illegal plays where it can, and makes notes of them.
    """
    referee = _referee(read_mat(text), keep_steps=True)
    return referee.forgiven(), referee.steps, referee.match


def _referee(file: MatFile, *, keep_steps: bool) -> _Referee:
    referee = _Referee(file, file.rules, keep_steps)
    if referee.notes and file.rules.cube and not file.rules.match_length and "jacoby" not in file.tags:
        # GNU Backgammon plays money sessions under the Jacoby rule and writes no tag for it.
        with_jacoby = _Referee(file, replace(file.rules, jacoby=True), keep_steps)
        return min(referee, with_jacoby, key=lambda reading: len(reading.notes))
    return referee


class _Referee:
    def __init__(self, file: MatFile, rules: BackgammonRules, keep_steps: bool) -> None:
        self.steps: list[Step] = []
        self._keep_steps = keep_steps
        self._file = file
        self.match = Match(rules)
        self.match.score = file.games[0].score
        self._faults: list[IllegalInMat] = []
        self._illegal_actions = 0  # Counts also those that are dropped from the faults.
        self.notes: list[Note] = []
        self._previous: Entry | None = None
        self._results: list[GameResult | None] = []
        self._unreadable: UnreadableMat | None = None
        try:
            for game in file.games:
                self._results.append(self._replay_game(game))
        except UnreadableMat as error:
            if not self._faults:
                raise
            self._unreadable = error

    def checked(self) -> Replay:
        if self._faults:
            first, *later = self._faults
            raise IllegalInMat(first.line, first.reason, later)
        return self.forgiven()

    def forgiven(self) -> Replay:
        if self._unreadable:
            raise self._unreadable
        file, match = self._file, self.match
        unfinished = match.phase != "over"
        results = self._results[:-1] if unfinished else self._results
        notes = sorted([*self.notes, *(Note(fault.line, fault.reason) for fault in self._faults)], key=itemgetter(0))
        return Replay(file.players, match.rules, match.score, results, file.rolls, notes, unfinished)

    def _replay_game(self, game: MatGame) -> GameResult | None:
        match = self.match
        if game.players != self._file.players:
            raise UnreadableMat(game.line, "the players are not those of the first game")
        if match.over:
            raise UnreadableMat(game.line, "a game starts after the match was won, at {}-{}".format(*match.score))
        if game.score != match.score:
            self.notes.append(Note(game.line, "the score is {}-{}, not {}-{}".format(*match.score, *game.score)))
        match.start_game()
        self._previous = None
        actions = list(game.entries)
        endings: list[Entry] = []
        while actions and actions[-1].action in ENDINGS:
            endings.append(actions.pop())
        # Once a race is decided, some people write down only the dice.
        only_dice = set(takewhile(_is_bare_roll, reversed(actions))) if endings else set()
        earlier_faults = len(self._faults)
        for entry in actions:
            try:
                self._act(entry, last=entry is actions[-1] or entry in only_dice)
                if match.phase == "play" and entry is not actions[-1]:
                    self.notes.append(Note(entry.line, "from here the game's plays are not written, so not checked"))
                    break
            except IllegalAction as error:
                self._faults.append(self._fault(entry, error))
                self._illegal_actions += 1
                if self._illegal_actions > _MAX_FOLLOWED:
                    break
                if not self._follow_anyway(entry):
                    # The board is lost, perhaps since this game's first fault: what came after may be its echo.
                    del self._faults[earlier_faults + 1 :]
                    break
            self._previous = entry
        return self._end_game(game, {entry.action: entry for entry in endings})

    def _act(self, entry: Entry, *, last: bool) -> None:
        match, seat = self.match, entry.seat
        previous = self._previous.action if self._previous else None
        if entry.action in ENDINGS or seat is None:
            raise UnreadableMat(entry.line, f"the game goes on after {entry.text!r}")
        if previous == "drop":
            raise IllegalAction("the game ended when the double was dropped")
        if entry.action == "roll":
            return self._roll(seat, entry, last)
        before = self._snapshot()
        if entry.action == "double":
            match.double(seat)
            _check_cube(entry, match.cube * 2)
        elif previous == "beaver":
            # Other sites let the doubler answer a beaver: by taking, by dropping or with a raccoon.
            if entry.action == "beaver":
                match.raccoon()
                _check_cube(entry, match.cube)
            elif entry.action == "drop":
                match.cube //= 2
        elif entry.action == "beaver":
            match.beaver(seat)
            _check_cube(entry, match.cube)
        elif entry.action == "take":
            match.take(seat)
        elif match.phase != "double" or seat != match.actor:
            raise IllegalAction("there is no double to drop")
        if before and previous != "beaver":
            self.steps.append(Step(before, entry, None))
        return None

    def _roll(self, seat: int, entry: Entry, last: bool) -> None:
        match, dice = self.match, entry.dice
        assert dice
        before = self._snapshot()
        if match.phase == "opening":
            if dice[0] == dice[1] and not match.rules.opening_reroll:
                raise IllegalAction("an opening roll cannot be a double")
            match.set_position(seat, match.board(seat))  # The file says who won the opening roll, but not how.
        if match.phase == "roll" and seat != match.turn:
            raise IllegalAction("it is the other player's turn")
        match.roll(dice)
        if before:
            self.steps.append(Step(before, entry, None))
        if entry.marked_illegal:
            raise IllegalAction("the file itself marks it so")
        board = match.board(seat)
        if entry.play is None and legal_plays(board, dice, match.rules):
            if last:
                return  # Someone resigned or ran out of time after the roll.
            if "?" in entry.text:
                raise UnreadableMat(entry.line, "a play was not recorded, so the game cannot be followed")
        match.play(seat, resolve_play(entry.play, board, dice, match.rules) if entry.play else ())
        if before:
            self.steps[-1] = Step(before, entry, match.board(seat))

    def _snapshot(self) -> Match | None:
        return copy.copy(self.match) if self._keep_steps else None

    def _follow_anyway(self, entry: Entry) -> bool:
        """Goes on from an illegal play as the players did, if it can be made on the board at all."""
        match = self.match
        if match.phase == "play" and entry.action == "roll" and entry.seat == match.turn:
            assert match.turn is not None
            with suppress(IllegalAction):
                after = moved_freely(match.board(match.turn), entry)
                match.set_position(1 - match.turn, after.flip())
                return True
        return False

    def _end_game(self, game: MatGame, endings: dict[str, Entry]) -> GameResult | None:
        match = self.match
        win, resignation = endings.get("win"), endings.get("resign")
        result = match.result
        if result is None and self._previous and self._previous.action == "drop":
            assert self._previous.seat is not None
            result = GameResult(1 - self._previous.seat, match.cube, "drop")
        elif result is None and win and win.number:
            result = GameResult(self._winner(win, resignation), win.number, "resignation")
        elif result is None and not (win or game.no_score):
            if game is self._file.games[-1]:
                return None  # The match goes on.
            line = game.entries[-1].line if game.entries else game.line
            raise UnreadableMat(line, "the game stops with no 'Wins' line, and another follows it")
        if win and result:
            if win.seat not in (None, result.winner):
                self.notes.append(Note(win.line, f"the winner is {self._file.players[result.winner]!r}"))
            if match.phase != "over" and (points := self._corrected_points(game, win, result.winner)):
                result = result._replace(points=points)
            elif win.number != result.points:
                text = f"the file gives {win.number} for a {result.how} worth {result.points}"
                self.notes.append(Note(win.line, text))
                if match.phase != "over" and win.number:
                    result = result._replace(points=win.number)
        if match.phase != "over":
            match.end_game(*(result[:2] if result else (None, 0)))
        return result

    def _winner(self, win: Entry, resignation: Entry | None) -> int:
        loser = resignation.seat if resignation else None
        if win.seat is None:
            if loser is None:
                raise UnreadableMat(win.line, "the columns are lost, so this line does not show who won")
            return 1 - loser
        if win.seat == loser:
            name = self._file.players[win.seat]
            self.notes.append(Note(win.line, f"{name!r} both resigns and wins in the file; the win is counted"))
        return win.seat

    def _corrected_points(self, game: MatGame, win: Entry, winner: int) -> int | None:
        """In place of a figure that the game cannot be worth. For a match given up, programs write all sorts."""
        match, written = self.match, win.number or 0
        length, most = match.rules.match_length, max(3 * match.cube, match.most_at_stake())
        rest = length - match.score[winner]
        if length and written == rest:
            return None
        if written <= most and not (length and written > rest and written % match.cube):
            return None
        following = next((later for later in self._file.games if later.line > game.line), None)
        if following and following.score[winner] > match.score[winner]:
            points, source = following.score[winner] - match.score[winner], "as the next score line has it"
        elif length:
            points, source = rest, "the rest of the match"
        else:
            points, source = match.most_at_stake(), "the most that was at stake"
        text = f"the file gives {written} points with the cube at {match.cube}; counted as {points}, {source}"
        self.notes.append(Note(win.line, text))
        return points

    def _fault(self, entry: Entry, error: IllegalAction) -> IllegalInMat:
        return IllegalInMat(entry.line, f"{' '.join(entry.text.split())!r} is illegal: {error}")


def _is_bare_roll(entry: Entry) -> bool:
    return entry.action == "roll" and entry.play is None and not entry.marked_illegal


def _check_cube(entry: Entry, value: int) -> None:
    if entry.number not in (None, value):
        raise IllegalAction(f"the cube goes to {value}")
