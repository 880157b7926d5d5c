"""A position as one word that other programs read: eXtreme Gammon's XGID and GNU Backgammon's id.

Both show the player whose turn it is at the bottom. Neither names the variant.
"""

from base64 import b64encode

from .board import BAR, Board
from .match import Match

_GNUBG_LONGEST_MATCH = 64


def xgid(match: Match) -> str:
    seat, rules = _on_turn(match), match.rules
    board = match.board(seat)
    points = (
        _letter(board[point], "A") if board[point] else _letter(board.opposing(point), "a") for point in range(1, BAR)
    )
    fields = (
        _letter(board.theirs[BAR], "a") + "".join(points) + _letter(board[BAR], "A"),
        match.cube.bit_length() - 1,
        {None: 0, seat: 1, 1 - seat: -1}[match.cube_owner],
        1,
        "D" if match.phase == "double" else "{}{}".format(*_high_die_first(match)),
        match.score[seat],
        match.score[1 - seat],
        int(match.crawford_game) if rules.match_length else rules.jacoby + 2 * rules.beaver,
        rules.match_length,
        rules.cube_limit.bit_length() - 1 if rules.cube else 0,
    )
    return "XGID=" + ":".join(map(str, fields))


def gnubg_id(match: Match) -> str:
    """The position id and the match id. A match too long for GNU Backgammon is shortened to the points still needed."""
    return f"{_position_id(match.board(_on_turn(match)))}:{_match_id(match)}"


def _on_turn(match: Match) -> int:
    if match.turn is None:
        raise ValueError("it is nobody's turn, so there is no position to name")
    return match.turn


def _high_die_first(match: Match) -> list[int]:
    return sorted(match.dice or (0, 0), reverse=True)


def _letter(checkers: int, one: str) -> str:
    return chr(ord(one) + checkers - 1) if checkers else "-"


def _position_id(board: Board) -> str:
    """For each point of the opponent and then of the player on turn, a 1 for each checker and then a 0."""
    bits = "".join("1" * count + "0" for count in board.theirs[1:] + board.mine[1:])
    return _base64(int(bits[::-1], 2), 10)


def _match_id(match: Match) -> str:
    """The player on turn is GNU Backgammon's player 1."""
    seat, doubled = _on_turn(match), match.phase == "double"
    length = min(match.rules.match_length, _GNUBG_LONGEST_MATCH)
    mine, theirs = (max(match.score[player] - (match.rules.match_length - length), 0) for player in (seat, 1 - seat))
    first, second = _high_die_first(match)
    fields = (  # Each is a value and its width in bits.
        (match.cube.bit_length() - 1, 4),
        (3 if match.cube_owner is None else match.cube_owner == seat, 2),
        (1, 1),  # Whose turn it is.
        (match.crawford_game, 1),
        (1, 3),  # A game is in progress.
        (not doubled, 1),  # Who must decide.
        (doubled, 1),
        (0, 2),  # No resignation is on offer.
        (first, 3),
        (second, 3),
        (length, 15),
        (theirs, 15),
        (mine, 15),
        (not match.rules.jacoby, 1),
    )
    packed = 0
    for value, width in reversed(fields):
        packed = packed << width | min(value, (1 << width) - 1)
    return _base64(packed, 9)


def _base64(bits: int, size: int) -> str:
    return b64encode(bits.to_bytes(size, "little")).decode().rstrip("=")
