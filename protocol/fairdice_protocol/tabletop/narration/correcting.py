"""Recomputes a narrator's claims from the sealed dice and the sheets. It corrects a turn, and never refuses one."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ..rounds.sheets import Foe, Hero, Sheets, folded, key_of
from ..rounds.tape import Tape
from .claims import MAX_WORD, Check, Claims, Correction, Edge, Turn, Wound

__all__ = ["correct"]

STABLE = "stable"
DEFAULT_DC = 10


def correct(claims: Claims, tape: Tape, d20s: Mapping[str, Sequence[int]], settled: Mapping[str, str]) -> Turn:
    """`d20s` are each hero's, by id. `settled` holds the facts of earlier turns; add `turn.settled` to it."""
    editor = _Editor(tape, d20s, settled)
    for check in claims.checks:
        editor.check(check)
    wounds = tuple(filter(None, map(editor.wound, claims.wounds)))
    for facts, lasting in ((claims.settles, True), (claims.states, False)):
        for subject, state in facts.items():
            editor.fact(subject_of(tape.terms.sheets, subject), folded(state), lasting)
    editor.count("dropped", claims.unreadable)
    return Turn(
        tuple(editor.checks),
        wounds,
        editor.facts | editor.newly_settled,
        editor.newly_settled,
        dict(editor.corrections),
    )


def subject_of(sheets: Sheets, name: str) -> str:
    """One spelling for a fact's subject, so that a narrator cannot slip past a settled fact by a capital letter."""
    return key_of(found) if (found := sheets.find(name)) else folded(name)


def edge_of(hero: Hero, ability: str) -> Edge:
    """Only the sheet gives an edge. A narrator that has seen the dice would be choosing between them."""
    better, worse = ability in hero.advantages, ability in hero.disadvantages
    return "none" if better == worse else "advantage" if better else "disadvantage"


class _Editor:
    def __init__(self, tape: Tape, d20s: Mapping[str, Sequence[int]], settled: Mapping[str, str]) -> None:
        self.corrections = Counter[Correction]()
        self.checks: list[Check] = []
        self.facts: dict[str, str] = {}
        self.newly_settled: dict[str, str] = {}
        self._tape = tape
        self._sheets = tape.terms.sheets
        self._settled = settled
        self._d20s = {hero: list(faces) for hero, faces in d20s.items()}
        self._weapon_rolls = {hero.id: tape.weapon_rolls(hero) for hero, _ in tape.actors}
        self._blows = {foe.ref: tape.blows(foe) for foe in self._sheets.foes}
        self._hits: dict[tuple[str, str], int] = {}  # Unspent, for each hero and each foe that it attacked.
        self._spells_spent: set[tuple[str, str, str]] = set()

    def count(self, kind: Correction, times: int = 1) -> None:
        if times:
            self.corrections[kind] += times

    def check(self, claim: Check) -> None:
        """A hero's checks take its d20s in order: one each, or two with an edge."""
        hero, foe, ability = self._sheets.hero(claim.hero), self._sheets.find(claim.foe), claim.ability.strip().lower()
        edge = edge_of(hero, ability) if hero else "none"
        left, needed = self._d20s.get(hero.id, []) if hero else [], 1 if edge == "none" else 2
        if hero is None or len(left) < needed or (claim.foe and foe is None) or not 0 < len(ability) <= MAX_WORD:
            self.count("dropped")
            return
        die = (min if edge == "disadvantage" else max)(left.pop(0) for _ in range(needed))
        modifier = hero.modifiers.get(ability, 0)
        dc = foe.armour if foe else DEFAULT_DC if claim.dc is None else claim.dc
        success = die == 20 if foe and die in (1, 20) else die + modifier >= dc
        self.count("advantage", claim.die is not None and (claim.edge or "none") != edge)
        self.count("die", claim.die not in (None, die) and (claim.edge or "none") == edge)
        self.count("modifier", claim.modifier not in (None, modifier))
        self.count("difficulty", claim.dc not in (None, dc))
        self.count("outcome", claim.total not in (None, die + modifier) or claim.success not in (None, success))
        if foe:
            self._hits[hero.id, key_of(foe)] = self._hits.get((hero.id, key_of(foe)), 0) + success
        patient = self._sheets.hero(claim.stabilises)
        if patient and patient.dying and success and patient.id not in self._settled:
            self.newly_settled[patient.id] = STABLE
        whom = (key_of(one) if one else None for one in (foe, patient))
        self.checks.append(
            Check(hero.id, ability, dc, next(whom), next(whom), die, edge, modifier, die + modifier, success)
        )

    def wound(self, claim: Wound) -> Wound | None:
        source, target = self._sheets.find(claim.source), self._sheets.find(claim.target)
        if source is None or target is None:
            self.count("dropped")
            return None
        rolled = self._blow(source, target) if isinstance(source, Foe) else self._stroke(source, target, claim.means)
        amount = max(0, min(claim.amount, rolled))
        self.count("damage", amount != claim.amount)
        return Wound(key_of(source), key_of(target), amount, claim.means)

    def fact(self, subject: str, state: str, lasting: bool) -> None:
        held = self._settled.get(subject, self.newly_settled.get(subject))
        self.count("fact", held not in (None, state))
        self.facts[subject] = state if held is None else held
        if lasting and held is None:
            self.newly_settled[subject] = state

    def _blow(self, foe: Foe, target: Hero | Foe) -> int:
        """Spends the foe's first blow that hits."""
        blows = self._blows[foe.ref]
        return next((blows.pop(n).damage for n, blow in enumerate(blows) if blow.hits(target.armour)), 0)

    def _stroke(self, hero: Hero, target: Hero | Foe, means: str) -> int:
        pair = hero.id, key_of(target)
        if means == "weapon" and pair not in self._hits:  # The narrator has left out the attack, so it is made here.
            self.count("outcome")
            self.check(Check(hero.id, "attack", foe=key_of(target)))
            self._hits.setdefault(pair, 0)
        if self._hits.get(pair) == 0:
            return 0
        if pair in self._hits:
            self._hits[pair] -= 1
        if means == "weapon":
            rolls = self._weapon_rolls.get(hero.id)
            return rolls.pop(0) if rolls else 0
        if (*pair, means) in self._spells_spent:  # A spell may strike several, but each of them once.
            return 0
        self._spells_spent.add((*pair, means))
        return self._tape.spell_damage(hero, means)
