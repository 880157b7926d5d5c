"""The JavaScript client at tables with other dice, moves, results, private dice and a plug-in."""

import asyncio
import json
import random
import re
from contextlib import AsyncExitStack, suppress

import pytest
from playwright.async_api import expect

import fairdice_client as fairdice
from fairdice_client import DiceRules, FairdiceError, PluginRules, Settings, Timing
from fairdice_client.bots.bot import Bot
from fairdice_protocol.log.errors import RuleError
from fairdice_protocol.table.commands import Leave, Move, Pass, Roll, Show, State, Stop
from fairdice_protocol.table.events import Result
from fairdice_protocol.table.record import find_gap
from fairdice_protocol.table.referees import installed
from fairdice_server.dishonest.cheat import Cheat
from fairdice_server.dishonest.cheats import CHEATS
from fairdice_server.dishonest.house import DishonestHouse
from tests.support.browsing import assert_accessible
from tests.support.needs import ROOT
from tests.support.network import Embedded, eventually
from tests.support.promises import ANY_DICE_PROMISES
from tests.support.referees import Pig
from tests.support.tables import Bench
from tests.web.node import in_node

# Plays as the Python bot does. Each table is [address, settings], and the answers are by table.
HELD_TURNS = """Promise.all(given.map(async ([url, settings]) => {
    const seat = await m.match(url, settings, { patience: 30000 });
    try {
        await seat.open();
        for (;;) {
            const first = await seat.roll("turn", { private: settings.rules.private });
            await seat.move({ keep: first.index, note: "ışık\\n", ok: true });
            await seat.roll("turn", { sides: "1d20+1d6" });
            await seat.show(first.index);
            await seat.passTurn();
            const { rolls } = seat.table.game;
            while (await seat.expect(rolls.length).catch((error) => { if (error instanceof m.Finding) throw error; }));
            if (rolls.length >= 4) break;
        }
        await seat.stateResult(null);
        const { verdict, proofs } = await seat.result();
        return { verdict, proofs };
    } catch (error) {
        const witnesses = [{ name: "w", text: seat.entries.map((entry) => JSON.stringify(entry) + "\\n").join("") }];
        const report = await m.verify(JSON.stringify(seat.checker.record()), { witnesses });
        return { code: error.code ?? String(error), verified: report.finding?.code };
    } finally {
        seat.close();
    }
}))"""


def spelled(settings):
    return json.loads(settings.canonical())


async def second_seat(house, settings, play):
    """The JavaScript seat is first in the lobby, so it gets seat 0, at which the cheats aim."""
    await eventually(lambda: house.server.queue.waiters)
    with suppress(FairdiceError):
        async with fairdice.match(house.url, settings) as seat:
            return await play(seat)


async def test_it_catches_each_cheat_and_accuses_no_honest_house():
    rows = [(CHEATS[name], CHEATS[name].rules, scheme, code) for name, scheme, code, _ in ANY_DICE_PROMISES]
    rows += [(Cheat, CHEATS["false-faces"].rules, "sealed", None), (Cheat, CHEATS["other-sides"].rules, "blind", None)]
    async with AsyncExitStack() as stack:
        houses = [await stack.enter_async_context(DishonestHouse(row[0])) for row in rows]
        tables = [(house, Settings(rules=row[1], scheme=row[2])) for house, row in zip(houses, rows, strict=True)]
        bots = [asyncio.create_task(second_seat(*table, Bot(rolls=4).play)) for table in tables]
        given = [[house.url, spelled(settings)] for house, settings in tables]
        *caught, sealed, blind = await asyncio.to_thread(in_node, "fairdice.js", HELD_TURNS, given)
        assert caught == [{"code": row[3], "verified": row[3]} for row in rows[:-2]]
        for answer, bot in zip((sealed, blind), bots[-2:], strict=True):
            assert answer == {"verdict": "verified", "proofs": (await bot).proofs}
        for bot in bots:
            bot.cancel()
        await asyncio.wait(bots)


async def test_it_plays_at_a_plugins_table_and_says_that_the_rules_are_unchecked(tmp_path, monkeypatch):
    monkeypatch.setattr(installed, "_loaded", {"pig": Pig})
    body = """(async () => {
        const seat = await m.match(given, { rules: { referee: "plugin", name: "pig" } });
        await seat.open();
        while (await seat.myTurn()) if ((await seat.roll()).dice[0] > 1) await seat.move("hold");
        const { verdict, gap } = await seat.result();
        return [verdict, gap.code, seat.table.score];
    })()"""

    async def play(seat):
        while await seat.my_turn():
            await (seat.move("hold") if seat.table.plugin.run else seat.roll())
        return list((await seat.result()).table.score)

    async with Embedded(tmp_path / "house", referees=("pig",)) as house:
        theirs = asyncio.to_thread(in_node, "fairdice.js", body, house.url)
        async with asyncio.TaskGroup() as group:
            answer = group.create_task(theirs)
            async with fairdice.match(house.url, Settings(rules=PluginRules(name="pig"))) as seat:
                score = await play(seat)
    assert answer.result() == ["incomplete", "rules_unchecked", score]


@pytest.mark.slow
async def test_the_pages_list_other_dice_and_leave_other_games_to_their_programs(device, site):
    page = await device(f"{site.url}/verify", viewport={"width": 375, "height": 800})
    await page.locator("input[type=file]").set_input_files(ROOT / "vectors/any-dice-records/private.json")
    await expect(page.locator("[data-verdict=verified] .rolls li")).to_have_text([re.compile(r"5d6( \d){5}")] * 2)
    await assert_accessible(page)
    async with fairdice.create(site.url, Settings(rules=DiceRules(dice="1d20"))) as seat:
        for link in (seat.invitation, f"{site.url}/#watch={seat.table.id}"):
            await (await device(link)).wait_for_selector("[data-problem=own_program]")
        assert len(seat.table.players) == 1


def random_table(seed):
    """Any seat tries any command at any time, and the table ends at its very deadline if it gets that far."""
    chance = random.Random(seed)
    scheme, turns = chance.choice(["sealed", "blind"]), chance.choice(["alternate", "either", "held", "held", "host"])
    private = scheme == "sealed" and turns != "host"
    results = chance.random() < 0.8
    rules = DiceRules(turns=turns, games=3, dice="2d6+1d20", moves=True, results=results, private=private)
    rules = PluginRules(name="pig", games=2, options=4) if seed % 5 == 0 else rules
    timing = Timing(delay_ms=5000, reserve_ms=2000)
    bench = Bench(seed, scheme="sealed" if turns == "host" else scheme, rules=rules, timing=timing)
    table = bench.table
    for _ in range(120):
        if bench.give_all().table.closed or bench.now >= table.deadline:
            break
        bench.now += chance.randrange(300)
        seat, length = chance.choice([0, 1, None]), len(table.log.events)
        has_link = table.settings.scheme == "blind" and table.waiting == (seat,)
        sides = chance.choice([None, (6, 6), (20,), (20, 20)])
        roll = Roll, "turn", bench.owed(seat).link if has_link else None, sides, chance.random() < 0.3
        state = State, Result(chance.choice([0, 0, 0, None]), (3, -1))
        others = [(Pass,), (Move, "hold"), (Move, {"é": [True]}), (Show, chance.randrange(3))]
        try:
            bench.send(seat, *chance.choice([roll] * 8 + others * 3 + [state, state, (Stop,)]))
        except RuleError:
            assert len(table.log.events) == length
    if not bench.give_all().table.closed:
        bench.dealer.halt("deadline", table.deadline)
    return bench


def test_both_checkers_follow_random_tables_to_the_same_end(monkeypatch):
    monkeypatch.setattr(installed, "_loaded", {"pig": Pig})
    benches = [random_table(seed) for seed in range(40)]
    body = """Promise.all(given.map(async (record) => {
        const { finding, table } = await m.verify(record);
        return [finding?.code ?? null, table?.left, table?.games.map((game) => table.proof(game))];
    }))"""
    answers = in_node("fairdice.js", body, [bench.record().to_json().decode() for bench in benches])
    for seed, (bench, answer) in enumerate(zip(benches, answers, strict=True)):
        table = bench.audited()
        assert find_gap(table) is None and table.clock.left == bench.table.clock.left
        assert answer == [
            None if seed % 5 else "rules_unchecked",
            table.clock.left,
            [one.proof() for one in table.games],
        ]
    endings = {game.ended.reason for bench in benches for game in bench.table.games}
    assert endings >= {"stated", "disputed", "stopped", "played", "timeout"}


def test_both_checkers_agree_on_an_early_forfeit_and_on_a_lead_that_disputes_could_undo(monkeypatch):
    monkeypatch.setattr(installed, "_loaded", {"pig": Pig})
    early, disputed = Bench(rules=PluginRules(name="pig")), Bench(rules=DiceRules(results=True, games=2))
    early.send(1, Leave)
    for winners in ((1, 1), (0, 1)):
        for seat, winner in enumerate(winners):
            disputed.give_all().send(seat, State, Result(winner, (0, 0)))
    body = """Promise.all(given.map(async (record) => {
        const { finding, table } = await m.verify(record);
        return [finding?.code ?? null, table?.score, table?.closed.winner];
    }))"""
    answers = in_node("fairdice.js", body, [bench.record().to_json().decode() for bench in (early, disputed)])
    assert answers == [["rules_unchecked", [15, 0], 0], [None, [0, 0], None]]
