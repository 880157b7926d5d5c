"""Holds a journal of hidden rolls against its scene's record, or against a member's witness."""

import json
from typing import Any

from fairdice_client.checking.base import LogChecker
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.record import Record, signed_statements, vouches_for
from fairdice_protocol.log.signing import same_house
from fairdice_protocol.scene.kind import SCENE
from fairdice_protocol.scene.state import Scene
from fairdice_protocol.tabletop.hidden.entries import Json
from fairdice_protocol.verdict import Verdict

from ..files import Unreadable
from .logs import invalid_log
from .report import Anchors, Report, Sentence
from .witness_files import load_anchor, note_anchor, state_in


def hold_journal_against(anchors: Anchors, name: str, entries: list[Json], report: Report) -> Report:
    """A journal cannot show that its end is missing. The scene's signed log can."""
    for path in anchors.witnesses:
        try:
            anchor = load_anchor(path, SCENE)
            scene = _scene_in(anchor, path)
        except RuleError as error:
            return invalid_log(error)
        if scene is None or scene.settings.name != name:
            raise Unreadable("invalid_arguments", "other_table", path=path)
        successions = anchors.successions or (anchor if isinstance(anchor, Record) else anchor.record()).successions
        if anchors.house_key and not same_house(anchors.house_key, scene.house_key, successions):
            return Report.failure(Verdict.INVALID, Code.WRONG_HOUSE_KEY, Sentence(Code.WRONG_HOUSE_KEY))
        logged = [entry["hash"] for entry in json.loads(scene.journal.export())["entries"]]
        ours = [entry["hash"] for entry in entries]
        if ours and logged[:1] != ours[:1]:  # Any scene may have the same name.
            raise Unreadable("invalid_arguments", "other_table", path=path)
        if isinstance(anchor, LogChecker) and anchor.caught:
            return invalid_log(anchor.caught)
        if logged[: len(ours)] != ours[: len(logged)]:
            return Report.failure(Verdict.INVALID, "journal_differs", Sentence("journal_differs", path=path))
        if len(ours) > len(logged):
            raise Unreadable("invalid_arguments", "other_table", path=path)
        if missing := len(logged) - len(ours):
            return Report.failure(Verdict.INCOMPLETE, "journal_cut_off", Sentence("journal_cut_off", count=missing))
        note_anchor(report, anchor, path)
        report.unproved = [Sentence("unproved_journal_tail")] * (not scene.closed)
        report.unproved += [Sentence("unproved_key", key=scene.house_key)] * (
            isinstance(anchor, Record) and not anchors.house_key
        )
    report.proved += [Sentence("scene_seeds")] * any(entry["opening"] for entry in entries)
    report.anchors += [Sentence("anchor_house_key")] * bool(anchors.house_key)
    return report


def _scene_in(anchor: LogChecker[Any] | Record, path: str) -> Scene | None:
    if isinstance(anchor, Record) and not vouches_for(signed_statements(anchor), anchor):
        raise Unreadable("invalid_arguments", "bad_witness", path=path, detail="the house has not signed all of it")
    scene: Scene | None = state_in(anchor, path)
    return scene
