"""The same client without `await`. A background thread keeps the connection alive while the program thinks."""

import asyncio
import threading
from collections.abc import Callable, Coroutine, Iterator
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, Self

from fairdice_protocol.scene.state import Scene
from fairdice_protocol.table.game import Game
from fairdice_protocol.table.state import Table
from fairdice_protocol.tabletop.rounds.making import SealedRound

from . import joining
from .following.follower import Follower
from .house_clock import TimeLeft
from .scenes import joining as scene_joining
from .scenes.member import Member as AsyncMember
from .seat import Seat as AsyncSeat
from .spectator import Host as AsyncHost
from .spectator import Spectator as AsyncSpectator


def _blocking[**P, T](
    method: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate[_Blocking[Any], P], T]:
    @wraps(method)
    def call(self: _Blocking[Any], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self._run(method(self._inner, *args, **kwargs))

    return call


class _Blocking[F: Follower[Any]]:
    def __init__(self, inner: F) -> None:
        self._inner = inner

    def __enter__(self) -> Self:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="fairdice", daemon=True)
        self._thread.start()
        try:
            self._run(self._inner.__aenter__())
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        try:
            self._run(self._inner.__aexit__())
            self._run(self._loop.shutdown_asyncgens())
        finally:
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    until = _blocking(Follower.until)
    receipt = _blocking(Follower.receipt)
    compare = _blocking(Follower.compare)

    @property
    def witness_path(self) -> Path | None:
        return self._inner.witness_path

    @property
    def presence(self) -> tuple[bool, ...]:
        return self._inner.presence

    def _run[T](self, work: Coroutine[Any, Any, T]) -> T:
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result()
        finally:
            future.cancel()  # After Ctrl-C, the call must not go on in the background.


class Spectator[S: AsyncSpectator](_Blocking[S]):
    """`fairdice_client.Spectator`, for a `with` block."""

    result = _blocking(AsyncSpectator.result)

    def time_left(self, seat: int) -> TimeLeft:
        return self._inner.time_left(seat)

    @property
    def table(self) -> Table:
        return self._inner.table


class Seat(Spectator[AsyncSeat]):
    """`fairdice_client.Seat`, for a `with` block."""

    my_turn = _blocking(AsyncSeat.my_turn)
    roll = _blocking(AsyncSeat.roll)
    expect = _blocking(AsyncSeat.expect)
    move = _blocking(AsyncSeat.move)
    expect_move = _blocking(AsyncSeat.expect_move)
    pass_turn = _blocking(AsyncSeat.pass_turn)
    show = _blocking(AsyncSeat.show)
    state_result = _blocking(AsyncSeat.state_result)
    act = _blocking(AsyncSeat.act)
    stop = _blocking(AsyncSeat.stop)
    leave = _blocking(AsyncSeat.leave)

    def games(self) -> Iterator[Game]:
        games = self._inner.games()

        async def following() -> Game | None:
            return await anext(games, None)

        while game := self._run(following()):
            yield game

    def rematch(self, *, witness: str | Path | None = None) -> Seat:
        return Seat(self._inner.rematch(witness=witness))

    @property
    def number(self) -> int:
        return self._inner.number

    @property
    def token(self) -> str:
        return self._inner.token

    @property
    def invitation(self) -> str:
        return self._inner.invitation

    @property
    def game(self) -> Game | None:
        return self._inner.game


class Host(Spectator[AsyncHost]):
    """`fairdice_client.Host`, for a `with` block."""

    roll = _blocking(AsyncHost.roll)
    state_result = _blocking(AsyncHost.state_result)
    stop = _blocking(AsyncHost.stop)
    leave = _blocking(AsyncHost.leave)


class Member(_Blocking[AsyncMember]):
    """`fairdice_client.Member`, for a `with` block."""

    throw = _blocking(AsyncMember.throw)
    hide = _blocking(AsyncMember.hide)
    show = _blocking(AsyncMember.show)
    reveal = _blocking(AsyncMember.reveal)
    close = _blocking(AsyncMember.close)
    muster = _blocking(AsyncMember.muster)
    declare = _blocking(AsyncMember.declare)
    lock = _blocking(AsyncMember.lock)
    land = _blocking(AsyncMember.land)
    unveil = _blocking(AsyncMember.unveil)
    drop = _blocking(AsyncMember.drop)
    rename = _blocking(AsyncMember.rename)
    remove = _blocking(AsyncMember.remove)
    admit = _blocking(AsyncMember.admit)
    snapshot = _blocking(AsyncMember.snapshot)
    result = _blocking(AsyncMember.result)

    def notes(self, dice: SealedRound) -> list[str]:
        return self._inner.notes(dice)

    @property
    def number(self) -> int | None:
        return self._inner.number

    @property
    def invitation(self) -> str:
        return self._inner.invitation

    @property
    def seat_link(self) -> str:
        return self._inner.seat_link

    @property
    def scene(self) -> Scene:
        return self._inner.scene


def _blocking_call[**P, F: Follower[Any], T](way_in: Callable[P, F], wrapper: Callable[[F], T]) -> Callable[P, T]:
    @wraps(way_in)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        return wrapper(way_in(*args, **kwargs))

    return call


create = _blocking_call(joining.create, Seat)
join = _blocking_call(joining.join, Seat)
match = _blocking_call(joining.match, Seat)
resume = _blocking_call(joining.resume, Seat)
take_over = _blocking_call(joining.take_over, Seat)
enter = _blocking_call(joining.enter, Seat)
watch = _blocking_call(joining.watch, Spectator[AsyncSpectator])
spectate = _blocking_call(joining.spectate, Spectator[AsyncSpectator])
host = _blocking_call(joining.host, Host)
found_scene = _blocking_call(scene_joining.found_scene, Member)
join_scene = _blocking_call(scene_joining.join_scene, Member)
enter_scene = _blocking_call(scene_joining.enter_scene, Member)
watch_scene = _blocking_call(scene_joining.watch_scene, Member)
resume_scene = _blocking_call(scene_joining.resume_scene, Member)
