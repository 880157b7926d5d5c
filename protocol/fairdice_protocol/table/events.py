"""The events of a table's log."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta

from ..dice.rolls import Kind
from ..dice.sides import TWO_D6
from ..log.envelope import Event as Event
from ..log.envelope import Halted as Halted
from ..log.envelope import Paused as Paused
from ..log.envelope import Signed as Signed
from ..log.errors import Code
from ..log.wire import Count, DiceList, FaceList, Hex32, Name, Reason, SeatNumber, Struct, Uuid, decode
from .actions import Action
from .settings import Settings

Points = Annotated[int, Meta(ge=-(10**9), le=10**9)]  # In one game.
Total = Annotated[int, Meta(ge=-(10**12), le=10**12)]


class Result(Struct, frozen=True):
    """How one game ended. `winner` is null for a draw, and need not have the higher score."""

    winner: SeatNumber | None
    score: tuple[Points, Points]


class SeatEvent(Event, frozen=True):
    """A seat's answer to a step."""

    seat: SeatNumber
    step: Count


class Opened(Event, frozen=True):
    """The first event."""

    table_id: Uuid
    house_key: Hex32
    settings: Settings


class Seated(Event, frozen=True):
    """The id and the name are the player's own claims."""

    seat: SeatNumber
    player_id: Uuid
    name: Name


class Started(Event, frozen=True):
    """Games count from 1."""

    game: Count
    game_id: Uuid


class Tipped(SeatEvent, frozen=True):
    tip: Hex32


class Sealed(Event, frozen=True):
    """`tip` is the house's, under blind dice only."""

    seal: Hex32
    tip: Hex32 | None = None


class Pledged(SeatEvent, frozen=True):
    pledge: Hex32


class Contributed(SeatEvent, frozen=True):
    """The contribution itself stays hidden until both have arrived."""


class Mixed(Event, frozen=True):
    contributions: tuple[Hex32, Hex32]


class Asked(SeatEvent, frozen=True):
    """Under blind dice, fixes who rolls next and for what."""

    kind: Kind
    link: Hex32 | None = None
    sides: DiceList = TWO_D6


class Linked(SeatEvent, frozen=True):
    """The first of two links that one step waits for."""

    link: Hex32


class Rolled(Event, frozen=True):
    """`seat` is null for a referee's opening roll and for a host's. `links` comes with blind dice, in party order.

    A private roll has no `dice`.
    """

    seat: SeatNumber | None
    step: Count
    index: Count
    kind: Kind
    dice: FaceList = ()
    links: tuple[Hex32, Hex32, Hex32] | None = None
    sides: DiceList = TWO_D6


class Acted(SeatEvent, frozen=True):
    action: Action


class Passed(SeatEvent, frozen=True):
    """A seat gives up the turn that it held."""


class Moved(SeatEvent, frozen=True):
    """`move` is the last field, and is spelled as canonical JSON."""

    move: Any


class Showed(SeatEvent, frozen=True):
    """A seat makes the faces of its private roll public."""

    index: Count
    dice: FaceList


class Stated(Event, frozen=True):
    """A seat's account of the game's result, or the host's if `seat` is null."""

    seat: SeatNumber | None
    step: Count
    result: Result


class Ruled(Event, frozen=True):
    """What a plug-in's referee says after each roll and decision, so that the log can be followed without it.

    `actors` may act, `sides` is the roll that is due, and `stakes` is what each seat would win by the other's forfeit.
    `result` ends the game, and with `last` the table too. `failed` says that the referee raised an error.
    """

    actors: Annotated[tuple[SeatNumber, ...], Meta(max_length=2)] = ()
    sides: DiceList | None = None
    stakes: tuple[Points, Points] | None = None
    result: Result | None = None
    last: bool = False
    failed: bool = False


class Stopped(SeatEvent, frozen=True):
    """A seat ends a game of a dice-only table."""


class Left(SeatEvent, frozen=True):
    """A seat gives up the whole table."""


class Ended(Event, frozen=True):
    """`seat` is the one that stopped, left or ran out of time. `seed` comes with sealed dice.

    `points` are the winner's in this game, and `score` is each seat's total.
    """

    reason: Reason
    seat: SeatNumber | None
    winner: SeatNumber | None
    points: Points
    score: tuple[Total, Total]
    seed: Hex32 | None = None


class Closed(Event, frozen=True):
    reason: Reason
    seat: SeatNumber | None
    winner: SeatNumber | None


AnyEvent = (
    Opened | Seated | Started | Tipped | Sealed | Pledged | Contributed | Mixed | Asked | Linked
    | Rolled | Acted | Passed | Moved | Showed | Stated | Ruled | Stopped | Left
    | Halted | Paused | Ended | Closed | Signed
)  # fmt: skip

Decision = Acted | Passed | Moved | Showed | Stated  # All that a referee is asked about between rolls.

_decoder: msgspec.json.Decoder[AnyEvent] = msgspec.json.Decoder(AnyEvent)


def decode_event(data: bytes) -> AnyEvent:
    return decode(_decoder, data, Code.MALFORMED_EVENT)
