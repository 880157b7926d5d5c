"""A person at a seat: prompts, notation, hints and undo."""

import asyncio
import copy
import sys
from contextlib import suppress

from fairdice_client import GameOver, Refused, Result, Seat
from fairdice_client.bots.strategies.deciding import choose_action
from fairdice_client.bots.strategies.engine import EngineStrategy
from fairdice_client.bots.strategies.heuristic import HeuristicStrategy
from fairdice_client.bots.strategies.levels import BEST_PLIES, engine_helps
from fairdice_protocol.backgammon.board import Board
from fairdice_protocol.backgammon.match import LEVELS, Match
from fairdice_protocol.backgammon.notation import format_play, parse_play
from fairdice_protocol.backgammon.plays import Play, apply_play, legal_plays
from fairdice_protocol.backgammon.rules import IllegalAction
from fairdice_protocol.log.wire import type_name
from fairdice_protocol.table import actions
from fairdice_protocol.table.actions import Action
from fairdice_protocol.text import printable

from .display import QUICK_REPLY_SECONDS, Display, match_at
from .keyboard import Keyboard

_HELP = """\
You are X. You move from 24 towards 1, and bear off from the bottom right.
  24/18 13/11, bar/22*, 6/off, 8/5(2)   a play; Enter then sends it, and undo takes it back
  moves, board                          every legal play, the position again
  roll (or Enter), double               before your roll
  take, drop, beaver, accept, decline   answers to a double or a resignation
  resign single|gammon|backgammon       offers this game
  quit                                  forfeits the whole match"""
_HINT_HELP = "\n  hint                                  a suggestion"
_WORDS: dict[str, Action] = {
    "double": actions.Double(),
    "take": actions.Take(),
    "drop": actions.Drop(),
    "pass": actions.Drop(),
    "beaver": actions.Beaver(),
    "accept": actions.Accept(),
    "decline": actions.Decline(),
    **{f"resign {name}": actions.Resign(level) for level, name in LEVELS.items()},  # type: ignore[arg-type]
}
_MOVES_SHOWN = 60


class Player:
    def __init__(self, seat: Seat, keyboard: Keyboard, *, hints: bool = False) -> None:
        self._hints = hints
        self._seat = seat
        self._keyboard = keyboard
        self._display = Display(seat)
        self._match = match_at(seat.table)
        self._draft: Play | None = None

    async def play(self) -> Result:
        self._display.say("Type help to see what you can say.", "dim")
        showing = [asyncio.create_task(job) for job in (self._narrate(), self._display.tick())]
        try:
            async for _ in self._seat.games():
                while await self._wait_for_turn():
                    with suppress(GameOver):
                        await self._take_turn()
            return await self._seat.result()
        finally:
            for task in showing:
                task.cancel()
            await asyncio.gather(*showing, return_exceptions=True)
            self._display.catch_up()

    async def _narrate(self) -> None:
        while not self._seat.closed:
            await self._seat.until(self._display.is_behind)
            self._display.catch_up()

    async def _wait_for_turn(self) -> bool:
        """Shows the board if the opponent takes a while, and takes the words that need no turn."""
        turn = asyncio.create_task(self._seat.my_turn())
        try:
            if not (await asyncio.wait([turn], timeout=QUICK_REPLY_SECONDS))[0]:
                self._display.catch_up()
                self._display.show_board()
            while not turn.done() and sys.stdin.isatty():  # Piped input is a script for this player's own turns.
                with suppress(GameOver):
                    if not await self._obey_at_any_time(await self._ask("", until=turn)):
                        self._display.say("It is not your turn. You can type help, board or quit.", "dim")
            return await turn
        finally:
            turn.cancel()

    async def _take_turn(self) -> None:
        seat, match = self._seat, self._match
        self._display.catch_up()
        if match.phase in ("roll", "reroll") and not match.may_double(seat.number):
            await seat.roll()
        elif match.phase == "play" and not self._legal_plays():
            await seat.act(actions.Play(()))
        else:
            step, self._draft = seat.table.step, None
            self._display.show_board()
            while seat.table.step == step:
                try:
                    await self._obey(await self._ask(self._prompt()))
                except (IllegalAction, Refused) as error:
                    self._display.say(f"No: {printable(str(error))}.", "yellow")

    async def _ask(self, prompt: str, until: asyncio.Future[bool] | None = None) -> str:
        """Stops asking when `until` is done, or by default when the table moves on, as when a clock runs out."""
        step = self._seat.table.step
        typed = asyncio.create_task(self._keyboard.ask(prompt))
        moved_on = asyncio.create_task(self._seat.until(lambda: until is None and self._seat.table.step != step))
        try:
            await asyncio.wait([typed, until or moved_on], return_when=asyncio.FIRST_COMPLETED)
            if not typed.done():
                (until or moved_on).result()
                raise GameOver("the table has moved on")
            return typed.result()
        finally:
            typed.cancel()
            moved_on.cancel()

    def _prompt(self) -> str:
        match = self._match
        if self._draft is not None:
            return f"Enter sends {self._written(self._draft)}, or undo > "
        if match.phase == "play" and match.dice:
            only = next(iter(plays.values())) if len(plays := self._legal_plays()) == 1 else None
            return "Play {}-{}".format(*match.dice) + (f" (Enter for {self._written(only)})" if only else "") + " > "
        if match.phase == "double":
            return f"Take or drop{' or beaver' * match.may_beaver(self._seat.number)} at {match.cube * 2} > "
        return "Accept or decline > " if match.phase == "resignation" else "Enter rolls, or double > "

    async def _obey(self, line: str) -> None:
        match, words = self._match, " ".join(line.split())
        if words in _WORDS:
            await self._seat.act(_WORDS[words])
        elif await self._obey_at_any_time(words):
            return
        elif words == "hint":
            if not self._hints:
                raise IllegalAction("hints are only for offline games against the computer")
            self._display.say(f"Hint: {await asyncio.to_thread(self._hint, copy.copy(match))}")
        elif words == "moves":
            plays = sorted(map(self._written, self._legal_plays().values()))
            self._display.say(
                "\n".join(plays[:_MOVES_SHOWN] + ["…"] * (len(plays) > _MOVES_SHOWN)) or "No dice to play."
            )
        elif words == "resign":
            raise IllegalAction("say how much you resign: resign single, resign gammon or resign backgammon")
        elif match.phase == "play":
            await self._play(words)
        elif match.phase == "roll" and words in ("", "roll", "r"):
            await self._seat.roll()
        elif words:
            raise IllegalAction("that means nothing here; type help to see what does")

    async def _obey_at_any_time(self, words: str) -> bool:
        if words in ("help", "?"):
            self._display.say(_HELP + _HINT_HELP * self._hints)
        elif words in ("undo", "u", "board"):
            self._draft = None
            self._display.show_board()
        elif words in ("quit", "exit", "q"):
            if await self._keyboard.ask("Forfeit the whole match? yes or no > ") in ("y", "yes"):
                await self._seat.leave()
        else:
            return False
        return True

    async def _play(self, words: str) -> None:
        match = self._match
        assert match.dice is not None
        board, plays = match.board(self._seat.number), self._legal_plays()
        if words not in ("", "send", "ok", "y", "yes"):
            self._draft = None  # So that Enter after a mistyped correction cannot send the play being corrected.
            self._draft = parse_play(words, board, match.dice, match.rules)
            self._display.show_board(apply_play(board, match.dice, self._draft, match.rules))
        elif self._draft is not None or len(plays) == 1:
            await self._seat.act(actions.Play(self._draft or next(iter(plays.values()))))

    def _hint(self, match: Match) -> str:
        adviser = EngineStrategy(BEST_PLIES) if engine_helps(match.rules.variant) else HeuristicStrategy()
        action = choose_action(adviser, match, self._seat.number)
        if isinstance(action, actions.Play):
            return self._written(action.moves)
        return type_name(action) if action else "roll"

    def _legal_plays(self) -> dict[Board, Play]:
        match = self._match
        return legal_plays(match.board(self._seat.number), match.dice, match.rules) if match.dice else {}

    def _written(self, play: Play) -> str:
        return format_play(self._match.board(self._seat.number), play)
