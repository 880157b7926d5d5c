"""A plug-in's referee at a table in memory: present, missing, of another mind, and broken."""

import sys

import pytest

from fairdice_protocol.log.errors import RuleError
from fairdice_protocol.log.kind import HousePolicy
from fairdice_protocol.referee import Outcome, PluginRules, register
from fairdice_protocol.table.commands import Leave, Move, Pass, Roll, Stop
from fairdice_protocol.table.kind import TABLE
from fairdice_protocol.table.record import find_gap
from fairdice_protocol.table.referees import installed
from fairdice_protocol.table.settings import Settings
from fairdice_protocol.table.state import Table
from tests.support.referees import Crashing, Pig
from tests.support.tables import Bench


@pytest.fixture(autouse=True)
def no_referees(monkeypatch):
    monkeypatch.setattr(installed, "_loaded", {})


def at_table(referee=Pig, scheme="sealed", **rules):
    register("pig", referee)
    return Bench(scheme=scheme, rules=PluginRules(name="pig", **rules)).give_all()


def played(bench):
    while not bench.give_all().table.closed:
        if bench.table.plugin.run >= 6:
            bench.send(bench.table.waiting[0], Move, "hold")
        else:
            bench.roll()
    return bench


@pytest.mark.parametrize("scheme", ["sealed", "blind"])
def test_a_plugin_keeps_the_rules_and_the_score(scheme):
    bench = at_table(scheme=scheme, games=3)
    seat = bench.table.waiting[0]
    assert (bench.table.game.rolls[0].seat, bench.table.game.rolls[0].dice) == (None, (seat + 1,))
    for command, code in [
        ((Move, "hold"), "illegal_action"),
        ((Move, {"any": ["junk"]}), "illegal_action"),
        ((Roll, "turn", None, (20,)), "illegal_action"),
        ((Pass,), "not_allowed"),
        ((Stop,), "not_allowed"),
    ]:
        with pytest.raises(RuleError) as refused:
            bench.send(seat, *command)
        assert refused.value.code == code
    table = played(bench).audited()
    winners = [game.ended.winner for game in table.games]
    assert find_gap(table) is None and len(winners) == 3 and table.closed.winner == sorted(winners)[1]
    assert all(game.ended.points >= 15 for game in table.games) and table.description == f"{scheme} pig"


def test_a_forfeit_pays_the_stake_even_to_a_checker_without_the_referee():
    bench = at_table(options=40)
    bench.send(0, Leave)
    installed._loaded.clear()
    assert bench.audited().score == (0, 40)


def test_leaving_before_the_dice_are_mixed_costs_the_stake_too():
    """By then the house knows the dice, and could tell the seat that has yet to contribute."""
    register("pig", Pig)
    bench = Bench(rules=PluginRules(name="pig", options=40))
    for seat in (0, 1, 0):
        bench.give(seat)
    bench.send(1, Leave)
    assert bench.table.game.scheme.given == (0,) and bench.audited().score == (40, 0)


@pytest.mark.parametrize(
    ("local", "why"),
    [(None, "no installed package"), (type("Later", (Pig,), {"version": 2}), "is version 2"), (Crashing, "KeyError")],
)
def test_rules_that_cannot_be_checked_leave_the_verdict_incomplete(local, why):
    bench = played(at_table())
    installed._loaded.clear()
    if local:
        register("pig", local)
    gap = find_gap(table := bench.audited())
    assert gap.code == "rules_unchecked" and "'pig', version 1" in gap.message and table.score == bench.table.score
    assert why in gap.message


def test_a_ruling_that_the_referee_does_not_give_is_caught():
    class Partial(Pig):
        def moved(self, seat, move):
            self.outcome = Outcome(1, (0, 99))

    bench = played(at_table(Partial))
    register("pig", Pig)
    with pytest.raises(RuleError) as caught:
        bench.audited()
    assert caught.value.code == "wrong_ruling"


@pytest.mark.parametrize(
    "fault",
    [
        {"moved": Crashing.moved},
        {"moved": lambda self, seat, move: sys.exit()},
        {"moved": lambda self, seat, move: setattr(self, "actors", (1, 1))},
        {"moved": lambda self, seat, move: setattr(self, "outcome", Outcome(2))},
        {"moved": lambda self, seat, move: setattr(self, "roll_due", (1,))},
        {"legal_moves": lambda self, seat: 1 / 0},
        {"check_roll": lambda *_: 1 / 0},
        {"moved": lambda self, seat, move: setattr(self, "outcome", 0)},
    ],
)
def test_a_referee_that_fails_ends_its_table_with_no_score_and_the_seed(fault):
    bench = played(at_table(type("Faulty", (Pig,), fault), games=2))
    table = bench.audited()
    assert (table.closed.reason, table.closed.winner, table.score, len(table.games)) == ("failed", None, (0, 0), 1)
    assert table.game.ended.seed and find_gap(table) is None
    register("pig", Pig)
    assert "the house says that its referee failed" in find_gap(bench.audited()).message


@pytest.mark.parametrize("command", [(Stop,), (Move, "illegal"), (Roll, "turn", None, (20,)), (Roll,), (Leave,)])
def test_a_house_that_has_lost_the_referee_ends_the_table_and_logs_nothing_unchecked(command):
    bench = at_table()
    installed._loaded.clear()
    bench.dealer = type(bench.dealer)(
        Table.replay(bench.table.log.events, audit=False),
        bench.dealer._key,
        bench.random.randbytes,
        bench.dealer.secrets,
    )
    bench.table = bench.dealer.state
    bench.send(bench.table.waiting[0], *command)
    assert "'pig'" in str(bench.table.failure)
    register("pig", Pig)
    assert bench.audited().closed.reason == ("left" if command == (Leave,) else "aborted")


@pytest.mark.parametrize("dice", [[6], "1d6"])
def test_the_roll_that_is_due_may_be_a_list_or_text(dice):
    class Loose(Pig):
        def rolled(self, faces):
            super().rolled(faces)
            self.roll_due = dice

    assert played(at_table(Loose)).audited().closed.reason == "played"


@pytest.mark.parametrize(
    ("rules", "named", "why"),
    [
        ({}, (), "has no referee 'pig'"),
        ({"version": 2}, ("pig",), "version 1"),
        ({"options": "x"}, ("pig",), "a number"),
    ],
)
def test_a_house_opens_only_what_its_operator_named_and_the_referee_takes(rules, named, why):
    register("pig", Pig)
    with pytest.raises(RuleError, match=why):
        TABLE.check_settings(Settings(rules=PluginRules(name="pig", **rules)), HousePolicy(1024, None, named))


def test_entry_points_are_imported_by_name_and_never_by_a_house_that_replays(tmp_path, monkeypatch):
    log = at_table().table.log.events
    installed._loaded.clear()
    (info := tmp_path / "pig-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: pig\nVersion: 1\n")
    points = "pig = tests.support.referees:Pig\nbroken = no_such_module:Pig\nodd = json:loads\nscript = exits:Pig\n"
    (tmp_path / "exits.py").write_text("raise SystemExit(0)")  # Which `verify` would pass on as "verified".
    (info / "entry_points.txt").write_text(f"[fairdice.referees]\n{points}")
    monkeypatch.syspath_prepend(tmp_path)
    assert Table.replay(log, audit=False).plugin is None and isinstance(Table.replay(log).plugin, Pig)
    for name, why in [("broken", "cannot be imported"), ("odd", "not a subclass"), ("none", "no installed package")]:
        with pytest.raises(installed.NoSuchReferee, match=why):
            installed.load(name)
    with pytest.raises(installed.NoSuchReferee, match="cannot be imported"):
        installed.load("script")
