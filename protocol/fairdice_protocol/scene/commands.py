"""What a member may ask of a scene. Seat 0 is the game master; the others may `throw`, `declare` and `rename`."""

from typing import Annotated, ClassVar

from msgspec import Meta

from ..log.requests import LogCommand
from ..log.wire import Count, Hex32, MemberNumber, Name, Uuid
from ..tabletop.narration.claims import Claims, Word
from ..tabletop.notation.arithmetic import DEFAULT_ROUNDING
from ..tabletop.rounds.sheets import Declaration, Sheets

RollId = Annotated[str, Meta(pattern="^[0-9a-f]{32}$", max_length=32)]
Heroes = Annotated[tuple[Uuid, ...], Meta(max_length=24)]


class SceneCommand(LogCommand, frozen=True):
    """`step` is the number of the member's own latest event, so that a command takes effect once."""

    cost: ClassVar[int] = 10  # Most are rolls, at ten times the work of a table's.

    step: Count


class Hide(SceneCommand, frozen=True):
    """Rolls out of sight. `nonce` is fresh randomness, which keeps the house from choosing the dice."""

    nonce: Hex32
    expression: str
    rounding: str = DEFAULT_ROUNDING
    context: str | None = None
    roller: str | None = None


class Throw(SceneCommand, frozen=True):
    """Rolls in the open."""

    nonce: Hex32
    expression: str
    rounding: str = DEFAULT_ROUNDING
    context: str | None = None


class Decision(SceneCommand, frozen=True, kw_only=True):
    """Anything but a roll. `mark` lets the member's other devices tell it from a forgery; the house only copies it."""

    mark: Hex32 | None = None


class Reveal(Decision, frozen=True):
    """All of `rolls` or none of them; null is every withheld roll. With `close`, the scene then closes."""

    rolls: tuple[RollId, ...] | None
    close: bool = False


class Muster(Decision, frozen=True):
    """Replaces the sheets, and lets go of the settled facts in `release`."""

    sheets: Sheets
    release: tuple[Word, ...] = ()


class Declare(Decision, frozen=True):
    round: Count
    declaration: Declaration


class Lock(Decision, frozen=True):
    round: Count


class Land(Decision, frozen=True):
    """The d20s of the `veiled` heroes stay face down, and so do the claims about what they did."""

    round: Count
    claims: Claims
    veiled: Heroes = ()


class Unveil(Decision, frozen=True):
    round: Count
    heroes: Heroes


class Drop(Decision, frozen=True):
    """Gives up on a round whose beacon is overdue. Its declarations stand for the next round."""

    round: Count


class Rename(Decision, frozen=True):
    member: MemberNumber
    name: Name


class Remove(Decision, frozen=True):
    """The player's name and heroes go to `heir`. With none, the heroes go to the game master."""

    member: MemberNumber
    heir: MemberNumber | None


class Admit(Decision, frozen=True):
    """Whether the invitation seats any more players."""

    open: bool


AnySceneCommand = Hide | Throw | Reveal | Muster | Declare | Lock | Land | Unveil | Drop | Rename | Remove | Admit
