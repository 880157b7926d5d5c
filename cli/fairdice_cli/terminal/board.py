"""Draws a position from one player's side. X and O tell the sides apart even without colour."""

from rich.text import Text

from fairdice_protocol.backgammon.board import BAR, Board

OWN, OPPOSING = ("X", "bold cyan"), ("O", "bold red")

_ROWS = 5
_TOP, _BOTTOM = range(13, 25), range(12, 0, -1)


def draw(board: Board, margin: list[str]) -> Text:
    """`margin` holds up to thirteen lines to print on the right, from the top edge to the bottom one."""
    rule = "─" * 18
    lines = [Text(f"┌{rule}┬───┬{rule}┐")]
    lines += [_row(board, _TOP, height, board[BAR], OWN) for height in range(_ROWS)]
    lines.append(Text(f"│{'':18}│BAR│{'':18}│"))
    lines += [_row(board, _BOTTOM, height, board.theirs[BAR], OPPOSING) for height in reversed(range(_ROWS))]
    lines.append(Text(f"└{rule}┴───┴{rule}┘"))
    for line, note in zip(lines, margin, strict=False):
        line.append(f"  {note}" if note else "")
    return Text("\n").join([_numbers(_TOP), *lines, _numbers(_BOTTOM)])


def _numbers(points: range) -> Text:
    cells = [f"{point:>2} " for point in points]
    return Text(f" {''.join(cells[:6])}     {''.join(cells[6:])}".rstrip(), style="dim")


def _row(board: Board, points: range, height: int, on_bar: int, bar_side: tuple[str, str]) -> Text:
    cells = [
        _cell(board[point], height, OWN) if board[point] else _cell(board.opposing(point), height, OPPOSING, "·")
        for point in points
    ]
    return Text.assemble("│", *cells[:6], "│", _cell(on_bar, height, bar_side), "│", *cells[6:], "│")


def _cell(count: int, height: int, side: tuple[str, str], empty: str = " ") -> Text:
    symbol, style = side
    if count <= height:
        return Text(f" {empty if height == 0 else ' '} ", style="dim")
    return Text(f"{count if height == _ROWS - 1 and count > _ROWS else symbol:>2} ", style=style)
