"""One player's side of a table. Secrets, retries and checks happen by themselves; the caller only decides."""

import secrets
from collections.abc import AsyncIterator, Callable
from pathlib import Path

from fairdice_protocol.dice.rolls import Kind
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.wire import checked
from fairdice_protocol.messages import VERSION, Claim, Create, Rematch
from fairdice_protocol.table import commands
from fairdice_protocol.table.actions import Action
from fairdice_protocol.table.commands import AnyCommand
from fairdice_protocol.table.events import Rolled
from fairdice_protocol.table.game import Game
from fairdice_protocol.table.invitation import Invitation
from fairdice_protocol.table.schemes.base import Ask
from fairdice_protocol.table.schemes.blind import BlindScheme
from fairdice_protocol.table.settings import DiceRules
from fairdice_protocol.table.state import PLAYING

from .errors import GameOver, Refused, WitnessError
from .options import Options
from .spectator import Spectator
from .witness import FORMAT, Agreement, Drew

_SECRET_GIVERS = (commands.Tip, commands.Pledge, commands.Contribute, commands.Link)


class Seat(Spectator):
    """Calls refer to one game at a time, at first the current one. `games()` moves on to the next."""

    def __init__(self, agreement: Agreement | None, witness_path: Path | None, options: Options) -> None:
        super().__init__(agreement, witness_path, options)
        self._game_number = 1
        self._expected: set[tuple[int, int, Kind | None]] = set()  # The opponent's rolls that have been allowed.

    async def __aenter__(self) -> Seat:
        await super().__aenter__()
        self._game_number = max(len(self.table.games), 1)
        return self

    @property
    def number(self) -> int:
        """0 or 1."""
        assert self._checker.seat is not None
        return self._checker.seat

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
        """Waits until this seat may roll or must decide. False if the game ends first."""
        await self.until(lambda: self._game_is_over() or self._may_act())
        return not self._game_is_over()

    async def roll(self, kind: Kind | None = None, *, index: int | None = None) -> Rolled:
        """Waits for this seat's turn, and rolls once.

        With `index`, a roll of that number that has been made already is returned as it is, so a program that
        restarts can simply run through its steps again.
        """

        if self.table.hosted:
            raise Refused(Code.NOT_ALLOWED, "only the host rolls at this table; `expect` waits for its roll")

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
            return either and ask is not None and is_next() and not is_asked() and not self._is_expected(ask.kind)

        while True:
            await self.until(lambda: is_made() or is_asked() or is_due() or is_overtaken() or self._game_is_over())
            if is_overtaken():
                raise Refused(Code.OUT_OF_TURN, "the opponent asked for this roll first; `expect` lets it go ahead")
            wanted = len(self.game.rolls) if index is None and self.game else index or 0
            if is_made() or is_asked() or self._game_is_over() or await self._submit(self._roll_command(kind)):
                return await self._roll_number(wanted)

    async def expect(self, index: int, kind: Kind | None = "turn") -> Rolled:
        """Waits for the opponent's roll of that number. It is `Refused` if it is of another kind, unless that is None.

        With blind dice and no referee, this call is what releases this seat's link, for that roll alone. Make it
        only when every decision that comes before the roll is final.
        """
        self._expected.add((self._game_number, index, kind))
        if self._is_current:
            await self._send_what_is_owed(reconnected=False)

        def actual() -> Rolled | Ask | None:
            rolls = self.game.rolls if self.game else []
            return rolls[index] if index < len(rolls) else self.table.ask if index == len(rolls) else None

        await self.until(lambda: self._game_is_over() or actual())
        if (found := actual()) and kind not in (None, found.kind):
            raise Refused(Code.NOT_ALLOWED, f"roll {index} is of the kind '{found.kind}', not '{kind}'")
        return await self._roll_number(index)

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

    async def _roll_number(self, index: int) -> Rolled:
        await self.until(lambda: self._game_is_over() or (self.game and index < len(self.game.rolls)))
        if self.game is None or index >= len(self.game.rolls):
            raise GameOver(f"the game ended before roll {index}")
        return self.game.rolls[index]

    def _roll_command(self, kind: Kind | None) -> commands.Roll:
        table, link = self.table, None
        kind = kind or table.referee.next_kind()
        try:
            table.check_ask(self.number, kind)  # A link must never leave for a roll that the rules would refuse.
        except RuleError as error:
            raise Refused(error.code, error.message) from None
        if isinstance(table.game.scheme, BlindScheme) and len(table.waiting) == 1:
            if self._checker.link_out != Ask(self.number, kind):
                self._check_no_link_is_out()
            link = table.game.scheme.next_link(self.number, self._secret())
        return checked(commands.Roll(*self._place(), kind, link))

    def _check_no_link_is_out(self) -> None:
        if self._checker.link_out:
            raise Refused(Code.NOT_ALLOWED, "this seat's link has been sent, so that roll must come first")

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

    async def _send_what_is_owed(self, reconnected: bool) -> None:
        await super()._send_what_is_owed(reconnected=reconnected)
        if self._owes_a_secret():
            await self._commands.send(self.table.game.scheme.answer(self.number, self._secret(), *self._place()))

    def _owes_a_secret(self) -> bool:
        table = self.table
        if self.number not in table.waiting or self.number not in table.game.scheme.owing:
            return False
        if any(isinstance(one.command, _SECRET_GIVERS) for one in self._checker.sent):
            return False
        if table.ask is None or table.referee.knows_when_to_roll or table.ask.seat == self.number:
            return True
        return self._is_expected(table.ask.kind)

    def _is_expected(self, kind: Kind) -> bool:
        game = self.table.game
        return any((game.number, len(game.rolls), allowed) in self._expected for allowed in (kind, None))

    def _secret(self) -> bytes:
        """Drawn afresh for each game, and only once the house has started it."""
        game = self.table.game
        if game.number not in self._checker.secrets:
            if not game.scheme.awaits_first_secret(self.number):
                raise WitnessError("this device lacks the seat's secret for this game, so it can only watch")
            self._log.add(Drew(game.number, secrets.token_hex(32)))
        return self._checker.secrets[game.number]
