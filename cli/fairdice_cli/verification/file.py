"""Tells a file's format by its top-level keys, and checks it accordingly."""

from ..files import Unreadable, is_journal, is_record, is_round, parse_json, read_text
from .proofs import report_on_proof
from .report import Anchors, Report


def verify_file(path: str, anchors: Anchors) -> Report:
    try:
        text = read_text(path)
        document = parse_json(text, path)
        if is_round(document):
            from .rounds import report_on_round

            return report_on_round(document, text, path, anchors)
        if anchors.round_seal or anchors.openings or anchors.beacon:
            raise Unreadable("invalid_arguments", "flag_does_not_apply")
        if is_journal(document):
            from .journals import report_on_journal

            return report_on_journal(text, path, anchors)
        if is_record(document):
            from .records import report_on_record  # A proof should not pay for importing the state machine.

            return report_on_record(document, path, anchors)
        return report_on_proof(document, anchors)
    except Unreadable as error:
        return Report.unreadable(error)
