"""What the table, the dealer and a seat each ask of a scheme."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from ...dice.rolls import Kind
from ...dice.seal import GameTerms
from ...dice.sides import TWO_D6, Faces, Sides
from ...log.dealer import Secrets
from ...log.envelope import Event
from ..commands import AnyCommand, Command
from ..events import Rolled

Links = tuple[str, str, str]


class Ask(NamedTuple):
    """Who the next roll is for, what for, and its dice. `seat` is None for a referee's opening roll."""

    seat: int | None
    kind: Kind
    sides: Sides = TWO_D6


class Scheme(ABC):
    """One game's dice. A method that refuses raises `RuleError` and changes nothing."""

    needs_links: bool  # Whether each roll waits for a secret from both seats.

    def __init__(self, terms: GameTerms, max_rolls: int) -> None:
        self.terms = terms
        self.max_rolls = max_rolls
        self.seal: bytes | None = None
        self.ready = False  # The dice can be rolled.
        self.owing: tuple[int, ...] = ()  # The seats whose secret is awaited.
        self.given: tuple[int, ...] = ()  # The seats that gave a secret and have had no dice for it yet.

    # For everyone who follows the log.

    @abstractmethod
    def apply(self, event: Event) -> None:
        """Takes an event that prepares the game or its next roll. The table has checked that a seat's is owed."""

    @abstractmethod
    def begin_roll(self) -> None:
        """A roll that no seat asked for is due."""

    @abstractmethod
    def rolled(self, roll: Rolled, audit: bool) -> None: ...

    @abstractmethod
    def reveal(self, seed: str | None, rolls: list[Rolled], audit: bool) -> None:
        """Also fills in the faces of each private roll."""

    @abstractmethod
    def proof_fields(self, any_dice: bool) -> tuple[dict[str, Any], dict[str, Any]]:
        """The fields that open this scheme's proof, and those that follow the seal."""

    # For the house.

    @abstractmethod
    def decide(self, seat: int, command: Command, secrets: Secrets, n: int, at: int) -> Event:
        """The event for a command that prepares the game."""

    @abstractmethod
    def prepare(self, secrets: Secrets, n: int, at: int) -> Event:
        """The event that the house owes before the dice are ready."""

    @abstractmethod
    def deal(self, secrets: Secrets, index: int, sides: Sides, link: str | None) -> tuple[Faces, Links | None]:
        """Makes a roll. `link` is the last one that was owed, if the scheme has links."""

    @abstractmethod
    def seed_to_reveal(self, secrets: Secrets) -> str | None: ...

    # For a seat, which draws one 32-byte secret for each game.

    @abstractmethod
    def answer(self, seat: int, secret: bytes, game: int, step: int) -> AnyCommand:
        """The command that gives what this seat owes."""

    @abstractmethod
    def awaits_first_secret(self, seat: int) -> bool:
        """Whether the seat has yet to bind itself, and so may still draw its secret."""

    def _settle(self, seat: int) -> None:
        self.owing = tuple(other for other in self.owing if other != seat)
