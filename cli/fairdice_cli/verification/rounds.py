"""The report on a sealed round."""

from typing import Any

import msgspec

from fairdice_protocol.tabletop.drand import Beacon, trusting
from fairdice_protocol.tabletop.rounds.checking import InvalidRound, Mistake, check_round
from fairdice_protocol.verdict import Verdict

from ..files import MAX_SMALL_BYTES, Unreadable, parse_json, read_small_json, read_text
from .report import Anchors, Report, Sentence


def report_on_round(document: Any, text: str, path: str, anchors: Anchors) -> Report:
    if "opened" in document:
        raise Unreadable("invalid_arguments", "openings_given", path=path)
    if len(text) > MAX_SMALL_BYTES:
        raise Unreadable("input_too_large", "too_large", path=path, mib=MAX_SMALL_BYTES >> 20)
    if type(document.get("v")) is int and document["v"] not in (7, 8):
        raise Unreadable("unsupported_format", "newer_format", path=path, detail=f"manifest v{document['v']}")
    if anchors.house_key or anchors.witnesses:
        raise Unreadable("invalid_arguments", "flag_does_not_apply")
    openings = None
    if anchors.openings:
        openings = read_text(anchors.openings, MAX_SMALL_BYTES)
        if not isinstance(parsed := parse_json(openings, anchors.openings), dict) or "opened" not in parsed:
            raise Unreadable("invalid_arguments", "not_openings", path=anchors.openings)
    beacon = _read_beacon(anchors.beacon) if anchors.beacon else None
    try:
        checked = check_round(
            text,
            openings,
            seal=anchors.round_seal,
            commitment=anchors.seal,
            beacon=beacon,
            chains=trusting(anchors.beacon_key),
        )
    except Mistake as error:
        raise Unreadable("invalid_arguments", error.code) from None
    except InvalidRound as error:
        return Report.failure(Verdict.INVALID, error.code, Sentence(error.code, detail=error.detail))
    used = checked.manifest.beacon
    if checked.unchecked:
        lines = [Sentence(code, round=used and used.round) for code in checked.unchecked]
        report = Report.failure(Verdict.INCOMPLETE, checked.unchecked[0], *lines)
        report.reply["unchecked"] = checked.unchecked
        return report
    report = Report(Verdict.VERIFIED, {"diceVerified": checked.dice}, Sentence("round_verified", count=checked.dice))
    report.proved = [Sentence("round_dice_follow")]
    report.anchors = [Sentence("anchor_round"), Sentence("anchor_test_key" if anchors.beacon_key else "anchor_drand")]
    report.unproved = [Sentence("unproved_round_identity"), Sentence("unproved_round_shape")]
    report.unproved += [Sentence("unproved_round_version")] * (checked.manifest.v == 7)
    if used and used.chain != "drand-default":
        report.unproved.append(Sentence("unproved_round_chain", chain=used.chain))
    return report


def _read_beacon(path: str) -> Beacon:
    try:
        return msgspec.convert(read_small_json(path), Beacon)
    except msgspec.ValidationError, UnicodeError:
        raise Unreadable("invalid_arguments", "not_a_beacon", path=path) from None
