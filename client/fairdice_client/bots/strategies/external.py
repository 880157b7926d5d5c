"""A bot in any language: a program that answers each line of JSON with another. docs/bots.md has the fields."""

import json
from collections.abc import Mapping, Sequence
from random import Random

import msgspec

from fairdice_protocol.backgammon.board import Board
from fairdice_protocol.backgammon.ids import gnubg_id, xgid
from fairdice_protocol.backgammon.match import Match
from fairdice_protocol.backgammon.notation import format_play, parse_play
from fairdice_protocol.backgammon.plays import Play, apply_play
from fairdice_protocol.backgammon.rules import IllegalAction

from ...program import Program
from .base import DECISION_SECONDS, Strategy, StrategyError


class ExternalStrategy(Strategy):
    def __init__(self, command: Sequence[str], timeout: float = DECISION_SECONDS) -> None:
        self._name = f"the program {' '.join(command)!r}"
        self._program = Program(command, name=self._name, timeout=timeout, error=StrategyError)
        self._random = Random()

    def reseed(self, seed: int) -> None:
        self._random.seed(seed)

    def choose_play(self, match: Match, seat: int, plays: Mapping[Board, Play]) -> Play:
        board, listed = match.board(seat), list(plays.values())
        offered = [{"moves": play, "text": format_play(board, play), **_sides(after)} for after, play in plays.items()]
        choice = self._ask("play", match, seat, plays=offered)
        if type(choice) is int and 0 <= choice < len(listed):
            return listed[choice]
        reason = f"answer with a number from 0 to {len(listed) - 1}, or with a play such as 8/5 6/5"
        if isinstance(choice, str):
            assert match.dice
            try:
                play = parse_play(choice, board, match.dice, match.rules)
                return plays[apply_play(board, match.dice, play, match.rules)]
            except IllegalAction as error:
                reason = str(error)
        raise StrategyError(f"{self._name} chose the illegal play {json.dumps(choice)[:80]}: {reason}")

    def double(self, match: Match, seat: int) -> bool:
        return self._yes_or_no("double", match, seat)

    def take(self, match: Match, seat: int) -> bool:
        return self._yes_or_no("take", match, seat)

    def close(self) -> None:
        self._program.close()

    def _yes_or_no(self, what: str, match: Match, seat: int) -> bool:
        answer = self._ask(what, match, seat)
        if not isinstance(answer, bool):
            raise StrategyError(f"{self._name} must give true or false for {what!r}, not {json.dumps(answer)[:80]}")
        return answer

    def _ask(self, what: str, match: Match, seat: int, **more: object) -> object:
        question = {
            "ask": what,
            **_sides(match.board(seat)),
            "dice": match.dice,
            "cube": match.cube,
            "cubeOwner": {None: None, seat: "mine", 1 - seat: "theirs"}[match.cube_owner],
            "score": (match.score[seat], match.score[1 - seat]),
            "crawfordGame": match.crawford_game,
            "rules": match.rules,
            "xgid": xgid(match),
            "gnubgId": gnubg_id(match),
            "seed": self._random.getrandbits(31),
            **more,
        }
        line = self._program.ask(msgspec.json.encode(question).decode())
        try:
            return json.loads(line.removeprefix("\ufeff"))[what]
        except ValueError, LookupError, TypeError, RecursionError:
            wanted = f'a JSON object with "{what}"; anything else belongs on standard error'
            raise StrategyError(f"{self._name} wrote {line.strip()[:80]!r} in place of {wanted}") from None


def _sides(board: Board) -> dict[str, list[int]]:
    return {"mine": list(board.mine), "theirs": list(board.theirs)}
