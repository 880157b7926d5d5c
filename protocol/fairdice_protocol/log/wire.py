"""The building blocks of every message and file. All are JSON objects with camelCase fields and no others."""

from collections.abc import Callable
from typing import Annotated, Literal
from uuid import UUID

import msgspec
from msgspec import Meta

from ..dice.sides import FEWEST_SIDES, MOST_DICE, MOST_SIDES
from .errors import Code, RuleError

_MEANINGS: dict[str, str] = {}  # For what msgspec says of each pattern, the words to say in its place.


def pattern(regex: str, meaning: str) -> Meta:
    _MEANINGS[f"`str` matching regex {regex!r}"] = meaning
    return Meta(pattern=regex, description=f"{meaning[0].upper()}{meaning[1:]}.")


# `$` also matches before a final newline, which the exact lengths rule out.
Hex32 = Annotated[str, pattern("^[0-9a-f]{64}$", "64 lower-case hex digits"), Meta(max_length=64)]
Signature = Annotated[str, pattern("^[0-9a-f]{128}$", "128 lower-case hex digits"), Meta(max_length=128)]
Uuid = Annotated[str, pattern("^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$", "a lower-case UUID"), Meta(max_length=36)]
PLAIN = pattern(
    r"^(?![\s\S]*[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069])",
    "one line, with no control characters or marks that reorder text",
)
Name = Annotated[str, PLAIN, Meta(max_length=40)]
Count = Annotated[int, Meta(ge=0, le=2**32 - 1)]
Instant = Annotated[int, Meta(ge=0, le=2**53 - 1, description="Milliseconds since 1970, by the house's clock.")]
SeatNumber = Annotated[int, Meta(ge=0, le=1)]
MemberNumber = Annotated[int, Meta(ge=0, le=24, description="A seat at a table or in a scene.")]
Face = Annotated[int, Meta(ge=1, le=MOST_SIDES)]
FaceList = Annotated[tuple[Face, ...], Meta(min_length=1, max_length=MOST_DICE)]
Die = Annotated[int, Meta(ge=FEWEST_SIDES, le=MOST_SIDES, description="Its number of sides.")]
DiceList = Annotated[tuple[Die, ...], Meta(min_length=1, max_length=MOST_DICE)]
Reason = Literal[
    "played", "stopped", "limit", "left", "timeout", "abandoned", "aborted", "stated", "disputed", "failed"
]


class Struct(msgspec.Struct, frozen=True, rename="camel", forbid_unknown_fields=True, gc=False):
    pass


class Message(Struct, frozen=True, tag=str.lower, omit_defaults=True):
    """Its `type` field is the class name in lower case."""


encode = msgspec.json.Encoder().encode


def decode[T](decoder: msgspec.json.Decoder[T], data: bytes | bytearray | str, code: Code) -> T:
    try:
        return decoder.decode(data)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise RuleError(code, in_words(error)) from None
    except RecursionError:
        raise RuleError(code, "the JSON is nested too deeply") from None


def checked[T](value: T) -> T:
    """Structs built in Python skip validation. This copy has passed it, or `ValueError` says why not."""
    try:
        return msgspec.convert(msgspec.to_builtins(value), type(value))
    except msgspec.ValidationError as error:
        raise msgspec.ValidationError(in_words(error)) from None


def in_words(error: Exception) -> str:
    """The error's message, with what a pattern means in place of its regular expression."""
    message = str(error)
    for said, meaning in _MEANINGS.items():
        message = message.replace(said, meaning)
    return message


def new_id(random: Callable[[int], bytes]) -> str:
    return str(UUID(bytes=random(16), version=4))


def type_name(message: Message) -> str:
    return type(message).__name__.lower()
