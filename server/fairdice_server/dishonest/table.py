"""A table whose seats each see their own, possibly doctored, copy of the log."""

import secrets

from msgspec.structs import replace

from fairdice_protocol.dice.rolls import Kind
from fairdice_protocol.log.digest import Log
from fairdice_protocol.log.envelope import Event, Signed
from fairdice_protocol.log.signing import HouseKey, Receipt
from fairdice_protocol.log.wire import encode
from fairdice_protocol.table.commands import Command
from fairdice_protocol.table.dealer import Dealer
from fairdice_protocol.table.events import Rolled, decode_event
from fairdice_protocol.table.settings import Settings

from ..config import wall_clock
from .cheat import Cheat


class CrookedTable(Dealer):
    def __init__(self, cheat: Cheat, settings: Settings, key: HouseKey) -> None:
        opened = Dealer.open(cheat.settings(settings), key, secrets.token_bytes, wall_clock())
        super().__init__(opened.state, key, secrets.token_bytes, {})
        self.table = opened.state
        self.cheat = cheat
        self.views: tuple[list[bytes], list[bytes]] = ([], [])
        self.hang_up = False  # Set it to have both connections closed once they have been sent their views.
        self._frozen = [False, False]
        self._shown = [0, 0]

    def obey(self, seat: int, command: Command) -> None:
        if not all(self._frozen) and (obeyed := self.cheat.command(self, seat, command)):
            self.decide(seat, obeyed, wall_clock())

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

    def _deal(self, n: int, at: int, seat: int | None, kind: Kind, link: str | None) -> Rolled:
        return self.cheat.deal(self, super()._deal(n, at, seat, kind, link))
