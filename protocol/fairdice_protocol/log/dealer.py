"""What the dealers of a table and of a scene have in common. Only the house runs one."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Final, Literal

from .envelope import Event, Halted, Paused, Signed
from .signing import HouseKey
from .state import LogState

# The house's hidden values for one log, by name. The server stores them; no event holds them before their time.
Secrets = dict[str, bytes]
Randomness = Callable[[int], bytes]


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

    def halt(self, cause: Literal["deadline", "operator"], now: int) -> None:
        self._append(Halted(*self._stamp(now), cause))

    def pause(self, since: int, until: int) -> bool:
        """Gives back the time in which the house was not serving. False if none was lost here."""
        since = max(since, self.state.now)
        if since < until and self.state.deadline is not None:
            self._append(Paused(*self._stamp(until), since))
            return True
        return False

    @abstractmethod
    def _append(self, event: Event) -> None:
        """Appends the event, and then all that the house owes because of it."""

    def _signature(self, n: int, at: int) -> Signed:
        return Signed(n, at, self._key.receipt(self.state.id, n, self.state.log.digest(n)).signature)

    def _stamp(self, now: int) -> tuple[int, int]:
        """The next event's number and time. A log's time never runs backwards, though a machine's clock may."""
        return len(self.state.log.events), max(now, self.state.now)
