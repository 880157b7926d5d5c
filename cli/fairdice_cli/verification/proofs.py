"""The report on one game's proof."""

from typing import Any

from fairdice_protocol.dice.proof import CheckedProof, InvalidProof, check_proof
from fairdice_protocol.dice.seal import seal_code
from fairdice_protocol.dice.sides import TWO_D6
from fairdice_protocol.verdict import Verdict

from ..files import Unreadable
from .report import MAY_BE_CUT, Anchors, Report, Sentence, anchors_used


def report_on_proof(document: Any, anchors: Anchors) -> Report:
    if anchors.house_key:
        raise Unreadable("invalid_arguments", "proof_unsigned")
    try:
        proof = check_proof(document, bytes.fromhex(anchors.seal) if anchors.seal else None)
        report = _verified(proof, anchors)
        if anchors.witnesses:
            from .table_witnesses import hold_proof_against  # Far slower to import than all the rest.

            report = hold_proof_against(anchors.witnesses, document, proof, report)
    except InvalidProof as error:
        return invalid_proof(error)
    if report.verdict is Verdict.VERIFIED:
        witnessed = bool(anchors.witnesses) and "witness" in anchors_used(report)
        unproved = ["unproved_seal_time"] * (not anchors.seal) + ["unproved_contribution"]
        unproved += ["unproved_sides"] * (not anchors.witnesses and any(sides != TWO_D6 for sides in proof.sides))
        report.unproved[:0] = [] if witnessed else map(Sentence, unproved)
    return report


def invalid_proof(error: InvalidProof) -> Report:
    lines = [Sentence(error.code, field=error.field, roll=error.roll_index)]
    if error.detail:
        lines.append(Sentence("detail", detail=error.detail))
    return Report.failure(Verdict.INVALID, error.code, *lines, roll_index=error.roll_index)


def _verified(proof: CheckedProof, anchors: Anchors) -> Report:
    seal, is_sealed = proof.seal.hex(), proof.scheme == "sealed"
    reply = {"rollsVerified": len(proof.dice), "commitment": seal}
    shown = Sentence("proof_verified", count=len(proof.dice)) if proof.dice else Sentence("proof_verified_no_rolls")
    report = Report(Verdict.VERIFIED, reply, shown, MAY_BE_CUT)
    report.lines.append(Sentence("seal", code=seal_code(proof.seal), seal=seal))
    report.proved = [Sentence("seal_binds")]
    if proof.dice:
        report.proved.append(Sentence("rolls_follow_seal" if is_sealed else "rolls_follow_links"))
    if anchors.seal:
        report.anchors.append(Sentence("anchor_seal"))
    if is_sealed:
        report.unproved.append(Sentence("unproved_peeking"))
    return report
