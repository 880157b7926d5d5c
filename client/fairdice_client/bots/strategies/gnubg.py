"""Asks the user's GNU Backgammon for hints, over the standard input and output of one long-lived process."""

import copy
import re
from collections.abc import Mapping
from contextlib import suppress

from fairdice_protocol.backgammon.board import Board
from fairdice_protocol.backgammon.ids import gnubg_id
from fairdice_protocol.backgammon.match import Match
from fairdice_protocol.backgammon.notation import parse_play
from fairdice_protocol.backgammon.plays import Play, apply_play
from fairdice_protocol.backgammon.rules import IllegalAction

from ...engine.gnubg import NOT_INSTALLED, find_gnubg, start_gnubg
from .base import DECISION_SECONDS, Strategy, StrategyError

_HINT = re.compile(r"^\s*\d+\. .*?-ply\s+(.*?)\s+Eq\.:", re.M)
_CUBE_EQUITY = re.compile(r"^\d\. (No (?:re)?double|(?:Red|D)ouble, take|(?:Red|D)ouble, pass)\s+([-+][0-9.]+)", re.M)
# There is no prompt on a pipe, so every request ends with a command whose answer is known.
_END_COMMAND, _END_ANSWER = "show prompt", "The prompt is set to"


class GnubgStrategy(Strategy):
    """It judges every variant as standard backgammon, and then keeps to the plays that the table allows."""

    def __init__(self, plies: int = 0, *, program: str | None = None, timeout: float = DECISION_SECONDS) -> None:
        if (path := program or find_gnubg()) is None:
            raise StrategyError(NOT_INSTALLED)
        self._program = start_gnubg(
            path, timeout=timeout, error=StrategyError, is_last_line=lambda line: _END_ANSWER in line
        )
        self._ask(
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
        answer = self._ask(
            f"set evaluation chequerplay evaluation cubeful {'on' if rules.cube else 'off'}",
            f"set gnubgid {gnubg_id(match)}",
            "hint 5000" if restricted else "hint 1",
        )
        for text in _HINT.findall(answer):
            with suppress(IllegalAction, KeyError):
                return plays[apply_play(board, dice, parse_play(text, board, dice, rules), rules)]
        raise StrategyError(f"GNU Backgammon suggested no legal play: {answer[-200:]!r}")

    def double(self, match: Match, seat: int) -> bool:
        no_double, taken, dropped = self._cube_equities(match)
        return min(taken, dropped) >= no_double

    def take(self, match: Match, seat: int) -> bool:
        _, taken, dropped = self._cube_equities(match)
        return taken <= dropped

    def close(self) -> None:
        self._program.close()

    def _ask(self, *commands: str) -> str:
        return self._program.ask("\n".join((*commands, _END_COMMAND)))

    def _cube_equities(self, match: Match) -> tuple[float, float, float]:
        before_the_double = copy.copy(match)
        before_the_double.phase = "roll"
        answer = self._ask(f"set gnubgid {gnubg_id(before_the_double)}", "hint")
        equities = {action.split()[-1].removeprefix("re"): float(n) for action, n in _CUBE_EQUITY.findall(answer)}
        if len(equities) != 3:
            raise StrategyError(f"GNU Backgammon gave no cube analysis: {answer[-200:]!r}")
        return equities["double"], equities["take"], equities["pass"]
