"""A turn's binding facts, as lines for the narrator's prompt. A rule beside the task holds better than a rulebook."""

from collections.abc import Iterator, Mapping, Sequence

from ..rounds.sheets import Declaration, Foe, Hero
from ..rounds.tape import Tape
from .correcting import STABLE, edge_of


def notes(tape: Tape, d20s: Mapping[str, Sequence[int]], settled: Mapping[str, str]) -> list[str]:
    sheets = tape.terms.sheets
    lines = [line for hero, declared in tape.actors for line in _on_hero(tape, hero, declared, d20s[hero.id])]
    lines += [line for foe in sheets.foes for line in _on_foe(tape, foe)]
    for hero in sheets.heroes:
        if hero.dying and settled.get(hero.id) != STABLE:
            lines.append(f"{hero.name} is dying. Unless stabilised, their death save is {tape.death_saves[hero.id]}.")
    for subject, state in settled.items():
        found = sheets.find(subject)
        lines.append(f"Settled, and not to be undone: {found.name if found else subject} is {state}.")
    return lines


def _on_hero(tape: Tape, hero: Hero, declared: Declaration, d20s: Sequence[int]) -> Iterator[str]:
    if declared.text:
        yield f'{hero.name} declares: "{declared.text}"'
    yield f"{hero.name}'s d20s, to be used in this order: {_listed(d20s)}."
    abilities = dict.fromkeys((*hero.modifiers, *hero.advantages, *hero.disadvantages))
    described = [f"{name} {hero.modifiers.get(name, 0):+} with {edge_of(hero, name)}" for name in abilities]
    yield f"{hero.name} has {', '.join([*described, f'armour {hero.armour}'])}.".replace(" with none", "")
    yield f"{hero.name}'s weapon hits deal, in this order: {_listed(tape.weapon_rolls(hero))}."
    for means, spell in (("spell", declared.spell), ("working", hero.working)):
        if spell:
            yield f"{hero.name}'s {means}, {spell.name}, deals {tape.spell_damage(hero, means)}."


def _on_foe(tape: Tape, foe: Foe) -> Iterator[str]:
    yield f"{foe.name} has armour {foe.armour}. Its blows this turn number exactly {len(foe.attacks)}."
    for blow in tape.blows(foe):
        hit = [hero.name for hero in tape.terms.sheets.heroes if blow.hits(hero.armour)]
        outcome = f"can hit only {' or '.join(hit)}, for {blow.damage}" if hit else "misses"
        yield f"A blow of {foe.name} ({blow.total} to hit) {outcome}."
    if saves := tape.faces.get(f"foe:{foe.ref}:saves"):
        yield f"{foe.name}'s d20s for saves, in this order: {_listed(saves)}."


def _listed(numbers: Sequence[int]) -> str:
    return ", ".join(map(str, numbers))
