"""The seed of a hidden or an open roll.

It mixes the roller's nonce with a share that the house promised before it saw the nonce, so neither chooses the
dice. It also depends on the expression, so a roll that fails tells nothing about any other.
"""

from datetime import UTC, datetime, timedelta
from hashlib import sha256
from typing import NamedTuple

import msgspec

from ..log.errors import Code, RuleError
from ..tabletop.hidden.entries import Json, commitment_to
from ..tabletop.hidden.openings import canonical, check_context, make_opening
from ..tabletop.notation.parsing import parse
from ..tabletop.notation.results import totals_of
from ..tabletop.notation.rolling import roll
from ..tabletop.notation.stream import Stream

_LAST_INSTANT = 253_402_214_400_000  # Late in the year 9999, where the formats' dates end.


class Asked(msgspec.Struct, frozen=True):
    expression: str
    rounding: str
    context: str | None

    @classmethod
    def by(cls, message: object) -> Asked:
        return msgspec.convert(message, cls, from_attributes=True)


class Opened(msgspec.Struct):
    """A journal's entry that reveals a roll."""

    opening: Asked


class _Revealed(msgspec.Struct):
    entry: str


class Promise(NamedTuple):
    event: int
    hash: str


class HiddenRoll(NamedTuple):
    """What the table knows of one."""

    position: int
    commitment: str
    nonce: str
    promise: str


def promise_of(share: str) -> str:
    return sha256(b"fairdice-promise-v1" + bytes.fromhex(share)).hexdigest()


def seed_of(share: str, nonce: str, expression: str, rounding: str) -> bytes:
    text = f"{canonical(expression)}\n{rounding}".encode()
    return sha256(b"fairdice-scene-seed-v1" + bytes.fromhex(share + nonce) + text).digest()


def hidden_opening(scene: str, position: int, share: str, nonce: str, asked: Asked) -> Json:
    seed = seed_of(share, nonce, asked.expression, asked.rounding)
    return make_opening(scene, position, asked.expression, seed, asked.rounding, asked.context)


def check_opening(scene: str, hidden: HiddenRoll, share: str, asked: Asked) -> Json:
    """The opening, if it is the one that was committed and the house kept its promise."""
    opening = hidden_opening(scene, hidden.position, share, hidden.nonce, asked)
    if promise_of(share) != hidden.promise or commitment_to(opening) != hidden.commitment:
        raise RuleError(Code.COMMITMENT_MISMATCH, f"roll {opening['roll']} is not the one promised and committed")
    return opening


def open_roll(share: str, nonce: str, asked: Asked) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The totals, and every face in the order drawn."""
    check_context(asked.context)
    stream, faces = Stream.of(seed_of(share, nonce, asked.expression, asked.rounding), "open"), []

    def draw(low: int, high: int) -> int:
        faces.append(stream.draw(low, high))
        return faces[-1]

    result = roll(parse(canonical(asked.expression)), draw, asked.rounding)
    return tuple(totals_of(result)), tuple(faces)


def needs_wider_notation(event: bytes) -> bool:
    """Whether an event, as the house spells it, shows a roll in more than the core notation."""
    if event.startswith(b'{"type":"thrown"'):
        return not parse(msgspec.json.decode(event, type=Asked).expression).is_core
    if event.startswith(b'{"type":"revealed"'):
        entry = msgspec.json.decode(event, type=_Revealed).entry
        return not parse(msgspec.json.decode(entry, type=Opened).opening.expression).is_core
    return False


def journal_time(at: int) -> str:
    return f"{datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=at):%Y-%m-%dT%H:%M:%S.%fZ}"


def check_time(at: int) -> None:
    if at > _LAST_INSTANT:
        raise RuleError(Code.MALFORMED_EVENT, "the event's time is beyond the calendar")
