"""The report on a scene's record."""

from fairdice_client.checking.scene import SceneChecker
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.record import Record
from fairdice_protocol.scene.gaps import find_scene_gap
from fairdice_protocol.scene.kind import SCENE
from fairdice_protocol.scene.state import Scene
from fairdice_protocol.tabletop.drand import trusting
from fairdice_protocol.verdict import Verdict

from .logs import incomplete_log, invalid_log
from .report import Anchors, Report, Sentence, anchors_used, first_of
from .witness_files import continue_witness, hold_against


def report_on_log(record: Record, scene: Scene, anchors: Anchors) -> Report:
    if anchors.seal and not any(found.terms.commit == anchors.seal for found in scene.rounds):
        return Report.failure(Verdict.INVALID, "observed_commitment_mismatch", Sentence("observed_commitment_mismatch"))
    report = _verified(scene, anchors)
    checkers: list[SceneChecker]
    try:
        checkers, _ = hold_against(anchors.witnesses, SCENE, record, scene, report)
        gaps = [continue_witness(checker, record) for checker in checkers]
    except RuleError as error:
        return invalid_log(error)
    # One witness that saw a lock in time is enough for that round.
    timely = set[int]().union(*(checker.timely for checker in checkers)) if checkers else None
    unwitnessed = (gap for gap in gaps if gap and gap.code is Code.DECISION_UNWITNESSED)
    if gap := next(unwitnessed, None) or find_scene_gap(scene, trusting(anchors.beacon_key), timely):
        return incomplete_log(gap)
    if not checkers:
        report.unproved += [Sentence("unproved_assertion"), *[Sentence("unproved_lock_time")] * bool(scene.rounds)]
        report.unproved += [Sentence("unproved_key", key=scene.house_key)] * (not anchors.house_key)
    return report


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
