"""The same client without `await`. A background thread keeps the connection alive while the program thinks."""

import asyncio
import threading
from collections.abc import Callable, Coroutine, Iterator
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from fairdice_protocol.table.game import Game
from fairdice_protocol.table.state import Table

from . import entrance
from .seat import Seat as AsyncSeat

P = ParamSpec("P")
T = TypeVar("T")


def _blocking(
    method: Callable[Concatenate[AsyncSeat, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate["Seat", P], T]:
    @wraps(method)
    def call(self: "Seat", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self._run(method(self._seat, *args, **kwargs))

    return call


class Seat:
    """`fairdice_client.Seat`, for a `with` block."""

    def __init__(self, seat: AsyncSeat) -> None:
        self._seat = seat

    def __enter__(self) -> Self:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="fairdice", daemon=True)
        self._thread.start()
        try:
            self._run(self._seat.__aenter__())
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        try:
            self._run(self._seat.__aexit__())
            self._run(self._loop.shutdown_asyncgens())
        finally:
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    my_turn = _blocking(AsyncSeat.my_turn)
    roll = _blocking(AsyncSeat.roll)
    expect = _blocking(AsyncSeat.expect)
    act = _blocking(AsyncSeat.act)
    stop = _blocking(AsyncSeat.stop)
    leave = _blocking(AsyncSeat.leave)
    receipt = _blocking(AsyncSeat.receipt)
    compare = _blocking(AsyncSeat.compare)
    result = _blocking(AsyncSeat.result)

    def games(self) -> Iterator[Game]:
        games = self._seat.games()

        async def following() -> Game | None:
            return await anext(games, None)

        while game := self._run(following()):
            yield game

    def rematch(self, *, witness: str | Path | None = None) -> "Seat":
        return Seat(self._seat.rematch(witness=witness))

    @property
    def number(self) -> int:
        return self._seat.number

    @property
    def token(self) -> str:
        return self._seat.token

    @property
    def invitation(self) -> str:
        return self._seat.invitation

    @property
    def witness_path(self) -> Path | None:
        return self._seat.witness_path

    @property
    def presence(self) -> tuple[bool, bool]:
        return self._seat.presence

    @property
    def table(self) -> Table:
        return self._seat.table

    @property
    def game(self) -> Game | None:
        return self._seat.game

    def _run(self, work: Coroutine[Any, Any, T]) -> T:
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result()
        finally:
            future.cancel()  # After Ctrl-C, the call must not go on in the background.


def _entrance(way_in: Callable[P, AsyncSeat]) -> Callable[P, Seat]:
    @wraps(way_in)
    def call(*args: P.args, **kwargs: P.kwargs) -> Seat:
        return Seat(way_in(*args, **kwargs))

    return call


create = _entrance(entrance.create)
join = _entrance(entrance.join)
match = _entrance(entrance.match)
resume = _entrance(entrance.resume)
take_over = _entrance(entrance.take_over)
