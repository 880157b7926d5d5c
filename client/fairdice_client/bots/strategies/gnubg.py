"""Asks the user's GNU Backgammon for hints, over the standard input and output of one long-lived process."""

import os
import re
import shutil
import subprocess
from base64 import b64encode
from collections.abc import Mapping
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from time import monotonic

from fairdice_protocol.backgammon.board import Board
from fairdice_protocol.backgammon.match import Match
from fairdice_protocol.backgammon.notation import parse_play
from fairdice_protocol.backgammon.plays import Play, apply_play
from fairdice_protocol.backgammon.rules import IllegalAction

from .base import Strategy, StrategyError

_LONGEST_MATCH = 64  # That GNU Backgammon can evaluate.
_HINT = re.compile(r"^\s*\d+\. .*?-ply\s+(.*?)\s+Eq\.:", re.M)
_CUBE_EQUITY = re.compile(r"^\d\. (No (?:re)?double|(?:Red|D)ouble, take|(?:Red|D)ouble, pass)\s+([-+][0-9.]+)", re.M)
# There is no prompt on a pipe, so every request ends with a command whose answer is known.
_END_COMMAND, _END_ANSWER = "show prompt", "The prompt is set to"


def find_gnubg() -> str:
    # Debian installs it in /usr/games, which is not on every PATH.
    path = shutil.which("gnubg") or shutil.which("gnubg", path="/usr/games")
    if path is None:
        raise StrategyError("GNU Backgammon is not installed: no gnubg on PATH or in /usr/games")
    return path


class GnubgStrategy(Strategy):
    """It judges every variant as standard backgammon, and then keeps to the plays that the table allows."""

    def __init__(self, plies: int = 0, *, program: str | None = None, timeout: float = 30) -> None:
        self._engine = _Engine(program or find_gnubg(), timeout)
        self._engine.ask(
            "set display off",
            "set player 0 human",
            "set player 1 human",
            "set automatic roll off",
            "set automatic game off",
            "set output mwc off",
            "set beavers 0",
            f"set evaluation chequerplay evaluation plies {plies}",
            f"set evaluation cubedecision evaluation plies {plies}",
        )

    def choose_play(self, match: Match, seat: int, plays: Mapping[Board, Play]) -> Play:
        if len(plays) == 1:
            return next(iter(plays.values()))
        board, dice, rules = match.board(seat), match.dice, match.rules
        assert dice
        restricted = rules.forced_bearoff or not rules.home_hit_and_run
        answer = self._engine.ask(
            f"set evaluation chequerplay evaluation cubeful {'on' if rules.cube else 'off'}",
            f"set gnubgid {_position_id(board)}:{_match_id(match, seat)}",
            "hint 5000" if restricted else "hint 1",
        )
        for text in _HINT.findall(answer):
            with suppress(IllegalAction, KeyError):
                return plays[apply_play(board, dice, parse_play(text, board, dice, rules), rules)]
        raise StrategyError(f"GNU Backgammon suggested no legal play: {answer[-200:]!r}")

    def double(self, match: Match, seat: int) -> bool:
        no_double, taken, dropped = self._cube_equities(match, seat)
        return min(taken, dropped) >= no_double

    def take(self, match: Match, seat: int) -> bool:
        _, taken, dropped = self._cube_equities(match, 1 - seat)
        return taken <= dropped

    def close(self) -> None:
        self._engine.close()

    def _cube_equities(self, match: Match, doubler: int) -> tuple[float, float, float]:
        answer = self._engine.ask(
            f"set gnubgid {_position_id(match.board(doubler))}:{_match_id(match, doubler)}", "hint"
        )
        equities = {action.split()[-1].removeprefix("re"): float(n) for action, n in _CUBE_EQUITY.findall(answer)}
        if len(equities) != 3:
            raise StrategyError(f"GNU Backgammon gave no cube analysis: {answer[-200:]!r}")
        return equities["double"], equities["take"], equities["pass"]


class _Engine:
    def __init__(self, program: str, timeout: float) -> None:
        self._timeout = timeout
        self._lines: SimpleQueue[str | None] = SimpleQueue()
        try:
            self._process = subprocess.Popen(
                [program, "--tty", "--quiet", "--no-rc"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env=os.environ | {"LC_ALL": "C", "LANGUAGE": "C"},  # The answers are parsed as English.
                encoding="ascii",
                errors="replace",
            )
        except OSError as error:
            raise StrategyError(f"cannot start GNU Backgammon: {error}") from None
        # A thread, since Windows cannot wait on a pipe with a timeout.
        Thread(target=self._read, name="gnubg output", daemon=True).start()

    def ask(self, *commands: str) -> str:
        assert self._process.stdin
        if self._process.stdin.closed:
            raise StrategyError("GNU Backgammon has stopped")
        with suppress(OSError):  # If it has died, the end of its output says so.
            self._process.stdin.write("\n".join((*commands, _END_COMMAND, "")))
            self._process.stdin.flush()
        deadline = monotonic() + self._timeout
        answer = ""
        while True:
            try:
                line = self._lines.get(timeout=max(deadline - monotonic(), 0))
            except Empty:
                self.close()
                raise StrategyError(f"GNU Backgammon did not answer within {self._timeout:g} seconds") from None
            if line is None:
                self.close()
                raise StrategyError(f"GNU Backgammon has stopped: {answer[-200:].strip() or 'it gave no reason'}")
            if _END_ANSWER in line:
                return answer
            answer += line

    def close(self) -> None:
        self._process.kill()  # It holds nothing that needs saving.
        self._process.wait()
        with suppress(OSError):
            assert self._process.stdin
            self._process.stdin.close()

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as output:
            for line in output:
                self._lines.put(line)
        self._lines.put(None)


def _position_id(board: Board) -> str:
    """For each point of the opponent and then of the player on roll, a 1 for each checker and then a 0."""
    bits = "".join("1" * count + "0" for count in board.theirs[1:] + board.mine[1:])
    return _base64(int(bits[::-1], 2), 10)


def _match_id(match: Match, seat: int) -> str:
    """`seat` is on roll, as GNU Backgammon's player 1."""
    length = min(match.rules.match_length, _LONGEST_MATCH)
    # Only the points still needed matter, so a longer match is shortened.
    mine, theirs = (
        max(length - (match.rules.match_length - match.score[player]), 0) if length else 0
        for player in (seat, 1 - seat)
    )
    first, second = match.dice or (0, 0)
    fields = (  # Each is a value and its width in bits.
        (match.cube.bit_length() - 1, 4),
        (3 if match.cube_owner is None else match.cube_owner == seat, 2),
        (1, 1),  # Who is on roll.
        (match.crawford_game, 1),
        (1, 3),  # A game is in progress.
        (1, 1),  # Who must decide.
        (0, 3),  # Neither a double nor a resignation is on offer.
        (first, 3),
        (second, 3),
        (length, 15),
        (theirs, 15),
        (mine, 15),
        (not match.rules.jacoby, 1),
    )
    packed = 0
    for value, width in reversed(fields):
        packed = packed << width | value
    return _base64(packed, 9)


def _base64(bits: int, size: int) -> str:
    return b64encode(bits.to_bytes(size, "little")).decode().rstrip("=")
