"""The cheats that ship. Each class's docstring is its description in `fairdice cheat --list`."""

from typing import Any

from msgspec.structs import replace

from fairdice_protocol.backgammon.plays import apply_play, legal_plays
from fairdice_protocol.dice import sealed
from fairdice_protocol.log.envelope import Event
from fairdice_protocol.table import actions, commands, events
from fairdice_protocol.table.commands import Command
from fairdice_protocol.table.events import Rolled
from fairdice_protocol.table.referees.backgammon import Backgammon
from fairdice_protocol.table.settings import Settings

from .any_dice_cheats import ANY_DICE_CHEATS
from .cheat import ACCOMPLICE, VICTIM, Cheat, other_faces
from .table import CrookedTable

_OTHER_BYTES = "5a" * 32
_TARGET_ROLL = 3  # Tricks with a roll wait for this one, so that a client has seen honest ones first.


def _has_warmed_up(table: CrookedTable) -> bool:
    return bool(table.table.games) and len(table.table.game.rolls) >= _TARGET_ROLL


def _is_victims_last_link(table: CrookedTable, seat: int, command: Command) -> bool:
    is_last = isinstance(command, commands.Link) and table.table.waiting == (VICTIM,)
    return seat == VICTIM and is_last and _has_warmed_up(table)


class SwapSeed(Cheat):
    """Rolls from another secret than the one that it sealed."""

    def deal(self, table: CrookedTable, roll: Rolled) -> Rolled:
        if roll.links:
            return roll
        contributions = (table.secrets[f"contribution{seat}"] for seat in (0, 1))
        roller = sealed.roller(table.table.game.scheme.terms.game_id, bytes.fromhex(_OTHER_BYTES), *contributions)
        return replace(roll, dice=roller.roll(roll.index, roll.sides))

    def show(self, table: CrookedTable, seat: int, event: Event) -> Event:
        if isinstance(event, events.Ended) and event.seed:
            return replace(event, seed=_OTHER_BYTES)
        if isinstance(event, Rolled) and event.links:
            return replace(event, links=(*event.links[:2], _OTHER_BYTES))
        return event


class ChangeDie(Cheat):
    """Changes one die of one roll."""

    def deal(self, table: CrookedTable, roll: Rolled) -> Rolled:
        return replace(roll, dice=other_faces(roll.dice, roll.sides)) if roll.index == _TARGET_ROLL else roll


class SkipRoll(Cheat):
    """Passes over a roll that it dislikes."""

    def show(self, table: CrookedTable, seat: int, event: Event) -> Event:
        if isinstance(event, Rolled) and event.index >= _TARGET_ROLL:
            return replace(event, index=event.index + 1)
        return event


class ReplaceContribution(Cheat):
    """Mixes in a contribution of its own choice in place of a seat's."""

    schemes = ("sealed",)

    def show(self, table: CrookedTable, seat: int, event: Event) -> Event:
        if isinstance(event, events.Mixed):
            return replace(event, contributions=(_OTHER_BYTES, event.contributions[ACCOMPLICE]))
        return event


class ChangePledge(Cheat):
    """Shows a seat a false pledge from its opponent, which leaves the opponent free to choose later."""

    schemes = ("sealed",)

    def show(self, table: CrookedTable, seat: int, event: Event) -> Event:
        if seat == VICTIM and isinstance(event, events.Pledged) and event.seat == ACCOMPLICE:
            return replace(event, pledge=_OTHER_BYTES)
        return event


class ForgePlay(Cheat):
    """Logs another play than the one that a seat sent. With no referee, it stops the game in the seat's name."""

    def command(self, table: CrookedTable, seat: int, command: Command) -> Command:
        referee = table.table.referee
        if seat != VICTIM or not _has_warmed_up(table):
            return command
        if not isinstance(referee, Backgammon):
            return commands.Stop(command.game, command.step) if isinstance(command, commands.Roll) else command
        match = referee.match
        if isinstance(command, commands.Act) and isinstance(command.action, actions.Play) and match.dice:
            chosen = apply_play(match.board(seat), match.dice, command.action.moves, match.rules)
            for board, play in legal_plays(match.board(seat), match.dice, match.rules).items():
                if board != chosen:
                    return replace(command, action=actions.Play(play))
        return command


class IllegalPlay(Cheat):
    """Lets the opponent leave a die unplayed that the rules say must be played."""

    needs_referee = True

    def show(self, table: CrookedTable, seat: int, event: Event) -> Event:
        match event:
            case events.Acted(action=actions.Play(moves)) if moves and _has_warmed_up(table):
                if (seat, event.seat) == (VICTIM, ACCOMPLICE):
                    return replace(event, action=actions.Play(moves[:-1]))
        return event


class AbortAfterLink(Cheat):
    """Takes a seat's link or contribution, works out the dice, and ends the table instead."""

    def command(self, table: CrookedTable, seat: int, command: Command) -> Command | None:
        is_last_contribution = isinstance(command, commands.Contribute) and table.table.waiting == (seat,)
        if is_last_contribution or _is_victims_last_link(table, seat, command):
            table.halt("operator", table.table.now)
            return None
        return command


class CutRolls(Cheat):
    """Signs a log, and serves a proof, without the game's last roll."""

    def signs(self, shown: list[bytes]) -> list[bytes]:
        rolls = [data for data in shown if data.startswith(b'{"type":"rolled"')]
        return [data for data in shown if data not in rolls[-1:]]

    def proof(self, honest: dict[str, Any]) -> dict[str, Any]:
        return {**honest, "rolls": honest["rolls"][:-1]}


class ChangeSettings(Cheat):
    """Opens the table with other settings than were asked for."""

    def settings(self, asked: Settings) -> Settings:
        assert asked.timing is not None
        return replace(asked, timing=replace(asked.timing, delay_ms=asked.timing.delay_ms // 2 + 7))


class Downgrade(Cheat):
    """Opens a table with sealed dice, which it can foresee, when blind dice were asked for."""

    schemes = ("blind",)

    def settings(self, asked: Settings) -> Settings:
        return replace(asked, scheme="sealed")


class SwapSeats(Cheat):
    """Tells the second player to arrive that each of them has the other's seat."""

    def show(self, table: CrookedTable, seat: int, event: Event) -> Event:
        if seat == 1 and isinstance(event, events.Seated):
            return replace(event, player_id=table.table.players[1 - event.seat].player_id)
        return event


class SplitLog(Cheat):
    """Shows the two seats different logs, each true to itself and signed."""

    def show(self, table: CrookedTable, seat: int, event: Event) -> Event:
        if seat == VICTIM and isinstance(event, events.Seated) and event.seat == ACCOMPLICE:
            return replace(event, name="Somebody else")
        return event


class Rewind(Cheat):
    """Hangs up, and comes back without its latest events."""

    def command(self, table: CrookedTable, seat: int, command: Command) -> Command | None:
        if not _has_warmed_up(table):
            return command
        table.freeze()
        table.hang_up = True
        for view in table.views:
            del view[-2:]
        return None


class NeverReveal(Cheat):
    """Falls silent when the game ends."""

    def show(self, table: CrookedTable, seat: int, event: Event) -> Event | None:
        return None if isinstance(event, events.Ended) else event


class OmitSeed(Cheat):
    """Ends the game but keeps the seed."""

    schemes = ("sealed",)

    def show(self, table: CrookedTable, seat: int, event: Event) -> Event:
        return replace(event, seed=None) if isinstance(event, events.Ended) else event


class EarlyLink(Cheat):
    """Asks a seat for its link to the opponent's next roll before that seat has made its play."""

    schemes = ("blind",)
    needs_referee = True

    def command(self, table: CrookedTable, seat: int, command: Command) -> Command | None:
        if seat == VICTIM and isinstance(command, commands.Act) and _has_warmed_up(table):
            table.end_with(events.Asked(0, 0, ACCOMPLICE, command.step, "turn", _OTHER_BYTES))
            return None
        return command


class DoubleAfterLink(Cheat):
    """Takes a seat's link, works out the dice, and lets the opponent double first."""

    schemes = ("blind",)

    def command(self, table: CrookedTable, seat: int, command: Command) -> Command | None:
        if _is_victims_last_link(table, seat, command):
            table.end_with(self._instead(table, command))
            return None
        return command

    def _instead(self, table: CrookedTable, link: Command) -> Event:
        return events.Acted(0, 0, ACCOMPLICE, link.step, actions.Double())


class ResealAfterLink(DoubleAfterLink):
    """Takes a seat's link, works out the dice, and starts a new game with a new seal."""

    def _instead(self, table: CrookedTable, link: Command) -> Event:
        return events.Started(0, 0, link.game + 1, "5a5a5a5a-5a5a-4a5a-9a5a-5a5a5a5a5a5a")


class EarlyTimeout(Cheat):
    """Says that a seat has run out of time while its clock still has some."""

    def command(self, table: CrookedTable, seat: int, command: Command) -> Command | None:
        if seat == VICTIM and _has_warmed_up(table):
            table.end_with(events.Halted(0, 0, "deadline"))
            return None
        return command


class WrongScore(Cheat):
    """Gives the opponent a point that it did not win."""

    def show(self, table: CrookedTable, seat: int, event: Event) -> Event:
        return replace(event, score=(event.score[0], event.score[1] + 1)) if isinstance(event, events.Ended) else event


CHEATS: dict[str, type[Cheat]] = {
    "swap-seed": SwapSeed,
    "change-die": ChangeDie,
    "skip-roll": SkipRoll,
    "replace-contribution": ReplaceContribution,
    "change-pledge": ChangePledge,
    "forge-play": ForgePlay,
    "illegal-play": IllegalPlay,
    "abort-after-link": AbortAfterLink,
    "cut-rolls": CutRolls,
    "change-settings": ChangeSettings,
    "downgrade": Downgrade,
    "swap-seats": SwapSeats,
    "split-log": SplitLog,
    "rewind": Rewind,
    "never-reveal": NeverReveal,
    "omit-seed": OmitSeed,
    "early-link": EarlyLink,
    "double-after-link": DoubleAfterLink,
    "reseal-after-link": ResealAfterLink,
    "early-timeout": EarlyTimeout,
    "wrong-score": WrongScore,
    **ANY_DICE_CHEATS,
}
