"""Finds what an earlier copy of a refused command gave."""

from fairdice_protocol.log.errors import RuleError
from fairdice_protocol.scene import events as scene_events
from fairdice_protocol.scene.commands import SceneCommand
from fairdice_protocol.table.commands import Command, resulted_in
from fairdice_protocol.table.events import AnyEvent, decode_event

_FARTHEST = 64  # Events to look through, which bounds a refusal's cost. A later answer makes a repeat `stale`.


def first_result(
    log: list[bytes], seat: int | None, command: Command | SceneCommand
) -> AnyEvent | scene_events.AnySceneEvent | None:
    """A step is the number of an event, so its answers come after that event."""
    following = log[command.step + 1 : command.step + 1 + _FARTHEST]
    try:
        if isinstance(command, Command):
            return next((one for one in map(decode_event, following) if resulted_in(seat, command, one)), None)
        ours = (line for line in following if b'"seat":%d,"step":%d' % (seat or 0, command.step) in line[:100])
        found = map(scene_events.decode_scene_event, ours)
        return next((one for one in found if scene_events.resulted_in(seat, command, one)), None)
    except RuleError:  # A table's command in a scene.
        return None
