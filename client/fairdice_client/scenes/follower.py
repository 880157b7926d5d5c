"""What a member's calls stand on: commands marked and sent one at a time, and what the house shows in private."""

import asyncio
import secrets
from collections.abc import Callable
from math import inf
from pathlib import Path
from typing import Self

from fairdice_protocol.log.envelope import Event
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.wire import Message, checked, encode
from fairdice_protocol.messages import MAX_MESSAGE_BYTES, Error
from fairdice_protocol.scene import commands, events
from fairdice_protocol.scene.commands import AnySceneCommand
from fairdice_protocol.scene.marks import SALT_BYTES, marked
from fairdice_protocol.scene.peeking import Peek, Shown
from fairdice_protocol.scene.state import MASTER, Scene, refusing

from ..checking.scene import SceneChecker
from ..errors import Refused, UntrustedHouse
from ..following.follower import Follower
from ..options import Options
from ..witness import Agreement, Held, Timed
from .holding import holder_to_add


class SceneFollower(Follower[SceneChecker]):
    _kind_name = "scene"

    def __init__(
        self, agreement: Agreement | None, witness_path: Path | None, options: Options, given: Held | None = None
    ) -> None:
        """`given` is what a seat link holds."""
        super().__init__(agreement, witness_path, options)
        self._given = given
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

    async def _do(self, command_for: Callable[[int], AnySceneCommand]) -> Event:
        """Returns once all that the house owes for the command has arrived too."""
        if self.number is None:
            raise Refused(Code.NOT_SEATED, "a spectator only looks")
        async with self._one_at_a_time:
            await self.until(lambda: self.closed or (self._is_at_rest() and not self._checker.unanswered()))
            command = self._marked(checked(command_for(self._checker.step)))
            if len(encode(command)) > MAX_MESSAGE_BYTES:
                raise Refused(Code.TOO_LARGE, f"a message may have at most {MAX_MESSAGE_BYTES} bytes")
            event = None if self.closed else await self._submit(command)
            if event is None:
                raise Refused(Code.TABLE_CLOSED if self.closed else Code.STALE, "the scene has closed or moved on")
            await self.until(self._is_at_rest)
            return event

    def _marked(self, command: AnySceneCommand) -> AnySceneCommand:
        checker, scene = self._checker, self.scene
        if self.closed or (isinstance(command, commands.Decision) and not checker.marks_every_decision):
            return command
        key, salt = checker.holders[-1].key, secrets.token_bytes(SALT_BYTES)
        return marked(command, key, salt, scene_id=scene.id, seat=self.number or 0, sheets=scene.sheets)

    def _before_connecting(self) -> None:
        checker = self._checker
        if checker.is_seatless:
            return
        if held := holder_to_add(checker.holders, self.witness_path, self._given, is_new=checker.welcome is None):
            self._log.add(held)

    @property
    def _caveat(self) -> str | None:
        checker = self._checker
        count = len(checker.unvouched)
        missed = {found.terms.number for found in self.scene.rounds if found.beacon} - checker.timely - checker.late
        locks = f"This device was away for {len(missed)} of the locks, so it cannot tell that those came in time."
        unvouched = f"This device cannot vouch for {count} of its seat's decisions." if count else None
        return " ".join(filter(None, (super()._caveat, unvouched, locks if missed else None))) or None

    async def _follow(self) -> None:
        try:
            await super()._follow()
        except Refused as refusal:
            # An older house answers a command that it does not know without its step. It must not be sent for ever.
            for sent in self._checker.unanswered() if refusal.code == Code.MALFORMED else ():
                self._log.add(Error(refusal.code, str(refusal), sent.command.step))
            raise

    def _is_at_rest(self) -> bool:
        return self.closed or (self._is_current and not self.scene.owed)

    def _is_settled(self) -> bool:
        return super()._is_settled() and not self.scene.owed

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
