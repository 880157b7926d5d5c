"""Writes a round's manifest, in version 8, and its openings."""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime, timedelta

from ...log.wire import encode
from .derivation import commitment_to, digest, key_for
from .files import BeaconUsed, Opening, Openings
from .sheets import Declaration, Hero, Terms
from .tape import Tape

_DERIVATION = "fnv1a-mulberry32-v1"
_STREAMS = {"zones": "zones", "working": "working", "initiative": "initiative", "d20": "d20:<character id>:<veil key>"}


class SealedRound:
    """Every die of a round, for whoever holds its secret. The same terms, secret and beacon give the same bytes."""

    def __init__(self, terms: Terms, secret: str, beacon: BeaconUsed | None) -> None:
        if len(secret) != 64 or digest(secret) != terms.commit:
            raise ValueError("that is not the round's secret: 64 hex digits whose SHA-256 was committed")
        self.secret = secret
        self.tape = Tape(terms, key_for(secret, "main"), beacon)
        self._opened = {hero.id: self._open(hero) for hero, _ in self.tape.actors}
        self.d20s = {hero: opening.d20 for hero, opening in self._opened.items()}
        commitments = {hero: commitment_to(opening.d20, opening.salt) for hero, opening in self._opened.items()}
        self.manifest = manifest_of(self.tape, self._salt("manifest"), commitments)
        self.seal = digest(self.manifest)

    def openings(self, veiled: Collection[str] = ()) -> str:
        """Without the veiled heroes, and without the secret while there are any."""
        opened = [opening for hero, opening in self._opened.items() if hero not in veiled]
        return encode(Openings(2, opened, self.secret if len(opened) == len(self._opened) else None)).decode()

    def _open(self, hero: Hero) -> Opening:
        key = key_for(self.secret, hero.id)
        (first, second, third), luck = self.tape.d20s(hero, key)
        return Opening(hero.id, (first, second, third), self._salt(hero.id), key, luck or None)  # type: ignore[arg-type]

    def _salt(self, holder: str) -> str:
        """As private as the secret. A known salt would give up a veiled roll in 8,000 guesses."""
        return key_for(self.secret, f"salt:{holder}")[:32]


def manifest_of(tape: Tape, salt: object, commitments: Mapping[str, str]) -> str:
    """`commitments` are to each hero's d20s. It takes no secret, so that a checker can write the manifest again."""
    terms = tape.terms
    at = datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=terms.at)
    manifest = {
        "v": 8,
        **{name: {"drv": _DERIVATION, "stream": stream} for name, stream in _STREAMS.items()},
        "veil": {"commit": terms.commit, "at": at.isoformat(timespec="microseconds"), "main": tape.main},
        "party": terms.party,
        "round": terms.number,
        **({"beacon": tape.beacon} if tape.beacon else {}),
        "drv": _DERIVATION,
        "seed_id": terms.id,
        "salt": salt,
        "actions": [_action(tape, hero, declaration, commitments.get(hero.id)) for hero, declaration in tape.actors],
        "strikes": [
            {"name": foe.name, "strike": f"d20 {blow.d20} (spare {blow.spare}), damage {blow.damage}"}
            for foe in terms.sheets.foes
            for blow in tape.blows(foe)
        ],
        "debut": tape.faces["debut"],
        "tape": [
            {"lane": name, "dice": [*zip(tape.sides[name], tape.faces[name], strict=True)]} for name in tape.sides
        ],
    }
    return encode(manifest).decode()


def _action(tape: Tape, hero: Hero, declaration: Declaration, commitment: str | None) -> dict[str, object]:
    pool = tape.weapon_rolls(hero) + tape.faces[f"hero:{hero.id}:damage"][-6:]
    action: dict[str, object] = {"id": hero.id, "d20c": commitment, "damage": pool}
    for means, spell in (("working", hero.working), ("spell", declaration.spell)):
        if spell:
            action[means] = {"name": spell.name, "rolls": tape.faces[f"hero:{hero.id}:{means}"]}
    return action
