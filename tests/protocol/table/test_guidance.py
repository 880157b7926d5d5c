"""What the house tells a client that has no rules of its own."""

import pytest

from fairdice_protocol.backgammon.rules import preset
from fairdice_protocol.log.errors import RuleError
from fairdice_protocol.table.actions import Play
from fairdice_protocol.table.guidance import Guide
from tests.support.tables import Bench


@pytest.fixture
def bench():
    """After the opening roll."""
    return Bench(rules=preset("backgammon", 1)).give_all()


def test_following_the_guidance_to_its_end_makes_a_play_that_is_accepted(bench):
    (seat,), moves = bench.table.waiting, ()
    while runs := bench.dealer.answer(seat, Guide(bench.table.step, moves)).runs:
        moves += tuple(runs[0])
    assert len(moves) == 2
    assert list(bench.act(Play(moves)).table.waiting) == [1 - seat]


def test_there_is_guidance_only_for_the_play_that_a_seat_owes_now(bench):
    def refusal(bench, seat, *guide):
        with pytest.raises(RuleError) as caught:
            bench.dealer.answer(seat, Guide(*guide))
        return caught.value.code

    (seat,), step, dice_only = bench.table.waiting, bench.table.step, Bench().give_all()
    assert bench.dealer.answer(seat, Guide(step - 1)) is None  # The seat has events on the way that settle it.
    assert refusal(bench, seat, step + 1) == "stale"
    assert refusal(bench, 1 - seat, step) == "out_of_turn"
    assert refusal(bench, seat, step, ((6, 13),)) == "illegal_action"
    assert refusal(dice_only, 0, dice_only.table.step) == "not_allowed"
