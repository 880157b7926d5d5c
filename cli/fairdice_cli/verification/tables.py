"""The report on a table's record."""

from fairdice_protocol.log.record import Record
from fairdice_protocol.table.record import find_gap, forfeit_winner
from fairdice_protocol.table.referees.backgammon import Backgammon
from fairdice_protocol.table.settings import DiceRules, PluginRules
from fairdice_protocol.table.state import Table
from fairdice_protocol.verdict import Verdict

from ..files import Unreadable
from .report import Anchors, Report, Sentence, anchors_used, headline
from .table_lines import incomplete, outcome_of, summary_of


def report_on_log(record: Record, table: Table, anchors: Anchors) -> Report:
    if anchors.beacon_key:
        raise Unreadable("invalid_arguments", "flag_does_not_apply")
    if anchors.seal and not any(game.seal == anchors.seal for game in table.games):
        return Report.failure(Verdict.INVALID, "observed_commitment_mismatch", Sentence("observed_commitment_mismatch"))
    report = _verified(table, anchors)
    if anchors.witnesses:
        from .table_witnesses import hold_record_against  # It brings in the whole client.

        report = hold_record_against(anchors.witnesses, record, table, report)
    elif gap := find_gap(table):
        report = incomplete(gap, table)
        report.lines += [Sentence("winner_may_show_witness")] * (
            gap.seat is not None and forfeit_winner(table) is not None
        )
    else:
        report.unproved += [Sentence("unproved_assertion"), Sentence("unproved_same_log")]
    if report.verdict is Verdict.VERIFIED and not anchors.house_key and "witness" not in anchors_used(report):
        report.unproved.insert(0, Sentence("unproved_key", key=table.house_key))
    return report


def _verified(table: Table, anchors: Anchors) -> Report:
    rolls, seals = table.roll_count, [game.seal for game in table.games if game.seal]
    reply = {"rollsVerified": rolls, "commitments": seals, "tableId": table.id, "houseKey": table.house_key}
    report = Report(
        Verdict.VERIFIED, reply | outcome_of(table), headline(rolls) if seals else Sentence("verified_no_game")
    )
    report.lines += summary_of(table)
    report.proved = [Sentence("log_follows_rules")]
    if rolls:
        report.proved.append(
            Sentence("rolls_follow_seal" if table.settings.scheme == "sealed" else "rolls_follow_links")
        )
    if rolls and isinstance(table.referee, Backgammon):
        report.proved.append(Sentence("plays_are_legal"))
    if rolls and isinstance(rules := table.settings.rules, PluginRules) and not table.failure:
        report.proved.append(Sentence("moves_are_legal", name=rules.name, version=rules.version))
    if isinstance(table.settings.rules, DiceRules) and any(game.moves or game.statements for game in table.games):
        report.unproved.append(Sentence("unproved_own_rules"))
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
