"""Finds the scene, among this device's, and the rolls that a command names."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fairdice_client import Device, WitnessError
from fairdice_client.witness import Saw, parse_witness
from fairdice_protocol.log.errors import RuleError
from fairdice_protocol.messages import Welcome
from fairdice_protocol.scene.events import Entered, Founded, Removed, Renamed, decode_scene_event
from fairdice_protocol.scene.state import Scene

from ..arguments import Failure


class Place(NamedTuple):
    witness: Path
    scene: str
    scene_id: str
    names: list[str]  # Each that the member has had. The last is the present one.
    seat: int | None
    closed: bool

    def __str__(self) -> str:
        return f"{self.scene} ({self.scene_id[:8]}{', closed' * self.closed}) as '{self.names[-1]}'"


def find_witness(device: Device, scene: str | None, name: str | None, *, only_reading: bool) -> Path:
    """It guesses only for reading, and only among closed scenes: a roll or a reveal cannot be taken back."""
    places = [
        place
        for place in _places(device)
        if (scene in (None, place.scene) or place.scene_id.startswith(scene or "")) and name in (None, *place.names)
    ]
    candidates = [place for place in places if not place.closed] or places[: 1 if only_reading else None]
    if not candidates:
        raise Failure("this device has no such scene; begin with `fairdice scene open` or `fairdice scene join`")
    if len({(place.scene_id, place.seat) for place in candidates}) > 1:  # A seat link can bring a seat here twice.
        raise Failure(f"say which is meant, with --scene or --as: {'; '.join(map(str, candidates))}")
    return candidates[0].witness


def find_rolls(scene: Scene, prefixes: list[str]) -> list[str]:
    """A roll goes by the start of its id."""
    found = []
    for given in prefixes:
        matches = [roll for roll in scene.hidden if roll.startswith(given.lower())]
        if len(matches) != 1:
            raise Failure(f"{'several rolls begin' if matches else 'no roll begins'} with '{given}'")
        found += matches
    return found


def _places(device: Device) -> Iterator[Place]:
    for path in device.witnesses():
        with suppress(OSError, WitnessError, RuleError), path.open("rb") as file:
            if parse_witness(first := file.readline())[0].kind_name != "scene":
                continue
            _, entries = parse_witness(first + file.read())
            seen = [entry.event for entry in entries if isinstance(entry, Saw)]
            if seen and isinstance(founded := decode_scene_event(seen[0].encode()), Founded):
                seat = next(entry.seat for entry in entries if isinstance(entry, Welcome))
                closed = any(event.startswith('{"type":"adjourned"') for event in seen)
                yield Place(path, founded.settings.heading, founded.table_id, _names(seen, seat), seat, closed)


def _names(seen: list[str], seat: int | None) -> list[str]:
    names: dict[int | None, list[str]] = defaultdict(lambda: [""])
    for line in seen:
        if line.startswith(('{"type":"entered"', '{"type":"renamed"', '{"type":"removed"')):
            match event := decode_scene_event(line.encode()):
                case Entered():
                    names[event.seat] = [event.name]
                case Renamed():
                    names[event.member].append(event.name)
                case Removed() if event.heir:
                    names[event.heir].append(names[event.member][-1])
    return names[seat]
