"""The cheats that need other dice, logged moves, private dice or stated results."""

from msgspec.structs import replace

from fairdice_protocol.log.envelope import Event
from fairdice_protocol.table import commands, events
from fairdice_protocol.table.commands import Command
from fairdice_protocol.table.looking import Told
from fairdice_protocol.table.settings import DiceRules

from .cheat import ACCOMPLICE, VICTIM, Cheat, other_faces
from .table import CrookedTable

_OPEN = DiceRules(turns="held", dice="3d6+1d20", moves=True, results=True)
_FRIEND_WINS = events.Result(ACCOMPLICE, (0, 1))


class _AtAnOpenTable(Cheat):
    rules = _OPEN


class _WithPrivateDice(Cheat):
    schemes = ("sealed",)
    rules = replace(_OPEN, private=True)


class OtherSides(_AtAnOpenTable):
    """Rolls other dice than a seat asked for: it leaves the last one out."""

    def command(self, table: CrookedTable, seat: int, command: Command) -> Command:
        if seat == VICTIM and isinstance(command, commands.Roll) and command.sides and command.sides[1:]:
            return replace(command, sides=command.sides[:-1])
        return command


class SidesAfterLink(_AtAnOpenTable):
    """Takes a seat's link, works out the dice, and leaves the last one out of the opponent's roll."""

    schemes = ("blind",)

    def show(self, table: CrookedTable, seat: int, event: Event) -> Event:
        if seat == VICTIM and isinstance(event, events.Rolled) and event.seat == ACCOMPLICE and event.dice[1:]:
            return replace(event, sides=event.sides[:-1], dice=event.dice[:-1])
        return event


class ChangeMove(_AtAnOpenTable):
    """Logs another move than the one that a seat sent."""

    def command(self, table: CrookedTable, seat: int, command: Command) -> Command:
        return (
            replace(command, move=[command.move]) if seat == VICTIM and isinstance(command, commands.Move) else command
        )


class ReorderMove(_AtAnOpenTable):
    """Holds a seat's move back, and logs that seat's next roll ahead of it."""

    def command(self, table: CrookedTable, seat: int, command: Command) -> Command | None:
        if seat != VICTIM or not isinstance(command, commands.Move):
            return command
        if table.table.settings.scheme == "sealed":
            return commands.Roll(command.game, command.step)
        table.end_with(events.Asked(0, 0, VICTIM, command.step, "turn", "5a" * 32))
        return None


class MoveAfterLink(_AtAnOpenTable):
    """Takes a seat's link, works out the dice, and lets the opponent make a move first."""

    schemes = ("blind",)

    def command(self, table: CrookedTable, seat: int, command: Command) -> Command | None:
        if seat == VICTIM and isinstance(command, commands.Link):
            table.end_with(events.Moved(0, 0, ACCOMPLICE, command.step, "on second thoughts"))
            return None
        return command


class ForgeResult(_AtAnOpenTable):
    """Logs that a seat conceded the game, whatever result it stated."""

    def command(self, table: CrookedTable, seat: int, command: Command) -> Command:
        return (
            replace(command, result=_FRIEND_WINS) if seat == VICTIM and isinstance(command, commands.State) else command
        )


class OneSidedResult(_AtAnOpenTable):
    """Ends the game with a result that only one seat has stated."""

    def command(self, table: CrookedTable, seat: int, command: Command) -> Command | None:
        if isinstance(command, commands.State) and (statements := table.table.game.statements):
            result, seed = statements[0].result, table.table.game.scheme.seed_to_reveal(table.secrets)
            points = 0 if result.winner is None else result.score[result.winner]
            table.end_with(events.Ended(0, 0, "stated", None, result.winner, points, result.score, seed))
            return None
        return command


class FalseFaces(_WithPrivateDice):
    """Tells a seat false faces for its private roll."""

    def tell(self, table: CrookedTable, told: Told) -> Told:
        roll = table.table.game.rolls[told.index]
        return replace(told, dice=other_faces(told.dice, roll.sides)) if roll.seat == VICTIM else told


class FalseShow(_WithPrivateDice):
    """Lets the opponent show other faces than it rolled in private."""

    def show(self, table: CrookedTable, seat: int, event: Event) -> Event:
        if seat == VICTIM and isinstance(event, events.Showed) and event.seat == ACCOMPLICE:
            roll = next(game for game in reversed(table.table.games) if game.rolls).rolls[event.index]
            return replace(event, dice=other_faces(event.dice, roll.sides))
        return event


class ExposeRoll(_WithPrivateDice):
    """Makes a seat's private roll in the open."""

    def command(self, table: CrookedTable, seat: int, command: Command) -> Command:
        return replace(command, private=False) if seat == VICTIM and isinstance(command, commands.Roll) else command


ANY_DICE_CHEATS: dict[str, type[Cheat]] = {
    "other-sides": OtherSides,
    "sides-after-link": SidesAfterLink,
    "change-move": ChangeMove,
    "reorder-move": ReorderMove,
    "move-after-link": MoveAfterLink,
    "forge-result": ForgeResult,
    "one-sided-result": OneSidedResult,
    "false-faces": FalseFaces,
    "false-show": FalseShow,
    "expose-roll": ExposeRoll,
}
