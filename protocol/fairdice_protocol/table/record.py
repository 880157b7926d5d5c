"""What a table's record gives: its proofs, and the reasons for which it may be incomplete."""

from ..log.errors import Code
from ..log.record import Gap, Record, replay_record
from ..log.wire import encode
from .referees.supervised import Supervised
from .state import CLOSED, Table


def check_record(record: Record) -> Table:
    """Replays a table's log, or raises `RuleError`. `find_gap` then tells "verified" from "incomplete"."""
    return replay_record(record, Table)


def proof_files(table: Table) -> dict[str, bytes]:
    """The proof of each game that has one, by file name."""
    return {f"{game.id}.proof.json": encode(proof) + b"\n" for game in table.games if (proof := game.proof())}


def find_gap(table: Table) -> Gap | None:
    """From the log alone, which cannot show whether a seat held its secret back or the house dropped it."""
    if table.phase is not CLOSED:
        return Gap(Code.TABLE_UNFINISHED, "the log stops before the table is closed and signed")
    for game in table.games:
        if game.scheme.given:
            return unanswered(table, game.scheme.given[0])
    return rules_gap(table)


def rules_gap(table: Table) -> Gap | None:
    """Set if a plug-in's rulings had to be taken on the house's word."""
    referee = table.referee
    if not isinstance(referee, Supervised) or referee.is_checked:
        return None
    if not referee.is_installed:
        why = str(referee.error)
    elif referee.error:
        why = f"that referee raised {type(referee.error).__name__} here"
    else:
        why = "the house says that its referee failed, which it does not here"
    rules = f"'{referee.rules.name}', version {referee.rules.version}"
    return Gap(Code.RULES_UNCHECKED, f"the rules of {rules}, could not be checked: {why}")


def owes_dice(table: Table) -> bool:
    """Whether the house owes the dice for a secret that it has, or the seed of some rolls."""
    if not table.games:
        return False
    game = table.game
    return bool(game.scheme.given or (game.rolls and not game.ended and table.settings.scheme == "sealed"))


def forfeit_winner(table: Table) -> int | None:
    """The seat that won because the other left or ran out of time, once the house has signed that.

    A forfeit pays the most that the game could, so no dice that anyone foresaw could have been better for that seat.
    """
    closed = table.closed
    return closed.winner if table.over and closed and closed.reason in ("left", "timeout") else None


def unanswered(table: Table, seat: int) -> Gap:
    """The house could work out the dice, and the table ended instead. Nobody can tell whether it looked."""
    game = table.game
    message = f"{_named(table, seat)} gave a secret for roll {len(game.rolls)} of game {game.number} and got no dice"
    if (ended := game.ended) and ended.winner is not None and ended.seat is not None:
        why = "leaving" if ended.reason == "left" else "running out of time"
        message += f"; {_named(table, ended.seat)} was charged for {why}"
    elif ended:
        message += f"; the game was {ended.reason} and nobody was charged"
    return Gap(Code.SECRET_UNANSWERED, message, seat)


def _named(table: Table, seat: int) -> str:
    name = table.players[seat].name.strip()
    return f"{name} in seat {seat}" if name else f"seat {seat}"
