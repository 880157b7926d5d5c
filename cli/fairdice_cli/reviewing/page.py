"""A review as one self-contained page, with a chart of the winning chances."""

from html import escape
from itertools import groupby

from fairdice_client.review.report import Review
from fairdice_protocol.text import printable

from . import words

_STYLE = """
:root { color-scheme: light dark; --ink: light-dark(#23201c, #ece7de); --line: light-dark(#2f7d6d, #5fb8a5) }
body { font: 16px/1.5 system-ui, sans-serif; color: var(--ink); background: light-dark(#f6f2ea, #1a1916);
  max-width: 50rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.5rem } h3 { font-size: 1rem } li { margin-bottom: .6rem } figure { margin: 0 }
code { display: block; width: fit-content; font-size: .8rem; user-select: all }
svg { width: 100% } text { fill: var(--ink); font-size: 13px } line { stroke: var(--ink); opacity: .25 }
polyline { fill: none; stroke: var(--line); stroke-width: 2; stroke-linejoin: round }
"""
_LEFT, _TOP, _WIDTH, _HEIGHT = 42, 10, 550, 200
_MOST_LABELS = 20


def page(review: Review, top: int) -> str:
    notes = "".join(f"<li>Note on {_text(note)}</li>" for note in review.notes)
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Match review</title><style>{_STYLE}</style>
<main><h1>{_text(words.title(review))}</h1><p><strong>{_text(words.conclusion(review))}</strong></p>
{_chart(review)}{_player(review, 0, top)}{_player(review, 1, top)}
<ul>{notes}</ul><p>{_text(words.method(review))}</p></main></html>
"""


def _player(review: Review, seat: int, top: int) -> str:
    player = review.players[seat]
    parts = [f"<h2>{_text(player.name)}</h2><p>{_text(words.figures(review, player))}</p>"]
    for heading, worst in words.errors(review, seat, top):
        items = (f"<li>{_text(said)}<code>{one.xgid}</code><code>{one.gnubg_id}</code></li>" for said, one in worst)
        parts.append(f"<h3>{heading}</h3><ol>{''.join(items)}</ol>")
    return "".join(parts)


def _chart(review: Review) -> str:
    chances = [(move.game, move.chance) for move in review.moves if move.chance is not None]
    across, last_game = _WIDTH / max(len(chances) - 1, 1), chances[-1][0]
    marks = []
    for share in (0, 0.5, 1):
        y = _TOP + _HEIGHT * (1 - share)
        marks.append(f'<line x1="{_LEFT}" x2="{_LEFT + _WIDTH}" y1="{y}" y2="{y}"/>')
        marks.append(f'<text x="{_LEFT - 5}" y="{y + 4}" text-anchor="end">{share:.0%}</text>')
    for game, rolls in groupby(enumerate(chances), key=lambda roll: roll[1][0]):
        points = [(_LEFT + across * index, _TOP + _HEIGHT * (1 - chance)) for index, (_, chance) in rolls]
        marks.append('<polyline points="{}"/>'.format(" ".join(f"{x:.1f},{y:.1f}" for x, y in points)))
        if last_game <= _MOST_LABELS or game % (last_game // _MOST_LABELS + 1) == 1:
            x = f"{points[0][0]:.1f}"
            marks.append(f'<line x1="{x}" x2="{x}" y1="{_TOP}" y2="{_TOP + _HEIGHT}"/>')
            marks.append(f'<text x="{x}" y="{_TOP + _HEIGHT + 16}">{game}</text>')
    goal = "the match" if review.match_length else "each game"
    label = _text(f"The chance that {review.players[0].name} wins {goal}, before each roll, by game")
    picture = f'<svg viewBox="0 0 600 232" role="img" aria-label="{label}">{"".join(marks)}</svg>'
    return f"<figure><figcaption>{label}</figcaption>{picture}</figure>"


def _text(text: str) -> str:
    return escape(printable(text, 1000))
