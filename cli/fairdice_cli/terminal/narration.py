"""A table's events in plain words."""

from math import ceil

from fairdice_client import Seat, TimeLeft
from fairdice_protocol.backgammon.rules import BackgammonRules
from fairdice_protocol.table.game import Game
from fairdice_protocol.table.settings import DiceRules, Settings
from fairdice_protocol.table.state import ENDING, SEATING, Table
from fairdice_protocol.text import printable

from ..verification.table_lines import ending_of, player_name, score_of


def describe_settings(settings: Settings) -> str:
    rules, timing = settings.rules, settings.timing
    assert timing is not None
    if not isinstance(rules, BackgammonRules):
        game = "dice only" if isinstance(rules, DiceRules) else rules.name
    elif rules.match_length:
        game = f"{rules.variant} to {rules.match_length} point{'s' * (rules.match_length > 1)}"
    else:
        game = f"{rules.variant} for money, {rules.games} game{'s' * (rules.games > 1)}"
    reserve = f" plus {clock_face(timing.reserve_ms)} in reserve" if timing.reserve_ms else ""
    return f"{game}, {settings.scheme} dice, {clock_face(timing.delay_ms)} a turn{reserve}"


def clock_face(milliseconds: int) -> str:
    minutes, seconds = divmod(max(milliseconds, 0) // 1000, 60)
    return f"{minutes}:{seconds:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def running_clock(left: TimeLeft, *, awaited: bool) -> str:
    """As on the match page: the seconds of delay of a seat that is awaited, and then the reserve."""
    delay = f"{ceil(left.delay)} + " if awaited and left.delay and left.reserve else ""
    return delay + clock_face(1000 * ceil(left.reserve or left.delay))


def game_sealed(game: Game) -> str:
    return f"Game {game.number} is sealed: {game.seal_code}"


def game_ended(table: Table, game: Game) -> str:
    checked = f" Its {len(game.rolls)} rolls match the seal." if len(game.rolls) > 1 else ""
    return ending_of(table, game).in_language("en") + _standing(table, game) + checked


def name_at(table: Table, seat: int) -> str:
    return printable(player_name(table, seat))


def waiting_for(seat: Seat) -> str | None:
    """Whom this seat waits for. None on its own turn, and once the table has closed."""
    table = seat.table
    if seat.closed:
        return None
    if not seat.connected:
        return "a connection to the house"
    if table.phase is SEATING:
        return "an opponent to join"
    if table.phase is ENDING:
        return "the house to reveal this game's secret"
    if seat.awaits_answer or not any(seat.time_left(number).running for number in table.waiting):
        return "the house"
    opponent = 1 - seat.number
    return name_at(table, opponent) if opponent in table.waiting else None


def _standing(table: Table, game: Game) -> str:
    """A forfeit's points were not won on the board, and its winner may be behind, so the two are told apart."""
    ended, rules = game.ended, table.settings.rules
    assert ended is not None
    if not isinstance(rules, BackgammonRules):
        return ""
    if ended.reason not in ("left", "timeout") or ended.winner is None:
        return f" {score_of(table, ended.score).in_language('en')}."
    before = ", ".join(
        f"{name_at(table, seat)} {score - ended.points * (seat == ended.winner)}"
        for seat, score in enumerate(ended.score)
    )
    prize = "the match" if rules.match_length else f"{ended.points} point{'s' * (ended.points > 1)}"
    return f" {name_at(table, ended.winner)} wins {prize} by forfeit. The score before that: {before}."
