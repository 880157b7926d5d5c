import pytest

from fairdice_protocol.backgammon.rules import VARIANTS, preset
from fairdice_protocol.dice.proof import check_proof
from fairdice_protocol.log.errors import RuleError
from fairdice_protocol.table import actions, commands, events
from fairdice_protocol.table.record import find_gap
from fairdice_protocol.table.settings import DiceRules, Settings, Timing
from fairdice_protocol.table.state import CLOSED
from tests.support.tables import KEY, Bench

both_schemes = pytest.mark.parametrize("scheme", ["sealed", "blind"])


def refused(bench, seat, command, *fields):
    before = list(bench.table.log.events), bench.table.waiting, bench.table.deadline, dict(bench.dealer.secrets)
    with pytest.raises(RuleError) as error:
        bench.send(seat, command, *fields)
    assert (bench.table.log.events, bench.table.waiting, bench.table.deadline, bench.dealer.secrets) == before
    return error.value.code


@both_schemes
def test_a_table_of_several_games_seals_each_with_its_place(scheme):
    bench = Bench(scheme=scheme, rules=DiceRules(games=3), app={"stake": 5})
    for _ in range(3):
        bench.give_all().roll(kind="opening").roll(kind="discard")
        bench.now += 10
        bench.send(0, commands.Stop)
    table = bench.audited()
    assert table.phase is CLOSED and find_gap(table) is None
    assert len({game.seal for game in table.games}) == 3
    assert [(event.seat, event.at) for event in bench.events() if isinstance(event, events.Stopped)][-1] == (
        0,
        bench.now,
    )
    for number, game in enumerate(table.games, 1):
        proof = game.proof()
        assert check_proof(proof).scheme == scheme
        assert [roll["kind"] for roll in proof["rolls"]] == ["opening", "discard"]
        bound = {"app": {"stake": 5}, "game": number, "tableId": table.id, "houseKey": KEY.public, "scheme": scheme}
        assert bound.items() <= proof["settings"].items()
    assert len(table.receipts) == 2 * 3


def test_seats_alternate_unless_either_may_roll():
    bench = Bench().give_all()
    assert refused(bench, 1, commands.Roll) == "out_of_turn"
    assert refused(bench.roll(0), 0, commands.Roll) == "out_of_turn"
    either = Bench(rules=DiceRules(turns="either")).give_all().roll(1).roll(1).roll(0)
    assert [roll.seat for roll in either.audited().game.rolls] == [1, 1, 0]


def test_an_echoed_pledge_or_contribution_is_refused():
    bench = Bench()
    pledge = bench.owed(0)
    bench.give(0)
    assert refused(bench, 1, commands.Pledge, pledge.pledge) == "copied_pledge"
    assert refused(bench, 1, commands.Contribute, "00" * 32) == "out_of_turn"
    bench.give(1)
    assert refused(bench, 1, commands.Contribute, bench.owed(0).contribution) == "broken_pledge"


@both_schemes
def test_commands_of_another_scheme_referee_or_phase_are_refused(scheme):
    bench, junk = Bench(scheme=scheme), "ab" * 32
    early = [(commands.Roll,), (commands.Stop,), (commands.Link, junk), (commands.Contribute, junk)]
    for command in [*early, (commands.Tip if scheme == "sealed" else commands.Pledge, junk)]:
        assert refused(bench, 0, *command) == "out_of_turn"
    bench.give_all()
    for command in (commands.Pledge, commands.Contribute, commands.Tip, commands.Link):
        assert refused(bench, 0, command, junk) == "out_of_turn"
    assert refused(bench, 0, commands.Roll, "turn", junk) == {"sealed": "out_of_turn", "blind": "broken_link"}[scheme]
    assert refused(bench, 0, commands.Act, actions.Double()) == "not_allowed"


@both_schemes
def test_the_roll_limit_ends_a_game_with_no_score(scheme):
    table = Bench(scheme=scheme, max_rolls=2).give_all().roll().roll().audited()
    assert (table.game.ended.reason, table.game.ended.winner, table.phase) == ("limit", None, CLOSED)


def test_the_last_to_contribute_forfeits_by_leaving_and_there_is_no_other_roll():
    bench = Bench(rules=DiceRules(games=5))
    for seat in (0, 1, 0):
        bench.give(seat)
    bench.send(1, commands.Leave)
    table = bench.audited()
    assert (table.closed.reason, table.closed.seat, table.closed.winner, len(table.games)) == ("left", 1, 0, 1)
    assert check_proof(table.game.proof()).dice == []
    assert find_gap(table).code == "secret_unanswered"


def test_the_last_to_give_a_link_forfeits_by_leaving_and_there_is_no_other_roll():
    bench = Bench(scheme="blind", rules=DiceRules(games=5)).give_all()
    bench.ask(0)
    bench.send(1, commands.Leave)
    assert refused(bench, 0, commands.Roll) == "out_of_turn"
    table = bench.audited()
    assert (table.closed.reason, table.closed.seat, table.closed.winner, len(table.games)) == ("left", 1, 0, 1)
    assert check_proof(table.game.proof()).dice == []
    assert find_gap(table).code == "secret_unanswered"


def test_nothing_comes_between_a_blind_ask_and_its_roll():
    bench = Bench(scheme="blind", rules=DiceRules(games=2)).give_all()
    assert refused(bench, 0, commands.Roll) == "not_allowed"
    assert refused(bench, 1, commands.Stop) == "out_of_turn"  # Seat 0's link could be on its way.
    bench.ask(0)
    for seat in (0, 1):
        assert refused(bench, seat, commands.Stop) == "out_of_turn"
    assert refused(bench, 1, commands.Link, "ab" * 32) == "broken_link"


def test_when_either_may_roll_no_link_moves_until_the_roller_is_logged():
    bench = Bench(scheme="blind", rules=DiceRules(turns="either")).give_all()
    assert refused(bench, 1, commands.Roll, "turn", bench.owed(1).link) == "not_allowed"
    assert bench.roll(1).audited().game.rolls[0].seat == 1


def test_a_refereed_game_cannot_have_a_limit_worth_playing_for():
    with pytest.raises(ValueError, match="at least 1024"):
        Settings(rules=preset("backgammon", 3), scheme="blind", max_rolls=30)


@both_schemes
@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("length", [0, 3])
def test_a_replayed_log_gives_the_same_state(scheme, variant, length):
    bench = Bench(seed=length, scheme=scheme, rules=preset(variant, length, **({} if length else {"games": 3})))
    checkers = sum(bench.match.board(0).mine)
    while bench.table.phase is not CLOSED:
        bench.now += bench.random.randrange(13_000)
        bench.take_turn()
        assert sum(bench.match.board(0).mine) == sum(bench.match.board(1).mine) == checkers
    replayed = bench.audited()
    assert vars(replayed.referee.match) == vars(bench.match)
    assert (replayed.closed, replayed.clock.reserve) == (bench.table.closed, bench.table.clock.reserve)
    assert [game.proof() for game in replayed.games] == [game.proof() for game in bench.table.games]
    for game in replayed.games:
        ties = next(n for n, roll in enumerate(game.rolls) if roll.dice[0] != roll.dice[1])
        opening = ["opening"] * (ties + 1) + ["reroll"] * (variant == "tavla")
        opening = [] if variant == "tavla" and game.number > 1 else opening
        assert [roll.kind for roll in game.rolls] == opening + ["turn"] * (len(game.rolls) - len(opening))
        check_proof(game.proof())


def test_an_illegal_play_is_refused_with_its_reason():
    bench = Bench(rules=preset("backgammon", 3)).give_all()
    seat = bench.table.waiting[0]
    with pytest.raises(RuleError, match="no checker"):
        bench.act(actions.Play(((20, 20 - bench.match.dice[0]),)))
    assert refused(bench, seat, commands.Roll) == "illegal_action"
    assert refused(bench, seat, commands.Stop) == "not_allowed"
    assert refused(bench, 1 - seat, commands.Act, actions.Resign(1)) == "out_of_turn"
    assert refused(bench.take_turn(), 1 - seat, commands.Roll, "discard") == "illegal_action"


@pytest.mark.parametrize(("length", "points"), [(0, 6), (7, 7)])
def test_leaving_costs_the_match_or_the_most_that_the_game_could(length, points):
    bench = Bench(rules=preset("backgammon", length)).take_turn().act(actions.Double()).act(actions.Take())
    bench.send(0, commands.Leave)
    table = bench.audited()
    assert (table.game.ended.winner, table.game.ended.points, table.closed.winner) == (1, points, 1)


def test_the_default_clock_is_two_minutes_a_point_and_twelve_seconds():
    timing = Settings(rules=preset("backgammon", 7)).timing
    assert (timing.reserve_ms, timing.delay_ms) == (14 * 60_000, 12_000)


def test_the_delay_covers_a_whole_turn_and_only_then_is_the_reserve_used():
    bench = Bench(rules=preset("backgammon", 1), timing=Timing(delay_ms=12_000, reserve_ms=60_000)).take_turn()
    seat = bench.table.waiting[0]
    bench.now += 8_000
    bench.roll()
    assert bench.table.deadline == bench.now + 4_000 + 60_000
    bench.now += 9_000
    bench.take_turn()
    assert (bench.table.clock.reserve[seat], bench.table.clock.reserve[1 - seat]) == (55_000, 60_000)
    assert bench.table.deadline == bench.now + 72_000


def test_a_pause_stops_the_clock_and_a_timeout_cannot_come_early():
    bench = Bench(timing=Timing(delay_ms=1000)).give_all()
    bench.dealer.pause(bench.now + 300, bench.now + 5000)
    assert bench.table.deadline == bench.now + 5700
    with pytest.raises(RuleError, match="1 ms before"):
        bench.dealer.halt("deadline", bench.now + 5699)
    bench.dealer.halt("deadline", bench.now + 5700)
    closed = bench.audited().closed
    assert (closed.reason, closed.seat, closed.winner) == ("timeout", 0, 1)


def test_the_clock_runs_against_the_seat_whose_link_is_missing():
    bench = Bench(scheme="blind").give_all()
    bench.ask(0)
    bench.dealer.halt("deadline", bench.table.deadline)
    assert "seat 1 was charged" in find_gap(bench.audited()).message


def test_a_late_ask_leaves_the_other_seat_time_for_its_link():
    bench = Bench(scheme="blind", rules=DiceRules(turns="either"), timing=Timing(delay_ms=1000)).give_all()
    bench.now += 990
    bench.ask(0)
    bench.give(0)
    assert (bench.table.waiting, bench.table.deadline) == ((1,), bench.now + 1000)


@both_schemes
@pytest.mark.parametrize("rules", [DiceRules(games=3), DiceRules(turns="either"), preset("hypergammon", 0, games=2)])
def test_any_command_at_any_moment_is_refused_cleanly_or_passes_the_audit(scheme, rules):
    junk = "ab" * 32
    moves = [actions.Play(()), actions.Play(((25, 0),) * 4), actions.Resign(1), actions.Accept(), actions.Decline()]
    tries = [
        (commands.Act, action)
        for action in (*moves, actions.Double(), actions.Take(), actions.Drop(), actions.Beaver())
    ]
    tries += [(commands.Contribute, junk), (commands.Link, junk), (commands.Roll, "turn", junk), (commands.Stop,)]
    tries += [(commands.Roll, kind) for kind in ("opening", "reroll", "turn")]
    for seed in range(15):
        bench = Bench(seed, scheme=scheme, rules=rules)
        table, chance = bench.table, bench.random
        for _ in range(300):
            if table.phase is CLOSED:
                break
            before = len(table.log.events), table.waiting, table.step, table.ask, table.deadline
            try:
                if chance.random() < 0.8:
                    bench.send(chance.randrange(2), *chance.choice(tries))
                elif table.game.scheme.owing:
                    bench.give(chance.choice(table.waiting))
                else:
                    bench.take_turn() if table.referee.knows_when_to_roll else bench.ask(chance.choice(table.waiting))
            except RuleError:
                assert (len(table.log.events), table.waiting, table.step, table.ask, table.deadline) == before
        assert (bench.audited().waiting, bench.audited().phase) == (table.waiting, table.phase)
