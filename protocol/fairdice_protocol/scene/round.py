"""One round of a scene, from its lock until its last veil has turned, as everyone sees it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from ..log.errors import Code, RuleError
from ..tabletop.drand import Beacon
from ..tabletop.narration.claims import Claims, Turn
from ..tabletop.narration.correcting import correct
from ..tabletop.rounds.checking import InvalidRound, check_round
from ..tabletop.rounds.files import BeaconUsed
from ..tabletop.rounds.making import manifest_of
from ..tabletop.rounds.sheets import Terms
from ..tabletop.rounds.tape import Tape


@dataclass
class Round:
    terms: Terms
    beacon_round: int | None
    beacon: Beacon | None = None
    beacon_used: BeaconUsed | None = None
    seal: str | None = None  # Set once the dice are drawn.
    manifest: str | None = None  # Set once the round has landed.
    openings: str | None = None
    veiled: set[str] = field(default_factory=set)
    turns: list[Turn] = field(default_factory=list)  # The landing's, and then each unveiling's.
    dropped: bool = False

    @property
    def actors(self) -> set[str]:
        return {declaration.hero for declaration in self.terms.declarations}

    @property
    def in_flight(self) -> bool:
        return self.manifest is None and not self.dropped

    def check_files(
        self, manifest: str, openings: str, veiled: Collection[str], told: Claims, settled: Mapping[str, str]
    ) -> Turn:
        """Refuses unless they are the only files that the locked terms allow. Gives the corrected turn."""
        try:
            read = check_round(manifest, openings, seal=self.seal, commitment=self.terms.commit, chains=None)
        except InvalidRound as error:
            raise RuleError(Code.DICE_MISMATCH, f"round {self.terms.number} does not hold ({error})") from None
        veil = read.manifest.veil
        tape = Tape(self.terms, (veil and veil.main) or "", self.beacon_used)
        commitments = {action.id: action.d20c for action in read.manifest.actions}
        self._require(manifest == manifest_of(tape, read.manifest.salt, commitments), "manifest is not what was locked")
        opened = {opening.id: opening for opening in read.openings.opened}
        self._require(opened.keys() == self.actors - set(veiled), "openings are not those of the unveiled heroes")
        self._require((read.openings.secret is None) == bool(veiled), "secret must be out just when no veil is left")
        for hero, _ in tape.actors:
            if opening := opened.get(hero.id):
                fair = tape.d20s(hero, str(opening.key)) == ([*opening.d20], opening.luck or [])
                self._require(fair, f"luck is not what {hero.name}'s sheet gives")
        return correct(told, tape, {hero: opening.d20 for hero, opening in opened.items()}, settled)

    def _require(self, condition: bool, fault: str) -> None:
        if not condition:
            raise RuleError(Code.DICE_MISMATCH, f"in round {self.terms.number}, the {fault}")
