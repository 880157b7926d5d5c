"""Follows the checkers through a match file, legal or not, to tell which of its rolls were really thrown."""

from collections.abc import Iterator

from ..board import BAR, OFF, Board
from ..notation import resolve_play
from ..rules import BackgammonRules, IllegalAction
from .reading import Entry, MatGame


def thrown(game: MatGame, rules: BackgammonRules) -> Iterator[bool]:
    """For each roll of the game, whether it is known to be a throw of the dice.

    A player who is shut out does not roll, and whoever writes the match down fills in the turn with any dice.
    """
    rolls = [entry for entry in game.entries if entry.dice]
    last_pass = max((index for index, entry in enumerate(rolls) if _moves_nothing(entry)), default=-1)
    board: Board | None = Board.start(rules.variant)  # As seat 0 sees it. None once it cannot be followed.
    in_doubt = False
    for index, entry in enumerate(rolls):
        if board is None or index > last_pass:
            # Without the board, fillers look like failures to enter. To leave out just those would skew the count
            # against the dice that fail most, so everything after the first is left out.
            yield not in_doubt
            in_doubt = in_doubt or _moves_nothing(entry)
            continue
        own = board.flip() if entry.seat else board
        yield not (own.shut_out and _moves_nothing(entry))
        try:
            own = _after(own, entry, rules)
            board = own.flip() if entry.seat else own
        except IllegalAction:
            board = None


def moved_freely(board: Board, entry: Entry) -> Board:
    """Makes a play whatever the dice. Raises `IllegalAction` if it cannot be made on the board at all."""
    if entry.marked_illegal:
        raise IllegalAction("the play is not written")
    for source, target in sorted(entry.play.hops if entry.play else (), reverse=True):
        if source == OFF or target == BAR or not board[source] or (target != OFF and board.opposing(target) > 1):
            raise IllegalAction("the checkers cannot stand like that")
        board = board.moved(source, target)
    return board


def _moves_nothing(entry: Entry) -> bool:
    return not (entry.marked_illegal or (entry.play and entry.play.hops))


def _after(board: Board, entry: Entry, rules: BackgammonRules) -> Board:
    assert entry.dice
    if entry.play is None or not entry.play.hops:
        return moved_freely(board, entry)
    try:
        play = resolve_play(entry.play, board, entry.dice, rules)  # It finds the blots that are hit on the way.
    except IllegalAction:
        return moved_freely(board, entry)
    for move in play:
        board = board.moved(*move)
    return board
