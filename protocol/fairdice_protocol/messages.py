"""All that travels on a socket. One connection serves one seat or one spectator."""

from contextlib import suppress
from functools import cache
from typing import Any, Literal, NamedTuple, Union, get_args

import msgspec

from . import kinds
from .log.errors import Code, RuleError
from .log.requests import Claim as Claim
from .log.requests import Opening as Opening
from .log.requests import Player as Player
from .log.requests import TagText
from .log.signing import Receipt, Succession
from .log.wire import Count, Hex32, Instant, MemberNumber, Message, Uuid, decode
from .scene.commands import AnySceneCommand
from .scene.events import OwnSceneEvent
from .scene.openings import Found as Found
from .scene.peeking import Peek, Shown
from .table.commands import AnyCommand
from .table.events import AnyEvent
from .table.guidance import Guidance as Guidance
from .table.guidance import Guide as Guide
from .table.looking import Look as Look
from .table.looking import Told as Told
from .table.openings import Create as Create
from .table.openings import Match as Match
from .table.openings import Rematch as Rematch

VERSION: Literal[1] = 1
MAX_MESSAGE_BYTES = 64 * 1024  # From a client.
MAX_EVENT_BYTES = 256 * 1024  # The largest round that the sheets' and the claims' limits allow is well within this.


class Join(Claim, frozen=True, kw_only=True):
    """Takes seat 1 of a table, which uses the invitation up, or the next seat of a scene."""

    player: Player
    invitation: Hex32


class Enter(Claim, frozen=True, kw_only=True):
    """Takes the place that a site's ticket gives. A seat that another token holds needs `takeOver`."""

    ticket: str
    take_over: bool = False


class Resume(Claim, frozen=True, kw_only=True):
    """Returns to a seat. With `previous`, it takes the seat over from that token, which then ends."""

    previous: Hex32 | None = None


class Watch(Opening, frozen=True, kw_only=True):
    table_id: Uuid


class Attest(Message, frozen=True):
    """Asks for a receipt for the first `count` events."""

    count: Count


class Ping(Message, frozen=True):
    """For a client that cannot send WebSocket pings, such as a browser. The answer is `presence` or `waiting`."""


class Hello(Message, frozen=True):
    """The house speaks first, so that a client can check its key before sending a token."""

    version: int
    house_key: Hex32
    successions: tuple[Succession, ...]


class Waiting(Message, frozen=True):
    """No opponent yet."""


class Welcome(Message, frozen=True):
    """Events from `seen` onwards follow. `receipt` covers those that the client claimed, or all that there are."""

    table_id: Uuid
    seat: MemberNumber | None
    length: Count
    receipt: Receipt | None = None


class Presence(Message, frozen=True):
    """Which seats are connected. Not an event: it is neither stored nor signed."""

    seats: tuple[bool, ...]


class Time(Message, frozen=True):
    """The house's clock, for a connection that asked with `?notices=time`. While `stopped`, no seat is charged.

    `start_by` is given while a site's table waits for its players, which it does until then.
    """

    at: Instant
    stopped: bool = False
    start_by: Instant | None = None


class Tag(Message, frozen=True):
    """For a connection that asked with `?notices=tag`: the house's own mark on the events sent so far.

    Only the house can read it. Shown in a later opening, it proves to a house that lost those events that it did.
    """

    tag: TagText


class Offered(Message, frozen=True):
    """For a seat at a closed table that asked with `?notices=rematch`: which seats are waiting for a rematch."""

    seats: tuple[bool, bool]


class Error(Message, frozen=True):
    """`step` is that of the refused command. For a repeat, `result` is the event that the first copy gave."""

    code: str
    message: str
    step: Count | None = None
    result: Any = None


AnyOpening = Create | Join | Match | Rematch | Found | Enter | Resume | Watch
FromClient = AnyOpening | Attest | Ping | Guide | Look | Peek | AnyCommand | AnySceneCommand
Notice = Hello | Waiting | Welcome | Presence | Time | Tag | Offered | Receipt | Guidance | Told | Shown | Error
FromHouse = Notice | AnyEvent | OwnSceneEvent


class _Versioned(msgspec.Struct):
    version: int = VERSION


class _Outline(msgspec.Struct):
    type: str
    n: msgspec.Raw = msgspec.Raw()
    at: msgspec.Raw = msgspec.Raw()


class Unknown(NamedTuple):
    """A message of a type that this release does not have. A newer house may send one, and that is no fault."""

    type: str
    is_event: bool


_from_client: msgspec.json.Decoder[Message] = msgspec.json.Decoder(FromClient)
_from_house: msgspec.json.Decoder[Message] = msgspec.json.Decoder(FromHouse)
_outline = msgspec.json.Decoder(_Outline)
_versioned = msgspec.json.Decoder(_Versioned)


def decode_from_client(data: bytes | bytearray) -> Message:
    try:
        return _from_client.decode(data)
    except ValueError, RecursionError:
        for kind in kinds.added():
            with suppress(ValueError, RecursionError):
                return _decoder_of((kind.creation, *kind.commands)).decode(data)
        if decode(_versioned, data, Code.MALFORMED).version != VERSION:
            raise RuleError(Code.UNSUPPORTED_VERSION, f"this house speaks version {VERSION} only") from None
        return decode(_from_client, data, Code.MALFORMED)  # Fails again, this time with a code.


def decode_from_house(data: bytes) -> Message:
    try:
        return _from_house.decode(data)
    except ValueError, RecursionError:
        for events in filter(None, (kind.events for kind in kinds.added())):
            with suppress(ValueError, RecursionError):
                return _decoder_of(events).decode(data)
        return decode(_from_house, data, Code.MALFORMED_EVENT)  # Fails again, this time with a code.


def unknown_message(data: bytes) -> Unknown | None:
    """Of data that failed to decode. None if it is simply malformed: it has a known type, or no type at all."""
    try:
        outline = _outline.decode(data)
    except ValueError, RecursionError:
        return None
    known = *get_args(FromHouse), *(event for kind in kinds.added() for event in kind.events)
    if any(message.__struct_config__.tag == outline.type for message in known):
        return None
    return Unknown(outline.type, is_event=bool(outline.n and outline.at))


@cache
def _decoder_of(types: tuple[type[Message], ...]) -> msgspec.json.Decoder[Message]:
    return msgspec.json.Decoder(Union[*types])
