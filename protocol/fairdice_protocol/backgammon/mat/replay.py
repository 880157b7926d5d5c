"""Referees a match file from any site, with the rulebook that referees a live table."""

from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from ..board import BAR, OFF, Board
from ..match import GameResult, Match
from ..notation import WrittenPlay, resolve_play
from ..plays import legal_plays
from ..rules import BackgammonRules, IllegalAction
from .errors import IllegalInMat, UnreadableMat
from .reading import Entry, MatFile, MatGame, MatRoll, read_mat

_ENDINGS = ("resign", "win")
# Judging an illegal play means listing every legal one, and four characters are enough to write it.
_MAX_FOLLOWED = 100


class Note(NamedTuple):
    """A place where the file's arithmetic differs from the referee's."""

    line: int
    text: str


class Replay(NamedTuple):
    players: tuple[str, str]
    rules: BackgammonRules
    score: tuple[int, int]
    results: list[GameResult | None]  # None for a game that ended with no score.
    rolls: list[MatRoll]
    notes: list[Note]

    @property
    def match_length(self) -> int:
        return self.rules.match_length


def replay_mat(text: str) -> Replay:
    """Raises `UnreadableMat` or `IllegalInMat`."""
    file = read_mat(text)
    try:
        replay = _Referee(file, file.rules).replay()
    except IllegalInMat as fault:
        # Half of a legal play is an illegal one, and a cut file must not read as cheating.
        last = file.games[-1].entries[-1:]
        if last and last[0].line == fault.line and last[0].action == "roll" and not text.endswith(("\n", "\r")):
            raise UnreadableMat(fault.line, "the file is cut off in the middle of a game") from None
        raise
    if replay.notes and file.rules.cube and not file.rules.match_length and "jacoby" not in file.tags:
        # GNU Backgammon plays money sessions under the Jacoby rule and writes no tag for it.
        with_jacoby = _Referee(file, replace(file.rules, jacoby=True)).replay()
        return min(replay, with_jacoby, key=lambda reading: len(reading.notes))
    return replay


class _Referee:
    def __init__(self, file: MatFile, rules: BackgammonRules) -> None:
        self._file = file
        self._match = Match(rules)
        self._match.score = file.games[0].score
        self._faults: list[IllegalInMat] = []
        self._illegal_actions = 0  # Counts also those that are dropped from the faults.
        self._notes: list[Note] = []
        self._previous: Entry | None = None

    def replay(self) -> Replay:
        results = []
        try:
            for game in self._file.games:
                results.append(self._replay_game(game))
        except UnreadableMat:
            if not self._faults:
                raise
        if self._faults:
            first, *later = self._faults
            raise IllegalInMat(first.line, first.reason, later)
        return Replay(self._file.players, self._match.rules, self._match.score, results, self._file.rolls, self._notes)

    def _replay_game(self, game: MatGame) -> GameResult | None:
        match = self._match
        if game.players != self._file.players:
            raise UnreadableMat(game.line, "the players are not those of the first game")
        if match.over:
            raise UnreadableMat(game.line, "a game starts after the match was won, at {}-{}".format(*match.score))
        if game.score != match.score:
            self._notes.append(Note(game.line, "the score is {}-{}, not {}-{}".format(*match.score, *game.score)))
        match.start_game()
        self._previous = None
        actions = list(game.entries)
        endings: list[Entry] = []
        while actions and actions[-1].action in _ENDINGS:
            endings.append(actions.pop())
        earlier_faults = len(self._faults)
        for entry in actions:
            try:
                self._act(entry, last=entry is actions[-1])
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
        match, seat = self._match, entry.seat
        previous = self._previous.action if self._previous else None
        if entry.action in _ENDINGS or seat is None:
            raise UnreadableMat(entry.line, f"the game goes on after {entry.text!r}")
        if previous == "drop":
            raise IllegalAction("the game ended when the double was dropped")
        if entry.action == "roll":
            self._roll(seat, entry, last)
        elif entry.action == "double":
            match.double(seat)
            _check_cube(entry, match.cube * 2)
        elif previous == "beaver":
            # Other sites let the doubler answer a beaver: by taking, by dropping or with a raccoon.
            if entry.action == "beaver":
                if match.cube * 2 > match.rules.cube_limit:
                    raise IllegalAction(f"the cube may not go above {match.rules.cube_limit}")
                match.cube *= 2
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

    def _roll(self, seat: int, entry: Entry, last: bool) -> None:
        match, dice = self._match, entry.dice
        assert dice
        if match.phase == "opening":
            if dice[0] == dice[1] and not match.rules.opening_reroll:
                raise IllegalAction("an opening roll cannot be a double")
            match.set_position(seat, match.board(seat))  # The file says who won the opening roll, but not how.
        if match.phase == "roll" and seat != match.turn:
            raise IllegalAction("it is the other player's turn")
        match.roll(dice)
        board = match.board(seat)
        if entry.play is None and legal_plays(board, dice, match.rules):
            if last:
                return  # Someone resigned or ran out of time after the roll.
            if "?" in entry.text:
                raise UnreadableMat(entry.line, "a play was not recorded, so the game cannot be followed")
        match.play(seat, resolve_play(entry.play, board, dice, match.rules) if entry.play else ())

    def _follow_anyway(self, entry: Entry) -> bool:
        """Goes on from an illegal play as the players did, if it can be made on the board at all."""
        match = self._match
        if match.phase == "play" and entry.action == "roll" and entry.seat == match.turn:
            assert match.turn is not None
            with suppress(IllegalAction):
                after = _moved_freely(match.board(match.turn), entry.play or WrittenPlay((), 0))
                match.set_position(1 - match.turn, after.flip())
                return True
        return False

    def _end_game(self, game: MatGame, endings: dict[str, Entry]) -> GameResult | None:
        match = self._match
        win, resignation = endings.get("win"), endings.get("resign")
        result = match.result
        if result is None:
            if self._previous and self._previous.action == "drop":
                assert self._previous.seat is not None
                result = GameResult(1 - self._previous.seat, match.cube, "drop")
            elif win and win.number:
                winner = 1 - resignation.seat if resignation and resignation.seat is not None else win.seat
                if winner is None:
                    raise UnreadableMat(win.line, "the columns are lost, so this line does not show who won")
                result = GameResult(winner, win.number, "resignation")
            elif not (win or game.no_score):
                line = game.entries[-1].line if game.entries else game.line
                raise UnreadableMat(line, "the game stops with no 'Wins' line: the file is cut or unfinished")
        if win and result:
            self._compare(win, result)
        if match.phase != "over":
            if result and win and win.number:
                result = result._replace(points=win.number)
            match.end_game(*(result[:2] if result else (None, 0)))
        return result

    def _compare(self, win: Entry, result: GameResult) -> None:
        if win.seat not in (None, result.winner):
            self._notes.append(Note(win.line, f"the winner is {self._file.players[result.winner]!r}"))
        if win.number != result.points:
            self._notes.append(Note(win.line, f"the file gives {win.number} for a {result.how} worth {result.points}"))

    def _fault(self, entry: Entry, error: IllegalAction) -> IllegalInMat:
        return IllegalInMat(entry.line, f"{' '.join(entry.text.split())!r} is illegal: {error}")


def _check_cube(entry: Entry, value: int) -> None:
    if entry.number not in (None, value):
        raise IllegalAction(f"the cube goes to {value}")


def _moved_freely(board: Board, play: WrittenPlay) -> Board:
    for source, target in sorted(play.hops, reverse=True):
        if source == OFF or target == BAR or not board[source] or (target != OFF and board.opposing(target) > 1):
            raise IllegalAction("the checkers cannot stand like that")
        board = board.moved(source, target)
    return board
