"""What a seat at a table checks beyond the log: its secrets, links and private dice, and the plays offered it."""

from fairdice_protocol.dice.sides import TWO_D6, Faces, are_faces_of
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.record import Gap
from fairdice_protocol.log.requests import LogCommand
from fairdice_protocol.log.wire import type_name
from fairdice_protocol.messages import Guidance, Guide, Told
from fairdice_protocol.table import commands, events
from fairdice_protocol.table.game import Game
from fairdice_protocol.table.guidance import guidance
from fairdice_protocol.table.record import find_gap, forfeit_winner, owes_dice, rules_gap, unanswered
from fairdice_protocol.table.schemes.base import Ask
from fairdice_protocol.table.schemes.sealed import SealedScheme
from fairdice_protocol.table.state import Table

from ..witness import Agreement, Drew, Entry, Sent
from .base import LogChecker

_DECISIONS = (events.Acted, events.Passed, events.Moved, events.Showed, events.Stated)


class TableChecker(LogChecker[Table]):
    _SEATLESS_RESULTS = (events.Rolled, events.Halted, events.Stated)

    def __init__(self, agreement: Agreement) -> None:
        super().__init__(agreement)
        self.secrets: dict[int, bytes] = {}
        self.link_out: Ask | None = None  # The roll for which this seat's link has left the device.
        self.told: dict[int, Faces] = {}  # The faces of this seat's private rolls in the latest game, by number.
        self.untold: set[int] = set()  # The numbers of those for which the house still owes them.
        self._contribution_out = False

    @property
    def step(self) -> int:
        return self.state.step if self.state else 0

    @property
    def secret_is_out(self) -> bool:
        """Whether this seat has sent a link or a contribution, and has seen no dice come of it."""
        return self.link_out is not None or self._contribution_out

    @property
    def is_owed_dice(self) -> bool:
        return self.secret_is_out or (self.state is not None and owes_dice(self.state))

    @property
    def won_by_forfeit(self) -> bool:
        return self.state is not None and self.seat is not None and forfeit_winner(self.state) == self.seat

    def could_have_sent(self, command: LogCommand) -> bool:
        table = self.state
        if table and (isinstance(command, commands.Contribute) or getattr(command, "link", None)):
            return bool(table.games) and (table.settings.scheme == "sealed") == isinstance(command, commands.Contribute)
        return super().could_have_sent(command)

    def take(self, entry: Entry) -> None:
        super().take(entry)
        if isinstance(entry, Sent):
            self._sent(entry.command)
        elif isinstance(entry, Drew):
            self.secrets[entry.game] = bytes.fromhex(entry.secret)
        elif isinstance(entry, Guidance):
            self._guided(entry)
        elif isinstance(entry, Told):
            self._was_told(entry)

    def _gap_in(self, table: Table) -> Gap | None:
        """The log may not show a secret that the house dropped."""
        if self.won_by_forfeit:
            return rules_gap(table)
        if table.closed and self.seat is not None and self.secret_is_out:
            return unanswered(table, self.seat)
        return find_gap(table)

    def _guided(self, told: Guidance) -> None:
        """A browser has no rules, and takes the legal plays on trust. Its witness lets them be checked afterwards."""
        if self.state is None or self.seat is None:
            raise RuleError(Code.OUT_OF_ORDER, "guidance came before any event")
        if set(told.runs) != set(guidance(self.state, self.seat, Guide(told.step, told.moves)).runs):
            raise RuleError(Code.FALSE_GUIDANCE, f"the house misreported this seat's legal plays at step {told.step}")

    def _was_told(self, told: Told) -> None:
        games = self.state.games if self.state else []
        rolls = games[told.game - 1].rolls if 0 < told.game <= len(games) else []
        if told.index >= len(rolls) or self.seat is None or rolls[told.index].seat != self.seat:
            raise RuleError(Code.OUT_OF_ORDER, "the house told the faces of a roll that is not this seat's")
        roll = rolls[told.index]
        known = roll.dice or self.told.get(told.index, told.dice)
        if known != told.dice or not are_faces_of(told.dice, roll.sides):
            raise _false_faces(told.index)
        if not roll.dice:
            self.told[told.index] = told.dice
            self.untold.discard(told.index)

    def _check_told(self, game: Game, event: events.Showed | events.Ended) -> None:
        """The faces that the log is about to give a private roll must be those that this seat was told."""
        for index in [event.index] if isinstance(event, events.Showed) else self.told:
            if isinstance(event, events.Showed):
                faces: Faces | None = event.dice
            else:
                assert isinstance(game.scheme, SealedScheme)
                faces = game.scheme.faces_from(event.seed, game.rolls[index])
            if faces and self.told.get(index, faces) != faces:
                raise _false_faces(index)

    def _sent(self, command: LogCommand) -> None:
        assert self.state is not None
        if isinstance(command, commands.Contribute):
            self._contribution_out = True
        elif isinstance(command, commands.Link):
            self.link_out = self.state.ask
        elif isinstance(command, commands.Roll) and command.link:
            self.link_out = Ask(self.seat, command.kind, command.sides or self.state.referee.roll_due or TWO_D6)

    def _check_settings(self, table: Table) -> None:
        if self.agreement.scheme not in (None, table.settings.scheme):
            message = f"the table has {table.settings.scheme} dice, but {self.agreement.scheme} dice were agreed"
            raise RuleError(Code.SCHEME_CHANGED, message)
        super()._check_settings(table)

    def _follow(self, table: Table, event: events.Event, data: bytes) -> None:
        if isinstance(event, events.Seated):
            self._check_seating(event.seat, event.player_id)
        decided = not event.links if isinstance(event, events.Rolled) else hasattr(event, "step")
        is_in_our_name = decided and self.seat is not None and getattr(event, "seat") == self.seat  # noqa: B009
        answered = self._commands_answered_by(table, event, is_in_our_name=is_in_our_name)
        if self.link_out:
            self._check_nothing_intervenes(table, event, self.link_out)
        if isinstance(event, events.Closed):
            self._check_length(event.n + 2)  # Only its signature follows.
        if self.told and isinstance(event, (events.Showed, events.Ended)):
            self._check_told(table.game, event)
        table.apply(event, data)
        if isinstance(event, events.Showed):
            self.told.pop(event.index, None)
            self.untold.discard(event.index)
        elif isinstance(event, events.Ended):
            self.told, self.untold = {}, set()
        elif is_in_our_name and isinstance(event, events.Rolled) and not event.dice:
            self.untold.add(event.index)
        self._settle(answered, event)
        if isinstance(event, (events.Rolled, events.Mixed)):
            self.link_out, self._contribution_out = None, False

    def _check_nothing_intervenes(self, table: Table, event: events.Event, promised: Ask) -> None:
        """With this link the house can know the dice. So only that roll may follow, or the end of the whole table."""
        if (
            isinstance(event, (*_DECISIONS, events.Started))
            or (isinstance(event, events.Stopped) and not table.is_last_game)
            or (
                isinstance(event, (events.Asked, events.Rolled))
                and Ask(event.seat, event.kind, event.sides) != promised
            )
        ):
            message = f"the house had this seat's link for a roll, and logged '{type_name(event)}' instead"
            raise RuleError(Code.LINK_MISUSED, message)


def _false_faces(index: int) -> RuleError:
    message = f"the faces that the house told this seat for its private roll {index} are not that roll's"
    return RuleError(Code.FALSE_FACES, message, roll_index=index)
