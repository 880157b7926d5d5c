"""The report on a table's record."""

from typing import Any

import msgspec

from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.record import FORMAT, MAX_LINE_BYTES, Gap, Record, signed_length
from fairdice_protocol.log.signing import PublishedKeys, Succession, same_house
from fairdice_protocol.table.game import Game
from fairdice_protocol.table.record import check_record, find_gap, forfeit_winner
from fairdice_protocol.table.referees.backgammon import Backgammon
from fairdice_protocol.table.state import Table
from fairdice_protocol.verdict import Verdict

from ..files import Unreadable, read_small_json
from .report import Anchors, Report, Sentence, anchors_used, headline


def load_record(document: Any, path: str) -> Record:
    """Raises `RuleError` for a record of the wrong shape."""
    if document["format"] != FORMAT:
        raise Unreadable("unsupported_format", "newer_format", path=path, detail=document["format"])
    try:
        record = msgspec.convert(document, Record, strict=False)  # Numbers count by value, as in a proof.
    except (msgspec.ValidationError, UnicodeError) as error:
        raise RuleError(Code.MALFORMED_EVENT, str(error)) from None
    if max(map(len, record.events), default=0) > MAX_LINE_BYTES:
        raise Unreadable("input_too_large", "event_too_large", path=path, mib=MAX_LINE_BYTES >> 20)
    return record


def report_on_record(document: Any, path: str, anchors: Anchors) -> Report:
    record = None
    try:
        record = load_record(document, path)
        # The key comes first: what a stranger has signed says nothing about the house.
        heading = record.opening()
        key = heading.house_key
        if anchors.house_key and not same_house(anchors.house_key, key, anchors.successions or record.successions):
            lines = Sentence(Code.WRONG_HOUSE_KEY), Sentence("key_may_be_older", key=key)
            return Report.failure(Verdict.INVALID, Code.WRONG_HOUSE_KEY, *lines)
        if heading.is_scene:
            from .scenes import report_on_scene

            return report_on_scene(record, anchors)
        if anchors.beacon_key:
            raise Unreadable("invalid_arguments", "flag_does_not_apply")
        table = check_record(record)
    except RuleError as error:
        if record is not None and anchors.witnesses:
            from .anchoring import report_on_catch

            return report_on_catch(anchors.witnesses, record) or invalid_log(error, record)
        return invalid_log(error, record)
    if anchors.seal and not any(game.seal == anchors.seal for game in table.games):
        return Report.failure(Verdict.INVALID, "observed_commitment_mismatch", Sentence("observed_commitment_mismatch"))
    report = _verified(table, anchors)
    if anchors.witnesses:
        from .witnesses import hold_record_against  # It brings in the whole client.

        report = hold_record_against(anchors.witnesses, record, table, report)
    elif gap := find_gap(table):
        report = incomplete(gap, table)
        report.lines += [Sentence("winner_may_show_witness")] * (forfeit_winner(table) is not None)
    else:
        report.unproved += [Sentence("unproved_assertion"), Sentence("unproved_same_log")]
    if report.verdict is Verdict.VERIFIED and not anchors.house_key and "witness" not in anchors_used(report):
        report.unproved.insert(0, Sentence("unproved_key", key=table.house_key))
    if record.accusation and record.accusation != report.reply.get("errorCode"):
        report.reply["accusation"] = record.accusation
        report.lines.insert(1, Sentence("accusation", code=record.accusation))
    return report


def read_keys(path: str) -> tuple[str, tuple[Succession, ...]]:
    """A house's key and the hand-overs that led to it, as it publishes them at /keys."""
    try:
        keys = msgspec.convert(read_small_json(path), PublishedKeys)
    except msgspec.ValidationError, UnicodeError:
        raise Unreadable("invalid_arguments", "not_keys", path=path) from None
    return keys.house_key, keys.successions


def invalid_log(error: RuleError, record: Record | None = None) -> Report:
    lines = [Sentence(error.code, roll=error.roll_index), Sentence("detail", detail=error.message)]
    report = Report.failure(Verdict.INVALID, error.code, *lines, roll_index=error.roll_index)
    if (n := error.event_number) is not None:
        report.reply["event"] = n
        report.lines.append(Sentence("at_event", event=n))
        if record is not None:
            signed = report.reply["signedByHouse"] = signed_length(record) > n
            key = report.reply["houseKey"] = record.opening().house_key if signed else None
            report.lines.append(Sentence("house_signed" if signed else "house_did_not_sign", key=key))
    return report


def incomplete(gap: Gap, table: Table) -> Report:
    lines = [Sentence(gap.code), Sentence("detail", detail=gap.message)]
    if gap.seat is not None:
        lines = unanswered_lines(gap.seat, table)
    report = Report.failure(Verdict.INCOMPLETE, gap.code, *lines, *_summary(table))
    report.reply |= _outcome(table) if table.over else {}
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
    by_host = ended.reason == "stopped" and ended.seat is None
    return Sentence("ended_by_host" if by_host else f"ended_{ended.reason}", points=ended.points, **who)


def _verified(table: Table, anchors: Anchors) -> Report:
    rolls, seals = table.roll_count, [game.seal for game in table.games if game.seal]
    reply = {"rollsVerified": rolls, "commitments": seals, "tableId": table.id, "houseKey": table.house_key}
    report = Report(
        Verdict.VERIFIED, reply | _outcome(table), headline(rolls) if seals else Sentence("verified_no_game")
    )
    report.lines += _summary(table)
    report.proved = [Sentence("log_follows_rules")]
    if rolls:
        report.proved.append(
            Sentence("rolls_follow_seal" if table.settings.scheme == "sealed" else "rolls_follow_links")
        )
    if rolls and isinstance(table.referee, Backgammon):
        report.proved.append(Sentence("plays_are_legal"))
    anchors_used(report)
    for given, name, key in (
        (anchors.seal, "seal", "anchor_seal"),
        (anchors.house_key, "houseKey", "anchor_house_key"),
    ):
        if given:
            anchors_used(report).append(name)
            report.anchors.append(Sentence(key))
    if table.settings.scheme == "sealed":
        report.unproved.append(Sentence("unproved_peeking"))
    return report


def _outcome(table: Table) -> dict[str, object]:
    """After a forfeit, the winner may have the lower score."""
    closed, winner = table.closed, forfeit_winner(table)
    outcome = {"score": table.referee.score, "ending": closed and closed.reason, "winner": closed and closed.winner}
    return {**outcome, "forfeited": None if winner is None else 1 - winner}


def _summary(table: Table) -> list[Sentence]:
    lines = [Sentence("table", table=table.id, left=player_name(table, 0), right=player_name(table, 1))]
    lines += [_game_line(table, game) for game in table.games if game.ended]
    if table.games and not table.game.ended and table.game.rolls and table.settings.scheme == "sealed":
        lines.append(Sentence("game_unrevealed", game=table.game.number, count=len(table.game.rolls)))
    if (winner := forfeit_winner(table)) is not None:
        lines.append(Sentence("wins_by_forfeit", winner=player_name(table, winner)))
    if isinstance(table.referee, Backgammon):
        lines.append(_last_score(table))
    return lines


def _last_score(table: Table) -> Sentence:
    """The points that a forfeit gives were never played for, and do not say who won."""
    ended = [game.ended for game in table.games if game.ended]
    if forfeit_winner(table) is None:
        return score_of(table, ended[-1].score if ended else (0, 0))
    return Sentence("before_forfeit", score=score_of(table, ended[-2].score if ended[1:] else (0, 0)))


def _game_line(table: Table, game: Game) -> Sentence:
    ending = ending_of(table, game)
    return Sentence("game", game=game.number, code=game.seal_code or "-", count=len(game.rolls), ending=ending)
