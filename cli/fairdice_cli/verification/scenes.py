"""The report on a scene's record."""

from fairdice_client.checking.scene import SceneChecker
from fairdice_protocol.log.envelope import Signed
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.record import Gap, Record, signed_length
from fairdice_protocol.scene.gaps import find_scene_gap
from fairdice_protocol.scene.kind import SCENE
from fairdice_protocol.scene.state import Scene
from fairdice_protocol.tabletop.drand import trusting
from fairdice_protocol.verdict import Verdict

from .logs import incomplete_log, invalid_log
from .report import Anchors, Report, Sentence, anchors_used, first_of
from .witness_files import continue_witness, hold_against


def report_on_log(record: Record, whole: Scene, anchors: Anchors) -> Report:
    if anchors.seal and not any(found.terms.commit == anchors.seal for found in whole.rounds):
        return Report.failure(Verdict.INVALID, "observed_commitment_mismatch", Sentence("observed_commitment_mismatch"))
    signed = _signed_part(record, whole)
    scene = signed or whole
    report = _verified(scene, anchors, unsigned=len(record.events) - len(scene.log.events))
    checkers: list[SceneChecker]
    try:
        checkers, _ = hold_against(anchors.witnesses, SCENE, record, whole, report)
        gaps = [continue_witness(checker, record) for checker in checkers]
    except RuleError as error:
        return invalid_log(error)
    if signed is None or (record.accusation and not scene.closed):
        return incomplete_log(Gap(Code.TABLE_UNFINISHED, "the log stops before the scene is closed and signed"))
    # One witness that saw a lock in time is enough for that round.
    timely = set[int]().union(*(checker.timely for checker in checkers))
    late = set[int]().union(*(checker.late for checker in checkers)) - timely
    gap = find_scene_gap(scene, trusting(anchors.beacon_key), late)
    if gap and gap.code is not Code.ROUND_UNCHECKED:
        return incomplete_log(gap)
    # A witness that has missed something proves less than it might, but never less than no witness does.
    has_missed = any(one and one.code is Code.DECISION_UNWITNESSED for one in gaps)
    if has_missed or any(checker.unvouched for checker in checkers):
        report.unproved.append(Sentence("unproved_scene_decisions"))
    if unseen := [str(n) for n, found in enumerate(scene.rounds, 1) if found.beacon and n not in timely]:
        report.unproved.append(Sentence("unproved_lock_time", rounds=", ".join(unseen)))
    if not checkers:
        report.unproved += [Sentence("unproved_assertion")]
        report.unproved += [Sentence("unproved_key", key=scene.house_key)] * (not anchors.house_key)
    if gap:
        incomplete = incomplete_log(gap)
        incomplete.proved, incomplete.anchors, incomplete.unproved = report.proved, report.anchors, report.unproved
        return incomplete
    report.proved += [Sentence("round_dice_follow")] * any(found.manifest for found in scene.rounds)
    return report


def _signed_part(record: Record, whole: Scene) -> Scene | None:
    """The scene as of the house's last signature. Anyone could have written what follows."""
    lines = whole.log.events
    count = len(lines) if isinstance(whole.decode(lines[-1]), Signed) else signed_length(record)
    count += count < len(lines) and isinstance(whole.decode(lines[count]), Signed)
    return whole if count == len(lines) else Scene.replay(lines[:count], audit=False) if count else None


def _verified(scene: Scene, anchors: Anchors, unsigned: int) -> Report:
    withheld, landed = scene.journal.withheld, [found for found in scene.rounds if found.manifest]
    counts = {"rounds": len(landed), "revealed": len(scene.hidden) - len(withheld)}
    reply = {"scene": scene.settings.name, "tableId": scene.id, "houseKey": scene.house_key, **counts}
    reply |= {"withheld": withheld, "closed": scene.closed, "unsignedEvents": unsigned}
    key = "scene_withholds" if withheld else "scene_verified"
    report = Report(Verdict.VERIFIED, reply, Sentence(key, scene=scene.settings.heading, count=len(withheld), **counts))
    report.lines += [Sentence("scene_goes_on", count=len(scene.log.events))] * (not scene.closed)
    report.lines += first_of([Sentence("round_sealed", round=one.terms.number, seal=one.seal) for one in landed])
    report.lines += first_of([Sentence("withheld", roll=roll, entry=scene.hidden[roll].position) for roll in withheld])
    report.proved = [
        Sentence("scene_follows_rules"),
        Sentence("scene_seeds"),
        *[Sentence("scene_rounds")] * bool(landed),
    ]
    unproved = (
        (unsigned, Sentence("unproved_scene_tail", count=unsigned)),
        (withheld, Sentence("unproved_withheld")),
        (scene.round_in_flight or any(found.veiled for found in landed), Sentence("unproved_scene_veils")),
        (True, Sentence("unproved_scene_peeking")),
    )
    report.unproved = [sentence for applies, sentence in unproved if applies]
    anchors_used(report).extend(["houseKey"] * bool(anchors.house_key))
    given = (
        (anchors.house_key, "anchor_house_key"),
        (anchors.seal, "anchor_seal"),
        (anchors.beacon_key, "anchor_test_key"),
    )
    report.anchors += [Sentence(key) for value, key in given if value]
    return report
