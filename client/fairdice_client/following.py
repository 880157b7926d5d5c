"""Follows one table or scene through lost connections, checking each event, and sees its own commands through."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from msgspec.structs import replace
from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed

from fairdice_protocol import messages
from fairdice_protocol.log.envelope import Event
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.signing import Receipt, same_house
from fairdice_protocol.log.state import LogState
from fairdice_protocol.log.wire import Message, encode
from fairdice_protocol.messages import Attest, Enter, Error, Hello, Ping, Presence, Time, Welcome, decode_from_house
from fairdice_protocol.table.settings import WEEK

from .dialler import EAGER_SECONDS, Dialler
from .errors import FairdiceError, HouseCaught, HouseSilent, Refused, Unreachable, UntrustedHouse, WitnessError
from .evidence import gather_evidence
from .house_clock import HouseClock
from .options import Options
from .witness import Entry, Intended, Order, Saw, Sent, Witness
from .witnessing import Intent, LogChecker

_SETTLED_BY_THE_LOG = (Code.STALE, Code.REPEATED, Code.TABLE_CLOSED)
_PASSING = (Code.RATE_LIMITED, Code.TOO_MANY_CONNECTIONS)


class Follower[C: LogChecker[Any]]:
    """Connects on entering an `async with` block. Leaving the block only disconnects: the table stays open."""

    _checker_type: type[C]

    def __init__(self, intended: Intended | None, witness_path: Path | None, options: Options) -> None:
        self.witness_path = witness_path
        self.presence: tuple[bool, ...] = (False, False)
        self._intended = intended
        self._options = options
        self._witness: Witness | None = None
        self._socket: ClientConnection | None = None
        self._failure: BaseException | None = None
        self._changed = asyncio.Event()
        self._tasks: list[asyncio.Task[None]] = []
        self._reached = False
        self._catch_up_to: int | None = None  # The log's length at this connection's welcome.
        self._progress_at = time.monotonic()
        self._house_clock = HouseClock(options.clock)

    async def __aenter__(self) -> Self:
        try:
            self._recall()
            if not self.closed:
                self._dialler = Dialler(self.address, self._options.keepalive)
                jobs = self._follow(), self._watch_for_silence(), self._ask_the_time()
                self._tasks = [asyncio.create_task(job) for job in jobs]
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
        if self._witness:
            self._witness.close()

    @property
    def address(self) -> str:
        return self._options.address or self._checker.intended.address

    @property
    def _state(self) -> LogState:
        state: LogState | None = self._checker.state
        assert state is not None, "enter the `async with` block first"
        return state

    @property
    def connected(self) -> bool:
        return self._catch_up_to is not None

    @property
    def closed(self) -> bool:
        return self._checker.state is not None and self._checker.state.over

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

        await self._send(Attest(count))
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
            self._keep(receipt)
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
        if self._socket:
            self._socket.transport.abort()

    # Commands.

    async def _do_what_is_owed(self, *, reconnected: bool) -> None:
        if reconnected:
            for intent in self._unanswered():
                await self._send(intent.command)

    async def _submit(self, command: Order) -> Event | None:
        """The event that it gave, or None if the log moved on without it."""
        intent = await self._commit_to(command)
        await self.until(lambda: intent.result or intent.refusal or self._checker.step != command.step or self.closed)
        if intent.refusal and not intent.result:
            raise intent.refusal
        return intent.result

    async def _commit_to(self, command: Order) -> Intent:
        for intent in self._unanswered():
            if intent.command == command:  # A cancelled call, or a restarted process, has sent it already.
                return intent
        self._keep(Sent(command))
        intent = self._checker.intents[-1]
        self._progress_at = time.monotonic()
        await self._send(command)
        return intent

    def _unanswered(self) -> list[Intent]:
        return [intent for intent in self._checker.intents if not intent.result and not intent.refusal]

    def _command_refused(self, error: Error) -> None:
        if error.code not in _SETTLED_BY_THE_LOG:
            self._checker.refused(error)

    # The witness.

    def _recall(self) -> None:
        intended, entries = self._intended, list[Entry]()
        if self.witness_path:
            self._witness = Witness(self.witness_path, intended)
            if intended and _agreement(intended) != _agreement(self._witness.intended):
                raise WitnessError(f"{self.witness_path} is the witness of another table; choose a new path")
            saved, entries = self._witness.intended, self._witness.entries
            if intended and isinstance(saved.opening, Enter) and isinstance(intended.opening, Enter):
                # The saved ticket may have expired before it was ever used.
                saved = replace(saved, opening=replace(saved.opening, ticket=intended.opening.ticket))
            intended = saved
        assert intended is not None
        if intended.scene != self._checker_type.of_scenes:
            raise WitnessError(f"{self.witness_path} is the witness of a {'scene' if intended.scene else 'table'}")
        try:
            self._checker = self._checker_type.recall(intended, entries)
        except WitnessError as error:
            raise WitnessError(f"cannot use the witness {self.witness_path}: {error}") from None
        entries.clear()
        if self._checker.caught:
            raise self._caught(self._checker.caught)

    def _keep(self, entry: Entry) -> None:
        """Saves before checking, so that a restarted process catches the same cheat."""
        if self._witness:
            self._witness.append(entry)
        self._checker.take(entry)

    def _caught(self, error: RuleError) -> HouseCaught:
        return HouseCaught(error.code, error.message, self._save_evidence(error.code), self.witness_path)

    def _silent(self, message: str) -> HouseSilent:
        return HouseSilent(Code.HOUSE_SILENT, message, self._save_evidence(Code.HOUSE_SILENT), self.witness_path)

    def _save_evidence(self, code: Code) -> Path | None:
        checker = self._checker
        if checker.welcome is None:
            return None
        name = f"{checker.welcome.table_id}-{secrets.token_hex(3)}"
        with suppress(OSError):  # A full disk must not hide the accusation itself.
            return self._options.device.save_evidence(name, replace(checker.record(), accusation=code))
        return None

    # The connection.

    @property
    def _is_current(self) -> bool:
        """Whether the table as seen is the present one, and so may be acted on."""
        return self._catch_up_to is not None and len(self._checker.seen) >= max(self._catch_up_to, 1)

    def _is_settled(self) -> bool:
        return self.closed or (self._is_current and not self._unanswered())

    async def _follow(self) -> None:
        while not self.closed:
            socket = self._socket = await self._dialler.dial()
            try:
                with suppress(ConnectionClosed):
                    await self._converse(socket)
            except RuleError as error:
                await gather_evidence(socket, self._checker)
                raise self._caught(error) from None
            finally:
                self._socket = self._catch_up_to = None
                self._house_clock.disconnected()
                self._wake()
                await socket.close()

    async def _converse(self, socket: ClientConnection) -> None:
        self._greet(await socket.recv(decode=False))
        opening = replace(self._checker.intended.opening, seen=len(self._checker.seen))
        self._house_clock.asked()
        await socket.send(encode(opening), text=True)
        was_current = False
        while not self.closed:
            data = await socket.recv(decode=False)
            message = self._decode(data)
            if isinstance(message, Event):
                self._see(message, data)
                self._progress_at = time.monotonic()
                if was_current:
                    self._house_clock.saw_new_event(message.at)
            elif isinstance(message, Error) and message.step is None:
                return self._opening_refused(message)
            else:
                await self._take_notice(message)
            if self._is_current:
                self._house_clock.connected()
                await self._do_what_is_owed(reconnected=not was_current)
                was_current = True
            self._wake()
        return None

    def _see(self, event: Event, data: bytes) -> None:
        self._keep(Saw(data.decode()))

    def _greet(self, data: bytes) -> None:
        try:
            hello = decode_from_house(data)
        except RuleError:
            hello = None
        if not isinstance(hello, Hello) or hello.version != messages.VERSION:
            raise Unreachable(f"{self.address} does not speak version {messages.VERSION} of the fairdice protocol")
        self._reached = True
        checker = self._checker
        if hello not in checker.hellos[-1:]:
            known = checker.hellos[-1].house_key if checker.hellos else checker.intended.table_key
            if known and not same_house(known, hello.house_key, hello.successions):
                raise UntrustedHouse(f"the house at {self.address} has the key {hello.house_key}, not {known}")
            self._options.device.pin(self.address, hello, self._options.house_key)
            self._keep(hello)

    def _decode(self, data: bytes) -> Message:
        try:
            return decode_from_house(data)
        except RuleError:
            self._keep(Saw(data.decode(errors="replace")))  # Fails too, but leaves the bytes in the evidence.
            raise

    async def _take_notice(self, message: Message) -> None:
        match message:
            case Welcome():
                self._keep(message)
                self._catch_up_to, self._dialler.down_since = message.length, None
                if self._checker.state is None:
                    self._progress_at = time.monotonic()
            case Receipt():
                self._keep(message)
            case Presence():
                self.presence = message.seats
            case Time():
                self._house_clock.told(message)
            case messages.Waiting():
                self._house_clock.queued()
                self._dialler.down_since = None
            case Error(code=Code.UNAVAILABLE):
                self.reconnect()  # Which waits, and then sends again all that is unanswered.
            case Error():
                self._command_refused(message)

    def _opening_refused(self, error: Error) -> None:
        """Returns if connecting again may help."""
        if error.code in (Code.UNKNOWN_TOKEN, Code.UNKNOWN_TABLE) and self._checker.seen:
            raise RuleError(Code.LOG_REWOUND, "the house denies a table that it had shown")
        # A limit that passes must not cost a seat its match.
        if error.code not in (Code.UNAVAILABLE, Code.IDLE) and not (error.code in _PASSING and self._checker.seen):
            raise Refused(error.code, error.message)

    async def _send(self, message: Message) -> None:
        """Whatever cannot go now goes after the next welcome."""
        if self._socket and self._catch_up_to is not None:
            with suppress(ConnectionClosed):
                await self._socket.send(encode(message), text=True)

    async def _ask_the_time(self) -> None:
        while not self.closed and not self._checker_type.of_scenes:  # A scene has no seats' clocks.
            await asyncio.sleep(0.25)
            if self._house_clock.should_ask:
                self._house_clock.asked()
                await self._send(Ping())

    async def _watch_for_silence(self) -> None:
        patience, now = self._options.patience, time.monotonic()
        while not self.closed:
            await asyncio.sleep(min(patience / 4, 0.5))
            before, now, table = now, time.monotonic(), self._checker.state
            away = self._dialler.down_since or self._house_clock.stopped_at
            if away and self._reached and self._options.reconnect_forever:
                self._progress_at = min(self._progress_at + now - before, now)
                continue
            outage = now - (self._dialler.down_since or now)
            if outage > (patience if self._reached else min(patience, EAGER_SECONDS)):
                reason = f"cannot reach the house at {self.address}: {self._dialler.last_failure}"
                if table is None or not self._reached:
                    raise Unreachable(reason)
                raise self._silent(reason)
            if not self.closed and self._reached and now - self._progress_at > patience + self._seconds_allowed():
                raise self._silent("the house has stopped short of the table's end")

    def _seconds_allowed(self) -> float:
        """How long after the latest event an honest house may stay quiet."""
        checker, table = self._checker, self._checker.state
        if table is None:
            timing = getattr(getattr(checker.intended.opening, "settings", None), "timing", None)
            return 0 if checker.welcome else (timing.join_ms if timing else WEEK) / 1000
        if table.deadline is None or self._unanswered():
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


def _agreement(intended: Intended) -> tuple[object, ...]:
    """What must be equal for a new request to be a repeat of the one in an existing witness."""
    previous = getattr(intended.opening, "previous", None)
    return intended.address, type(intended.opening), previous, intended.settings, intended.table_id
