"""What a scene's log holds. Journal entries, manifests and openings are carried as their own formats' text."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from ..log.envelope import Event, Halted, Paused, Signed
from ..log.errors import Code
from ..log.wire import Count, Hex32, Instant, MemberNumber, Name, Uuid, decode
from ..tabletop.drand import Beacon
from ..tabletop.narration.claims import Claims, Turn, Word
from ..tabletop.rounds.sheets import Declaration, Sheets
from . import commands
from .commands import Heroes, RollId, SceneCommand
from .settings import SceneSettings


class Founded(Event, frozen=True):
    """The first event. `beaconKey` is the chain's; trust it only if it is the pinned one."""

    table_id: Uuid
    house_key: Hex32
    settings: SceneSettings
    beacon_key: Annotated[str, Meta(pattern=r"^([0-9a-f]{96}){1,2}(?![\s\S])")]


class Entered(Event, frozen=True):
    """`promise` is the hash of the house's share in this member's first roll."""

    seat: MemberNumber
    player_id: Uuid
    name: Name
    promise: Hex32


class MemberEvent(Event, frozen=True):
    """The public part of a member's command."""

    seat: MemberNumber
    step: Count


class Hid(MemberEvent, frozen=True):
    """`promise` is for the member's next roll."""

    nonce: Hex32
    roller: str | None
    entry: str
    promise: Hex32


class Thrown(MemberEvent, frozen=True):
    """`faces` has every die that was drawn, kept or not. `promise` is for the member's next roll."""

    nonce: Hex32
    expression: str
    rounding: str
    context: str | None
    totals: tuple[int, ...]
    faces: tuple[int, ...]
    share: Hex32
    promise: Hex32


class Decided(MemberEvent, frozen=True, kw_only=True):
    """Anything but a roll."""

    mark: Hex32 | None = None


class Revealing(Decided, frozen=True):
    rolls: tuple[RollId, ...] | None
    close: bool


class Revealed(Event, frozen=True):
    entry: str
    share: Hex32


class Mustered(Decided, frozen=True):
    sheets: Sheets
    release: tuple[Word, ...]


class Declared(Decided, frozen=True):
    round: Count
    declaration: Declaration


class Locked(Decided, frozen=True):
    """Binds all that the house could otherwise choose once it has the beacon. The party is the scene's id."""

    round: Count
    round_id: Uuid
    version: Literal[8]
    commit: Hex32
    committed_at: Instant
    beacon_round: Annotated[int, Meta(ge=1, le=2**53 - 1)] | None


class Drawn(Event, frozen=True):
    """The dice exist, and the narrator may see them."""

    round: Count
    beacon: Beacon | None
    seal: Hex32


class Landing(Decided, frozen=True):
    """`told` is the narrator's claims, less those about veiled heroes."""

    round: Count
    told: Claims
    veiled: Heroes


class Landed(Event, frozen=True):
    round: Count
    manifest: str
    openings: str
    turn: Turn


class Unveiling(Decided, frozen=True):
    round: Count
    heroes: Heroes


class Unveiled(Event, frozen=True):
    """`openings` replaces the round's earlier ones. `told` is what was held back about these heroes."""

    round: Count
    openings: str
    told: Claims
    turn: Turn


class Dropping(Decided, frozen=True):
    round: Count


class Dropped(Event, frozen=True):
    """A locked round ends without dice. With `secret` and the beacon, anyone can work out what they would have been."""

    round: Count
    secret: Hex32


class Renamed(Decided, frozen=True):
    member: MemberNumber
    name: Name


class Removed(Decided, frozen=True):
    member: MemberNumber
    heir: MemberNumber | None


class Admitting(Decided, frozen=True):
    open: bool


class Adjourned(Event, frozen=True):
    """The journal's closing entry. Only reveals can follow."""

    entry: str


OwnSceneEvent = (
    Founded | Entered | Hid | Thrown | Revealing | Revealed | Mustered | Declared | Locked | Drawn | Landing | Landed
    | Unveiling | Unveiled | Dropping | Dropped | Renamed | Removed | Admitting | Adjourned
)  # fmt: skip
AnySceneEvent = OwnSceneEvent | Halted | Paused | Signed

_decoder: msgspec.json.Decoder[AnySceneEvent] = msgspec.json.Decoder(AnySceneEvent)

LOGGED_AS: dict[type[SceneCommand], type[MemberEvent]] = {
    commands.Hide: Hid,
    commands.Throw: Thrown,
    commands.Reveal: Revealing,
    commands.Muster: Mustered,
    commands.Declare: Declared,
    commands.Lock: Locked,
    commands.Land: Landing,
    commands.Unveil: Unveiling,
    commands.Drop: Dropping,
    commands.Rename: Renamed,
    commands.Remove: Removed,
    commands.Admit: Admitting,
}


def decode_scene_event(data: bytes) -> AnySceneEvent:
    return decode(_decoder, data, Code.MALFORMED_EVENT)


def resulted_in(seat: int | None, command: SceneCommand, event: Event) -> bool:
    """Every field that the event has in common with the command must be equal."""
    if not isinstance(event, MemberEvent) or type(event) is not LOGGED_AS.get(type(command)) or event.seat != seat:
        return False
    return all(getattr(event, name, value) == value for name, value in msgspec.structs.asdict(command).items())
