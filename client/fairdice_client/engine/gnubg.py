"""An installed GNU Backgammon as the engine, through its interface for external players on a Unix socket.

Its commands and its Python both sleep 10 ms for each evaluation, which here takes a two-hundredth of that.
"""

import os
import shutil
import socket
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from tempfile import TemporaryDirectory
from threading import Lock

from fairdice_protocol.backgammon.board import Board

from ..program import Program
from .base import Chances, Engine, EngineError, signed_points
from .stakes import PLAIN_MONEY, Stakes

NOT_INSTALLED = "GNU Backgammon is not installed: no gnubg on PATH or in /usr/games"

_SINGLE_LOSS = Board.of({1: 1}, {})


def find_gnubg() -> str | None:
    # Debian installs it in /usr/games, which is not on every PATH.
    return shutil.which("gnubg") or shutil.which("gnubg", path="/usr/games")


def start_gnubg(path: str, *, timeout: float, error: type[Exception], is_last_line: Callable[[str], bool]) -> Program:
    return Program(
        [path, "--tty", "--quiet", "--no-rc"],
        name="GNU Backgammon",
        timeout=timeout,
        error=error,
        is_last_line=is_last_line,
        environment=os.environ | {"LC_ALL": "C", "LANGUAGE": "C"},  # The answers are parsed as English.
        stderr=subprocess.STDOUT,
    )


class Gnubg(Engine):
    name = "GNU Backgammon"

    def __init__(self) -> None:
        if (path := find_gnubg()) is None:
            raise EngineError(NOT_INSTALLED)
        self._path = path
        self._lock = Lock()
        self._connect()

    def cubeless(self, boards: Sequence[Board], plies: int) -> list[Chances]:
        return [Chances(*found[:5]) for found in self._evaluate(boards, PLAIN_MONEY._replace(frozen=True), plies)]

    def cubeful(self, boards: Sequence[Board], stakes: Stakes, plies: int) -> list[float]:
        values = [found[5] for found in self._evaluate(boards, stakes, plies)]
        if stakes.for_money:
            return values
        lost, won = self.match_chances(stakes)
        return [(2 * chance - won - lost) / (won - lost) for chance in values]

    def match_chances(self, stakes: Stakes) -> tuple[float, float]:
        lost, won = self._evaluate([_SINGLE_LOSS, _SINGLE_LOSS.flip()], stakes._replace(frozen=True), 1)
        return lost[5], won[5]

    def close(self) -> None:
        with suppress(OSError):
            self._stream.close()
        self._program.close()

    def _connect(self) -> None:
        # Once the folder is gone it cannot listen again, and so it exits when this process does, however that ends.
        with TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as connection:
            address = os.path.join(folder, "socket")
            self._program = start_gnubg(
                self._path, timeout=self.timeout, error=EngineError, is_last_line=lambda line: address in line
            )
            said = self._program.ask(f'external "{address}"')
            try:
                connection.connect(address)
            except OSError:
                self._program.close()
                raise EngineError(f"GNU Backgammon would not listen: {said.splitlines()[-1]}") from None
            self._connection = connection  # The stream keeps it open.
            self._stream = connection.makefile("rwb", buffering=1024)

    def _evaluate(self, boards: Sequence[Board], stakes: Stakes, plies: int) -> list[list[float]]:
        """For each board, the five chances, and then the equity for money or the chance to win the match."""
        length, (mine, theirs) = max(stakes.away), stakes.away
        before = f"evaluation fibsboard board:a:b:{length}:{length - theirs}:{length - mine}"
        may_double = f"{stakes.owner != 'theirs':d}:{stakes.owner != 'mine':d}"
        after = f"1:0:0:0:0:{stakes.cube}:{may_double}:0:1:-1:0:25:0:0:0:0:2:0:0:0"
        how = f"plies {plies - 1} {'cubeless' if stakes.frozen else 'cubeful'} prune"
        # A frozen cube is asked about as no cube, so it need not know the Crawford game.
        how += f" crawfordrule off jacobyrule {'on' if stakes.jacoby else 'off'}"
        with self._lock:
            try:
                if self._program.closed:
                    self._connect()
                self._connection.settimeout(self.timeout)
                answers = (self._ask(f"{before}:{_fibs_points(board)}:{after} {how}") for board in boards)
                return [list(map(float, answer.split())) for answer in answers]
            except (OSError, ValueError) as error:
                self.close()
                raise EngineError(f"GNU Backgammon has stopped: {error}") from None

    def _ask(self, question: str) -> bytes:
        self._stream.write(f"{question}\n".encode())
        self._stream.flush()
        if not (answer := self._stream.readline()):
            raise ConnectionError("it closed the connection")
        return answer


def _fibs_points(board: Board) -> str:
    their_bar, *points = signed_points(board)
    return ":".join(map(str, (-their_bar, *points)))
