"""A table whose seats each see their own, possibly doctored, copy of the log."""

import secrets
from collections.abc import Callable
from typing import Any, Protocol

import msgspec
from msgspec.structs import replace

from fairdice_protocol.dice.rolls import Kind
from fairdice_protocol.dice.sides import Sides
from fairdice_protocol.log.dealer import Products
from fairdice_protocol.log.digest import Log
from fairdice_protocol.log.envelope import Event, Signed
from fairdice_protocol.log.signing import HouseKey, Receipt
from fairdice_protocol.log.wire import encode
from fairdice_protocol.table.commands import Command
from fairdice_protocol.table.dealer import Dealer
from fairdice_protocol.table.events import Rolled, decode_event
from fairdice_protocol.table.looking import Look, Told
from fairdice_protocol.table.state import Table

__all__ = ["CrookedTable"]


class Script(Protocol):
    """The hooks of a `Cheat` that a table calls."""

    def command(self, table: CrookedTable, seat: int, command: Command) -> Command | None: ...

    def deal(self, table: CrookedTable, roll: Rolled) -> Rolled: ...

    def show(self, table: CrookedTable, seat: int, event: Event) -> Event | None: ...

    def tell(self, table: CrookedTable, told: Told) -> Told: ...

    def signs(self, shown: list[bytes]) -> list[bytes]: ...

    def proof(self, honest: dict[str, Any]) -> dict[str, Any]: ...


class CrookedTable(Dealer):
    def __init__(self, cheat: Script, table: Table, key: HouseKey) -> None:
        super().__init__(table, key, secrets.token_bytes, {})
        self.table = table
        self.cheat = cheat
        self.views: tuple[list[bytes], list[bytes]] = ([], [])
        self.hang_up = False  # Set it to have both connections closed once they have been sent their views.
        self.on_command: Callable[[int, Command], None] = lambda seat, command: None
        self._frozen = [False, False]
        self._shown = [0, 0]

    def decide(self, seat: int | None, command: Command, now: int) -> None:
        if seat is None:
            super().decide(seat, command, now)
            return
        self.on_command(seat, command)
        if not all(self._frozen) and (obeyed := self.cheat.command(self, seat, command)):
            super().decide(seat, obeyed, now)

    def products(self, first: int) -> Products:
        proofs, counts = super().products(first)
        return Products({key: encode(self.cheat.proof(msgspec.json.decode(proofs[key]))) for key in proofs}, counts)

    def update_views(self) -> None:
        log = self.table.log.events
        for seat in range(len(self.table.players)):
            for data in log[self._shown[seat] :]:
                if not self._frozen[seat]:
                    self._show(seat, self.cheat.show(self, seat, decode_event(data)))
            self._shown[seat] = len(log)

    def end_with(self, event: Event) -> None:
        """Shows both seats a forbidden event. The house's own table cannot follow it, so nothing more comes."""
        self.update_views()
        for seat in (0, 1):
            self._show(seat, replace(event, n=len(self.views[seat]), at=self.table.clock.now))
        self.freeze()

    def freeze(self) -> None:
        self._frozen = [True, True]

    def receipt(self, seat: int, count: int) -> Receipt:
        count = min(count, len(self.views[seat]))
        return self._key.receipt(self.table.id, count, Log(self.views[seat]).digest(count))

    def _show(self, seat: int, event: Event | None) -> None:
        view = self.views[seat]
        if isinstance(event, Signed):
            covered = self.cheat.signs(view)
            receipt = self._key.receipt(self.table.id, event.n, Log(covered).digest(len(covered)))
            event = replace(event, signature=receipt.signature)
        if event is None:
            self._frozen[seat] = True
        else:
            view.append(encode(event))

    def _tell(self, seat: int, look: Look) -> Told | None:
        told = super()._tell(seat, look)
        return told and self.cheat.tell(self, told)

    def _deal(self, n: int, at: int, seat: int | None, kind: Kind, sides: Sides, link: str | None) -> Rolled:
        return self.cheat.deal(self, super()._deal(n, at, seat, kind, sides, link))
