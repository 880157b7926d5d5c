"""The report on a scene's record, and on a journal held against one."""

import json

from fairdice_client.scenes.checker import SceneChecker
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.record import Record, replay_record, signed_statements, vouches_for
from fairdice_protocol.log.signing import same_house
from fairdice_protocol.scene.gaps import find_scene_gap
from fairdice_protocol.scene.state import Scene
from fairdice_protocol.tabletop.drand import trusting
from fairdice_protocol.tabletop.hidden.entries import Json
from fairdice_protocol.verdict import Verdict

from ..files import Unreadable
from .anchoring import continue_witness, hold_against, load_anchor, note_anchor
from .journals import first_of
from .records import invalid_log
from .report import Anchors, Report, Sentence, anchors_used


def report_on_scene(record: Record, anchors: Anchors) -> Report:
    """Raises `RuleError` if the log is false in itself."""
    scene = replay_record(record, Scene)
    if anchors.seal and not any(found.terms.commit == anchors.seal for found in scene.rounds):
        return Report.failure(Verdict.INVALID, "observed_commitment_mismatch", Sentence("observed_commitment_mismatch"))
    report = _verified(scene, anchors)
    try:
        checkers, _ = hold_against(anchors.witnesses, SceneChecker, record, scene, report)
        gaps = [continue_witness(checker, record) for checker in checkers]
    except RuleError as error:
        return invalid_log(error)
    # One witness that saw a lock in time is enough for that round.
    timely = set[int]().union(*(checker.timely for checker in checkers)) if checkers else None
    unwitnessed = (gap for gap in gaps if gap and gap.code is Code.DECISION_UNWITNESSED)
    if gap := next(unwitnessed, None) or find_scene_gap(scene, trusting(anchors.beacon_key), timely):
        return Report.failure(Verdict.INCOMPLETE, gap.code, Sentence(gap.code), Sentence("detail", detail=gap.message))
    if not checkers:
        report.unproved += [Sentence("unproved_assertion"), *[Sentence("unproved_lock_time")] * bool(scene.rounds)]
        report.unproved += [Sentence("unproved_key", key=scene.house_key)] * (not anchors.house_key)
    return report


def hold_journal_against(anchors: Anchors, name: str, entries: list[Json], report: Report) -> Report:
    """A journal cannot show that its end is missing. The scene's signed log can."""
    for path in anchors.witnesses:
        try:
            anchor = load_anchor(path, SceneChecker)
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
        if isinstance(anchor, SceneChecker) and anchor.caught:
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


def _scene_in(anchor: SceneChecker | Record, path: str) -> Scene | None:
    if not isinstance(anchor, Record):
        return anchor.state
    if not vouches_for(signed_statements(anchor), anchor):
        raise Unreadable("invalid_arguments", "bad_witness", path=path, detail="the house has not signed all of it")
    return replay_record(anchor, Scene) if anchor.opening().is_scene else None


def _verified(scene: Scene, anchors: Anchors) -> Report:
    withheld, name = scene.journal.withheld, scene.settings.name
    counts = {"rounds": len(scene.rounds), "revealed": len(scene.hidden) - len(withheld)}
    reply = {"scene": name, "tableId": scene.id, "houseKey": scene.house_key, **counts, "withheld": withheld}
    headline = Sentence("scene_withholds" if withheld else "scene_verified", scene=name, count=len(withheld), **counts)
    report = Report(Verdict.VERIFIED, reply, headline)
    report.lines += first_of([Sentence("withheld", roll=roll, entry=scene.hidden[roll].position) for roll in withheld])
    report.proved = [Sentence("scene_follows_rules"), Sentence("scene_seeds")]
    report.proved += [Sentence("round_dice_follow"), Sentence("scene_rounds")] * bool(scene.rounds)
    report.unproved = [*[Sentence("unproved_withheld")] * bool(withheld), Sentence("unproved_scene_peeking")]
    anchors_used(report).extend(["houseKey"] * bool(anchors.house_key))
    given = (
        (anchors.house_key, "anchor_house_key"),
        (anchors.seal, "anchor_seal"),
        (anchors.beacon_key, "anchor_test_key"),
    )
    report.anchors += [Sentence(key) for value, key in given if value]
    return report
