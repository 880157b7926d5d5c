"""The rules of Yacht. A turn is up to three rolls, and ends with the dice scored in a free box."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from fairdice_protocol.referee import Outcome, Referee

NUMBERS = ("ones", "twos", "threes", "fours", "fives", "sixes")
BOXES = (*NUMBERS, "full house", "four of a kind", "little straight", "big straight", "choice", "yacht")


def points(box: str, dice: tuple[int, ...]) -> int:
    if box in NUMBERS:
        return sum(face for face in dice if face == NUMBERS.index(box) + 1)
    counts = Counter(dice)
    commonest, times = counts.most_common(1)[0]
    return {
        "full house": sum(dice) * (sorted(counts.values()) == [2, 3]),
        "four of a kind": 4 * commonest * (times >= 4),
        "little straight": 30 * (sorted(dice) == [1, 2, 3, 4, 5]),
        "big straight": 30 * (sorted(dice) == [2, 3, 4, 5, 6]),
        "choice": sum(dice),
        "yacht": 50 * (times == 5),
    }[box]


class Yacht(Referee):
    """A move is `{"keep": [faces, in rising order]}`, after which the others are rolled, or `{"score": box}`."""

    dice: tuple[int, ...]
    rolls_left: int

    def start_game(self) -> None:
        self.cards: list[dict[str, int]] = [{}, {}]
        self._begin_turn(0)

    def rolled(self, dice: tuple[int, ...]) -> None:
        self.dice = tuple(sorted(self.dice + dice))
        self.rolls_left -= 1
        self.roll_due = None

    def legal_moves(self, seat: int) -> Iterator[Any]:
        if self.roll_due:
            return
        yield from ({"score": box} for box in BOXES if box not in self.cards[seat])
        if self.rolls_left:
            yield from ({"keep": kept} for count in range(5) for kept in sorted(set(combinations(self.dice, count))))

    def moved(self, seat: int, move: Any) -> None:
        if "keep" in move:
            self.dice = tuple(move["keep"])
            self.roll_due = (6,) * (5 - len(self.dice))
            return
        self.cards[seat][move["score"]] = points(move["score"], self.dice)
        self._begin_turn(1 - seat)
        if len(self.cards[1]) == len(BOXES):
            first, second = (sum(card.values()) for card in self.cards)
            self.outcome = Outcome(None if first == second else int(second > first), (first, second))

    def _begin_turn(self, seat: int) -> None:
        self.actors = (seat,)
        self.dice = ()
        self.rolls_left = 3
        self.roll_due = (6,) * 5
