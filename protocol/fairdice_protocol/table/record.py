"""What a table's record gives: its proofs, and the reasons for which it may be incomplete."""

from ..log.errors import Code
from ..log.record import Gap, Record, replay_record
from ..log.wire import encode
from .game import Game
from .state import CLOSED, Table


def check_record(record: Record) -> Table:
    """Replays a table's log, or raises `RuleError`. `find_gap` then tells "verified" from "incomplete"."""
    return replay_record(record, Table)


def proof_files(table: Table) -> dict[str, bytes]:
    """The proof of each game that has one, by file name."""
    return {f"{game.id}.proof.json": encode(proof) + b"\n" for game in table.games if (proof := game.proof())}


def find_gap(table: Table) -> Gap | None:
    if table.phase is not CLOSED:
        return Gap(Code.TABLE_UNFINISHED, "the log stops before the table is closed and signed")
    for game in table.games:
        if game.scheme.given:
            return unanswered(game, game.scheme.given[0])
    return None


def unanswered(game: Game, seat: int) -> Gap:
    """The house could work out the dice, and the table ended instead. Nobody can tell whether it looked."""
    message = f"seat {seat} gave its secret for roll {len(game.rolls)} of game {game.number} and got no dice"
    if ended := game.ended:
        charged = "nobody was charged" if ended.seat is None else f"seat {ended.seat} was charged"
        message += f"; the table ended ({ended.reason}) and {charged}"
    return Gap(Code.SECRET_UNANSWERED, message)
