"""Who is in a round and what they mean to do. Every lane of the tape follows from this."""

import re
from contextlib import suppress
from typing import Annotated, Any, NamedTuple
from unicodedata import normalize

from msgspec import Meta
from msgspec.structs import force_setattr

from ...log.wire import PLAIN, Hex32, Instant, MemberNumber, Name, Struct, Uuid, pattern
from ..notation.errors import Invalid, NotationError

__all__ = ["Declaration", "Terms"]

_DICE = re.compile(r"^([1-9]|1[0-9]|20)d([2-9]|[1-9][0-9]|100)([+-][0-9]{1,2})?(?![\s\S])")
_DICE_FIELDS = ("dice", "weapon", "damage", "rider")
_DICE_PATHS = tuple(f".{name}" for name in _DICE_FIELDS)

DiceText = Annotated[str, pattern(_DICE.pattern, "dice such as 2d6+3: up to 20, of 2 to 100 sides")]
Ability = Annotated[str, pattern(r"^[a-z][a-z -]{0,23}(?![\s\S])", "an ability in up to 24 lower-case letters")]
Abilities = Annotated[tuple[Ability, ...], Meta(max_length=32)]
Modifier = Annotated[int, Meta(ge=-30, le=30)]
Armour = Annotated[int, Meta(ge=1, le=40)]
Line = Annotated[str, PLAIN, Meta(max_length=500)]


class DiceSet(NamedTuple):
    sides: list[int]
    bonus: int

    @classmethod
    def of(cls, text: str | None) -> DiceSet:
        count, sides, *bonus = map(int, re.findall(r"-?\d+", text or "0d0"))
        return cls([sides] * count, sum(bonus))


def sheet_dice(typed: str) -> str:
    """`8D6 + 3 fire` as a sheet holds it, `8d6+3`. Raises `NotationError`."""
    if _DICE.match(typed):
        return typed
    from ..notation.wording import understand  # Its patterns are slow to compile, and seldom needed.

    understood = understand(typed)
    if not _DICE.match(understood.expression):
        error = Invalid("not_for_sheets")
        error.suggestion = understood.suggestion
        raise error
    return understood.expression


def with_sheet_dice(document: Any, path: str = "$") -> Any:
    """JSON that a person wrote for `Sheets`, with its dice as a sheet holds them. Raises `ValueError`."""
    if isinstance(document, list):
        return [with_sheet_dice(item, f"{path}[{n}]") for n, item in enumerate(document)]
    if isinstance(document, dict):
        return {name: with_sheet_dice(value, f"{path}.{name}") for name, value in document.items()}
    try:
        return sheet_dice(document) if isinstance(document, str) and path.endswith(_DICE_PATHS) else document
    except NotationError as error:
        raise ValueError(f"{error} - at `{path}`") from None


class _HasDice(Struct, frozen=True):
    """Built in Python, it takes dice in any usual wording. A message must have them as a sheet holds them."""

    def __post_init__(self) -> None:
        for name in _DICE_FIELDS:
            if isinstance(typed := getattr(self, name, None), str):
                with suppress(NotationError):  # Refused, like any other field, when it is checked.
                    force_setattr(self, name, sheet_dice(typed))


class Spell(_HasDice, frozen=True):
    name: Name
    dice: DiceText


class Hero(_HasDice, frozen=True, omit_defaults=True):
    """The id is a UUID because it keys the hero's dice. `seat` is the player who may declare for the hero."""

    id: Uuid
    name: Name
    seat: MemberNumber | None = None
    modifiers: Annotated[dict[Ability, Modifier], Meta(max_length=32)] = {}  # noqa: RUF012  # msgspec copies it.
    advantages: Abilities = ()
    disadvantages: Abilities = ()
    armour: Armour = 10
    weapon: DiceText = "1d4"
    working: Spell | None = None  # A spell that is being held.
    lucky: bool = False  # A halfling rerolls a natural 1.
    savage: bool = False  # Savage Attacker: a fifth weapon roll.
    great_weapon: bool = False  # Great Weapon Fighting: each weapon die counts at least 3.
    fighter: bool = False  # The last of the six extra dice is a d10.
    dying: bool = False  # Owes a death save.


class Attack(_HasDice, frozen=True, omit_defaults=True):
    bonus: Modifier
    damage: DiceText
    rider: DiceText | None = None


class Foe(Struct, frozen=True, omit_defaults=True):
    ref: Annotated[str, pattern(r"^[a-z0-9-]{1,24}(?![\s\S])", "up to 24 lower-case letters, digits and hyphens")]
    name: Name
    armour: Armour = 10
    attacks: Annotated[tuple[Attack, ...], Meta(max_length=6)] = ()
    saves: Annotated[int, Meta(ge=0, le=12)] = 0


class Sheets(Struct, frozen=True):
    heroes: Annotated[tuple[Hero, ...], Meta(max_length=24)] = ()
    foes: Annotated[tuple[Foe, ...], Meta(max_length=24)] = ()

    def __post_init__(self) -> None:
        names = [name for one in self._everyone() for name in _names_of(one)]
        if len(set(names)) != len(names):
            raise ValueError("each hero and foe needs an id and a name of its own")

    def find(self, name: str | None) -> Hero | Foe | None:
        """By id, ref or name, in any case."""
        wanted = folded(name or "")
        return next((one for one in self._everyone() if wanted in _names_of(one)), None)

    def hero(self, name: str | None) -> Hero | None:
        return found if isinstance(found := self.find(name), Hero) else None

    def _everyone(self) -> list[Hero | Foe]:
        return [*self.heroes, *self.foes]


class Declaration(Struct, frozen=True, omit_defaults=True):
    hero: Uuid
    text: Line = ""
    spell: Spell | None = None


class Terms(Struct, frozen=True):
    """All that is fixed before the beacon exists. `at` is when the secret counts as committed."""

    party: Uuid
    number: Annotated[int, Meta(ge=0, le=2**53)]
    id: Uuid
    at: Instant
    commit: Hex32
    sheets: Sheets
    declarations: tuple[Declaration, ...]


def folded(text: str) -> str:
    """One spelling for text that differs only in case, in outer spaces or in how its accents are encoded."""
    return normalize("NFC", normalize("NFD", text.strip()).casefold())


def key_of(one: Hero | Foe) -> str:
    return one.id if isinstance(one, Hero) else one.ref


def _names_of(one: Hero | Foe) -> set[str]:
    return {key_of(one), folded(one.name)} - {""}
