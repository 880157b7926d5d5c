"""Sealed dice at a table: seal, two pledges, two contributions, the rolls, and the seed at the end."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from ...dice import sealed
from ...dice.proof import InvalidProof, check_dice
from ...dice.rolls import Roller
from ...dice.seal import GameTerms
from ...dice.sides import Faces, Sides
from ...log.dealer import Secrets
from ...log.envelope import Event
from ...log.errors import Code, RuleError
from ...log.wire import type_name
from ..commands import AnyCommand, Command, Contribute, Pledge, as_event
from ..events import Contributed, Mixed, Pledged, Rolled, Sealed
from .base import Links, Scheme


class SealedScheme(Scheme):
    needs_links = False

    def __init__(self, terms: GameTerms, max_rolls: int) -> None:
        super().__init__(terms, max_rolls)
        self._pledges: dict[int, str] = {}
        self._contributions: Sequence[str] = ()
        self._seed: str | None = None
        self._roller: Roller | None = None
        self._private: list[int] = []  # The numbers of the private rolls.
        self._opened: dict[int, Rolled] = {}

    def apply(self, event: Event) -> None:
        match event:
            case Sealed(tip=None) if self.seal is None:
                self.seal = bytes.fromhex(event.seal)
                self.owing = (0, 1)
            case Pledged() if len(self._pledges) < 2:
                if event.pledge in self._pledges.values():
                    raise RuleError(Code.COPIED_PLEDGE, "that pledge is the other seat's")
                self._pledges[event.seat] = event.pledge
                self._settle(event.seat)
                self.owing = self.owing or (0, 1)
            case Contributed() if len(self._pledges) == 2:
                self._settle(event.seat)
                self.given += (event.seat,)
            case Mixed() if len(self.given) == 2:
                for seat, contribution in enumerate(event.contributions):
                    self._check_pledge(seat, bytes.fromhex(contribution))
                self._contributions = event.contributions
                self.given = ()
                self.ready = True
            case _:
                raise RuleError(Code.OUT_OF_TURN, f"sealed dice have no place for '{type_name(event)}' now")

    def begin_roll(self) -> None:
        """The house has all that it needs."""

    def rolled(self, roll: Rolled, audit: bool) -> None:
        if roll.links is not None:
            raise RuleError(Code.MALFORMED_EVENT, "a sealed roll has no links")
        if not roll.dice:
            self._private.append(roll.index)

    def reveal(self, seed: str | None, rolls: list[Rolled], audit: bool) -> None:
        if seed is None:
            raise RuleError(Code.NOT_REVEALED, "the game ended without its seed")
        if sealed.seal(self.terms, bytes.fromhex(seed)) != self.seal:
            raise RuleError(Code.COMMITMENT_MISMATCH, "the revealed seed is not the one that was sealed")
        if rolls and audit:
            _check_rolls([roll for roll in rolls if roll.dice], self._roller_for(bytes.fromhex(seed)))
        for index, roll in self.open_private(bytes.fromhex(seed), rolls).items():
            rolls[index] = roll
        self._seed = seed

    def open_private(self, seed: bytes, rolls: list[Rolled]) -> dict[int, Rolled]:
        """Each private roll with its faces, by number. The house works ahead on these, so that a reveal is quick."""
        if unopened := self._private[len(self._opened) :]:
            roller = self._roller_for(seed)
            self._opened |= {n: replace(rolls[n], dice=roller.roll(n, rolls[n].sides)) for n in unopened}
        return self._opened

    def proof_fields(self, any_dice: bool) -> tuple[dict[str, Any], dict[str, Any]]:
        version = {"format": sealed.ANY_DICE_FORMAT} if any_dice else {"version": 1}
        return version, {"contributions": list(self._contributions) or [None, None], "seed": self._seed}

    def decide(self, seat: int, command: Command, secrets: Secrets, n: int, at: int) -> Event:
        if isinstance(command, Contribute) and len(self._pledges) == 2:
            contribution = bytes.fromhex(command.contribution)
            self._check_pledge(seat, contribution)
            secrets[f"contribution{seat}"] = contribution
        return as_event(seat, command, n, at)

    def prepare(self, secrets: Secrets, n: int, at: int) -> Event:
        if self.seal is None:
            return Sealed(n, at, sealed.seal(self.terms, secrets["house"]).hex())
        return Mixed(n, at, (secrets["contribution0"].hex(), secrets["contribution1"].hex()))

    def deal(self, secrets: Secrets, index: int, sides: Sides, link: str | None) -> tuple[Faces, Links | None]:
        if self._roller is None:
            self._roller = self._roller_for(secrets["house"])
        return self._roller.roll(index, sides), None

    def seed_to_reveal(self, secrets: Secrets) -> str | None:
        return secrets["house"].hex()

    def answer(self, seat: int, secret: bytes, game: int, step: int) -> AnyCommand:
        if len(self._pledges) < 2:
            return Pledge(game, step, self._pledge(seat, secret))
        return Contribute(game, step, secret.hex())

    def awaits_first_secret(self, seat: int) -> bool:
        return seat not in self._pledges

    def faces_from(self, seed: str | None, roll: Rolled) -> Faces | None:
        """None unless that is the seed that was sealed."""
        if seed is None or sealed.seal(self.terms, bytes.fromhex(seed)) != self.seal:
            return None
        return self._roller_for(bytes.fromhex(seed)).roll(roll.index, roll.sides)

    def is_pledged(self, seat: int, contribution: bytes) -> bool:
        return self._pledge(seat, contribution) == self._pledges.get(seat)

    def _pledge(self, seat: int, contribution: bytes) -> str:
        assert self.seal is not None
        return sealed.pledge(self.seal, seat, contribution).hex()

    def _check_pledge(self, seat: int, contribution: bytes) -> None:
        if not self.is_pledged(seat, contribution):
            raise RuleError(Code.BROKEN_PLEDGE, f"seat {seat}'s contribution is not the one that it pledged")

    def _roller_for(self, seed: bytes) -> Roller:
        return sealed.roller(self.terms.game_id, seed, *map(bytes.fromhex, self._contributions))


def _check_rolls(rolls: list[Rolled], roller: Roller) -> None:
    try:
        check_dice([roll.dice for roll in rolls], [roller.roll(roll.index, roll.sides) for roll in rolls])
    except InvalidProof as error:
        index = rolls[error.roll_index or 0].index
        message = f"roll {index} is not what the seed gives ({error.detail})"
        raise RuleError(Code.DICE_MISMATCH, message, roll_index=index) from None
