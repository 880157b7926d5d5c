"""A backgammon table's log as a .mat file."""

from ..backgammon.mat.writing import MatWriter
from . import actions, events
from .referees.backgammon import Backgammon
from .state import STARTING, Table


def mat_text(log: list[bytes]) -> str | None:
    """None if no backgammon was played. The log must have been checked."""
    lines = iter(log)
    table = Table.as_seated(lines)
    if table.phase is not STARTING or not isinstance(table.referee, Backgammon):
        return None
    match = table.referee.match
    writer = MatWriter(match.rules, [player.name for player in table.players])
    for event in map(table.read, lines):
        match event:
            case events.Started():
                writer.start_game()
            case events.Rolled() if match.dice and match.turn is not None:
                writer.roll(match.turn, match.dice)
            case events.Acted(action=actions.Play(moves=moves)):
                writer.play(event.seat, moves)
            case events.Acted(action=actions.Double()):
                writer.double(event.seat)
            case events.Acted(action=actions.Take()):
                writer.take(event.seat)
            case events.Acted(action=actions.Drop()):
                writer.drop(event.seat)
            case events.Acted(action=actions.Beaver()):
                writer.beaver(event.seat)
            case events.Ended():
                writer.end_game(match.result)
    return writer.text()
