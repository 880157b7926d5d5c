"""The half of a log's state machine that decides: commands, the time and randomness give events. The house runs it."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable
from typing import Any, Final, Literal, NamedTuple

from .envelope import Event, Halted, Paused, Signed
from .errors import Code, RuleError
from .requests import LogCommand, Question
from .signing import HouseKey
from .state import LogState
from .wire import Message

# The house's hidden values for one log, by name. The server stores them; no event holds them before their time.
Secrets = dict[str, bytes]
Randomness = Callable[[int], bytes]


class Need(NamedTuple):
    """Something from outside that a log is waiting for, such as a beacon. It cannot be had before `due`."""

    due: int
    what: Hashable


class Products(NamedTuple):
    """What new events give that is stored beside them."""

    proofs: dict[str, bytes]  # By game id.
    counts: Counter[str]  # To be added to the house's public counters.


class LogDealer[M: LogState](ABC):
    """Each method appends to the log until it is at rest, or raises `RuleError` having changed nothing."""

    __slots__ = ("_key", "_random", "revision", "secrets", "state")

    def __init__(self, state: M, key: HouseKey, random: Randomness, secrets: Secrets) -> None:
        self.state: Final = state
        self.secrets = secrets
        self.revision = 0  # Rises with anything other than plain play: a new secret, a seal, an ending.
        self._key = key
        self._random = random

    @abstractmethod
    def seat(self, player_id: str, name: str, now: int) -> int: ...

    @abstractmethod
    def decide(self, seat: int | None, command: Any, now: int) -> None: ...

    @abstractmethod
    def new_secrets(self) -> Secrets:
        """To be stored with the new events. Merged in order, these give `secrets` again."""

    def products(self, first: int) -> Products:
        """Of the events from that number on. Only events that raise `revision` may have any."""
        return Products({}, Counter())

    def work_ahead(self) -> None:
        """Does now, for the events so far, what would otherwise make the end of a long log slow."""
        log = self.state.log
        log.digest(len(log.events))

    def answer(self, seat: int, question: Question) -> Message | None:
        """For that seat's eyes only. None if events have overtaken the question."""
        raise RuleError(Code.NOT_ALLOWED, "that question is for another kind of log")

    def surcharge(self, command: LogCommand) -> int:
        """What a command that raised `revision` counts against its sender's rate, beyond its `cost`."""
        return 0

    def check_share(self, seat: int | None, used: float) -> None:
        """Refuses if that seat may add nothing to a log that has used this fraction of the house's limit."""

    @property
    def need(self) -> Need | None:
        return None

    def supply(self, found: Any, now: int) -> None:
        """Gives what `need` asked for, or None if it could not be had. The log may go on needing it."""

    def halt(self, cause: Literal["deadline", "operator"], now: int) -> None:
        self._append(Halted(*self._stamp(now), cause))

    def pause(self, since: int, until: int) -> int:
        """Gives back time in which the house was not serving, and says how many milliseconds that was."""
        since = max(since, self.state.now)
        if since < until and self.state.deadline is not None:
            self._append(Paused(*self._stamp(until), since))
            return until - since
        return 0

    def start_clocks(self, now: int) -> None:
        """A pause of no length marks the end of a wait for the players."""
        n, at = self._stamp(now)
        self._append(Paused(n, at, at))

    @abstractmethod
    def _append(self, event: Event) -> None:
        """Appends the event, and then all that the house owes because of it."""

    def _signature(self, n: int, at: int) -> Signed:
        return Signed(n, at, self._key.receipt(self.state.id, n, self.state.log.digest(n)).signature)

    def _stamp(self, now: int) -> tuple[int, int]:
        """The next event's number and time. A log's time never runs backwards, though a machine's clock may."""
        return len(self.state.log.events), max(now, self.state.now)
