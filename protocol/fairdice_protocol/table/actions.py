"""A seat's decisions in a refereed game. The table logs them without looking inside."""

from typing import Annotated, Literal

from msgspec import Meta

from ..log.wire import Message

Point = Annotated[int, Meta(ge=0, le=25, description="In the mover's numbering: 25 is the bar and 0 is off.")]

Moves = Annotated[tuple[tuple[Point, Point], ...], Meta(max_length=4)]


class Play(Message, frozen=True):
    """One (from, to) for each die that is played, in order. Empty when no move is possible."""

    moves: Moves


class Double(Message, frozen=True):
    pass


class Take(Message, frozen=True):
    pass


class Drop(Message, frozen=True):
    pass


class Beaver(Message, frozen=True):
    pass


class Resign(Message, frozen=True):
    """Offers a single game (1), a gammon (2) or a backgammon (3)."""

    level: Literal[1, 2, 3]


class Accept(Message, frozen=True):
    pass


class Decline(Message, frozen=True):
    pass


Action = Play | Double | Take | Drop | Beaver | Resign | Accept | Decline
