import json
from contextlib import suppress
from hashlib import sha256
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairdice_protocol.backgammon.board import BAR, Board
from fairdice_protocol.backgammon.notation import format_play, parse_play
from fairdice_protocol.backgammon.plays import apply_play, dice_to_play, legal_plays
from fairdice_protocol.backgammon.rules import IllegalAction, preset
from tests.support.needs import shared_data

STANDARD = preset("backgammon", 5)
NO_HIT_AND_RUN = preset("tavla", 5, home_hit_and_run=False)
FORCED_BEAROFF = preset("tavla", 5, forced_bearoff=True)
BOTH = preset("tavla", 5, home_hit_and_run=False, forced_bearoff=True)
START = Board.start("backgammon")

rolls = st.tuples(st.integers(1, 6), st.integers(1, 6))


def position(mine, opposing=None):
    """Both sides in the mover's numbering."""
    return Board.of(mine, {BAR - point: count for point, count in (opposing or {24: 2}).items()})


def listed(board, dice, rules=STANDARD):
    return {format_play(board, play) for play in legal_plays(board, dice, rules).values()}


@st.composite
def boards(draw):
    reach = draw(st.sampled_from([6, 8, 12, BAR]))
    mine = draw(st.dictionaries(st.integers(1, reach), st.integers(1, 3), min_size=1, max_size=4))
    free = [point for point in range(1, min(reach + 2, BAR)) if point not in mine]
    return position(mine, draw(st.dictionaries(st.sampled_from(free), st.integers(1, 2), min_size=1, max_size=6)))


def test_shared_positions_agree_with_gnubg():
    rows = [json.loads(line) for line in shared_data("backgammon/legal-moves.jsonl").read_text().splitlines()]
    assert len(rows) == 1500
    for row in rows:
        mine = {point: count for point, count in enumerate(row["board"], 1) if count > 0}
        theirs = {BAR - point: -count for point, count in enumerate(row["board"], 1) if count < 0}
        board, dice = Board.of(mine | {BAR: row["bar"][0]}, theirs | {BAR: row["bar"][1]}), tuple(row["dice"])
        plays = legal_plays(board, dice, STANDARD)
        texts = []
        for after, play in plays.items():
            cells = [after[point] - after.opposing(point) for point in range(1, BAR)] + [after[BAR], after.theirs[BAR]]
            texts.append(",".join(map(str, cells)))
            assert (
                apply_play(board, dice, parse_play(format_play(board, play), board, dice, STANDARD), STANDARD) == after
            )
        digest = sha256("\n".join(sorted(texts)).encode()).hexdigest()[:16]
        assert (len(plays), digest) == (row["plays"], row["digest"]), row


@pytest.mark.parametrize(
    ("board", "dice", "play", "reason"),
    [
        (START, (5, 1), ((24, 19), (6, 5)), "point 19 is blocked"),
        (START, (3, 1), ((9, 6), (6, 5)), "no checker on point 9"),
        (START, (3, 1), ((25, 22), (6, 5)), "no checker on the bar"),
        (START, (3, 1), ((8, 5),), "both dice"),
        (START, (3, 1), (), "both dice"),
        (START, (3, 1), ((8, 5), (8, 5)), "no unplayed die moves a checker 3"),
        (START, (3, 1), ((8, 5), (6, 5), (6, 5)), "at most 2 moves"),
        (START, (3, 3), ((8, 5), (8, 5)), "play the 3 4 times"),
        (START, (3, 1), ((6, 9), (6, 5)), "towards the 1-point"),
        (START, (3, 1), ((-1, -4), (6, 5)), "a move goes from"),
        (START, (6, 1), ((6, 0), (6, 5)), "all your checkers are in your home board"),
        (position({BAR: 1, 8: 2}), (3, 2), ((8, 5), (25, 23)), "enter from the bar"),
        (position({5: 1, 2: 2}), (6, 4), ((2, 0), (5, 1)), "on a higher point"),
        (position({20: 1}, {9: 2}), (5, 6), ((20, 15),), "higher die, the 6"),
        (position({20: 1}, {9: 2}), (5, 6), (), "must play it"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_give_their_reason(board, dice, play, reason):
    with pytest.raises(IllegalAction, match=reason):
        apply_play(board, dice, play, STANDARD)


@pytest.mark.parametrize("dice", [(6, 2), (2, 6)])
def test_bearing_off_with_either_die_first(dice):
    board = position({5: 1, 4: 1})
    assert listed(board, dice) == {"5/off 4/2", "5/3 4/off"}
    assert apply_play(board, dice, ((5, 3), (4, 0)), STANDARD) == position({3: 1})
    assert apply_play(board, dice, ((5, 0), (4, 2)), STANDARD) == position({2: 1})


def test_a_double_cannot_jump_a_blocked_point():
    board = position({20: 1}, {12: 2})
    assert listed(board, (4, 4)) == {"20/16"}
    with pytest.raises(IllegalAction, match="point 12 is blocked"):
        parse_play("20/8", board, (4, 4), STANDARD)


def test_the_last_checker_may_leave_with_one_die():
    assert apply_play(position({3: 1}), (6, 1), ((3, 0),), STANDARD).borne_off == 15


def test_hit_and_run_at_home():
    board = position({13: 1, 7: 1, 6: 2}, {5: 1, 11: 1})
    assert listed(board, (2, 1)) - listed(board, (2, 1), NO_HIT_AND_RUN) == {"7/5*/4", "6/5*/3"}
    with pytest.raises(IllegalAction, match="may not move on"):
        apply_play(board, (2, 1), ((6, 5), (5, 3)), NO_HIT_AND_RUN)


def test_hit_and_run_is_allowed_when_nothing_else_is():
    assert listed(position({6: 1}, {5: 1, 4: 2}), (2, 1), NO_HIT_AND_RUN) == {"6/5*/3"}


def test_forced_bearoff():
    assert listed(position({6: 2, 2: 2}), (6, 2), FORCED_BEAROFF) == {"6/off 2/off"}
    assert listed(position({8: 1, 6: 1}), (6, 2), FORCED_BEAROFF) == {"8/off"}
    with pytest.raises(IllegalAction, match="must bear off"):
        apply_play(position({6: 2, 2: 2}), (6, 2), ((6, 0), (6, 4)), FORCED_BEAROFF)


def sequences(board, dice):
    """Every sequence of moves of the right sizes that does not land on an opposing point, in any order."""
    yield ()
    if dice:
        for source in range(1, BAR + 1):
            target = max(source - dice[0], 0)
            if board[source] and not (target and board.opposing(target) > 1):
                for later in sequences(board.moved(source, target), dice[1:]):
                    yield ((source, target), *later)


@settings(max_examples=400)
@given(boards(), rolls, st.sampled_from([STANDARD, NO_HIT_AND_RUN, FORCED_BEAROFF, BOTH]))
def test_checking_accepts_exactly_what_listing_finds(board, dice, rules):
    accepted = set()
    for order in set(permutations(dice_to_play(dice))):
        for play in sequences(board, order):
            with suppress(IllegalAction):
                accepted.add(apply_play(board, dice, play, rules))
    plays = legal_plays(board, dice, rules)
    assert accepted == (set(plays) or {board})
    for after, play in plays.items():
        assert apply_play(board, dice, parse_play(format_play(board, play), board, dice, rules), rules) == after


@given(boards(), rolls, st.lists(st.tuples(*[st.integers(-60, 60) | st.integers()] * 2), max_size=6))
def test_any_numbers_are_refused_or_legal(board, dice, play):
    with suppress(IllegalAction):
        assert apply_play(board, dice, tuple(play), BOTH) in (legal_plays(board, dice, BOTH) or {board})
