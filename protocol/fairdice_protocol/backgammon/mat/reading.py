"""From the text of a match file to its games and their entries. Nothing here asks whether an entry is legal."""

import io
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ...dice.rolls import Dice
from ..board import BAR, Board
from ..notation import WrittenPlay, read_play
from ..rules import MAX_GAMES, MAX_MATCH_LENGTH, BackgammonRules, IllegalAction
from .errors import NotAMat, UnreadableMat
from .tags import Tag, last_turn_tag, no_score_tag, rules_from

__all__ = ["read_mat"]

Action = Literal["roll", "double", "take", "drop", "beaver", "resign", "win"]

ENDINGS = ("resign", "win")

_MAX_LINE = 400  # Keeps the patterns below quick on any text.
_MAX_LINES = 1_000_000  # Bounds the memory that any text takes.
_RIGHT_COLUMN = 16  # Every layout starts its left column well before this, and its right one well after.

_TAG = re.compile(r';\s*\[([^"]*)"(.*)"\s*\]')
_LENGTH = re.compile(r"([0-9]+)\s+points?\s+match|unlimited\s+game", re.I)
_GAME = re.compile(r"game\s+([0-9]+)", re.I)
_SCORES = re.compile(r"(.*?):\s*([0-9]+)\s+(.*):\s*([0-9]+)")
_RATING = re.compile(r"(?<=\S)\s?,\s?[0-9][0-9./]*$")
_ROW = re.compile(r"\s*(?:([0-9]+)\))?")
# Backgammon Galaxy writes a resignation's row on the end of the row before, under the same number.
_JOINED_ROW = re.compile(r"(?<!\S)[0-9]+\)(?=\s+(?:losses|resign|wins))", re.I)
# Snowie writes the position that followed, with the players' names in it, where the play should be.
_MARKED_POSITION = re.compile(r"(?<=illegal play) \(.*?;\s*\)", re.I)
_ROLL = re.compile(r"([1-6])([1-6]):\s*(.*)")
_POINTS = r"points?(?:\s+and\s+the\s+match)?"
_WORDS: dict[Action, re.Pattern[str]] = {
    "double": re.compile(r"doubles(?:\s*=>\s*([0-9]+))?", re.I),
    "take": re.compile(r"takes|accepts", re.I),
    "drop": re.compile(r"drops|passes|rejects", re.I),
    "beaver": re.compile(r"(?:beavers|raccoons)(?:\s*=>\s*([0-9]+))?", re.I),
    "resign": re.compile(rf"resigns?(?:\s+(?:single|gammon|backgammon))?|losses\s+[0-9]+\s+{_POINTS}", re.I),
    "win": re.compile(rf"wins\s+([0-9]+)\s+{_POINTS}", re.I),
}
_ENTRY_START = re.compile(
    r"(?<!\S)(?:[0-9]{2}:|doubles|takes|accepts|drops|passes|rejects|beavers|raccoons|resign|losses|wins)", re.I
)
_CANNOT_MOVE = re.compile(r"(?:cannot|can't|no)\s+move", re.I)
_QUESTION_MARKS = re.compile(r"(?<!\S)\?+(?!\S)")


class Entry(NamedTuple):
    line: int
    seat: int | None  # None where the layout does not tell.
    action: Action
    text: str
    number: int | None = None  # The cube's new value, or the points won.
    dice: Dice | None = None
    play: WrittenPlay | None = None  # None for a roll with nothing after it, or with `????`.
    marked_illegal: bool = False  # The file says so, and does not give the play.


class MatGame(NamedTuple):
    line: int  # Of the players' names and scores.
    players: tuple[str, str]
    score: tuple[int, int]
    entries: list[Entry]
    no_score: bool


class MatRoll(NamedTuple):
    seat: int
    dice: Dice
    is_opening: bool  # One die is each player's, and ties are not written, so it is never a double.


class MatFile(NamedTuple):
    rules: BackgammonRules
    tags: dict[str, Tag]
    games: list[MatGame]

    @property
    def players(self) -> tuple[str, str]:
        """Left column, then right. The `Player` tags are no guide: some programs swap them."""
        return self.games[0].players

    @property
    def rolls(self) -> list[MatRoll]:
        return [roll for rolls in self.rolls_by_game for roll in rolls]

    @property
    def rolls_by_game(self) -> list[list[MatRoll]]:
        games = []
        drawn_for = True
        for game in self.games:
            opens = drawn_for and not self.rules.opening_reroll
            rolls = [(entry.seat, entry.dice) for entry in game.entries if entry.dice and entry.seat is not None]
            games.append([MatRoll(seat, dice, opens and not index) for index, (seat, dice) in enumerate(rolls)])
            drawn_for = game.no_score or not self.rules.winner_starts
        return games


class _Section(NamedTuple):
    game: int
    heading: int
    lines: list[tuple[int, str]]


def read_mat(text: str) -> MatFile:
    """Raises `UnreadableMat`. A file with an illegal play reads like any other, so its dice can be audited."""
    lines = _lines(text)
    tags = {}
    for number, line in lines:
        if tag := _TAG.fullmatch(line.strip()):
            tags[tag[1].strip().lower()] = Tag(number, tag[2].strip())
        elif length := _LENGTH.fullmatch(line.strip()):
            points = int(length[1] or 0)
            if points > MAX_MATCH_LENGTH:
                raise UnreadableMat(number, f"a match has at most {MAX_MATCH_LENGTH} points")
            sections = _sections(lines, number)
            for section in sections:
                if _remove_nackgammon_set_up(section):
                    tags["variation"] = Tag(number, "nackgammon")
            return MatFile(rules_from(tags, points), tags, [_read_game(section, tags) for section in sections])
    raise NotAMat(1, "this is no match file in UTF-8: it has no line such as '7 point match'")


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Each is cut just past the limit."""
    # `splitlines` also breaks at characters that no editor counts as a line's end.
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if number > _MAX_LINES:
            raise UnreadableMat(number, "the file has too many lines for a match file")
        if line := line.rstrip()[: _MAX_LINE + 1].expandtabs():
            yield number, line[: _MAX_LINE + 1]


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith((";", "#"))


def _sections(lines: Iterator[tuple[int, str]], header: int) -> list[_Section]:
    sections: list[_Section] = []
    for number, line in lines:
        if heading := _GAME.fullmatch(line.strip()):
            if sections and int(heading[1]) != sections[-1].game + 1:
                raise UnreadableMat(number, f"expected game {sections[-1].game + 1} and found game {heading[1]}")
            if len(sections) == MAX_GAMES:
                raise UnreadableMat(number, f"a file holds at most {MAX_GAMES} games")
            sections.append(_Section(int(heading[1]), number, []))
        elif _LENGTH.fullmatch(line.strip()):
            raise UnreadableMat(number, "a second match starts here: put each match in a file of its own")
        elif not _is_comment(line):
            if not sections:
                raise UnreadableMat(number, "expected a line such as 'Game 1'")
            if len(line) > _MAX_LINE:
                raise UnreadableMat(number, "the line is too long for a match file")
            sections[-1].lines.append((number, line))
    if not sections:
        raise UnreadableMat(header, "the file holds no game")
    return sections


def _remove_nackgammon_set_up(section: _Section) -> bool:
    """DailyGammon opens such a game with a made-up roll, whose "illegal play" leads to the starting position."""
    if len(section.lines) < 2 or "illegal play" not in section.lines[1][1].lower():
        return False
    board = Board.start("nackgammon")
    position = ";".join(str(board[point] - board.opposing(point)) for point in range(1, BAR))
    number, line = section.lines[1]
    line, found = re.subn(rf"[1-6]{{2}}: Illegal play \(.*;{position};[0-9;]*\)", " " * _RIGHT_COLUMN, line)
    section.lines[1] = number, line
    return bool(found)


def _read_game(section: _Section, tags: dict[str, Tag]) -> MatGame:
    game, heading, lines = section
    first, line = lines[0] if lines else (heading, "")
    scores = _SCORES.fullmatch(line)
    if not scores:
        raise UnreadableMat(first, "expected the players and their scores, such as 'Ann : 0    Bob : 0'")
    aligned = _has_columns([line for _, line in lines])
    entries: list[Entry] = []
    rows = 0
    for number, line in lines[1:]:
        line = _MARKED_POSITION.sub("", line)
        row = _ROW.match(line)
        assert row
        line, *joined = _JOINED_ROW.split(" " * row.end() + line[row.end() :], maxsplit=1)
        found = _read_row(number, line, aligned, first=not entries)
        ends_game = found and all(entry.action in ENDINGS for entry in found)
        if row[1] and not (ends_game and int(row[1]) == rows):
            rows += 1
            if int(row[1]) != rows:
                raise UnreadableMat(number, f"expected move {rows} and found move {row[1]}")
        entries += found if row[1] else _without_column(found)
        for rest in joined:
            entries += _without_column(_read_row(number, rest, aligned=False, first=False))
    for seat in (0, 1):
        if tag := tags.get(last_turn_tag(game, seat).lower()):
            end = len(entries) - any(entry.action == "win" for entry in entries[-1:])
            entries.insert(end, _read_entry(tag.line, seat, tag.value))
    players = _without_ratings(scores[1].strip(), scores[3].strip())
    return MatGame(first, players, (int(scores[2]), int(scores[4])), entries, no_score_tag(game).lower() in tags)


def _without_column(row: list[Entry]) -> list[Entry]:
    """A lone resignation that has no numbered row of its own stands in the same place whoever lost."""
    return [row[0]._replace(seat=None)] if [entry.action for entry in row] == ["resign"] else row


def _has_columns(lines: list[str]) -> bool:
    """Text that went through a web page or an e-mail may have lost its runs of spaces, or had each made a tab."""
    indents = {len(line) - len(line.lstrip()) for line in lines}
    return any(1 < indent < 8 for indent in indents) or (max(indents) > 0 and any(" " * 9 in line for line in lines))


def _without_ratings(left: str, right: str) -> tuple[str, str]:
    """Online servers write `Ann,1512`. The numbers stay where nothing else tells the players apart."""
    names = _RATING.sub("", left), _RATING.sub("", right)
    return (left, right) if names[0] == names[1] else names


def _read_row(number: int, line: str, aligned: bool, *, first: bool) -> list[Entry]:
    starts = [found.start() for found in _ENTRY_START.finditer(line)]
    if len(starts) > 2 or line[: starts[0] if starts else None].strip():
        raise UnreadableMat(number, f"cannot read {line.strip()[:60]!r}")
    if not starts:
        return []
    if len(starts) == 2:
        return [_read_entry(number, 0, line[: starts[1]].strip()), _read_entry(number, 1, line[starts[1] :])]
    entry = _read_entry(number, int(starts[0] >= _RIGHT_COLUMN), line.strip())
    if aligned:
        return [entry]
    # Turns alternate, so only a game's first row can skip the left column. A win can stand in either.
    return [entry._replace(seat=None if entry.action == "win" else int(first))]


def _read_entry(number: int, seat: int, text: str) -> Entry:
    if roll := _ROLL.fullmatch(text):
        entry = Entry(number, seat, "roll", text, dice=(int(roll[1]), int(roll[2])))
        written = _QUESTION_MARKS.sub("", roll[3]).strip()
        if written.lower() == "illegal play":
            return entry._replace(marked_illegal=True)
        if not written:
            return entry
        try:
            return entry._replace(play=read_play("" if _CANNOT_MOVE.fullmatch(written) else written))
        except IllegalAction as error:
            raise UnreadableMat(number, str(error)) from None
    for action, pattern in _WORDS.items():
        if found := pattern.fullmatch(text):
            return Entry(number, seat, action, text, int(found[1]) if found.lastindex else None)
    raise UnreadableMat(number, f"cannot read {text[:60]!r}")
