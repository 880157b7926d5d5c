import asyncio

import pytest

import fairdice_client as fairdice
from fairdice_client import Settings, Timing, sync
from fairdice_client.bots.bot import Bot
from fairdice_client.bots.duel import duel
from fairdice_client.house_clock import HouseClock
from fairdice_protocol.messages import Time
from fairdice_server.dishonest.cheat import Cheat
from fairdice_server.dishonest.cheats import CHEATS
from fairdice_server.dishonest.house import DishonestHouse
from fairdice_server.testing.relay import Clock
from tests.support.network import Embedded, eventually, two_seats

SIX_MINUTES = Settings(timing=Timing(delay_ms=12_000, reserve_ms=348_000))


class Link:
    """A simulated connection. Seat 0's six minutes began at second 0, and the device's date is 90 s fast."""

    def __init__(self, table):
        self.table, self.ms = table, 0
        self.clock = HouseClock(lambda: table.now + self.ms + 90_000, lambda: self.ms)

    def wait(self, seconds):
        self.ms += 1000 * seconds

    def ask(self, up=0.0, down=0.0):
        self.clock.asked()
        self.wait(up)
        notice = Time(self.table.now + self.ms)
        self.wait(down)
        self.clock.told(notice)
        self.clock.connected()

    @property
    def shown(self):
        left = self.clock.time_left(self.table, 0)
        return round(left.total), left.running


@pytest.fixture
async def link(house):
    async with two_seats(house.url, SIX_MINUTES) as (first, _):
        await first.my_turn()
    return Link(first.table)


def test_a_slow_link_is_allowed_for(link):
    link.wait(44)
    link.ask(up=3, down=3)
    assert link.shown == (310, True)
    assert link.clock.time_left(link.table, 0).delay == 0 and link.clock.time_left(link.table, 1).delay > 11


def test_a_late_answer_does_not_spoil_a_quick_one(link):
    link.ask()
    link.ask(down=20)
    assert link.shown == (340, True)


def test_a_wait_in_the_lobby_is_not_taken_for_a_slow_link(link):
    link.clock.asked()
    link.clock.queued()
    link.wait(50)
    link.clock.told(Time(link.table.now + link.ms))
    assert link.shown == (310, True) and link.clock.should_ask


@pytest.mark.parametrize(("noticed", "stands_at"), [(True, 360), (False, 357)])
def test_the_clock_stands_still_without_the_house_and_is_right_on_its_return(link, noticed, stands_at):
    link.ask()
    if noticed:
        link.clock.disconnected()
    link.wait(60)
    assert link.shown == (stands_at, False)
    link.ask()
    assert link.shown == (300, True)


def test_the_clock_stands_where_a_house_that_cannot_store_says(link):
    link.ask()
    link.wait(30)
    link.clock.told(Time(link.table.now + 5000, stopped=True))
    assert link.shown == (355, False)


def test_a_device_that_slept_catches_up(link):
    link.ask()
    link.clock.asked()
    link.clock.told(Time(link.table.now + 100_000))
    assert link.shown == (260, True)


def test_without_notices_a_new_event_sets_the_clock(link):
    link.clock.connected()
    link.clock.saw_new_event(link.table.now)
    link.wait(50)
    assert link.shown == (310, True) and not link.clock.should_ask


async def test_seats_and_spectators_read_the_houses_time_through_a_restart(tmp_path):
    start, passed = Clock()(), 0  # The house's clock moves only when told to, and is 90 s behind the device's.

    def house_clock():
        return start - 90_000 + passed

    def watched():
        with sync.watch(house.url, seat.table.id) as spectator:
            return spectator.time_left(0)

    async with (
        Embedded(tmp_path / "house", clock=house_clock) as house,
        two_seats(house.url, SIX_MINUTES, patience=2, reconnect_forever=True) as (seat, _),
    ):
        await seat.my_turn()
        for _ in range(2):
            passed += 600  # Too short for the house to take it for a stall.
            await asyncio.sleep(0.3)
        assert 355 < (await asyncio.to_thread(watched)).total <= 358.8
        await house.stop()
        await eventually(lambda: not seat.connected)
        standing = seat.time_left(0)
        await asyncio.sleep(2.6)  # Longer than the patience.
        assert seat.time_left(0) == standing and not standing.running
        passed += 600_000
        await house.start()
        await eventually(lambda: seat.time_left(0).running and seat.table.now == house_clock())
        assert seat.time_left(0).total > 355
        await seat.roll()
    assert '"time"' not in seat.witness_path.read_text()


async def test_the_clock_runs_at_a_house_that_never_tells_the_time():
    async with DishonestHouse(Cheat) as house, two_seats(house.url, SIX_MINUTES, clock=lambda: 0) as (seat, _):
        await seat.my_turn()
        await eventually(lambda: 300 < seat.time_left(0).total < 359.9)
        assert seat.time_left(0).running and not seat.time_left(1).running


async def test_reconnecting_forever_still_accuses_a_house_that_is_there_and_never_reveals():
    async with DishonestHouse(CHEATS["never-reveal"]) as house:
        with pytest.raises(fairdice.HouseSilent):
            settings = Settings(timing=Timing(delay_ms=500))
            await duel(house.url, settings, (Bot(rolls=1), Bot(rolls=1)), patience=0.5, reconnect_forever=True)
