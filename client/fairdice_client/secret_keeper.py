"""What a seat does by itself: it gives each secret when that is due and safe, and asks for its private dice."""

import secrets
from pathlib import Path
from typing import NamedTuple

from fairdice_protocol.dice.rolls import Kind
from fairdice_protocol.dice.sides import Sides
from fairdice_protocol.log.errors import Code
from fairdice_protocol.log.wire import Message
from fairdice_protocol.messages import Look, Told
from fairdice_protocol.table import commands
from fairdice_protocol.table.events import Rolled
from fairdice_protocol.table.schemes.base import Ask

from .errors import Refused, WitnessError
from .options import Options
from .spectator import Spectator
from .witness import Agreement, Drew

_SECRET_GIVERS = (commands.Tip, commands.Pledge, commands.Contribute, commands.Link)


class Expectation(NamedTuple):
    """A roll of the opponent's that the application allows. None stands for any."""

    kind: Kind | None
    sides: Sides | None

    def allows(self, roll: Rolled | Ask) -> bool:
        return self.kind in (None, roll.kind) and self.sides in (None, roll.sides)


class SecretKeeper(Spectator):
    def __init__(self, agreement: Agreement | None, witness_path: Path | None, options: Options) -> None:
        super().__init__(agreement, witness_path, options)
        self._expected: dict[tuple[int, int], set[Expectation]] = {}  # By game and roll.
        self._finished_game = 0  # One that is over by the application's rules, so that no dice can matter in it.
        self._moves_in_flight = 0
        self._looked_at: set[tuple[int, int]] = set()  # On this connection.

    @property
    def number(self) -> int:
        """0 or 1."""
        assert self._checker.seat is not None
        return self._checker.seat

    def _check_no_link_is_out(self) -> None:
        if self._checker.link_out:
            raise Refused(Code.NOT_ALLOWED, "this seat's link has been sent, so that roll must come first")

    def _receive(self, message: Message, data: bytes) -> None:
        if isinstance(message, Told):
            self._log.add(message)
        else:
            super()._receive(message, data)

    def _seconds_allowed(self) -> float:
        return 0 if self._checker.untold else super()._seconds_allowed()

    async def _send_what_is_owed(self, reconnected: bool) -> None:
        await super()._send_what_is_owed(reconnected=reconnected)
        if self._owes_a_secret():
            await self._commands.send(self.table.game.scheme.answer(self.number, self._secret(), *self._place()))
        if reconnected or not self._checker.untold:
            self._looked_at.clear()
        for index in sorted(self._checker.untold):
            if (roll := (len(self.table.games), index)) not in self._looked_at:
                self._looked_at.add(roll)
                await self._connection.send(Look(*roll))

    def _owes_a_secret(self) -> bool:
        table = self.table
        if self.number not in table.waiting or self.number not in table.game.scheme.owing:
            return False
        if self._moves_in_flight or any(isinstance(one.command, _SECRET_GIVERS) for one in self._checker.sent):
            return False
        if table.ask is None or table.referee.knows_when_to_roll or table.ask.seat == self.number:
            return True
        return self._is_expected(table.ask)

    def _is_expected(self, ask: Ask) -> bool:
        game = self.table.game
        expected = self._expected.get((game.number, len(game.rolls)), ())
        return game.number == self._finished_game or any(one.allows(ask) for one in expected)

    def _secret(self) -> bytes:
        """Drawn afresh for each game, and only once the house has started it."""
        game = self.table.game
        if game.number not in self._checker.secrets:
            if not game.scheme.awaits_first_secret(self.number):
                raise WitnessError("this device lacks the seat's secret for this game, so it can only watch")
            self._log.add(Drew(game.number, secrets.token_hex(32)))
        return self._checker.secrets[game.number]
