"""Holds a proof or a record against what a seat saw: its witness, or its own copy of the record."""

from typing import Any

from fairdice_client.checker import Checker
from fairdice_client.errors import WitnessError
from fairdice_client.witness import Saw, parse_witness
from fairdice_protocol.dice.proof import CheckedProof, InvalidProof
from fairdice_protocol.table.errors import Code, RuleError
from fairdice_protocol.table.game import Game
from fairdice_protocol.table.record import Record, check_record, compare_records
from fairdice_protocol.table.schemes.sealed import SealedScheme
from fairdice_protocol.table.state import Table

from ..files import Unreadable, is_record, is_witness, parse_json, read_text
from .records import anchors_used, incomplete, invalid_log, load_record
from .report import Report, Sentence


def hold_record_against(paths: tuple[str, ...], record: Record, table: Table, report: Report) -> Report:
    seats, gap = set(), None
    try:
        for path in paths:
            anchor = _load(path)
            if _table_of(anchor, path).id != table.id:
                raise Unreadable("invalid_arguments", "other_table", path=path)
            if isinstance(anchor, Checker):
                _continue_witness(anchor, record)
                seats.add(anchor.seat)
                gap = gap or anchor.gap()
            else:
                compare_records(record, anchor)
            _note(report, anchor, path)
    except RuleError as error:
        return invalid_log(error)
    if not seats:
        report.unproved.append(Sentence("unproved_assertion"))
    if len(seats) < 2 and "record" not in anchors_used(report):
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
        gap = anchor.gap() if isinstance(anchor, Checker) and game is table.game else None
        if gap and gap.code is Code.SECRET_UNANSWERED:
            return incomplete(gap, table)
    if "witness" not in anchors_used(report):
        report.unproved.append(Sentence("unproved_contribution"))
    if not ended:
        report.unproved.append(Sentence("unproved_tail"))
    return report


def _load(path: str) -> Checker | Record:
    """Raises `RuleError` if the witness is of a client that caught the house."""
    text = read_text(path)
    try:
        if is_witness(text):
            intended, entries = parse_witness(text.encode())
        elif is_record(document := parse_json(text, path)):
            return load_record(document, path)
        else:
            raise WitnessError("it is neither a witness nor a record")
    except (WitnessError, RuleError) as error:
        raise Unreadable("invalid_arguments", "bad_witness", path=path, detail=error) from None
    checker = Checker(intended)
    for entry in entries:
        checker.take(entry)
    return checker


def _table_of(anchor: Checker | Record, path: str) -> Table:
    lines = anchor.seen if isinstance(anchor, Checker) else anchor.lines()
    try:
        return Table(lines[0] if lines else b"")
    except RuleError:
        raise Unreadable("invalid_arguments", "other_table", path=path) from None


def _continue_witness(checker: Checker, record: Record) -> None:
    """Shows the seat the rest of the log, as if it had stayed connected."""
    for n, (seen, recorded) in enumerate(zip(checker.seen, record.lines(), strict=False)):
        if seen != recorded:
            raise RuleError(Code.LOG_FORKED, f"event {n} is not the one that the witness saw")
    for event in record.events[len(checker.seen) :]:
        checker.take(Saw(event))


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
