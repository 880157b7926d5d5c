"""Other dice, held turns, moves, results and private dice, at a table in memory."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from fairdice_protocol.dice import proof as proofs
from fairdice_protocol.dice.proof import InvalidProof, check_proof
from fairdice_protocol.dice.rolls import Roller
from fairdice_protocol.dice.sides import TWO_D6, sides_of, written
from fairdice_protocol.dice.statistics import measure_die
from fairdice_protocol.log.errors import RuleError
from fairdice_protocol.table import events, state
from fairdice_protocol.table import game as games
from fairdice_protocol.table.commands import Move, Pass, Roll, Show, State, Stop, resulted_in
from fairdice_protocol.table.events import Result
from fairdice_protocol.table.looking import Look
from fairdice_protocol.table.settings import DiceRules, Settings, Timing
from tests.support.tables import Bench

SCHEMES = ["sealed", "blind"]
WON = Result(1, (30, -2))


def table(scheme="sealed", timing=None, **rules):
    usual = {"turns": "held", "dice": "3d6+1d20", "moves": True, "results": True}
    return Bench(scheme=scheme, timing=timing, rules=DiceRules(**usual | rules)).give_all()


def roll(bench, seat, sides=None, private=False):
    carries_link = bench.table.settings.scheme == "blind" and len(bench.table.waiting) == 1
    bench.send(seat, Roll, "turn", bench.owed(seat).link if carries_link else None, sides and sides_of(sides), private)
    return bench.give_all().table.game.rolls[-1]


def refusal(bench, seat, command, *fields):
    before = list(bench.table.log.events), bench.table.waiting
    with pytest.raises(RuleError) as refused:
        bench.send(seat, command, *fields)
    assert (bench.table.log.events, bench.table.waiting) == before
    return refused.value.code


def test_dice_are_read_as_people_write_them():
    assert sides_of(" 3d6 + D20") == (6, 6, 6, 20) and written((6, 6, 6, 20)) == "3d6+1d20"
    assert sides_of("2d6") is sides_of([6, 6]) is TWO_D6 and len(sides_of("99d2+1d256")) == 100


@pytest.mark.parametrize(
    "dice", ["", "0d6", "101d6", "60d6+41d6", "1d1", "1d257", "d", "2d6+3", "٢d6", [], [6.0], [True]]
)
def test_dice_outside_the_limits_are_refused(dice):
    with pytest.raises(ValueError, match=r"dice|sides"):
        DiceRules(dice=dice)


@pytest.mark.parametrize("sides", [2, 3, 6, 20, 100, 129, 255, 256])
def test_every_face_has_the_same_number_of_bytes(sides):
    class Counting(Roller):
        def block(self, index, block):
            return bytes(range(255, -1, -1))

    faces = Counting(b"key", b"").roll(0, (sides,) * (256 - 256 % sides))
    assert {faces.count(face) for face in range(1, sides + 1)} == {256 // sides}


def test_a_table_with_no_new_setting_is_spelled_as_released():
    bench = Bench(rules=DiceRules(moves=False, results=False, private=False)).give_all()
    roll(bench, 0, [6, 6])
    assert b'"rules":{"referee":"dice","turns":"alternate","games":1}' in bench.table.log.events[0]
    assert list(json.loads(bench.table.log.events[-1])) == ["type", "n", "at", "seat", "step", "index", "kind", "dice"]
    for command, *fields in [
        (Roll, "turn", None, (6,)),
        (Roll, "turn", None, None, True),
        (Pass,),
        (Move, 1),
        (State, WON),
    ]:
        assert refusal(bench, 1, command, *fields) == "not_allowed"


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_held_turn_with_moves_ends_in_a_stated_result(scheme):
    bench = table(scheme)
    assert roll(bench, 0).sides == (6, 6, 6, 20)
    bench.send(0, Move, {"b": 5.0, "a": True})
    assert bench.table.log.events[-1].endswith(b'"move":{"a":true,"b":5}}')
    assert roll(bench, 0, "1d20+1d6").sides == (20, 6)
    assert refusal(bench, 0, Roll, "turn", None, (20, 20)) == refusal(bench, 0, Stop) == "not_allowed"
    assert {refusal(bench, 1, *command) for command in [(Roll,), (Pass,), (Move, 1), (State, WON)]} == {"out_of_turn"}
    assert (refusal(bench, 0, Move, "x" * 4095), refusal(bench, 0, Move, 0.5)) == ("too_large", "malformed")
    bench.send(0, Pass)
    bench.send(1, State, WON)
    assert {refusal(bench, 0, *command) for command in [(Roll,), (Pass,), (Move, 1)]} == {"out_of_turn"}
    bench.send(0, State, WON)
    ended, audited = bench.table.game.ended, bench.audited()
    assert (ended.reason, ended.winner, ended.score, audited.closed.winner) == ("stated", 1, (30, -2), 1)
    proof = audited.game.proof()
    assert proof["format"] == f"fairdice-{scheme}/2" and check_proof(proof).sides == [(6, 6, 6, 20), (20, 6)]


def test_a_dispute_scores_nothing_and_games_won_decide_the_table():
    bench = table(games=4)
    for first, second in [(WON, replace(WON, winner=0)), (WON, WON), (Result(None, (1, 1)),) * 2, (WON, WON)]:
        bench.give_all().send(0, State, first)
        bench.send(1, State, second)
    disputed = bench.audited().games[0]
    assert (disputed.ended.reason, disputed.ended.winner, len(disputed.statements)) == ("disputed", None, 2)
    assert disputed.ended.seed and (bench.table.score, bench.table.closed.winner) == ((61, -3), 1)


def test_only_the_host_states_the_result_at_its_table():
    bench = table(turns="host", dice="any")
    bench.send(None, Roll, "turn", None, (256,) * 100)
    bench.send(1, Move, "mine")
    assert refusal(bench, 0, State, WON) == refusal(table(), None, State, WON) == "out_of_turn"
    assert refusal(table(turns="host", results=False), None, State, WON) == "not_allowed"
    bench.send(None, State, WON)
    assert bench.audited().closed.winner == 1


def test_only_a_pass_or_a_statement_renews_the_delay():
    bench = table(timing=Timing(delay_ms=1000))
    deadline = bench.table.deadline
    bench.now += 900
    roll(bench, 0)
    bench.send(0, Move, 1)
    assert bench.table.deadline == deadline
    bench.send(0, State, WON)
    assert (bench.table.waiting, bench.table.deadline) == ((1,), deadline + 900)


def test_many_asks_in_one_turn_do_not_use_up_the_other_seats_delay():
    bench = table("blind", timing=Timing(delay_ms=1000))
    for _ in range(3):
        bench.ask(0)
        assert bench.table.deadline == bench.now + 1000
        bench.now += 600
        bench.give(1)


def test_nothing_comes_between_a_blind_ask_and_its_roll():
    bench = table("blind", turns="either")
    assert refusal(bench, 0, Roll, "turn", None, None, True) == "not_allowed"
    bench.send(0, Roll, "turn", None, (20,))
    assert {refusal(bench, seat, *command) for seat in (0, 1) for command in [(Move, 1), (State, WON)]} == {
        "out_of_turn"
    }
    assert bench.give_all().table.game.rolls[0].sides == (20,)


@pytest.mark.parametrize("settings", [{"scheme": "blind"}, {"turns": "host"}])
def test_private_dice_need_a_sealed_table_and_a_seat(settings):
    with pytest.raises(ValueError, match="private"):
        Settings(
            rules=DiceRules(private=True, turns=settings.get("turns", "held")), scheme=settings.get("scheme", "sealed")
        )


def test_private_faces_are_told_to_their_roller_alone_until_shown_or_revealed():
    bench = table(private=True, dice="2d6")
    assert roll(bench, 0, private=True).dice == roll(bench, 0, private=True).dice == ()
    told = [bench.dealer.answer(0, Look(1, index)).dice for index in (0, 1)]
    for seat, look in [(1, Look(1, 0)), (0, Look(1, 2)), (0, Look(0, 0)), (0, Look(2, 0))]:
        with pytest.raises(RuleError, match="no such private roll"):
            bench.dealer.answer(seat, look)
    bench.dealer.work_ahead()
    assert [one.dice for one in bench.table.game.rolls] == [(), ()]
    bench.send(0, Show, 1)
    assert bench.events()[-1].dice == told[1] and bench.dealer.answer(0, Look(1, 1)) is None
    assert refusal(bench, 0, Show, 1) == refusal(bench, 0, Show, 2) == "out_of_turn"
    bench.send(0, Pass)
    assert refusal(bench, 1, Show, 0) == refusal(bench, 0, Show, 0) == "out_of_turn"
    bench.dealer.halt("operator", bench.now)
    stored = json.loads(bench.dealer.products(0).proofs[bench.table.game.id])
    assert stored == bench.audited().game.proof() and stored["version"] == 1 and check_proof(stored).dice == told


def test_a_proof_begun_as_version_1_is_listed_again_when_other_dice_come():
    bench = table(dice="any")
    first = roll(bench, 0)
    bench.dealer.work_ahead()
    second = roll(bench, 0, "1d256+1d6")
    bench.dealer.halt("operator", bench.now)
    proofs, counts = bench.dealer.products(0)
    assert check_proof(json.loads(proofs[bench.table.game.id])).dice == [first.dice, second.dice]
    assert (counts["rolls"], counts[f"d256 {second.dice[0]}"]) == (1, 1)
    assert sum(counts[f"face {face}"] for face in range(1, 7)) == 3


def test_a_game_ends_before_its_proof_would_have_too_many_dice(monkeypatch):
    monkeypatch.setattr(games, "MAX_DICE", 400)
    bench = table(dice="any")
    for dice in ["100d6", "100d6", "98d6", "2d6", "100d6"]:
        roll(bench, 0, dice)
    assert bench.audited().game.ended.reason == "limit"
    monkeypatch.setattr(proofs, "MAX_DICE", 400)
    check_proof(bench.table.game.proof())
    monkeypatch.setattr(proofs, "MAX_DICE", 399)
    with pytest.raises(InvalidProof, match="roll_limit_exceeded"):
        check_proof(bench.table.game.proof())


def test_a_seat_can_use_up_only_its_own_room_for_moves(monkeypatch):
    monkeypatch.setattr(state, "ALLOWANCE_BYTES", 5000)
    bench = table(turns="either")
    bench.send(0, Move, "x" * 4094)
    assert refusal(bench, 0, Move, "x" * 1000) == "not_allowed"
    bench.send(1, Move, "x" * 4094)


def test_a_move_of_true_is_not_a_move_of_one():
    assert resulted_in(0, Move(1, 5, [1.0]), events.Moved(6, 0, 0, 5, [1]))
    assert not any(resulted_in(0, Move(1, 5, move), events.Moved(6, 0, 0, 5, [1])) for move in ([True], [0.5]))


SCALARS = st.none() | st.booleans() | st.integers(-(2**53) + 1, 2**53 - 1) | st.text(max_size=8)


@given(
    st.lists(
        st.recursive(SCALARS, lambda some: st.lists(some) | st.dictionaries(st.text(), some), max_leaves=6), max_size=4
    )
)
def test_the_house_spells_any_move_as_a_checker_requires(moves):
    bench = table()
    for move in [*moves, "".join(map(chr, range(160))) + "\u2028", {"\ue000": 0, "\U00010000": 0}]:
        bench.send(0, Move, move)
    assert [event.move for event in bench.audited().game.moves[: len(moves)]] == moves


def test_one_test_of_a_die_allows_for_all_its_faces():
    assert measure_die([100] * 20, 1).measure.p_value == 1
    assert measure_die([0, 0, 0, 5], 2).measure.p_value == pytest.approx(2 * 4 * 2 / 4**5)
    assert measure_die([100] * 19 + [40], 1).face == 20


@pytest.mark.parametrize(
    ("games", "winner"),
    [(["won", "disputed", "disputed"], None), (["limit", "won"], None), (["won", "disputed", "won"], 1)],
)
def test_a_seat_cannot_win_the_table_by_spoiling_the_games_that_it_loses(games, winner):
    bench = Bench(max_rolls=1, rules=DiceRules(results=True, games=len(games)))
    for game in games:
        bench.give_all()
        if game == "limit":
            bench.roll()
        else:
            bench.send(0, State, WON if game == "won" else Result(0, (1, 0)))
            bench.send(1, State, WON)
    assert bench.audited().closed.winner == winner
