"""A table's events in plain words."""

from fairdice_protocol.table.game import Game
from fairdice_protocol.table.settings import DiceRules, Settings
from fairdice_protocol.table.state import Table

from ..verification.records import ending_of, score_of


def describe_settings(settings: Settings) -> str:
    rules, timing = settings.rules, settings.timing
    assert timing is not None
    if isinstance(rules, DiceRules):
        game = "dice only"
    elif rules.match_length:
        game = f"{rules.variant} to {rules.match_length} point{'s' * (rules.match_length > 1)}"
    else:
        game = f"{rules.variant} for money, {rules.games} game{'s' * (rules.games > 1)}"
    reserve = f" plus {clock_face(timing.reserve_ms)} in reserve" if timing.reserve_ms else ""
    return f"{game}, {settings.scheme} dice, {clock_face(timing.delay_ms)} a turn{reserve}"


def clock_face(milliseconds: int) -> str:
    minutes, seconds = divmod(max(milliseconds, 0) // 1000, 60)
    return f"{minutes}:{seconds:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def game_sealed(game: Game) -> str:
    return f"Game {game.number} is sealed: {game.seal_code}"


def game_ended(table: Table, game: Game) -> str:
    assert game.ended is not None
    score = (
        ""
        if isinstance(table.settings.rules, DiceRules)
        else f" {score_of(table, game.ended.score).in_language('en')}."
    )
    checked = f" Its {len(game.rolls)} rolls match the seal." if len(game.rolls) > 1 else ""
    return ending_of(table, game).in_language("en") + score + checked
