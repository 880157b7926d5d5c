"""Holds a proof or a record against what a seat saw: its witness, or its own copy of the record."""

from typing import Any

from fairdice_client.checker import Checker
from fairdice_client.errors import WitnessError
from fairdice_client.witness import Saw, parse_witness
from fairdice_protocol.dice.proof import CheckedProof, InvalidProof
from fairdice_protocol.table.errors import Code, RuleError
from fairdice_protocol.table.game import Game
from fairdice_protocol.table.record import Gap, Record, check_record, compare_records, signed_statements, unanswered
from fairdice_protocol.table.schemes.sealed import SealedScheme
from fairdice_protocol.table.state import Table

from ..files import Unreadable, is_record, is_witness, parse_json, read_text
from .records import anchors_used, incomplete, invalid_log, load_record
from .report import Report, Sentence


def hold_record_against(paths: tuple[str, ...], record: Record, table: Table, report: Report) -> Report:
    seats, gap, compared = set(), None, False
    try:
        for path in paths:
            anchor = _load(path)
            _require_same_table(anchor, table, path)
            if isinstance(anchor, Checker):
                gap = _continue_witness(anchor, record) or gap
                seats.add(anchor.seat)
            elif statements := signed_statements(anchor):
                compare_records(record, anchor)
                compared = compared or max(statement.count for statement in statements) >= record.length - 1
            else:
                raise Unreadable("invalid_arguments", "bad_witness", path=path, detail="the house signed none of it")
            _note(report, anchor, path)
    except RuleError as error:
        return invalid_log(error)
    if not seats:
        report.unproved.append(Sentence("unproved_assertion"))
    if len(seats) < 2 and not compared:
        report.unproved.append(Sentence("unproved_same_log"))
    return incomplete(gap, table) if gap and table.closed else report


def hold_proof_against(paths: tuple[str, ...], document: Any, proof: CheckedProof, report: Report) -> Report:
    """Raises `InvalidProof` if the proof holds in itself but is not of the game that was seen."""
    ended = False
    for path in paths:
        try:
            anchor = _load(path)
            table = anchor.table if isinstance(anchor, Checker) else check_record(anchor)
        except RuleError as error:
            return invalid_log(error)
        game = _game_of(table, document) if table else None
        if table is None or game is None or game.seal is None:
            raise Unreadable("invalid_arguments", "other_table", path=path)
        _compare(game, document, proof)
        _note(report, anchor, path)
        ended = ended or game.ended is not None
        if isinstance(anchor, Checker) and anchor.secret_is_out and game is table.game and anchor.seat is not None:
            has_dice = len(proof.dice) > len(game.rolls) if anchor.link_out else all(document["contributions"])
            if not has_dice:
                return incomplete(unanswered(game, anchor.seat), table)
    if "witness" not in anchors_used(report):
        report.unproved.append(Sentence("unproved_contribution"))
    if not ended:
        report.unproved.append(Sentence("unproved_tail"))
    return report


def _load(path: str) -> Checker | Record:
    """Raises `RuleError` if the witness is of a client that caught the house."""
    text = read_text(path)
    try:
        if not is_witness(text):
            if is_record(document := parse_json(text, path)):
                return load_record(document, path)
            raise WitnessError("it is neither a witness nor a record")
        checker = Checker.recall(*parse_witness(text.encode()))
    except (WitnessError, RuleError) as error:
        raise Unreadable("invalid_arguments", "bad_witness", path=path, detail=error) from None
    if checker.caught:
        raise checker.caught
    return checker


def _require_same_table(anchor: Checker | Record, table: Table, path: str) -> None:
    """Anyone can sign a log with this table's id, so a record must have its key too. A witness is trusted."""
    try:
        other = anchor.table if isinstance(anchor, Checker) else anchor.opening()
    except RuleError:
        other = None
    if other is None or other.id != table.id or (isinstance(anchor, Record) and other.house_key != table.house_key):
        raise Unreadable("invalid_arguments", "other_table", path=path)
    if other.house_key != table.house_key:
        raise RuleError(Code.WRONG_HOUSE_KEY, f"the witness saw the key {other.house_key}")


def _continue_witness(checker: Checker, record: Record) -> Gap | None:
    """Shows the seat the rest of the log, as if it had stayed connected."""
    for n, (seen, recorded) in enumerate(zip(checker.seen, record.lines(), strict=False)):
        if seen != recorded:
            raise RuleError(Code.LOG_FORKED, f"event {n} is not the one that the witness saw")
    try:
        for event in record.events[len(checker.seen) :]:
            checker.take(Saw(event))
    except RuleError as error:
        if error.code is not Code.FORGED_DECISION:
            raise
        # The witness may be an old copy, or the seat may have moved to another device.
        return Gap(Code.DECISION_UNWITNESSED, f"the seat acts at event {error.event_number}, after its witness ends")
    return checker.gap()


def _game_of(table: Table, document: Any) -> Game | None:
    """A proof claims to be of a game by its id, or by the table and number in its settings."""
    settings = document["settings"] if isinstance(document["settings"], dict) else {}
    for game in table.games:
        if game.id == document["gameId"].lower() or (settings.get("tableId"), settings.get("game")) == (
            table.id,
            game.number,
        ):
            return game
    return None


def _compare(game: Game, document: Any, proof: CheckedProof) -> None:
    if proof.seal.hex() != game.seal:  # The seal binds the settings, the seats and, with blind dice, the tips.
        raise InvalidProof(Code.PROOF_DIFFERS, "commitment")
    if isinstance(game.scheme, SealedScheme):
        for seat, contribution in enumerate(document["contributions"]):
            if contribution is not None and not game.scheme.is_pledged(seat, bytes.fromhex(contribution)):
                raise InvalidProof(Code.PROOF_DIFFERS, f"contributions[{seat}]")
    seen = [(roll.dice, roll.kind) for roll in game.rolls]
    claimed = [(dice, roll["kind"]) for dice, roll in zip(proof.dice, document["rolls"], strict=True)]
    if (claimed if game.ended else claimed[: len(seen)]) != seen:
        raise InvalidProof(
            Code.PROOF_DIFFERS, "rolls", detail=f"{len(seen)} rolls were seen, {len(claimed)} are listed"
        )


def _note(report: Report, anchor: Checker | Record, path: str) -> None:
    if isinstance(anchor, Checker):
        anchors_used(report).append("witness")
        report.anchors.append(Sentence("anchor_witness", seat=anchor.seat, path=path))
        if anchor.unwitnessed:
            report.unproved.append(Sentence("unproved_before_takeover", count=anchor.unwitnessed))
    else:
        anchors_used(report).append("record")
        report.anchors.append(Sentence("anchor_record", path=path))
