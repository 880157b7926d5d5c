"""The report on a record: the checks that every kind of log shares, and then those of its own kind."""

from importlib import import_module
from typing import Any

import msgspec

from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.signing import PublishedKeys, Succession, same_house
from fairdice_protocol.verdict import Verdict

from ..files import Unreadable, read_small_json
from .logs import NewerRecord, invalid_log, load_record, replay
from .report import Anchors, Report, Sentence

# The module with each kind's `report_on_log`. Only the one that is needed is imported.
_REPORTS = {"table": "tables", "scene": "scenes"}


def report_on_record(document: Any, path: str, anchors: Anchors) -> Report:
    record = None
    try:
        record = load_record(document, path)
        # The key comes first: what a stranger has signed says nothing about the house.
        key = record.opening().house_key
        if anchors.house_key and not same_house(anchors.house_key, key, anchors.successions or record.successions):
            lines = Sentence(Code.WRONG_HOUSE_KEY), Sentence("key_may_be_older", key=key)
            return Report.failure(Verdict.INVALID, Code.WRONG_HOUSE_KEY, *lines)
        kind, state = replay(record, path)
    except NewerRecord as error:
        from .newer import report_on_newer

        assert record is not None
        return report_on_newer(record, error, anchors.witnesses)
    except RuleError as error:
        if record is not None and anchors.witnesses:
            from .witness_files import report_from_witness

            return report_from_witness(anchors.witnesses, record) or invalid_log(error, record)
        return invalid_log(error, record)
    module = import_module(f"{__package__}.{_REPORTS.get(kind.name, 'generic')}")
    report: Report = module.report_on_log(record, state, anchors)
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
