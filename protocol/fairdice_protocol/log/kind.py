"""The one interface that a kind of log implements. Tables are one kind and scenes another."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

from .dealer import LogDealer, Randomness
from .envelope import Event
from .record import Gap
from .requests import Creation, LogCommand
from .signing import HouseKey
from .state import LogState, Person


class HousePolicy(NamedTuple):
    """The operator's choices that bear on a new log."""

    most_links: int  # In a hash chain that the house must build.
    beacon_key: str | None  # A test chain's, in place of drand's.
    referees: tuple[str, ...] = ()  # The plug-ins that may keep a table's rules.


class Seating(NamedTuple):
    settings: Any
    people: Sequence[Person]


class LogKind[S: LogState](ABC):
    """The server, the client and the verifier reach a log's rules only through this."""

    name: str
    first_event: str  # The `type` of the event that begins such a log.
    state: type[S]
    dealer: type[LogDealer[S]]
    settings: type  # Has `digest()`. The state keeps the log's own as its attribute `settings`.
    creation: type[Creation]
    commands: tuple[type[LogCommand], ...]
    events: tuple[type[Event], ...] = ()  # Those of an added kind. `messages` lists the built-in ones.
    outlives_closing = False  # Whether a finished log may still hold secrets, with no deadline to end it.

    @abstractmethod
    def open(
        self, settings: Any, key: HouseKey, random: Randomness, now: int, log_id: str, policy: HousePolicy
    ) -> LogDealer[S]:
        """Begins a log. Its first seat is taken next."""

    def check_settings(self, settings: Any, policy: HousePolicy) -> None:
        """Refuses settings that this house will not serve."""

    @abstractmethod
    def gap(self, state: S) -> Gap | None:
        """Why a log with nothing false in it is only "incomplete", to someone who has no witness."""

    def files(self, state: S) -> dict[str, bytes]:
        """What the log gives besides its record, such as proofs, by file name."""
        return {}

    def seating(self, events: Sequence[bytes]) -> Seating | None:
        """Who sat at a log that takes no more players. None for a kind that has no rematches."""
        return None

    def match_file(self, events: list[bytes]) -> str | None:
        """A checked log as a .mat file, if it has one."""
        return None
