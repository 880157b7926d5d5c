"""One player's side of a table. Secrets, retries and checks happen by themselves; the caller only decides."""

import secrets
from collections.abc import AsyncIterator, Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from fairdice_protocol.dice.rolls import Kind
from fairdice_protocol.dice.sides import TWO_D6, Sides, written
from fairdice_protocol.log.errors import Code
from fairdice_protocol.log.wire import checked
from fairdice_protocol.messages import VERSION, Claim, Create, Rematch
from fairdice_protocol.table import commands
from fairdice_protocol.table.actions import Action
from fairdice_protocol.table.commands import AnyCommand
from fairdice_protocol.table.events import Ended, Moved, Passed, Rolled, Showed
from fairdice_protocol.table.game import Game
from fairdice_protocol.table.invitation import Invitation
from fairdice_protocol.table.moves import as_logged
from fairdice_protocol.table.schemes.base import Ask
from fairdice_protocol.table.schemes.blind import BlindScheme
from fairdice_protocol.table.settings import DiceRules
from fairdice_protocol.table.state import PLAYING

from .errors import GameOver, Refused
from .options import Options
from .requests import as_refusal, result_of, roll_command, sides_in
from .secret_keeper import Expectation, SecretKeeper
from .witness import FORMAT, Agreement


class Seat(SecretKeeper):
    """Calls refer to one game at a time, at first the current one. `games()` moves on to the next."""

    def __init__(self, agreement: Agreement | None, witness_path: Path | None, options: Options) -> None:
        super().__init__(agreement, witness_path, options)
        self._game_number = 1

    async def __aenter__(self) -> Seat:
        await super().__aenter__()
        self._game_number = max(len(self.table.games), 1)
        return self

    @property
    def token(self) -> str:
        """Whoever has this holds the seat."""
        opening = self._checker.agreement.opening
        assert isinstance(opening, Claim)
        return opening.token

    @property
    def invitation(self) -> str:
        """A link that seats one opponent. Only the table's creator has one."""
        if not isinstance(self._checker.agreement.opening, Create):
            raise AttributeError("only the seat that created the table has an invitation")
        return Invitation.to(self.table, self.token).url(self.address)

    @property
    def game(self) -> Game | None:
        """None until the opponent has arrived."""
        games = self.table.games
        return games[self._game_number - 1] if len(games) >= self._game_number else None

    @property
    def awaits_answer(self) -> bool:
        """Whether the house has yet to answer a command of this seat's."""
        return bool(self._checker.unanswered())

    async def games(self) -> AsyncIterator[Game]:
        """Each game once it is sealed and ready to roll. The next comes when this one has ended.

        It begins with the table's first game, even after a restart.
        """
        self._game_number = 1
        while True:
            await self.until(lambda: self._game_is_over() or (self.game and self.game.scheme.ready))
            if self.game is None:
                return
            yield self.game
            await self.until(self._game_is_over)
            await self.until(lambda: self.closed or len(self.table.games) > self._game_number)
            if len(self.table.games) == self._game_number:
                return
            self._game_number += 1

    async def my_turn(self) -> bool:
        """Waits until this seat may roll or must decide. False if the game ends first, or its result is stated."""
        await self.until(lambda: self._play_is_over() or self._may_act())
        return not self._play_is_over()

    async def roll(
        self,
        kind: Kind | None = None,
        *,
        sides: str | Sequence[int] | None = None,
        private: bool = False,
        index: int | None = None,
    ) -> Rolled:
        """Waits for this seat's turn, and rolls once: the table's dice, or `sides` such as "3d6+1d20".

        With `index`, a roll of that number that has been made already is returned as it is, so a program that
        restarts can simply run through its steps again.
        """

        if self.table.hosted:
            raise Refused(Code.NOT_ALLOWED, "only the host rolls at this table; `expect` waits for its roll")
        dice = sides_in(sides)

        def is_made() -> bool:
            return index is not None and self.game is not None and index < len(self.game.rolls)

        def is_next() -> bool:
            return not self._game_is_over() and index in (None, len(self.table.game.rolls))

        def is_asked() -> bool:
            return self.table.ask is not None and self.table.ask.seat == self.number and is_next()

        def is_due() -> bool:
            # A link must not overtake another command: the house could honestly log that one after seeing the link.
            others = [one for one in self._checker.unanswered() if not isinstance(one.command, commands.Roll)]
            return self._may_act() and is_next() and not others

        def is_overtaken() -> bool:
            ask, rules = self.table.ask, self.table.settings.rules
            either = isinstance(rules, DiceRules) and rules.turns == "either"
            return either and ask is not None and is_next() and not is_asked() and not self._is_expected(ask)

        while True:
            await self.until(lambda: is_made() or is_asked() or is_due() or is_overtaken() or self._play_is_over())
            if is_overtaken():
                raise Refused(Code.OUT_OF_TURN, "the opponent asked for this roll first; `expect` lets it go ahead")
            wanted = len(self.game.rolls) if index is None and self.game else index or 0
            if is_made() or is_asked() or self._play_is_over():
                return await self._roll_number(wanted)
            if await self._submit(self._roll_command(kind, dice, private)):
                return await self._roll_number(wanted)

    async def expect(
        self, index: int, kind: Kind | None = "turn", *, sides: str | Sequence[int] | None = None
    ) -> Rolled:
        """Waits for the opponent's roll of that number, which must be of that kind and have those dice.

        A `kind` of None and `sides="any"` take any; by default the dice are the table's. With held turns it is
        `Refused` if the opponent passes first. With blind dice and no referee, this call is what releases this seat's
        link, for that roll alone. Make it only when every decision that comes before the roll is final.
        """
        rules = self.table.settings.rules
        usual = rules.usual_dice if isinstance(rules, DiceRules) else None
        expectation = Expectation(kind, None if sides == "any" else sides_in(sides) or usual)
        self._expected.setdefault(key := (self._game_number, index), set()).add(expectation)
        await self._give_what_is_owed()

        def actual() -> Rolled | Ask | None:
            rolls = self.game.rolls if self.game else []
            return rolls[index] if index < len(rolls) else self.table.ask if index == len(rolls) else None

        is_held = isinstance(rules, DiceRules) and rules.turns == "held"
        await self.until(lambda: self._play_is_over() or actual() or (is_held and self._may_act()))
        if (found := actual()) is None and not self._play_is_over():
            self._expected.pop(key, None)
            raise Refused(Code.OUT_OF_TURN, f"it is this seat's turn, and the opponent has not made roll {index}")
        if found and kind not in (None, found.kind):
            raise Refused(Code.NOT_ALLOWED, f"roll {index} is of the kind '{found.kind}', not '{kind}'")
        if found and not expectation.allows(found):
            raise Refused(Code.NOT_ALLOWED, f"roll {index} is of {written(found.sides)}, which was not expected")
        roll = await self._roll_number(index)
        self._expected.pop(key, None)
        return roll

    async def move(self, move: object, *, index: int | None = None) -> Moved:
        """Waits for this seat's turn, and logs a decision: any JSON of up to 4 KiB, with whole numbers only.

        With `index`, a move of that number that is in `game.moves` already is returned as it is.
        """
        with as_refusal():
            move = as_logged(move)
        if index is not None:
            await self.until(lambda: self._has_move(index) or self._play_is_over() or self._may_decide())
            if self._has_move(index):
                return await self.expect_move(index)
        await self._until_may_decide()
        game, roll = self._game_number, len(self.table.game.rolls)
        self._moves_in_flight += 1
        try:
            return await self._decide(commands.Move(*self._place(), move), Moved)
        except Refused:
            self._expected.pop((game, roll), None)  # That roll was allowed on the strength of this move.
            raise
        finally:
            self._moves_in_flight -= 1
            await self._give_what_is_owed()

    async def expect_move(self, index: int) -> Moved:
        """Waits for this game's move of that number, whoever makes it."""
        await self.until(lambda: self._has_move(index) or self._play_is_over())
        if self.game is None or not self._has_move(index):
            raise GameOver(f"play ended before move {index}")
        return self.game.moves[index]

    async def pass_turn(self) -> None:
        """With held turns: waits for this seat's turn, and hands it to the opponent."""
        await self._until_may_decide()
        await self._decide(commands.Pass(*self._place()), Passed)

    async def show(self, index: int) -> Rolled:
        """Waits for this seat's turn, and makes its private roll of that number public."""
        if not (self.game and 0 <= index < len(self.game.rolls) and self.game.rolls[index].dice):
            await self._until_may_decide()
            await self._decide(checked(commands.Show(*self._place(), index)), Showed)
        return await self._roll_number(index)

    async def state_result(self, winner: int | None, score: tuple[int, int] = (0, 0)) -> Ended:
        """Says who won (None for a draw) and each seat's score, and waits for the game to end.

        Both seats must call it. The game ends as "stated" if they agree, and as "disputed" if not.
        """
        rules, result = self.table.settings.rules, result_of(winner, score)
        if self.table.hosted or (isinstance(rules, DiceRules) and not rules.results):
            raise Refused(Code.NOT_ALLOWED, "the seats at this table do not state results")
        self._finished_game = self._game_number  # Or the opponent could ask for a roll, and win when no link came.
        await self._give_what_is_owed()
        while True:
            await self.until(lambda: self._game_is_over() or self._may_decide())
            if self._game_is_over():
                break
            self._check_no_link_is_out()
            await self._submit(commands.State(*self._place(), result))
        if self.game is None or self.game.ended is None:
            raise GameOver("the table closed before any game")
        return self.game.ended

    async def act(self, action: Action) -> None:
        """Sends a play, a cube action or a resignation. `Refused` gives the reason for an illegal one."""
        await self.until(lambda: self._game_is_over() or self._is_current)
        self._check_no_link_is_out()
        if self._game_is_over() or not await self._submit(checked(commands.Act(*self._place(), action))):
            raise GameOver("the table moved on before the action reached it")

    async def stop(self) -> None:
        """Ends this game of a dice-only table, unless it has ended already."""

        def may_stop() -> bool:
            return self._is_current and self.table.phase is PLAYING and self.table.ask is None

        await self._repeat_until_done(commands.Stop, may_stop, self._game_is_over)

    async def leave(self) -> None:
        """Forfeits the match and closes the table. Before an opponent arrives, it withdraws the invitation."""

        def may_leave() -> bool:
            return self._is_current and self.table.deadline is not None

        await self._repeat_until_done(commands.Leave, may_leave, lambda: self.closed)

    def rematch(self, *, witness: str | Path | None = None) -> Seat:
        """A seat at a new table with the same opponent and settings. Entering it waits for the opponent's call."""
        table, token = self.table, secrets.token_hex(32)
        if not self.closed or len(table.players) < 2:
            raise Refused(Code.TABLE_OPEN, "a rematch follows a match that has ended")
        agreement = Agreement(
            FORMAT,
            self.address,
            Rematch(version=VERSION, token=token, previous=self.token),
            scheme=table.settings.scheme,
            settings=table.settings.digest(),
            seat=self.number,
            player_id=table.players[self.number].player_id,
            opponent_id=table.players[1 - self.number].player_id,
        )
        path = Path(witness) if witness else self._options.device.witness_path(secrets.token_hex(8))
        return Seat(agreement, path, self._options)

    def _game_is_over(self) -> bool:
        game = self.game
        return self.closed if game is None else game.ended is not None

    def _may_act(self) -> bool:
        table = self.table
        return self._is_current and table.phase is PLAYING and not table.ask and self.number in table.waiting

    def _play_is_over(self) -> bool:
        return self._game_is_over() or bool(self.game and self.game.statements)

    def _may_decide(self) -> bool:
        return self._may_act() and not self._checker.unanswered()

    def _has_move(self, index: int) -> bool:
        return self.game is not None and index < len(self.game.moves)

    async def _until_may_decide(self) -> None:
        await self.until(lambda: self._play_is_over() or self._may_decide())
        if self._play_is_over():
            raise GameOver("the game has ended, or the opponent has stated its result")
        self._check_no_link_is_out()

    async def _decide[E](self, command: AnyCommand, logged_as: type[E]) -> E:
        """It is not sent again for a later step, since the application decided on what it had seen."""
        if isinstance(event := await self._submit(command), logged_as):
            return event
        if self._play_is_over() or self.table.ending:
            raise GameOver("play ended before the decision reached the table")
        raise Refused(Code.STALE, "something else was logged first, so this decision was not")

    async def _give_what_is_owed(self) -> None:
        if self._is_current and not self._failure:
            await self._send_what_is_owed(reconnected=False)

    async def _roll_number(self, index: int) -> Rolled:
        """This seat's own private roll comes with the faces that it was told."""
        await self.until(lambda: self._play_is_over() or (self.game and index < len(self.game.rolls)))
        if self.game is None or index >= len(self.game.rolls):
            raise GameOver(f"the game ended before roll {index}")
        rolls, checker = self.game.rolls, self._checker
        if rolls[index].dice or rolls[index].seat != self.number:
            return rolls[index]
        await self.until(lambda: rolls[index].dice or index in checker.told)
        return replace(rolls[index], dice=rolls[index].dice or checker.told[index])

    def _roll_command(self, kind: Kind | None, sides: Sides | None, private: bool) -> commands.Roll:
        table = self.table
        # A link must never leave for a roll that the rules would refuse, so this checks them first.
        command = roll_command(table, self.number, kind or table.referee.next_kind(), sides, private)
        if isinstance(table.game.scheme, BlindScheme) and len(table.waiting) == 1:
            if self._checker.link_out != Ask(self.number, command.kind, command.sides or TWO_D6):
                self._check_no_link_is_out()
            return replace(command, link=table.game.scheme.next_link(self.number, self._secret()))
        return command

    async def _repeat_until_done(
        self, command: Callable[[int, int], AnyCommand], possible: Callable[[], bool], done: Callable[[], bool]
    ) -> None:
        """Sends a command again for each new step, since the opponent may keep getting in first."""
        while True:
            await self.until(lambda: done() or possible())
            if done():
                return None
            if command is commands.Stop:
                self._check_no_link_is_out()
            if await self._submit(command(*self._place())):
                return await self.until(done)
