"""Holds a proof or a table's record against what a seat saw: its witness, or its own copy of the record."""

from typing import Any

from fairdice_client.checking.table import TableChecker
from fairdice_protocol.dice.proof import CheckedProof, InvalidProof
from fairdice_protocol.dice.sides import Faces
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.record import Record, signed_length
from fairdice_protocol.table.game import Game
from fairdice_protocol.table.kind import TABLE
from fairdice_protocol.table.record import find_gap, unanswered
from fairdice_protocol.table.schemes.sealed import SealedScheme
from fairdice_protocol.table.state import Table

from ..files import Unreadable
from .logs import invalid_log
from .report import MAY_BE_CUT, Report, Sentence, headline
from .table_lines import incomplete, player_name
from .witness_files import (
    continue_witness,
    hold_against,
    load_anchor,
    note_anchor,
    raise_if_caught,
    report_from_witness,
    state_in,
)


def hold_record_against(paths: tuple[str, ...], record: Record, table: Table, report: Report) -> Report:
    checkers: list[TableChecker]
    try:
        checkers, compared = hold_against(paths, TABLE, record, table, report)
        saw_it_all = any(len(checker.seen) == len(record.events) for checker in checkers)
        gaps = [continue_witness(checker, record) for checker in checkers]
    except RuleError as error:
        return report_from_witness(paths, record) or invalid_log(error)
    seats = {checker.seat for checker in checkers}
    if not seats:
        report.unproved.append(Sentence("unproved_assertion"))
    if len(seats) < 2 and not compared:
        report.unproved.append(Sentence("unproved_same_log"))
    in_log = find_gap(table)
    if in_log and not table.over:
        waited_in_vain = saw_it_all and record.accusation == Code.HOUSE_SILENT
        return incomplete(in_log._replace(code=Code.HOUSE_SILENT) if waited_in_vain else in_log, table)
    # What a witness adds to the log is a decision that it lacks, or a secret that the house did not log.
    if gap := next((gap for gap in gaps if gap and gap != in_log), None):
        return incomplete(gap, table)
    if in_log:
        winner = next((checker.seat for checker in checkers if checker.won_by_forfeit), None)
        if (
            in_log.seat is None
            or winner is None
            or any(checker.secret_is_out and checker.seat != winner for checker in checkers)
        ):
            return incomplete(in_log, table)
        report.unproved.append(Sentence("unproved_forfeit", seat=player_name(table, 1 - winner)))
    return report


def hold_proof_against(paths: tuple[str, ...], document: Any, proof: CheckedProof, report: Report) -> Report:
    """Raises `InvalidProof` if the proof holds in itself but is not of the game that was seen."""
    for path in paths:
        try:
            anchor = load_anchor(path, TABLE)
            table: Table | None = state_in(anchor, path)
            game = _game_of(table, document) if table else None
            raise_if_caught(anchor, table.id if table and game else _settings_of(document).get("tableId"))
        except RuleError as error:
            return invalid_log(error)
        if table is None or game is None or game.seal is None:
            raise Unreadable("invalid_arguments", "other_table", path=path)
        _compare(game, document, proof, anchor.told if isinstance(anchor, TableChecker) and game is table.game else {})
        note_anchor(report, anchor, path)
        # Anyone could have written the part of a record that the house has not signed.
        if game.ended and (not isinstance(anchor, Record) or signed_length(anchor) > game.ended.n):
            report.lines[0] = headline(len(proof.dice))
            report.lines = [line for line in report.lines if line is not MAY_BE_CUT]
        if isinstance(anchor, Record):
            report.unproved.append(Sentence("unproved_record_key", key=table.house_key, path=path))
            continue
        assert isinstance(anchor, TableChecker)
        if anchor.secret_is_out and not anchor.won_by_forfeit and game is table.game and anchor.seat is not None:
            has_dice = len(proof.dice) > len(game.rolls) if anchor.link_out else all(document["contributions"])
            if not has_dice:
                return incomplete(unanswered(table, anchor.seat), table)
    return report


def _settings_of(document: Any) -> dict[str, object]:
    return document["settings"] if isinstance(document["settings"], dict) else {}


def _game_of(table: Table, document: Any) -> Game | None:
    """A proof claims to be of a game by its id, or by the table and number in its settings."""
    settings = _settings_of(document)
    for game in table.games:
        if game.id == document["gameId"].lower() or (settings.get("tableId"), settings.get("game")) == (
            table.id,
            game.number,
        ):
            return game
    return None


def _compare(game: Game, document: Any, proof: CheckedProof, told: dict[int, Faces]) -> None:
    if proof.seal.hex() != game.seal:  # The seal binds the settings, the seats and, with blind dice, the tips.
        raise InvalidProof(Code.PROOF_DIFFERS, "commitment")
    if isinstance(game.scheme, SealedScheme):
        for seat, contribution in enumerate(document["contributions"]):
            if contribution is not None and not game.scheme.is_pledged(seat, bytes.fromhex(contribution)):
                raise InvalidProof(Code.PROOF_DIFFERS, f"contributions[{seat}]")
    listed = dict(enumerate(proof.dice))
    for index, faces in told.items():
        if listed.get(index, faces) != faces:
            raise InvalidProof(Code.FALSE_FACES, f"rolls[{index}]", roll_index=index)
    seen = [(roll.dice or listed.get(roll.index), roll.sides, roll.kind) for roll in game.rolls]
    claimed = [(proof.dice[n], proof.sides[n], roll["kind"]) for n, roll in enumerate(document["rolls"])]
    if (claimed if game.ended else claimed[: len(seen)]) != seen:
        raise InvalidProof(
            Code.PROOF_DIFFERS, "rolls", detail=f"{len(seen)} rolls were seen, {len(claimed)} are listed"
        )
