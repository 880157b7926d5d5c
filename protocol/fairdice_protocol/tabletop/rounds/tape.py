"""The main stream: every die that a round could need, in the published order."""

from collections.abc import Iterator
from typing import NamedTuple

from .derivation import Stream, d20_stream, seed_text
from .files import BeaconUsed
from .sheets import Declaration, DiceSet, Foe, Hero, Sheets, Terms

MAX_DICE = 2000  # So that a manifest fits in one message.

_ATTACK_DICE = [20, 20, 8]  # A blow's d20, its spare, and a d8.


class Blow(NamedTuple):
    d20: int
    spare: int
    total: int  # The d20 and the attack's bonus.
    damage: int  # With any rider.

    def hits(self, armour: int) -> bool:
        return self.d20 == 20 or (self.d20 != 1 and self.total >= armour)


def lanes_of(sheets: Sheets, declarations: tuple[Declaration, ...]) -> dict[str, list[int]]:
    """Each lane's die sizes. Raises `ValueError` for a round that cannot be rolled."""
    heroes = {hero.id: hero for hero in sheets.heroes}
    actors = [declaration.hero for declaration in declarations]
    if len(set(actors) & heroes.keys()) != len(actors):
        raise ValueError("each declaration needs a hero of its own from the sheets")
    lanes = [lane for declaration in declarations for lane in _hero_lanes(heroes[declaration.hero], declaration)]
    lanes += [lane for foe in sheets.foes for lane in _foe_lanes(foe)] + [("debut", [20] * 4)]
    if sum(len(sides) for _, sides in lanes) > MAX_DICE:
        raise ValueError(f"a round may draw at most {MAX_DICE:,} dice")
    return {name: sides for name, sides in lanes if sides}


class Tape:
    """All that follows from the main key. Thirteen of these dice give away the rest, so none is shown early."""

    def __init__(self, terms: Terms, main: str, beacon: BeaconUsed | None) -> None:
        self.terms = terms
        self.main = main
        self.beacon = beacon
        self.seed_text = seed_text(terms.id, terms.party, terms.number, beacon.randomness if beacon else None, main)
        stream = Stream(self.seed_text)
        self.sides = lanes_of(terms.sheets, terms.declarations)
        self.faces = {name: list(map(stream.die, sides)) for name, sides in self.sides.items()}
        self.death_saves = {hero.id: stream.die(20) for hero in terms.sheets.heroes if hero.dying}
        heroes = {hero.id: hero for hero in terms.sheets.heroes}
        self.actors = [(heroes[declaration.hero], declaration) for declaration in terms.declarations]

    def weapon_rolls(self, hero: Hero) -> list[int]:
        weapon, faces = DiceSet.of(hero.weapon), iter(self.faces[f"hero:{hero.id}:damage"])
        least = 3 if hero.great_weapon else 1
        return [sum(max(next(faces), least) for _ in weapon.sides) + weapon.bonus for _ in range(4 + hero.savage)]

    def spell_damage(self, hero: Hero, means: str) -> int:
        """Of the hero's "spell" or "working". 0 without one."""
        for actor, declaration in self.actors:
            if actor.id == hero.id and (spell := declaration.spell if means == "spell" else hero.working):
                return sum(self.faces[f"hero:{hero.id}:{means}"]) + DiceSet.of(spell.dice).bonus
        return 0

    def blows(self, foe: Foe) -> list[Blow]:
        faces, blows = iter(self.faces.get(f"foe:{foe.ref}:strikes", ())), []
        for attack in foe.attacks:
            d20, spare, _ = (next(faces) for _ in _ATTACK_DICE)
            sets = DiceSet.of(attack.damage), DiceSet.of(attack.rider)
            damage = sum(sum(next(faces) for _ in dice.sides) + dice.bonus for dice in sets)
            blows.append(Blow(d20, spare, d20 + attack.bonus, max(damage, 0)))
        return blows

    def d20s(self, hero: Hero, key: str) -> tuple[list[int], list[int]]:
        """A hero's three d20s, and the places in which luck replaced a natural 1."""
        stream, faces, luck = d20_stream(self.seed_text, hero.id, key), [], []
        for place in range(3):
            faces.append(stream.die(20))
            if hero.lucky and faces[place] == 1:
                faces[place] = stream.die(20)
                luck.append(place)
        return faces, luck

    def side(self, name: str, *ids: str) -> Stream:
        """For dice that are needed only after the seal: `side("bless", hero.id).die(4)`."""
        return Stream(":".join((self.seed_text, name, *ids)))


def _hero_lanes(hero: Hero, declaration: Declaration) -> Iterator[tuple[str, list[int]]]:
    weapon = DiceSet.of(hero.weapon).sides * (4 + hero.savage)
    yield f"hero:{hero.id}:step", [20] * 3
    yield f"hero:{hero.id}:damage", weapon + [8] * 5 + [10 if hero.fighter else 8]
    for means, spell in (("working", hero.working), ("spell", declaration.spell)):
        yield f"hero:{hero.id}:{means}", DiceSet.of(spell.dice if spell else None).sides


def _foe_lanes(foe: Foe) -> Iterator[tuple[str, list[int]]]:
    blows = (_ATTACK_DICE + DiceSet.of(attack.damage).sides + DiceSet.of(attack.rider).sides for attack in foe.attacks)
    yield f"foe:{foe.ref}:strikes", [sides for blow in blows for sides in blow]
    yield f"foe:{foe.ref}:saves", [20] * foe.saves
