"""A review in sentences, for the terminal and for the page."""

from collections.abc import Iterator

from msgspec.structs import astuple

from fairdice_client.review.report import Move, PlayerReview, Review
from fairdice_client.review.steps import Decision

_WORTH_SHOWING = 0.02
_KINDS = {"play": "Worst plays", "cube": "Worst cube decisions"}


def title(review: Review) -> str:
    left, right = (player.name for player in review.players)
    terms = f"a match to {review.match_length}" if review.match_length else "for money"
    return "{} {}-{} {}, {}".format(left, *review.score, right, terms)


def method(review: Review) -> str:
    unit = "percentage points of the chance to win the match" if review.match_length else "points"
    depth = f"{review.plies} {'ply' if review.plies == 1 else 'plies'}"
    return (
        f"This is the opinion of {review.engine} at {depth}, and no check of the dice. Luck and costs are in {unit}."
        " PR is the error rate: below 5 is expert play, and above 20 a beginner's."
    )


def amount(review: Review, value: float, sign: str = "+") -> str:
    return f"{value:{sign}z.1%}" if review.match_length else f"{value:{sign}z.2f}"


def figures(review: Review, player: PlayerReview) -> str:
    rate = "no PR" if player.pr is None else f"PR {player.pr:.1f}"
    luck, cost = amount(review, player.luck), amount(review, player.cost, "")
    return f"luck {luck}, {rate} over {player.decisions:,} decisions, errors cost {cost}"


def errors(review: Review, seat: int, top: int) -> Iterator[tuple[str, list[tuple[str, Decision]]]]:
    """Under each heading, the player's worst errors in words."""
    for kind, heading in _KINDS.items():
        if worst := review.worst(seat, kind, _WORTH_SHOWING)[:top]:
            yield heading, [(_error(review, move, decision), decision) for move, decision in worst]


def conclusion(review: Review) -> str:
    """From the side of the player who gained."""
    split = review.split
    seat, sign = (0, 1) if split.total >= 0 else (1, -1)
    total, dice, play, rest = (amount(review, sign * part) for part in astuple(split))
    name = review.players[seat].name
    if not review.match_length:
        outcome = f"{name} is {total} points"
    elif review.score[seat] >= review.match_length:
        outcome = f"{name} won, a gain of {total} in winning chances"
    else:
        outcome = f"{name} has gained {total} in winning chances so far"
    return f"{outcome}: the dice gave {dice} and the play {play}, and the engine cannot place the other {rest}."


def lines(review: Review, top: int) -> Iterator[str]:
    yield title(review)
    yield from (f"Note on {note}" for note in review.notes)
    for seat, player in enumerate(review.players):
        yield from ("", f"{player.name}: {figures(review, player)}")
        for heading, worst in errors(review, seat, top):
            yield f"  {heading}"
            for words, decision in worst:
                yield from (f"    {words}", f"      {decision.xgid}", f"      GNU Backgammon id {decision.gnubg_id}")
    yield from ("", method(review), "", conclusion(review))


def _error(review: Review, move: Move, decision: Decision) -> str:
    roll = "{}-{} ".format(*move.dice) if move.dice and decision.kind == "play" else ""
    loss = f"{decision.error:.3f} of equity, costing {amount(review, decision.cost, '')}"
    return f"Game {move.game}, move {move.number}: {roll}{decision.made}; better is {decision.best} ({loss})"
