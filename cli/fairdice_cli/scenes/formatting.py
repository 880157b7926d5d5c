"""A scene's events and rolls as lines of text. Whoever prints them makes them safe for a terminal."""

import json
from collections.abc import Iterator

from fairdice_protocol.log.envelope import Event, Halted
from fairdice_protocol.scene import events
from fairdice_protocol.scene.state import Scene
from fairdice_protocol.tabletop.hidden.entries import Json
from fairdice_protocol.tabletop.narration.claims import Turn
from fairdice_protocol.tabletop.notation.faces import faces_text, replayed
from fairdice_protocol.tabletop.notation.results import totals_of
from fairdice_protocol.tabletop.rounds.sheets import Sheets

SHORT_ID = 8


def roll_line(opening: Json) -> str:
    totals = ", ".join(map(str, totals_of(opening["result"])))
    faces = faces_text(opening["result"])
    return f"{opening['roll'][:SHORT_ID]}  {opening['expression']} = {totals} {faces}{_aside(opening['context'])}"


def turn_lines(turn: Turn, sheets: Sheets) -> Iterator[str]:
    def name(key: str | None) -> str:
        return (found.name or str(key)) if (found := sheets.find(key)) else str(key)

    for check in turn.checks:
        edge = "" if check.edge == "none" else f" with {check.edge}"
        against = f"{name(check.foe)}'s armour {check.dc}" if check.foe else check.dc
        total, outcome = f"{check.die}{check.modifier:+} = {check.total}", "success" if check.success else "failure"
        yield f"  {name(check.hero)}, {check.ability}{edge}: {total} against {against}, {outcome}"
    for wound in turn.wounds:
        yield f"  {name(wound.source)} {f'deals {wound.amount} to' if wound.amount else 'misses'} {name(wound.target)}"
    yield from (f"  {name(subject)}: {state}" for subject, state in turn.facts.items())
    if turn.corrections:
        yield f"  Corrected: {', '.join(f'{kind} {times}' for kind, times in turn.corrections.items())}"


def event_lines(event: Event, scene: Scene) -> Iterator[str]:
    who = scene.roster.label(getattr(event, "seat", 0))
    match event:
        case events.Founded():
            yield f"Scene {event.settings.heading} ({event.table_id}); beacon: {event.settings.beacon}"
        case events.Entered():
            yield f"{who} enters, {f'in seat {event.seat}' if event.seat else 'as game master'}"
        case events.Renamed():
            yield f"Seat {event.member} is now called {event.name or 'nothing'}"
        case events.Removed() if event.heir:
            yield f"Seat {event.heir} takes the name and the heroes of seat {event.member}"
        case events.Removed():
            yield f"{scene.roster.label(event.member)} is removed"
        case events.Admitting():
            yield f"The invitation seats {'new players again' if event.open else 'no more players'}"
        case events.Hid():
            yield f"{event.roller or who} rolls out of sight: {json.loads(event.entry)['roll'][:SHORT_ID]}"
        case events.Thrown():
            totals = ", ".join(map(str, event.totals))
            faces = faces_text(replayed(event.expression, event.faces, event.rounding))
            yield f"{who} rolls {event.expression} = {totals} {faces}{_aside(event.context)}"
        case events.Revealed():
            yield f"Revealed: {roll_line(json.loads(event.entry)['opening'])}"
        case events.Mustered():
            heroes, foes = (
                ", ".join(one.name for one in side) or "none" for side in (event.sheets.heroes, event.sheets.foes)
            )
            yield f"Heroes: {heroes}. Foes: {foes}"
        case events.Declared():
            spell = event.declaration.spell
            yield f"{who} declares: {event.declaration.text}{_aside(f'{spell.name}, {spell.dice}' if spell else None)}"
        case events.Locked():
            yield f"Round {event.round} is locked, with the commitment {event.commit}"
        case events.Drawn():
            yield f"Round {event.round} is sealed{'' if event.beacon else ', WITHOUT A BEACON'}: {event.seal}"
        case events.Landing():
            yield from event.told.story.splitlines()
        case events.Landed() | events.Unveiled():
            yield f"Round {event.round} {'lands' if isinstance(event, events.Landed) else 'is unveiled'}"
            yield from turn_lines(event.turn, scene.rounds[event.round - 1].terms.sheets)
        case events.Dropped():
            yield f"Round {event.round} is dropped, and was never rolled. Its secret: {event.secret}"
        case Halted():
            yield "The house ends the scene"
        case events.Adjourned():
            yield "The scene is closed"


def _aside(text: str | None) -> str:
    return f"  ({text})" if text else ""
