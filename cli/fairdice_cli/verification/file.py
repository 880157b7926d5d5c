"""Tells a file's format by its top-level keys, and checks it accordingly."""

from ..files import (
    Unreadable,
    is_journal,
    is_proof,
    is_record,
    is_round,
    out_of_memory,
    parse_json,
    read_text,
    wrong_kind,
)
from .proofs import report_on_proof
from .report import Anchors, Report


def verify_file(path: str, anchors: Anchors) -> Report:
    try:
        return _report_on(path, anchors)
    except Unreadable as error:
        return Report.unreadable(error)
    except MemoryError:
        pass  # Leaving the handler frees what was read.
    return Report.unreadable(out_of_memory(path))


def read_checkable(path: str) -> tuple[str, object]:
    """The text and the JSON of a proof, a record, a journal or a round. Anything else is refused by its name."""
    try:
        text = read_text(path)
    except Unreadable as error:
        if error.cause in ("not_utf8", "utf16") and path.lower().endswith(".mat"):
            raise Unreadable("unsupported_format", "is_mat", path=path) from None
        raise
    document = parse_json(text, path)
    if not any(is_kind(document) for is_kind in (is_proof, is_record, is_journal, is_round)):
        raise wrong_kind(document, path)
    return text, document


def _report_on(path: str, anchors: Anchors) -> Report:
    text, document = read_checkable(path)
    if is_round(document):
        from .rounds import report_on_round

        return report_on_round(document, text, path, anchors)
    if anchors.round_seal or anchors.openings or anchors.beacon:
        raise Unreadable("invalid_arguments", "flag_does_not_apply")
    if is_journal(document):
        from .journals import report_on_journal

        del document  # A journal is parsed again, as PHP would.
        return report_on_journal(text, path, anchors)
    del text
    if is_record(document):
        from .records import report_on_record  # A proof should not pay for importing the state machine.

        return report_on_record(document, path, anchors)
    return report_on_proof(document, anchors)
