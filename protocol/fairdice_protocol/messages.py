"""What travels on a socket besides events and commands. One connection serves one seat or one spectator."""

from typing import Literal

import msgspec

from .log.errors import Code, RuleError
from .log.signing import Receipt, Succession
from .log.wire import Count, Hex32, Instant, MemberNumber, Message, Name, Struct, Uuid, decode
from .scene.commands import AnySceneCommand
from .scene.events import OwnSceneEvent
from .scene.peeking import Peek, Shown
from .scene.settings import SceneSettings
from .table.actions import Moves
from .table.commands import AnyCommand
from .table.events import AnyEvent
from .table.settings import Settings

VERSION: Literal[1] = 1
MAX_MESSAGE_BYTES = 64 * 1024  # From a client.
MAX_EVENT_BYTES = 256 * 1024  # The largest round that the sheets' and the claims' limits allow is well within this.


class Player(Struct, frozen=True):
    id: Uuid
    name: Name = ""


class Opening(Message, frozen=True, kw_only=True):
    """A connection's first message. `seen` is how many of the table's events the client already has."""

    version: Literal[1]
    seen: Count = 0


class Claim(Opening, frozen=True, kw_only=True):
    """The client draws `token` and keeps it secret. If the house knows the token, any claim resumes its seat."""

    token: Hex32


class Create(Claim, frozen=True, kw_only=True):
    """Opens a table and takes seat 0. With `computer`, the house passes the invitation to its own bot."""

    player: Player
    settings: Settings
    computer: bool = False


class Join(Claim, frozen=True, kw_only=True):
    """Takes seat 1 of a table, which uses the invitation up, or the next seat of a scene."""

    player: Player
    invitation: Hex32


class Match(Claim, frozen=True, kw_only=True):
    """Waits for anyone with equal settings."""

    player: Player
    settings: Settings


class Rematch(Claim, frozen=True, kw_only=True):
    """Waits for the other seat of a closed table. `previous` is the token that held this seat there."""

    previous: Hex32


class Found(Claim, frozen=True, kw_only=True):
    """Opens a scene, as its game master."""

    player: Player
    settings: SceneSettings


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


class Guide(Message, frozen=True):
    """For a client that lacks the rules: asks how the seat may go on, having made these moves of its play so far."""

    step: Count
    moves: Moves = ()


class Guidance(Message, frozen=True):
    """`runs` are the ways in which one checker may move next. None is left once the play is whole."""

    step: Count
    moves: Moves
    runs: list[Moves]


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
    """The house's clock, for a connection that asked with `?notices=time`. While `stopped`, no seat is charged."""

    at: Instant
    stopped: bool = False


class Error(Message, frozen=True):
    """`step` is that of the refused command. For a repeat, `result` is the event that the first copy gave."""

    code: str
    message: str
    step: Count | None = None
    result: AnyEvent | OwnSceneEvent | None = None


AnyOpening = Create | Join | Match | Rematch | Found | Enter | Resume | Watch
FromClient = AnyOpening | Attest | Ping | Guide | Peek | AnyCommand | AnySceneCommand
FromHouse = Hello | Waiting | Welcome | Presence | Time | Receipt | Guidance | Shown | Error | AnyEvent | OwnSceneEvent


class _Versioned(msgspec.Struct):
    version: int = VERSION


_from_client: msgspec.json.Decoder[Message] = msgspec.json.Decoder(FromClient)
_from_house: msgspec.json.Decoder[Message] = msgspec.json.Decoder(FromHouse)
_versioned = msgspec.json.Decoder(_Versioned)


def decode_from_client(data: bytes | bytearray) -> Message:
    try:
        return _from_client.decode(data)
    except ValueError, RecursionError:
        if decode(_versioned, data, Code.MALFORMED).version != VERSION:
            raise RuleError(Code.UNSUPPORTED_VERSION, f"this house speaks version {VERSION} only") from None
        return decode(_from_client, data, Code.MALFORMED)  # Fails again, this time with a code.


def decode_from_house(data: bytes) -> Message:
    return decode(_from_house, data, Code.MALFORMED_EVENT)
