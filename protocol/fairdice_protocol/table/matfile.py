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
            case events.Acted():
                write_action(writer, event.seat, event.action)
            case events.Ended():
                writer.end_game(match.result)
    return writer.text()


def write_action(writer: MatWriter, seat: int, action: actions.Action) -> None:
    """A resignation is written only as the game's result."""
    match action:
        case actions.Play():
            writer.play(seat, action.moves)
        case actions.Double():
            writer.double(seat)
        case actions.Take():
            writer.take(seat)
        case actions.Drop():
            writer.drop(seat)
        case actions.Beaver():
            writer.beaver(seat)
