"""Revealing cannot be undone, so a person at a terminal is shown what will be published, and asked first."""

import argparse
import sys

from fairdice_client import Member
from fairdice_protocol.scene.state import MASTER
from fairdice_protocol.text import printable

from ..arguments import Failure
from .formatting import roll_line
from .lookup import find_rolls


def should_ask(action: str, options: argparse.Namespace) -> bool:
    if action not in ("reveal", "close") or options.yes or options.json:
        return False
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))


async def preview(member: Member, action: str, options: argparse.Namespace) -> list[str]:
    """What the action would do. Empty if it would only be refused, which needs no question."""
    scene, closing = member.scene, action == "close"
    withheld = scene.journal.withheld
    rolls = withheld if options.all else find_rolls(scene, options.rolls)
    is_possible = not (scene.closed or scene.round_in_flight) if closing else bool(rolls)
    if member.number != MASTER or not is_possible or not set(rolls) <= set(withheld):
        return []
    published = [roll_line(await member.show(roll)) for roll in rolls]
    for found in scene.rounds if closing else ():
        if names := [hero.name or hero.id for hero in found.terms.sheets.heroes if hero.id in found.veiled]:
            published.append(f"Round {found.terms.number}: the veiled d20s and claims of {', '.join(names)}")
    lines = ["This shows everyone, for good:", *(f"  {line}" for line in published)] if published else []
    if closing:
        left = len(set(withheld) - set(rolls))
        lines.append(f"This closes the scene {scene.settings.heading}. Rolls that stay withheld: {left}.")
    return lines


def confirm(lines: list[str]) -> None:
    print(*(printable(line, 5000) for line in lines), "Go ahead? [y/N] ", sep="\n", end="", flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise Failure("nothing was changed")
