"""One member's side of a scene. Nonces, retries and checks happen by themselves; the caller only decides."""

import asyncio
from collections.abc import Collection, Iterable

from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.requests import Claim
from fairdice_protocol.log.wire import checked
from fairdice_protocol.messages import Enter, Join
from fairdice_protocol.scene import commands, events
from fairdice_protocol.scene.rolls import Asked
from fairdice_protocol.scene.round import Round
from fairdice_protocol.scene.state import BEST_EFFORT_MS, MASTER
from fairdice_protocol.table.invitation import SceneInvitation, SeatLink, invitation_for
from fairdice_protocol.tabletop.hidden.entries import Json
from fairdice_protocol.tabletop.narration.claims import Claims, Turn
from fairdice_protocol.tabletop.narration.correcting import correct
from fairdice_protocol.tabletop.narration.notes import notes
from fairdice_protocol.tabletop.notation.arithmetic import DEFAULT_ROUNDING
from fairdice_protocol.tabletop.notation.wording import understand
from fairdice_protocol.tabletop.rounds.making import SealedRound
from fairdice_protocol.tabletop.rounds.sheets import Declaration, Sheets, Spell

from ..errors import Refused
from .follower import SceneFollower
from .result import SceneResult

_UNDRAWN = "0" * 64  # A nonce, until the roll is marked.


class Member(SceneFollower):
    """Seat 0 is the game master. A player may `throw`, `declare` and `rename`, and a spectator only looks.

    A call that is `Refused`, or raises `ValueError`, has appended nothing.
    """

    @property
    def invitation(self) -> str:
        """A link that seats any number of players. Only the scene's founder has one."""
        opening, scene = self._checker.agreement.opening, self.scene
        if self.number != MASTER or not isinstance(opening, Claim) or isinstance(opening, Enter):
            raise AttributeError("only the game master who founded the scene has an invitation")
        secret = invitation_for(opening.token)
        return SceneInvitation(scene.id, scene.settings.digest(), scene.house_key, secret).url(self.address)

    @property
    def seat_link(self) -> str:
        """For this member's other devices, and nobody else: whoever opens it has the seat."""
        checker, scene = self._checker, self.scene
        opening, count = checker.agreement.opening, len(scene.log.events)
        if self.number is None or not checker.holders or not isinstance(opening, Claim) or isinstance(opening, Enter):
            raise AttributeError("only a member who came without a ticket has a seat link")
        terms = scene.id, self.number, scene.settings.digest(), scene.house_key
        link = SeatLink(*terms, opening.token, checker.holders[-1].key, count, scene.log.digest(count))
        # A member who joined by the invitation has the page's address for the house's.
        return link.url(self.address.removesuffix(f"/{link.page}") if isinstance(opening, Join) else self.address)

    # Members.

    async def rename(self, name: str, *, member: int | None = None) -> None:
        """By default, this member. The game master may give any seat's number."""
        await self._do(lambda step: commands.Rename(step, (self.number or 0) if member is None else member, name))

    async def remove(self, member: int, *, heir: int | None = None) -> None:
        """To give a lost seat back, let its player join again, and name the new seat as `heir`."""
        await self._do(lambda step: commands.Remove(step, member, heir))

    async def admit(self, is_open: bool) -> None:
        """Whether the invitation seats any more players."""
        await self._do(lambda step: commands.Admit(step, is_open))

    # Rolls.

    async def throw(
        self, expression: str, *, context: str | None = None, rounding: str = DEFAULT_ROUNDING
    ) -> events.Thrown:
        """Rolls in the open. The dice may be in words, and any other words join `context`."""
        dice = understand(expression)
        expression, context = dice.expression, dice.context(context)
        event = await self._do(lambda step: commands.Throw(step, _UNDRAWN, expression, rounding, context))
        assert isinstance(event, events.Thrown)
        return event

    async def hide(
        self,
        expression: str,
        *,
        context: str | None = None,
        roller: str | None = None,
        rounding: str = DEFAULT_ROUNDING,
    ) -> Json:
        """Rolls out of sight, and gives the opening. `roller` is public; `context` is hidden with the result."""
        dice = understand(expression)
        expression, context = dice.expression, dice.context(context)
        event = await self._do(lambda step: commands.Hide(step, _UNDRAWN, expression, rounding, context, roller))
        assert isinstance(event, events.Hid)
        return await self.show(
            next(roll for roll in reversed(self.scene.hidden) if self.scene.hidden[roll].nonce == event.nonce)
        )

    async def show(self, roll: str) -> Json:
        """A hidden roll's opening. Until it is revealed, only the game master can have it."""
        revealed = self._checker.revealed
        if roll not in self.scene.hidden:
            raise Refused(Code.NOT_ALLOWED, f"roll {roll!r} is unknown")
        shown = None if roll in revealed else await self._peek(roll, or_else=lambda: roll in revealed)
        if shown is None:
            return revealed[roll]
        return self._accuse_on_error(
            lambda: self._checker.opening_of(roll, shown.secret, shown.asked or Asked("", "", None))
        )

    async def reveal(self, rolls: Iterable[str] | None) -> None:
        """All of them, in the order given, or none. None is every withheld roll. It may follow the closing."""
        await self._do(lambda step: commands.Reveal(step, _listed(rolls)))

    async def close(self, reveal: Iterable[str] | None = ()) -> None:
        """Reveals those rolls (None is all), turns every veil, and closes the scene."""
        await self._do(lambda step: commands.Reveal(step, _listed(reveal), close=True))

    # Rounds.

    async def muster(self, sheets: Sheets, *, release: Iterable[str] = ()) -> None:
        """Sets the heroes and foes, and lets go of the settled facts about the subjects in `release`."""
        await self._do(lambda step: commands.Muster(step, sheets, _listed(release) or ()))

    async def declare(self, hero: str, text: str = "", *, spell: Spell | None = None) -> None:
        """For the coming round. The hero, given by name or id, must be this seat's."""
        declaration = Declaration(self._hero_ids(self.scene.sheets, [hero])[0], text, spell)
        await self._do(lambda step: commands.Declare(step, len(self.scene.rounds) + 1, declaration))

    async def lock(self) -> SealedRound:
        """Ends the declaring, waits for the beacon, and gives the dice. Until the round lands, it gives them again."""
        if not self.scene.round_in_flight:
            await self._do(lambda step: commands.Lock(step, len(self.scene.rounds) + 1))
        return await self._dice_of(self.scene.rounds[-1])

    async def drop(self) -> None:
        """Gives up on the locked round, once its beacon is 30 seconds late. The scene is then "incomplete"."""
        await self._do(lambda step: commands.Drop(step, len(self.scene.rounds)))

    def notes(self, dice: SealedRound) -> list[str]:
        """The turn's binding facts, for the narrator's prompt."""
        return notes(dice.tape, dice.d20s, self.scene.settled)

    async def land(self, claims: Claims | None = None, *, veiled: Collection[str] = ()) -> Turn:
        """Publishes the round with the narrator's claims. Gives the whole corrected turn, veiled heroes included."""
        found = self.scene.round_in_flight
        if found is None:
            raise Refused(Code.OUT_OF_TURN, "no round is locked")
        told, heroes = checked(claims or Claims()), self._hero_ids(found.terms.sheets, veiled)
        dice = await self._dice_of(found)
        turn = correct(told, dice.tape, dice.d20s, self.scene.settled)
        await self._do(lambda step: commands.Land(step, found.terms.number, told, heroes))
        return turn

    async def unveil(self, number: int, heroes: Collection[str] | None = None) -> Turn:
        """Turns the d20s of those heroes of that round face up. By default, all that are veiled."""
        if not 0 < number <= len(self.scene.rounds):
            raise Refused(Code.NOT_ALLOWED, f"there is no round {number}")
        found = self.scene.rounds[number - 1]
        chosen = tuple(sorted(found.veiled)) if heroes is None else self._hero_ids(found.terms.sheets, heroes)
        await self._do(lambda step: commands.Unveil(step, number, chosen))
        return found.turns[-1]

    # The outcome.

    async def result(self) -> SceneResult:
        """Waits for the scene to close."""
        await self.until(lambda: self.scene.closed)
        return await self.snapshot()

    async def snapshot(self) -> SceneResult:
        """The scene so far, with the house's signature on it."""
        await self.until(self._is_at_rest)
        await self.receipt()
        return SceneResult(self._checker.record(), self._checker.gap(), self._caveat, self.scene)

    async def _dice_of(self, found: Round) -> SealedRound:
        due = self.scene.chain.due(found.beacon_round) if found.beacon_round else 0
        wait = max(due - self.scene.now / 1000, 0) + BEST_EFFORT_MS / 1000 + self._options.patience
        try:
            await asyncio.wait_for(self.until(lambda: found.seal or found.dropped), wait)
        except TimeoutError:
            raise Refused(
                Code.UNAVAILABLE, "the beacon is long overdue; lock again to go on waiting, or drop the round"
            ) from None
        if found.dropped and not self.scene.journal.closed:
            raise Refused(Code.OUT_OF_TURN, f"round {found.terms.number} was dropped")
        shown = None if found.dropped else await self._peek(found.terms.number, or_else=lambda: self.closed)
        if shown is None:
            raise Refused(Code.TABLE_CLOSED, "the scene has closed")

        def dice() -> SealedRound:
            sealed = SealedRound(found.terms, shown.secret, found.beacon_used)
            if sealed.seal != found.seal:
                raise RuleError(Code.COMMITMENT_MISMATCH, "the round's seal is not that of its true dice")
            return sealed

        return self._accuse_on_error(dice)

    @staticmethod
    def _hero_ids(sheets: Sheets, names: Collection[str]) -> tuple[str, ...]:
        heroes = {name: sheets.hero(name) for name in _listed(names) or ()}
        if unknown := [name for name, hero in heroes.items() if hero is None]:
            raise Refused(Code.NOT_ALLOWED, f"the sheets have no hero {unknown[0]!r}")
        return tuple(hero.id for hero in heroes.values() if hero)


def _listed(items: Iterable[str] | None) -> tuple[str, ...] | None:
    return None if items is None else (items,) if isinstance(items, str) else tuple(items)
