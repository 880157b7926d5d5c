"""The events of a table's log."""

import msgspec

from ..dice.rolls import Kind
from ..log.envelope import Event as Event
from ..log.envelope import Halted as Halted
from ..log.envelope import Paused as Paused
from ..log.envelope import Signed as Signed
from ..log.errors import Code
from ..log.wire import Count, Face, Hex32, Name, Reason, SeatNumber, Uuid, decode
from .actions import Action
from .settings import Settings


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


class Linked(SeatEvent, frozen=True):
    """The first of two links that one step waits for."""

    link: Hex32


class Rolled(Event, frozen=True):
    """`seat` is null for a referee's opening roll and for a host's. `links` comes with blind dice, in party order."""

    seat: SeatNumber | None
    step: Count
    index: Count
    kind: Kind
    dice: tuple[Face, Face]
    links: tuple[Hex32, Hex32, Hex32] | None = None


class Acted(SeatEvent, frozen=True):
    action: Action


class Stopped(SeatEvent, frozen=True):
    """A seat ends a game of a dice-only table."""


class Left(SeatEvent, frozen=True):
    """A seat gives up the whole table."""


class Ended(Event, frozen=True):
    """`seat` is the one that stopped, left or ran out of time. `seed` comes with sealed dice."""

    reason: Reason
    seat: SeatNumber | None
    winner: SeatNumber | None
    points: Count
    score: tuple[Count, Count]
    seed: Hex32 | None = None


class Closed(Event, frozen=True):
    reason: Reason
    seat: SeatNumber | None
    winner: SeatNumber | None


AnyEvent = (
    Opened | Seated | Started | Tipped | Sealed | Pledged | Contributed | Mixed | Asked | Linked
    | Rolled | Acted | Stopped | Left | Halted | Paused | Ended | Closed | Signed
)  # fmt: skip

_decoder: msgspec.json.Decoder[AnyEvent] = msgspec.json.Decoder(AnyEvent)


def decode_event(data: bytes) -> AnyEvent:
    return decode(_decoder, data, Code.MALFORMED_EVENT)
