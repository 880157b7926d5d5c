"""A seat in a kind of log that has no client of its own. Each call gives an object to enter with `async with`."""

import secrets
from pathlib import Path
from typing import Any, Unpack

from fairdice_protocol import kinds
from fairdice_protocol.log.envelope import Event
from fairdice_protocol.log.requests import Creation, LogCommand
from fairdice_protocol.log.wire import checked
from fairdice_protocol.messages import VERSION, Join
from fairdice_protocol.table.invitation import invitation_for

from .address import house_address
from .checking.base import LogChecker
from .following.follower import Follower
from .options import ConnectionOptions, SeatOptions, connection_for, player_for, witness_for
from .result import LogResult
from .witness import FORMAT, Agreement


class LogSeat(Follower[LogChecker[Any]]):
    @property
    def state(self) -> Any:
        """The checked state, of its kind's own type. Read it, but do not change it."""
        return self._state

    @property
    def step(self) -> int:
        """For the field `step` of the next command."""
        return self._checker.step

    @property
    def invitation(self) -> str:
        """The secret for `join_log`. Only the log's creator has one."""
        if not isinstance(opening := self._checker.agreement.opening, Creation):
            raise AttributeError("only the seat that created the log has an invitation")
        return invitation_for(opening.token)

    async def submit(self, command: LogCommand) -> Event | None:
        """The event that it gave, or None if the log moved on without it."""
        return await self._submit(checked(command))

    async def result(self) -> LogResult[Any]:
        await self.until(lambda: self._state.finished)
        return LogResult(self._checker.record(), self._checker.gap(), self._caveat, self._state)


def create_log(url: str, settings: Any, **options: Unpack[SeatOptions]) -> LogSeat:
    """Opens a log of the kind that has such settings, and takes seat 0."""
    creation, player = kinds.kind_for(settings).creation, player_for(options)
    opening = creation(version=VERSION, token=secrets.token_hex(32), player=player, settings=settings)
    return _seat(url, opening, settings, 0, options)


def join_log(url: str, invitation: str, settings: Any, **options: Unpack[SeatOptions]) -> LogSeat:
    """Takes the next seat. The house is held to these settings."""
    opening = Join(version=VERSION, token=secrets.token_hex(32), player=player_for(options), invitation=invitation)
    return _seat(url, opening, settings, None, options)


def resume_log(witness: str | Path, **options: Unpack[ConnectionOptions]) -> LogSeat:
    return LogSeat(None, Path(witness), connection_for(options))


def _seat(url: str, opening: Creation | Join, settings: Any, seat: int | None, options: SeatOptions) -> LogSeat:
    terms = {"settings": settings.digest(), "seat": seat, "player_id": opening.player.id}
    agreement = Agreement(FORMAT, house_address(url), checked(opening), **terms).of_kind(kinds.kind_for(settings).name)
    return LogSeat(agreement, witness_for(options, None), connection_for(options))
