"""What a seat may ask of the table. Each command names the game and the step that it answers."""

from contextlib import suppress
from typing import Any, ClassVar

from ..dice.rolls import Kind
from ..dice.sides import TWO_D6, Sides, sides_of
from ..log.errors import Code, RuleError
from ..log.requests import LogCommand
from ..log.wire import Count, DiceList, Hex32
from . import events
from .actions import Action
from .moves import as_logged, move_text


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
    """Under blind dice it carries the seat's link, unless either seat may roll. With no `sides` it gets the table's."""

    kind: Kind = "turn"
    link: Hex32 | None = None
    sides: DiceList | None = None
    private: bool = False


class Link(Command, frozen=True):
    link: Hex32


class Act(Command, frozen=True):
    action: Action


class Pass(Command, frozen=True):
    """Ends a held turn."""


class Move(Command, frozen=True):
    """Logs a decision: any canonical JSON of up to 4 KiB."""

    cost: ClassVar[int] = 5

    move: Any


class Show(Command, frozen=True):
    """Makes the faces of this seat's private roll public."""

    index: Count


class State(Command, frozen=True):
    """Says how the game has ended."""

    result: events.Result


class Stop(Command, frozen=True):
    """Ends the game of a dice-only table."""


class Leave(Command, frozen=True):
    """Forfeits the match and closes the table."""


AnyCommand = Tip | Pledge | Contribute | Roll | Link | Act | Pass | Move | Show | State | Stop | Leave


def resulted_in(seat: int | None, command: Command, event: events.Event) -> bool:
    """The seat None is the host's."""
    if seat is None and isinstance(event, events.Halted):
        return event.cause == {Stop: "host", Leave: "operator"}.get(type(command))
    if not isinstance(event, (events.SeatEvent, events.Rolled, events.Stated)) or event.step != command.step:
        return False
    if isinstance(event, events.Rolled) and event.links:
        return isinstance(command, Link) and seat is not None and event.links[seat] == command.link
    if event.seat != seat:
        return False
    match command, event:
        case Roll(), events.Rolled() | events.Asked():
            is_private = isinstance(event, events.Rolled) and not event.dice
            link = event.link if isinstance(event, events.Asked) else command.link
            is_as_asked = (event.kind, is_private, link) == (command.kind, command.private, command.link)
            return is_as_asked and command.sides in (None, event.sides)
        case Move(), events.Moved():
            with suppress(RuleError):
                return move_text(command.move) == move_text(event.move)
        case Show(), events.Showed():
            return command.index == event.index
        case State(), events.Stated():
            return command.result == event.result
    if seat is None or isinstance(command, (Roll, Move, Show, State)):
        return False
    return event == as_event(seat, command, event.n, event.at)


def as_event(seat: int, command: Command, n: int, at: int, usual_sides: Sides = TWO_D6) -> events.Event:
    """The public part of a command. The dealer itself logs those that it answers with dice."""
    head = n, at, seat, command.step
    match command:
        case Roll():
            if command.private:
                raise RuleError(Code.NOT_ALLOWED, "only sealed dice can be private, and they take no link")
            sides = sides_of(command.sides) if command.sides else usual_sides
            return events.Asked(*head, command.kind, command.link, sides)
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
        case Pass():
            return events.Passed(*head)
        case Move():
            return events.Moved(*head, as_logged(command.move))
        case State():
            return events.Stated(*head, command.result)
        case Show():
            raise RuleError(Code.OUT_OF_TURN, "this seat has no such private roll to show")
        case Stop():
            return events.Stopped(*head)
        case Leave():
            return events.Left(*head)
    raise TypeError(f"{type(command).__name__} is not a command")
