"""What seats, spectators and a scene's members have in common: following one log, and waiting on its state."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from pathlib import Path
from typing import Any, ClassVar, Self, cast

from fairdice_protocol.log.envelope import Event
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.requests import LogCommand
from fairdice_protocol.log.signing import Receipt
from fairdice_protocol.log.state import LogState
from fairdice_protocol.log.wire import Message
from fairdice_protocol.messages import Attest, Error, Presence, Welcome
from fairdice_protocol.table.settings import WEEK

from ..checking.base import LogChecker
from ..errors import Accusation, FairdiceError, HouseCaught, HouseSilent
from ..options import Options
from ..witness import Agreement, Saw
from .commands import CommandSender
from .connection import Callbacks, Connection
from .evidence import save_evidence
from .watchdog import Watchdog
from .witnessed_log import WitnessedLog

_SETTLED_BY_THE_LOG = (Code.STALE, Code.REPEATED, Code.TABLE_CLOSED)
_SAVE_TAG_SECONDS = 1.0


class Follower[C: LogChecker[Any]]:
    """Connects on entering an `async with` block. Leaving the block only disconnects: the table stays open."""

    _kind_name: ClassVar[str | None] = None  # The one kind of log that a subclass can follow.

    def __init__(self, agreement: Agreement | None, witness_path: Path | None, options: Options) -> None:
        self.witness_path = witness_path
        self.presence: tuple[bool, ...] = (False, False)
        self._options = options
        self._log = WitnessedLog(agreement, witness_path)
        self._connection = Connection(self._log, options, Callbacks(self._receive, self._send_what_is_owed, self._wake))
        self._watchdog = Watchdog(self._log, self._connection, options)
        self._commands = CommandSender(self._log, self._connection, self._watchdog)
        self._failure: BaseException | None = None
        self._changed = asyncio.Event()
        self._tasks: list[asyncio.Task[None]] = []

    async def __aenter__(self) -> Self:
        try:
            self._log.open(self._kind_name)
            self._checker = cast(C, self._log.checker)
            if self._checker.caught:
                raise self._caught(self._checker.caught)
            if not self.closed:
                self._before_connecting()
                self._watchdog.reset()
                self._tasks = [asyncio.create_task(job) for job in self._background_jobs()]
                for task in self._tasks:
                    task.add_done_callback(self._note_failure)
                await self.until(self._is_settled)
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._fail(FairdiceError("the client has been closed"))
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self._log.close()

    @property
    def address(self) -> str:
        return self._connection.address

    @property
    def _state(self) -> LogState:
        state: LogState | None = self._checker.state
        assert state is not None, "enter the `async with` block first"
        return state

    @property
    def connected(self) -> bool:
        return self._connection.is_welcomed

    @property
    def closed(self) -> bool:
        return self._log.over

    async def until(self, condition: Callable[[], object]) -> None:
        """Waits until the condition holds, looking again after each message."""
        while isinstance(self._failure, HouseCaught) or not condition():
            if self._failure:
                raise self._failure
            await self._changed.wait()

    async def events(self, start: int = 0) -> AsyncIterator[Event]:
        """Each checked event from number `start`, until the table has closed."""
        n, log = start, self._state.log.events
        while True:
            await self.until(lambda: n < len(log) or self.closed)  # noqa: B023
            if n >= len(log):
                return
            yield self._state.decode(log[n])
            n += 1

    async def receipt(self) -> Receipt:
        """The house's signature on all that this client has seen. It is kept in the witness and the record."""
        count, checker = len(self._state.log.events), self._checker

        def latest() -> Receipt | None:
            held = (*self._state.receipts[-1:], *checker.receipts[-1:])
            return next((receipt for receipt in held if receipt.count >= count or self.closed), None)

        await self._connection.send(Attest(count))
        await self.until(latest)
        receipt = latest()
        assert receipt is not None
        return receipt

    async def compare(self, receipt: Receipt) -> None:
        """Holds the log against the other seat's receipt: the only way to see that the house showed two logs."""
        if (receipt.table_id, receipt.house_key) != (self._state.id, self._state.house_key) or not receipt.holds():
            raise ValueError("that is not a receipt that this house gave for this table")
        await self.until(lambda: self.closed or len(self._state.log.events) >= receipt.count)
        try:
            self._log.add(receipt)
        except RuleError as error:
            self._fail(caught := self._caught(error))
            raise caught from None

    @property
    def _caveat(self) -> str | None:
        if not (count := self._checker.unwitnessed):
            return None
        caveat = f"This device did not witness the first {count} events, so it cannot tell whether the seal,"
        return f"{caveat} the secrets and the decisions among them are the ones that this seat saw and sent."

    def reconnect(self) -> None:
        """Drops the connection, as a bad network would. The client comes back by itself."""
        self._connection.drop()

    @property
    def _is_current(self) -> bool:
        return self._connection.is_current

    @property
    def _wants_tags(self) -> bool:
        return not self._checker.is_seatless

    def _before_connecting(self) -> None:
        """The witness is open and checked by now."""

    def _is_settled(self) -> bool:
        return self.closed or (self._is_current and not self._checker.unanswered())

    async def _submit(self, command: LogCommand) -> Event | None:
        """The event that it gave, or None if the log moved on without it."""
        sent = await self._commands.send(command)
        await self.until(lambda: self._commands.is_settled(sent))
        if sent.refusal and not sent.result:
            raise sent.refusal
        return sent.result

    # What the connection calls.

    def _receive(self, message: Message, data: bytes) -> None:
        match message:
            case Event():
                self._log.add(Saw(data.decode()))
                self._watchdog.reset()
            case Welcome() if self._checker.state is None:
                self._watchdog.reset()
            case Receipt():
                self._log.add(message)
            case Presence():
                self.presence = message.seats
            case Error() if message.code != Code.UNAVAILABLE:
                self._command_refused(message)

    def _command_refused(self, error: Error) -> None:
        if error.code not in _SETTLED_BY_THE_LOG:
            self._checker.refused(error)

    async def _send_what_is_owed(self, reconnected: bool) -> None:
        if reconnected:
            await self._commands.send_again()

    # Background tasks. The first to fail ends them all, and every waiting call raises its error.

    def _background_jobs(self) -> list[Coroutine[Any, Any, None]]:
        return [self._follow(), self._watch_for_silence(), self._save_tags()]

    async def _follow(self) -> None:
        try:
            await self._connection.run(wants_tags=self._wants_tags)
        except RuleError as error:
            raise self._caught(error) from None

    async def _watch_for_silence(self) -> None:
        if reason := await self._watchdog.run(self._seconds_allowed):
            raise self._accusation(HouseSilent, Code.HOUSE_SILENT, reason)

    async def _save_tags(self) -> None:
        while self._wants_tags and not self.closed:
            await asyncio.sleep(_SAVE_TAG_SECONDS)
            self._log.save_tag()

    def _caught(self, error: RuleError) -> Accusation:
        return self._accusation(HouseCaught, error.code, error.message)

    def _accusation(self, kind: type[Accusation], code: Code, message: str) -> Accusation:
        return kind(code, message, save_evidence(self._options.device, self._checker, code), self.witness_path)

    def _seconds_allowed(self) -> float:
        """How long after the latest event an honest house may stay quiet."""
        checker, table = self._checker, self._checker.state
        if table is None:
            timing = getattr(getattr(checker.agreement.opening, "settings", None), "timing", None)
            return 0 if checker.welcome else (timing.join_ms if timing else WEEK) / 1000
        if table.deadline is None or checker.unanswered():
            return 0
        return float(table.deadline - table.now) / 1000

    def _note_failure(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled() and (error := task.exception()):
            self._fail(error)

    def _fail(self, error: BaseException) -> None:
        self._failure = self._failure or error
        for task in self._tasks:
            task.cancel()
        self._wake()

    def _wake(self) -> None:
        self._changed.set()
        self._changed.clear()
