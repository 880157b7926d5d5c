"""The script that a dishonest house follows. Subclass `Cheat` and override the hooks that your trick needs."""

from typing import Any, ClassVar

from fairdice_protocol.dice.proof import Scheme
from fairdice_protocol.dice.sides import Faces, Sides
from fairdice_protocol.log.envelope import Event
from fairdice_protocol.table.commands import Command
from fairdice_protocol.table.events import Rolled
from fairdice_protocol.table.looking import Told
from fairdice_protocol.table.settings import DiceRules, Settings

from .table import CrookedTable

__all__ = ["Cheat"]

VICTIM = 0
ACCOMPLICE = 1


class Cheat:
    """One is made for each table. With no hook overridden, the house is honest."""

    schemes: ClassVar[tuple[Scheme, ...]] = ("sealed", "blind")  # Those under which the trick is possible.
    needs_referee: ClassVar[bool] = False
    rules: ClassVar[DiceRules | None] = None  # A table at which the trick is possible, if not every one will do.

    def settings(self, asked: Settings) -> Settings:
        """The settings that the table really gets."""
        return asked

    def command(self, table: CrookedTable, seat: int, command: Command) -> Command | None:
        """What the house acts on in place of a seat's command. None drops it."""
        return command

    def deal(self, table: CrookedTable, roll: Rolled) -> Rolled:
        """The roll that goes into the house's own log, so that play goes on from it."""
        return roll

    def show(self, table: CrookedTable, seat: int, event: Event) -> Event | None:
        """What a seat is shown in place of a logged event. The house signs whatever it shows. None shows no more."""
        return event

    def tell(self, table: CrookedTable, told: Told) -> Told:
        """What a seat is told of its private roll."""
        return told

    def signs(self, shown: list[bytes]) -> list[bytes]:
        """The events that a signature really covers."""
        return shown

    def proof(self, honest: dict[str, Any]) -> dict[str, Any]:
        """The proof that is served over HTTP."""
        return honest


def other_faces(dice: Faces, sides: Sides) -> Faces:
    """The first die shows its next face."""
    return dice[0] % sides[0] + 1, *dice[1:]
