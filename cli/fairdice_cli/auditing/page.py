"""An audit as one self-contained page, with a chart for each player."""

from html import escape

from fairdice_protocol.text import printable

from .findings import FALSE_ALARM_RATE, Audit, Finding

_STYLE = """
:root { color-scheme: light dark; --ink: light-dark(#23201c, #ece7de); --bar: light-dark(#2f7d6d, #5fb8a5);
  --flag: light-dark(#b3261e, #ff8a80); --card: light-dark(#fff, #262420) }
body { font: 16px/1.5 system-ui, sans-serif; color: var(--ink); background: light-dark(#f6f2ea, #1a1916);
  max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
main { display: grid; gap: 1rem; grid-template-columns: repeat(auto-fill, minmax(min(24rem, 100%), 1fr)) }
section { background: var(--card); border-radius: .6rem; padding: 0 1.2rem 1rem }
h2 { font-size: 1.1rem; overflow-wrap: anywhere } li { overflow-wrap: anywhere } .unusual p { color: var(--flag) }
svg { width: 100% } text { fill: var(--ink); font-size: 11px; text-anchor: middle }
rect { fill: var(--bar) } rect.unusual { fill: var(--flag) } line { stroke: var(--ink); stroke-width: 2 }
table { width: 100%; text-align: right; font-variant-numeric: tabular-nums } th:first-child { text-align: left }
"""
_PLOT_HEIGHT = 110


def page(audit: Audit, findings: list[Finding], on_luck: list[str]) -> str:
    luck = "<h2>Luck</h2>" * bool(on_luck) + "".join(f"<p>{_text(line)}</p>" for line in on_luck)
    problems = "".join(f"<li>{_text(f'{file.path}: {file.verdict}: {file.problem}')}</li>" for file in audit.problems)
    shown = f" Showing {len(findings):,} of {len(audit.findings):,} samples." * (len(findings) < len(audit.findings))
    legend = f"Each bar is what was seen, and the line across it is what fair dice give on average. {audit.method}"
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Dice audit</title><style>{_STYLE}</style>
<h1>Dice audit</h1><p>{_text(audit.summary)}{shown}</p><ul>{problems}</ul>
<p>{legend if findings else "There are no dice to test."}</p>
<main>{"".join(map(_section, findings))}</main>{luck}</html>
"""


def _section(finding: Finding) -> str:
    rows = "".join(
        f"<tr><th>{name}</th><td>{seen:,}</td><td>{expected:,.1f}</td><td>{p_value:.2g}</td></tr>"
        for name, (seen, expected, p_value) in finding.rows * finding.has_d6 + finding.other_rows
    )
    return f"""<section class="{"unusual" * finding.unusual}"><h2>{_text(finding.title)}</h2><p>{finding.sentence}</p>
{_chart(finding) * finding.has_d6}<details><summary>Figures</summary>
<table><tr><th></th><th>Seen</th><th>Expected</th><th>p</th></tr>{rows}</table></details></section>"""


def _chart(finding: Finding) -> str:
    rows = finding.rows[:-1]
    scale = _PLOT_HEIGHT / max(1, *(max(measure.seen, measure.expected) for _, measure in rows))
    bars, base = [], _PLOT_HEIGHT + 18
    for column, (name, measure) in enumerate(rows):
        left, top, mean = 6 + column * 54, base - measure.seen * scale, base - measure.expected * scale
        flagged = measure.p_value < FALSE_ALARM_RATE
        bars.append(
            f'<rect class="{"unusual" * flagged}" x="{left + 4}" y="{top:.1f}" width="36" height="{base - top:.1f}"/>'
            f'<line x1="{left}" x2="{left + 44}" y1="{mean:.1f}" y2="{mean:.1f}"/>'
            f'<text x="{left + 22}" y="{min(top, mean) - 5:.1f}">{measure.seen:,}</text>'
            f'<text x="{left + 22}" y="{base + 14}">{name}</text>'
        )
    label = "Faces and doubles, seen against expected"
    return f'<svg viewBox="0 0 380 {base + 20}" role="img" aria-label="{label}">{"".join(bars)}</svg>'


def _text(text: str) -> str:
    return escape(printable(text, 1000))
