"""What a report says of a table: its players, games, score and ending."""

from fairdice_protocol.log.record import Gap
from fairdice_protocol.table.game import Game
from fairdice_protocol.table.record import forfeit_winner, rules_gap
from fairdice_protocol.table.settings import DiceRules, PluginRules
from fairdice_protocol.table.state import Table
from fairdice_protocol.verdict import Verdict

from .report import Report, Sentence


def incomplete(gap: Gap, table: Table) -> Report:
    lines = [Sentence(gap.code), Sentence("detail", detail=gap.message)]
    if gap.seat is not None:
        lines = unanswered_lines(gap.seat, table)
    if (unchecked := rules_gap(table)) and unchecked != gap:
        lines.append(Sentence("detail", detail=unchecked.message))
    report = Report.failure(Verdict.INCOMPLETE, gap.code, *lines, *summary_of(table))
    report.reply |= outcome_of(table) if table.over else {}
    if unchecked and isinstance(rules := table.settings.rules, PluginRules):
        report.reply["uncheckedReferee"] = {"name": rules.name, "version": rules.version}
    return report


def unanswered_lines(seat: int, table: Table) -> list[Sentence]:
    game, winner = table.game, forfeit_winner(table)
    lines = [Sentence("gave_secret", seat=player_name(table, seat), game=game.number)]
    if winner is not None:
        lines.append(Sentence("charged", seat=player_name(table, 1 - winner)))
    elif table.over:
        lines.append(Sentence("nobody_charged"))
    return lines


def player_name(table: Table, seat: int | None) -> str:
    if seat is None or seat >= len(table.players):
        return "-"
    return table.players[seat].name.strip() or table.players[seat].player_id


def score_of(table: Table, score: tuple[int, int]) -> Sentence:
    return Sentence("score", first=player_name(table, 0), left=score[0], second=player_name(table, 1), right=score[1])


def ending_of(table: Table, game: Game) -> Sentence:
    ended = game.ended
    assert ended is not None
    who = {"seat": player_name(table, ended.seat), "winner": player_name(table, ended.winner)}
    if ended.reason == "stated" or (ended.reason == "played" and isinstance(table.settings.rules, PluginRules)):
        before = table.games[game.number - 2].ended if game.number > 1 else None
        left, right = (now - then for now, then in zip(ended.score, before.score if before else (0, 0), strict=True))
        result = Sentence("scored_draw" if ended.winner is None else "scored_win", left=left, right=right, **who)
        if not game.statements:
            return result
        return Sentence("stated_by_host" if table.hosted else "stated_by_both", result=result)
    by_host = ended.reason == "stopped" and ended.seat is None
    return Sentence("ended_by_host" if by_host else f"ended_{ended.reason}", points=ended.points, **who)


def outcome_of(table: Table) -> dict[str, object]:
    """After a forfeit, the winner may have the lower score."""
    closed, winner = table.closed, forfeit_winner(table)
    outcome = {"score": table.score, "ending": closed and closed.reason, "winner": closed and closed.winner}
    return {**outcome, "forfeited": None if winner is None else 1 - winner}


def summary_of(table: Table) -> list[Sentence]:
    lines = [Sentence("table", table=table.id, left=player_name(table, 0), right=player_name(table, 1))]
    lines += [_game_line(table, game) for game in table.games if game.ended]
    if table.games and not table.game.ended and table.game.rolls and table.settings.scheme == "sealed":
        lines.append(Sentence("game_unrevealed", game=table.game.number, count=len(table.game.rolls)))
    if (winner := forfeit_winner(table)) is not None:
        lines.append(Sentence("wins_by_forfeit", winner=player_name(table, winner)))
    if not isinstance(rules := table.settings.rules, DiceRules) or rules.results:
        lines.append(_last_score(table))
    return lines


def _last_score(table: Table) -> Sentence:
    """The points that a forfeit gives were never played for, and do not say who won."""
    ended = [game.ended for game in table.games if game.ended]
    if not ended or ended[-1].reason not in ("left", "timeout"):
        return score_of(table, ended[-1].score if ended else (0, 0))
    return Sentence("before_forfeit", score=score_of(table, ended[-2].score if ended[1:] else (0, 0)))


def _game_line(table: Table, game: Game) -> Sentence:
    ending = ending_of(table, game)
    return Sentence("game", game=game.number, code=game.seal_code or "-", count=len(game.rolls), ending=ending)
