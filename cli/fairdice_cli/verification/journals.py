"""The report on a journal of hidden rolls."""

from fairdice_protocol.tabletop.hidden.checking import NOT_SUPPORTED, Checked
from fairdice_protocol.tabletop.hidden.entries import read_journal
from fairdice_protocol.tabletop.hidden.php_json import UnreadableJournal
from fairdice_protocol.verdict import Verdict

from ..files import Unreadable, out_of_memory
from .report import Anchors, Report, Sentence, first_of


def report_on_journal(text: str, path: str, anchors: Anchors) -> Report:
    if anchors.seal or (anchors.house_key and not anchors.witnesses):
        raise Unreadable("invalid_arguments", "flag_does_not_apply")
    try:
        scene, entries = read_journal(text)
        checked = Checked(scene, entries)
    except UnreadableJournal as error:
        raise Unreadable("invalid_journal", "bad_journal", path=path, detail=error) from None
    except MemoryError:
        raise out_of_memory(path) from None
    report = _failed(checked) if checked.problems else _verified(checked)
    if anchors.witnesses and report.verdict is Verdict.VERIFIED:
        from .journal_witnesses import hold_journal_against  # It brings in the whole client.

        report = hold_journal_against(anchors, scene, entries, report)
    report.reply["withheld"] = checked.withheld
    withheld = [Sentence("withheld", roll=roll, entry=checked.committed[roll][0]) for roll in checked.withheld]
    # The format's own checker lets this pass, so it cannot be a fault.
    if strays := [roll for roll, opening in checked.revealed.items() if opening["roll"] != roll]:
        report.reply["strayRollIds"] = strays
    report.unproved += [Sentence("unproved_withheld")] * bool(withheld)
    report.lines += first_of(withheld) + first_of([Sentence("stray_roll_id", roll=roll) for roll in strays])
    return report


def _verified(checked: Checked) -> Report:
    count = len(checked.revealed)
    reply = {"scene": checked.scene, "rollsVerified": count, "closed": checked.closed}
    report = Report(Verdict.VERIFIED, reply, Sentence("journal_verified", scene=checked.scene, count=count))
    report.proved = [Sentence("journal_chain"), *[Sentence("journal_openings")] * bool(count)]
    report.unproved = [Sentence("unproved_seed"), Sentence("unproved_journal_tail")]
    return report


def _failed(checked: Checked) -> Report:
    faults = [problem for problem in checked.problems if problem.code != NOT_SUPPORTED]
    lines = [Sentence(problem.code, entry=problem.entry) for problem in faults or checked.problems]
    verdict, first = (Verdict.INVALID, faults[0]) if faults else (Verdict.INCOMPLETE, checked.problems[0])
    report = Report.failure(verdict, first.code, *first_of(lines))
    report.reply["problems"] = checked.problems
    return report
