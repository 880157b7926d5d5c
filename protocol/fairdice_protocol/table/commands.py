"""What a seat may ask of the table. Each command names the game and the step that it answers."""

from ..dice.rolls import Kind
from ..log.requests import LogCommand
from ..log.wire import Count, Hex32
from . import events
from .actions import Action


class Command(LogCommand, frozen=True):
    game: Count
    step: Count


class Tip(Command, frozen=True):
    tip: Hex32


class Pledge(Command, frozen=True):
    pledge: Hex32


class Contribute(Command, frozen=True):
    contribution: Hex32


class Roll(Command, frozen=True):
    """Under blind dice it carries the seat's link, unless either seat may roll."""

    kind: Kind = "turn"
    link: Hex32 | None = None


class Link(Command, frozen=True):
    link: Hex32


class Act(Command, frozen=True):
    action: Action


class Stop(Command, frozen=True):
    """Ends the game of a dice-only table."""


class Leave(Command, frozen=True):
    """Forfeits the match and closes the table."""


AnyCommand = Tip | Pledge | Contribute | Roll | Link | Act | Stop | Leave


def resulted_in(seat: int | None, command: Command, event: events.Event) -> bool:
    """The seat None is the host's."""
    if seat is None and isinstance(event, events.Halted):
        return event.cause == {Stop: "host", Leave: "operator"}.get(type(command))
    if not isinstance(event, (events.SeatEvent, events.Rolled)) or event.step != command.step:
        return False
    if isinstance(event, events.Rolled):
        if event.links is None:
            return isinstance(command, Roll) and event.seat == seat and event.kind == command.kind
        return isinstance(command, Link) and seat is not None and event.links[seat] == command.link
    return seat is not None and event == as_event(seat, command, event.n, event.at)


def as_event(seat: int, command: Command, n: int, at: int) -> events.SeatEvent:
    """The public part of a command. A command that completes a roll is logged as that roll instead."""
    head = n, at, seat, command.step
    match command:
        case Roll():
            return events.Asked(*head, command.kind, command.link)
        case Act():
            return events.Acted(*head, command.action)
        case Link():
            return events.Linked(*head, command.link)
        case Tip():
            return events.Tipped(*head, command.tip)
        case Pledge():
            return events.Pledged(*head, command.pledge)
        case Contribute():
            return events.Contributed(*head)
        case Stop():
            return events.Stopped(*head)
        case Leave():
            return events.Left(*head)
    raise TypeError(f"{type(command).__name__} is not a command")
