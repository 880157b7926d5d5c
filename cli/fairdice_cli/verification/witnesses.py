"""Holds a proof or a record against what a seat saw: its witness, or its own copy of the record."""

from typing import Any

from fairdice_client.checker import Checker
from fairdice_protocol.dice.proof import CheckedProof, InvalidProof
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.record import Record
from fairdice_protocol.table.game import Game
from fairdice_protocol.table.record import check_record, unanswered
from fairdice_protocol.table.schemes.sealed import SealedScheme
from fairdice_protocol.table.state import Table

from ..files import Unreadable
from .anchoring import continue_witness, hold_against, load_anchor, note_anchor
from .records import anchors_used, incomplete, invalid_log
from .report import Report, Sentence


def hold_record_against(paths: tuple[str, ...], record: Record, table: Table, report: Report) -> Report:
    try:
        checkers, compared = hold_against(paths, Checker, record, table, report)
        gap = next(filter(None, [continue_witness(checker, record) for checker in checkers]), None)
    except RuleError as error:
        return invalid_log(error)
    seats = {checker.seat for checker in checkers}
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
            anchor = load_anchor(path, Checker)
            table = anchor.state if isinstance(anchor, Checker) else check_record(anchor)
        except RuleError as error:
            return invalid_log(error)
        game = _game_of(table, document) if table else None
        if table is None or game is None or game.seal is None:
            raise Unreadable("invalid_arguments", "other_table", path=path)
        _compare(game, document, proof)
        note_anchor(report, anchor, path)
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
