"""Those who wait for an opponent. It is not stored: a client that reconnects simply asks again."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, NamedTuple

from fairdice_protocol.log.errors import Code
from fairdice_protocol.messages import Player
from fairdice_protocol.table.settings import Settings

from ..house import House

if TYPE_CHECKING:
    from ..network.session import Session


class Waiter(NamedTuple):
    since: int
    digest: bytes  # Of the token.
    terms: str  # The settings' hash, or the table that a rematch follows.
    player: Player
    seat: int | None  # A rematch keeps each player's seat.


class _Here(NamedTuple):
    waiter: Waiter
    session: Session
    settings: Settings
    opener: bytes | None


class Queue:
    def __init__(self, house: House) -> None:
        self.on_change: Callable[[], None] = lambda: None
        self._house = house
        self._lines: dict[str, dict[Session, _Here]] = {}
        self._waiters: dict[Session, Waiter] = {}
        self._by_token: dict[bytes, Session] = {}

    @property
    def waiters(self) -> list[Waiter]:
        return list(self._waiters.values())

    def displace(self, digest: bytes) -> None:
        """A token holds one place, whatever its new claim is for."""
        if older := self._by_token.get(digest):
            older.dismiss(Code.REPLACED, "a newer connection has taken this place in the queue")

    def apply(self, session: Session, waiter: Waiter, settings: Settings, opener: bytes | None) -> None:
        here, line = _Here(waiter, session, settings, opener), self._lines.get(waiter.terms, {})
        if session.gone:
            return
        if other := next((other for other in line.values() if _suits(waiter, other.waiter)), None):
            self._pair(here, other.waiter, other.session)
        else:
            assert settings.timing is not None
            self._lines.setdefault(waiter.terms, {})[session] = here
            self._waiters[session], self._by_token[waiter.digest] = waiter, session
            session.wait_for_opponent(settings.timing.join_ms / 1000)
            self.on_change()

    def withdraw(self, session: Session) -> None:
        if waiter := self._waiters.pop(session, None):
            del self._by_token[waiter.digest], self._lines[waiter.terms][session]
            if not self._lines[waiter.terms]:
                del self._lines[waiter.terms]
            self.on_change()

    def meet(self, elsewhere: list[Waiter], seated: Collection[bytes]) -> None:
        """Pairs with other nodes' waiters. The newer of two does it, and a token's pass can be stored only once."""
        lines: dict[str, list[Waiter]] = {}
        for waiter in sorted(elsewhere, key=lambda waiter: waiter.since):
            if not any(
                waiter.digest in taken for taken in (seated, self._by_token, self._house.ledger.unstored_passes)
            ):
                lines.setdefault(waiter.terms, []).append(waiter)
        for here in [here for line in self._lines.values() for here in line.values()]:
            line = lines.get(here.waiter.terms, [])
            if here.waiter.digest in seated:
                self.withdraw(here.session)
                here.session.open_again()
            elif other := next((one for one in line if one[:2] < here.waiter[:2] and _suits(here.waiter, one)), None):
                line.remove(other)
                self._pair(here, other, None)

    def _pair(self, here: _Here, other: Waiter, other_session: Session | None) -> None:
        room, dealer = self._house.open(here.settings)
        room.opener = here.opener
        both = [(other, other_session), (here.waiter, here.session)]
        for waiter, session in reversed(both) if here.waiter.seat == 0 else both:
            seat = dealer.seat(waiter.player.id, waiter.player.name, self._house.now())
            self._house.ledger.issue(room, waiter.digest, seat)
            if session:
                self.withdraw(session)
                session.enter(room, seat, 0)


def _suits(one: Waiter, other: Waiter) -> bool:
    return one.player.id != other.player.id and one.digest != other.digest
