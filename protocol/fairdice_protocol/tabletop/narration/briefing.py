"""A round's dice as the narrator may use them, for a client that words its own notes."""

from collections.abc import Mapping, Sequence

from ...log.wire import Struct
from ..rounds.tape import Tape


class HeroDice(Struct, frozen=True):
    """The lists are in the order of use."""

    id: str
    d20s: tuple[int, ...]
    weapon: tuple[int, ...]
    spell: int
    working: int


class FoeBlow(Struct, frozen=True):
    total: int
    damage: int
    hits: tuple[str, ...]  # The heroes whom it can hit.


class FoeDice(Struct, frozen=True):
    ref: str
    blows: tuple[FoeBlow, ...]
    saves: tuple[int, ...]


class Briefing(Struct, frozen=True):
    heroes: tuple[HeroDice, ...]
    foes: tuple[FoeDice, ...]
    death_saves: dict[str, int]


def briefing(tape: Tape, d20s: Mapping[str, Sequence[int]]) -> Briefing:
    sheets = tape.terms.sheets
    heroes = (
        HeroDice(
            hero.id,
            tuple(d20s[hero.id]),
            tuple(tape.weapon_rolls(hero)),
            tape.spell_damage(hero, "spell"),
            tape.spell_damage(hero, "working"),
        )
        for hero, _ in tape.actors
    )
    foes = (
        FoeDice(
            foe.ref,
            tuple(
                FoeBlow(blow.total, blow.damage, tuple(hero.id for hero in sheets.heroes if blow.hits(hero.armour)))
                for blow in tape.blows(foe)
            ),
            tuple(tape.faces.get(f"foe:{foe.ref}:saves", ())),
        )
        for foe in sheets.foes
    )
    return Briefing(tuple(heroes), tuple(foes), tape.death_saves)
