"""One member's side of a scene. Nonces, retries and checks happen by themselves; the caller only decides."""

import asyncio
import secrets
from collections.abc import Callable, Collection, Iterable
from math import inf
from pathlib import Path
from typing import Self

from fairdice_protocol.log.envelope import Event
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.wire import Message, checked, encode
from fairdice_protocol.messages import MAX_MESSAGE_BYTES, Error, Found
from fairdice_protocol.scene import commands, events
from fairdice_protocol.scene.commands import AnySceneCommand
from fairdice_protocol.scene.peeking import Peek, Shown
from fairdice_protocol.scene.rolls import Asked
from fairdice_protocol.scene.round import Round
from fairdice_protocol.scene.state import BEST_EFFORT_MS, MASTER, Scene, refusing
from fairdice_protocol.table.invitation import SceneInvitation, invitation_for
from fairdice_protocol.tabletop.hidden.entries import Json
from fairdice_protocol.tabletop.hidden.openings import canonical
from fairdice_protocol.tabletop.narration.claims import Claims, Turn
from fairdice_protocol.tabletop.narration.correcting import correct
from fairdice_protocol.tabletop.narration.notes import notes
from fairdice_protocol.tabletop.notation.arithmetic import DEFAULT_ROUNDING
from fairdice_protocol.tabletop.rounds.making import SealedRound
from fairdice_protocol.tabletop.rounds.sheets import Declaration, Sheets, Spell

from ..checking.scene import SceneChecker
from ..errors import Refused, UntrustedHouse
from ..following.follower import Follower
from ..options import Options
from ..witness import Agreement, Timed
from .result import SceneResult


class Member(Follower[SceneChecker]):
    """Seat 0 is the game master. A player may `throw` and `declare`, and a spectator only looks.

    A call that is `Refused`, or raises `ValueError`, has appended nothing.
    """

    _kind_name = "scene"

    def __init__(self, agreement: Agreement | None, witness_path: Path | None, options: Options) -> None:
        super().__init__(agreement, witness_path, options)
        self._one_at_a_time = asyncio.Lock()
        self._peeks: dict[str | int, Shown | None] = {}

    async def __aenter__(self) -> Self:
        await super().__aenter__()
        scene = self.scene
        if scene.settings.beacon != "none" and scene.chain != self._checker.chains[scene.settings.chain]:
            await self.__aexit__()
            raise UntrustedHouse(f"this scene's beacons are signed by {scene.chain.key}, which is not drand's key")
        return self

    @property
    def scene(self) -> Scene:
        """The checked state: members, journal, sheets, rounds and settled facts. Read it, but do not change it."""
        assert self._checker.state is not None, "enter the `async with` block first"
        return self._checker.state

    @property
    def number(self) -> int | None:
        return self._checker.seat

    @property
    def invitation(self) -> str:
        """A link that seats any number of players. Only the scene's founder has one."""
        opening, scene = self._checker.agreement.opening, self.scene
        if not isinstance(opening, Found):
            raise AttributeError("only the game master who founded the scene has an invitation")
        secret = invitation_for(opening.token)
        return SceneInvitation(scene.id, scene.settings.digest(), scene.house_key, secret).url(self.address)

    # Rolls.

    async def throw(
        self, expression: str, *, context: str | None = None, rounding: str = DEFAULT_ROUNDING
    ) -> events.Thrown:
        """Rolls in the open."""
        canonical(expression)
        event = await self._do(lambda step: commands.Throw(step, secrets.token_hex(32), expression, rounding, context))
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
        canonical(expression)
        nonce = secrets.token_hex(32)
        await self._do(lambda step: commands.Hide(step, nonce, expression, rounding, context, roller))
        return await self.show(
            next(roll for roll in reversed(self.scene.hidden) if self.scene.hidden[roll].nonce == nonce)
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
        """The scene so far, with the house's signature on it. While it is open, the verdict is "incomplete"."""
        await self.until(self._is_at_rest)
        await self.receipt()
        return SceneResult(self._checker.record(), self._checker.gap(), self._caveat, self.scene)

    async def _do(self, command_for: Callable[[int], AnySceneCommand]) -> Event:
        """Returns once all that the house owes for the command has arrived too."""
        if self.number is None:
            raise Refused(Code.NOT_SEATED, "a spectator only looks")
        async with self._one_at_a_time:
            await self.until(lambda: self.closed or (self._is_at_rest() and not self._checker.unanswered()))
            command = checked(command_for(self._checker.step))
            if len(encode(command)) > MAX_MESSAGE_BYTES:
                raise Refused(Code.TOO_LARGE, f"a message may have at most {MAX_MESSAGE_BYTES} bytes")
            event = None if self.closed else await self._submit(command)
            if event is None:
                raise Refused(Code.TABLE_CLOSED if self.closed else Code.STALE, "the scene has closed or moved on")
            await self.until(self._is_at_rest)
            return event

    def _is_at_rest(self) -> bool:
        return self.closed or (self._is_current and not self.scene.owed)

    def _is_settled(self) -> bool:
        return super()._is_settled() and not self.scene.owed

    async def _dice_of(self, found: Round) -> SealedRound:
        due = self.scene.chain.due(found.beacon_round) if found.beacon_round else 0
        wait = max(due - self.scene.now / 1000, 0) + BEST_EFFORT_MS / 1000 + self._options.patience
        try:
            await asyncio.wait_for(self.until(lambda: found.seal or found.dropped), wait)
        except TimeoutError:
            raise Refused(Code.UNAVAILABLE, "the beacon is long overdue; lock again to go on waiting") from None
        shown = None if found.dropped else await self._peek(found.terms.number, or_else=lambda: self.closed)
        if shown is None:
            raise Refused(Code.TABLE_CLOSED, "the scene has closed")

        def dice() -> SealedRound:
            sealed = SealedRound(found.terms, shown.secret, found.beacon_used)
            if sealed.seal != found.seal:
                raise RuleError(Code.COMMITMENT_MISMATCH, "the round's seal is not that of its true dice")
            return sealed

        return self._accuse_on_error(dice)

    async def _peek(self, what: str | int, or_else: Callable[[], bool]) -> Shown | None:
        if self.number != MASTER:
            raise Refused(Code.NOT_ALLOWED, "only the game master may see that")
        if what not in self._peeks:
            self._peeks[what] = None
            self._watchdog.reset()
            await self._connection.send(Peek(what))
        await self.until(lambda: self._peeks[what] or or_else())
        return self._peeks[what]

    def _accuse_on_error[T](self, work_out: Callable[[], T]) -> T:
        """Runs a check of something that the house showed in private. If it fails, the house is caught."""
        try:
            with refusing(Code.COMMITMENT_MISMATCH):
                return work_out()
        except RuleError as error:
            self._fail(caught := self._caught(error))
            raise caught from None

    @staticmethod
    def _hero_ids(sheets: Sheets, names: Collection[str]) -> tuple[str, ...]:
        heroes = {name: sheets.hero(name) for name in _listed(names) or ()}
        if unknown := [name for name, hero in heroes.items() if hero is None]:
            raise Refused(Code.NOT_ALLOWED, f"the sheets have no hero {unknown[0]!r}")
        return tuple(hero.id for hero in heroes.values() if hero)

    def _receive(self, message: Message, data: bytes) -> None:
        if isinstance(message, events.Locked):
            self._log.add(Timed(self._options.clock()))
        elif isinstance(message, Shown) and message.what in self._peeks:
            self._peeks[message.what] = message
        super()._receive(message, data)

    async def _send_what_is_owed(self, reconnected: bool) -> None:
        await super()._send_what_is_owed(reconnected=reconnected)
        for what in self._unanswered_peeks() if reconnected else ():
            await self._connection.send(Peek(what))

    def _unanswered_peeks(self) -> list[str | int]:
        return [what for what, shown in self._peeks.items() if shown is None]

    def _command_refused(self, error: Error) -> None:
        """Kept, so that a restart does not send again what might by then be allowed."""
        if error.code not in (Code.STALE, Code.REPEATED):
            self._log.add(error)

    def _seconds_allowed(self) -> float:
        scene = self._checker.state
        if self._unanswered_peeks():
            return 0
        return inf if scene and scene.closed and not self._checker.unanswered() else super()._seconds_allowed()


def _listed(items: Iterable[str] | None) -> tuple[str, ...] | None:
    return None if items is None else (items,) if isinstance(items, str) else tuple(items)
