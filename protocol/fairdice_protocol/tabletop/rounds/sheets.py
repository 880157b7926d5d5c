"""Who is in a round and what they mean to do. Every lane of the tape follows from this."""

import re
from typing import Annotated, NamedTuple
from unicodedata import normalize

from msgspec import Meta

from ...log.wire import PLAIN, Hex32, Instant, MemberNumber, Name, Struct, Uuid, pattern

DiceText = Annotated[
    str,
    pattern(
        r"^([1-9]|1[0-9]|20)d([2-9]|[1-9][0-9]|100)([+-][0-9]{1,2})?(?![\s\S])",
        "dice such as 2d6+3: up to 20, of 2 to 100 sides",
    ),
]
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


class Spell(Struct, frozen=True):
    name: Name
    dice: DiceText


class Hero(Struct, frozen=True, omit_defaults=True):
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


class Attack(Struct, frozen=True, omit_defaults=True):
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
