"""Blind dice at a table: three tips and a seal, then three links for every roll. Nothing is left to reveal."""

from typing import Any

from ...dice import blind
from ...dice.blind import HOUSE, Chain
from ...dice.seal import GameTerms
from ...dice.sides import Faces, Sides
from ...log.dealer import Secrets
from ...log.envelope import Event
from ...log.errors import Code, RuleError
from ...log.wire import type_name
from ..commands import AnyCommand, Command, Link, Tip, as_event
from ..events import Asked, Linked, Rolled, Sealed, Tipped
from .base import Links, Scheme

_PARTY_NAMES = ("seat 0", "seat 1", "the house")


class BlindScheme(Scheme):
    needs_links = True

    def __init__(self, terms: GameTerms, max_rolls: int) -> None:
        super().__init__(terms, max_rolls)
        self.owing = (0, 1)
        self._tips = [b"", b"", b""]
        self._used = self._tips  # Each party's link for the latest roll.
        self._position = 1  # Of the links that the next roll needs.
        self._released: dict[int, str] = {}
        self._own_chain: Chain | None = None

    def apply(self, event: Event) -> None:
        match event:
            case Linked() if self.ready:
                self._release(event.seat, event.link)
            case Asked() if self.ready:
                if event.link is not None:
                    self._release(event.seat, event.link)
                self.owing = (0, 1) if event.link is None else (1 - event.seat,)
            case Tipped() if not self.ready:
                self._tips[event.seat] = bytes.fromhex(event.tip)
                self._settle(event.seat)
            case Sealed(tip=str(tip)) if not self.ready and not self.owing:
                tips = [*self._tips[:HOUSE], bytes.fromhex(tip)]
                if blind.seal(self.terms, tips).hex() != event.seal:
                    raise RuleError(Code.COMMITMENT_MISMATCH, "the seal does not bind these settings, seats and tips")
                self._tips = self._used = tips
                self.seal = bytes.fromhex(event.seal)
                self.ready = True
            case _:
                raise RuleError(Code.OUT_OF_TURN, f"blind dice have no place for '{type_name(event)}' now")

    def begin_roll(self) -> None:
        self.owing = (0, 1)

    def rolled(self, roll: Rolled, audit: bool) -> None:
        if roll.links is None:
            raise RuleError(Code.MALFORMED_EVENT, "a blind roll needs its links")
        if len(self.owing) == 2:
            raise RuleError(Code.OUT_OF_TURN, "the roll comes before either seat's link")
        links = list(map(bytes.fromhex, roll.links))
        # The house need not check its own link, nor one that it checked on arrival.
        for party in range(3) if audit else self.owing:
            self._check_link(party, links[party])
        if audit and blind.roll(self.terms.game_id, roll.index, links, roll.sides) != roll.dice:
            message = f"roll {roll.index} is not what its links give"
            raise RuleError(Code.DICE_MISMATCH, message, roll_index=roll.index)
        self._used = links
        self._position += 1
        self._released = {}
        self.owing = self.given = ()

    def reveal(self, seed: str | None, rolls: list[Rolled], audit: bool) -> None:
        if seed is not None:
            raise RuleError(Code.MALFORMED_EVENT, "blind dice have no seed")
        self._own_chain = None

    def proof_fields(self, any_dice: bool) -> tuple[dict[str, Any], dict[str, Any]]:
        tips, links = ([link.hex() for link in links] for links in (self._tips, self._used))
        return {"format": blind.ANY_DICE_FORMAT if any_dice else blind.FORMAT}, {"tips": tips, "links": links}

    def decide(self, seat: int, command: Command, secrets: Secrets, n: int, at: int) -> Event:
        return as_event(seat, command, n, at)

    def prepare(self, secrets: Secrets, n: int, at: int) -> Event:
        tip = self._chain(HOUSE, secrets["house"]).link(0)
        return Sealed(n, at, blind.seal(self.terms, [*self._tips[:HOUSE], tip]).hex(), tip.hex())

    def deal(self, secrets: Secrets, index: int, sides: Sides, link: str | None) -> tuple[Faces, Links | None]:
        assert link is not None
        own = self._chain(HOUSE, secrets["house"]).link(self._position)
        first, second = self._released.get(0, link), self._released.get(1, link)
        dice = blind.roll(self.terms.game_id, index, (bytes.fromhex(first), bytes.fromhex(second), own), sides)
        return dice, (first, second, own.hex())

    def seed_to_reveal(self, secrets: Secrets) -> str | None:
        return None

    def answer(self, seat: int, secret: bytes, game: int, step: int) -> AnyCommand:
        if self.ready:
            return Link(game, step, self.next_link(seat, secret))
        return Tip(game, step, self._chain(seat, secret).link(0).hex())

    def awaits_first_secret(self, seat: int) -> bool:
        return not self._tips[seat]

    def next_link(self, seat: int, secret: bytes) -> str:
        return self._chain(seat, secret).link(self._position).hex()

    def _chain(self, party: int, secret: bytes) -> Chain:
        """Whoever holds this object is one party, and builds that party's chain once."""
        if self._own_chain is None:
            self._own_chain = Chain(self.terms.game_id, party, self.max_rolls, secret)
        return self._own_chain

    def _release(self, seat: int, link: str) -> None:
        if self.given:
            raise RuleError(Code.OUT_OF_TURN, "the last link of a roll is published only with its dice")
        self._check_link(seat, bytes.fromhex(link))
        self._released[seat] = link
        self.given = (seat,)
        self.owing = (1 - seat,)

    def _check_link(self, party: int, link: bytes) -> None:
        if blind.link_before(self.terms.game_id, party, self._position, link) != self._used[party]:
            message = f"{_PARTY_NAMES[party]}'s link for roll {self._position - 1} is not the next of its chain"
            raise RuleError(Code.BROKEN_LINK, message)
