"""Clocks start when the players are there. The house runs on the test's clock."""

import asyncio
import time
from datetime import timedelta

import pytest

import fairdice_client as fairdice
from fairdice_client import Device, Refused, Verdict
from fairdice_protocol.site import milliseconds, moment
from tests.support.network import SECRET, Embedded, eventually, roll_in_turn
from tests.support.sites import HOSTED, BackEnd

MINUTE = 60_000
TIMING = {"delayMs": MINUTE, "reserveMs": MINUTE, "joinMs": 100 * MINUTE}


class Day:
    """A house whose time can be moved on without its taking that for an outage."""

    def __init__(self, folder, monkeypatch, **config):
        for module in "committer", "sqlite":
            monkeypatch.setattr(f"fairdice_server.storage.{module}.STALL_MS", 10**9)
        self.lead = 0
        self.house = Embedded(folder, ticket_secret=SECRET, clock=self.now, **config)

    def now(self):
        return round(time.time() * 1000) + self.lead

    async def pass_minutes(self, minutes):
        self.lead += round(minutes * MINUTE)
        moment = self.now()
        await eventually(lambda: self.house.server.committer.committed_at >= moment)


@pytest.fixture
async def day(tmp_path, monkeypatch):
    day = Day(tmp_path / "house", monkeypatch)
    async with day.house:
        day.site = BackEnd(day.house.url)
        day.enter = lambda table, player: fairdice.enter(day.house.url, day.site.ticket(table, player))
        yield day


async def test_at_start_by_the_one_who_came_wins_and_if_none_came_nobody_does(day):
    site = day.site
    for table in "one came", "none came":
        opened = await site.open(table, "ab", settings={"timing": TIMING})
    await day.pass_minutes(30)
    async with day.enter("one came", "b") as seat:
        await seat.until(lambda: seat.table.waiting == (0,))
        await day.pass_minutes(60)
        await seat.until(lambda: seat.table.now >= milliseconds(opened.opened_at) + 90 * MINUTE)  # It is not silent.
        async with fairdice.spectate(site.url, site.ticket("one came")) as spectator:
            assert not spectator.time_left(0).running
        assert [(one.state, one.awaiting) for one in (await site.tables()).tables] == [
            ("waiting", ("a",)),
            ("waiting", ("a", "b")),
        ]
        await day.pass_minutes(10)
        assert (await seat.result()).verdict is Verdict.VERIFIED
    await eventually(lambda: not day.house.server.rooms.live)
    for table, outcome in ("one came", ("b", "timeout", "a")), ("none came", (None, "abandoned", None)):
        result, summary = await site.result(table), await site.table(table)
        assert (result.winner, result.reason, result.charged) == outcome
        assert summary.start_by <= summary.closed_at < summary.start_by + timedelta(seconds=30)


@pytest.mark.parametrize("scheme", ["sealed", pytest.param("blind", marks=pytest.mark.slow)])
async def test_looking_in_starts_no_clock_and_meeting_does(day, scheme):
    await day.site.open("t", "ab", settings={"timing": TIMING, "scheme": scheme})
    rooms = day.house.server.rooms
    for player in "aba":
        async with day.enter("t", player) as seat:
            await seat.until(lambda: seat.number not in seat.table.game.scheme.owing)
        await eventually(lambda: not rooms.live[seat.table.id].seats)
        await day.pass_minutes(20)
    assert (await day.site.table("t")).state == "waiting"
    async with day.enter("t", "a") as first, day.enter("t", "b") as second:
        await roll_in_turn((first, second), 0, 2)
        assert first.table.clock.reserve == [MINUTE, MINUTE]
    await day.house.restart()  # The log shows that the clocks have started.
    assert (await day.site.table("t")).state == "playing"
    await day.pass_minutes(4)
    await eventually(lambda: not day.house.server.rooms.live)
    assert (await day.site.table("t")).winner == "b"


@pytest.mark.slow
async def test_a_waiting_table_leaves_memory_and_is_woken_at_start_by(tmp_path, monkeypatch):
    day = Day(tmp_path, monkeypatch, linger=0)
    async with day.house as house:
        site = BackEnd(house.url)
        await site.open("t", "ab", settings={"timing": TIMING})
        await day.pass_minutes(50)
        await eventually(lambda: not house.server.rooms.live)
        assert not await house.server.store.due(day.now())
        await day.pass_minutes(50)
        while not (results := (await site.results()).results):
            await day.pass_minutes(0)
        assert results[0].reason == "abandoned"


@pytest.mark.slow
async def test_players_at_two_nodes_meet_and_a_host_rolls_at_both(tmp_path, postgres):
    config = {"ticket_secret": SECRET, "database": postgres.new_database()}
    async with Embedded(tmp_path, **config) as one, Embedded(tmp_path, **config) as other:
        sites = BackEnd(one.url), BackEnd(other.url)
        await sites[0].open("t", "ab", settings=HOSTED)
        async with (
            fairdice.enter(one.url, sites[0].ticket("t", "a")) as first,
            fairdice.enter(other.url, sites[0].ticket("t", "b")) as second,
        ):
            await first.until(lambda: first.game.scheme.ready)
            for index in range(10):
                rolls = await asyncio.gather(*[site.roll("t", index) for site in sites])
                assert rolls[0].dice == rolls[1].dice == (await second.expect(index)).dice
            assert [(await site.table("t")).state for site in sites] == ["playing"] * 2
            assert len(first.game.rolls) == 10


@pytest.mark.slow
async def test_a_house_that_is_down_at_start_by_charges_nobody_for_it(day):
    await day.site.open("t", "ab", settings={"timing": TIMING})
    await day.pass_minutes(50)
    await day.house.stop()
    day.lead += 500 * MINUTE
    await day.house.start()
    async with day.enter("t", "a") as first, day.enter("t", "b") as second:
        await roll_in_turn((first, second), 0, 2)
        assert first.table.clock.reserve == [MINUTE, MINUTE]


@pytest.mark.parametrize("scheme", ["sealed", pytest.param("blind", marks=pytest.mark.slow)])
async def test_a_seat_stays_on_the_device_that_has_its_secret(day, tmp_path, scheme):
    def move():
        return fairdice.enter(day.site.url, day.site.ticket("t", "a"), take_over=True, device=Device(tmp_path / "new"))

    async def stays():
        with pytest.raises(Refused) as refusal:
            await move().__aenter__()
        assert refusal.value.code == "secret_elsewhere"

    await day.site.open("t", "ab", settings={"timing": TIMING, "scheme": scheme})
    async with day.enter("t", "a") as seat:
        await seat.until(lambda: seat.table.waiting == (1,))
    await stays()
    async with day.enter("t", "a") as first, day.enter("t", "b") as second:
        await roll_in_turn((first, second), 0, 2)
    if scheme == "blind":
        await stays()
        await day.site.end("t")
    async with move() as seat:
        assert seat.number == 0


async def test_a_command_after_start_by_gets_back_no_time_since_then(day):
    start_by = moment(day.now() + MINUTE // 2)
    await day.site.open("t", "ab", settings={"timing": TIMING}, start_by=start_by)
    await day.pass_minutes(1.5)
    async with day.enter("t", "a") as seat:
        await seat.until(lambda: seat.table.waiting == (1,))
    assert (await day.site.table("t")).deadline == start_by + timedelta(minutes=2)
