"""What a narrator says happened, and the same once corrected."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from ...log.wire import PLAIN, Count, Struct, pattern
from ..rounds.sheets import Sheets

MAX_STORY = 4000
MAX_CLAIMS = 48  # Of checks, and again of wounds.
MAX_FACTS = 16
MAX_WORD = 60

_NOT_PROSE = r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"

Word = Annotated[str, PLAIN, Meta(min_length=1, max_length=MAX_WORD)]
Number = Annotated[int, Meta(ge=-9999, le=9999)]
Edge = Literal["none", "advantage", "disadvantage"]
Facts = Annotated[dict[Word, Word], Meta(max_length=MAX_FACTS)]
Correction = Literal["die", "modifier", "advantage", "difficulty", "outcome", "damage", "fact", "dropped"]


class Check(Struct, frozen=True, omit_defaults=True):
    """Heroes and foes go by id or by name. A check against a `foe` is an attack, and its armour is the `dc`.

    The narrator may leave out `die` and all that follows it.
    """

    hero: Word
    ability: Word
    dc: Number | None = None
    foe: Word | None = None
    stabilises: Word | None = None  # The dying hero whom a success saves.
    die: Number | None = None
    edge: Edge | None = None
    modifier: Number | None = None
    total: Number | None = None
    success: bool | None = None


class Wound(Struct, frozen=True, omit_defaults=True):
    source: Word
    target: Word
    amount: Number
    means: Literal["weapon", "spell", "working"] = "weapon"


Checks = Annotated[tuple[Check, ...], Meta(max_length=MAX_CLAIMS)]
Wounds = Annotated[tuple[Wound, ...], Meta(max_length=MAX_CLAIMS)]


class Claims(Struct, frozen=True, omit_defaults=True):
    """`states` is what the story takes to be so. `settles` is what must hold from now on, such as a refused quest."""

    story: Annotated[
        str, pattern(rf"^(?![\s\S]*{_NOT_PROSE})", "prose with no control characters"), Meta(max_length=MAX_STORY)
    ] = ""
    checks: Checks = ()
    wounds: Wounds = ()
    states: Facts = {}  # noqa: RUF012  # msgspec copies it.
    settles: Facts = {}  # noqa: RUF012
    unreadable: Annotated[int, Meta(ge=0, le=MAX_CLAIMS)] = 0  # How many claims `salvage` had to leave out.

    @classmethod
    def salvage(cls, reply: object) -> Claims:
        """Keeps what can be read of a model's parsed JSON, whatever that holds. A turn never fails for its shape."""
        if not isinstance(reply, dict):
            return cls(unreadable=1)
        lists = [_items(reply.get(name)) for name in ("checks", "wounds", "states", "settles")]
        checks, wounds = _readable(lists[0], Check)[:MAX_CLAIMS], _readable(lists[1], Wound)[:MAX_CLAIMS]
        states, settles = (dict(_readable(facts, tuple[Word, Word])[:MAX_FACTS]) for facts in lists[2:])
        story = reply.get("story")
        story = re.sub(rf"{_NOT_PROSE}|[\ud800-\udfff]", " ", story[:MAX_STORY]) if isinstance(story, str) else ""
        lost = sum(map(len, lists)) - len(checks) - len(wounds) - len(states) - len(settles)
        return cls(story, tuple(checks), tuple(wounds), states, settles, min(lost, MAX_CLAIMS))

    def split(self, sheets: Sheets, heroes: Collection[str]) -> tuple[Claims, Claims]:
        """What those heroes do, with the facts about anyone whom they try to stabilise; and all the rest."""
        tended = (sheets.hero(one.stabilises) for one in self.checks if _is_among(sheets, one.hero, heroes))
        patients = {hero.id for hero in tended if hero}

        def part(of: Claims, theirs: bool) -> Claims:
            return msgspec.structs.replace(
                of,
                checks=tuple(one for one in self.checks if _is_among(sheets, one.hero, heroes) == theirs),
                wounds=tuple(one for one in self.wounds if _is_among(sheets, one.source, heroes) == theirs),
                states={who: state for who, state in self.states.items() if _is_among(sheets, who, patients) == theirs},
                settles={
                    who: state for who, state in self.settles.items() if _is_among(sheets, who, patients) == theirs
                },
            )

        return part(Claims(), True), part(self, False)


class Turn(Struct, frozen=True):
    """Heroes go by id and foes by ref. `facts` has every subject that was claimed; `settled`, those newly held."""

    checks: tuple[Check, ...]
    wounds: tuple[Wound, ...]
    facts: dict[str, str]
    settled: dict[str, str]
    corrections: dict[Correction, Count]


def _is_among(sheets: Sheets, name: str, heroes: Collection[str]) -> bool:
    return (hero := sheets.hero(name)) is not None and hero.id in heroes


def _items(value: object) -> list[Any]:
    if isinstance(value, dict):
        return list(value.items())
    return value if isinstance(value, list) else [] if value is None else [None]


def _readable[T](items: list[Any], kind: type[T]) -> list[T]:
    fields, kept = getattr(kind, "__struct_fields__", ()), []
    for item in items:
        with suppress(msgspec.ValidationError, UnicodeError):
            known = {name: item[name] for name in fields if name in item} if isinstance(item, dict) else item
            converted = msgspec.convert(known, kind, strict=False)
            msgspec.json.encode(converted)  # Refuses a lone surrogate.
            kept.append(converted)
    return kept
