import asyncio

import pytest

import fairdice_client as fairdice
from fairdice_client.bots.bot import Bot
from fairdice_client.bots.duel import duel
from fairdice_server.config import CannotReview
from fairdice_server.web import reviews
from tests.support.network import Embedded, Wire, get, two_seats

QUICK = fairdice.Settings(rules=fairdice.preset("hypergammon", 1))


class Reviewer:
    def __init__(self):
        self.asked, self.may_finish = [], asyncio.Event()

    async def __call__(self, mat):
        self.asked.append(mat)
        await self.may_finish.wait()
        if "Odd" in mat:
            raise CannotReview("unknown rules")
        return b'{"moves": []}'


async def closed_table(house, name="Ann"):
    return (await duel(house.url, QUICK, (Bot(), Bot()), (name, "Bob"))).table.id


async def status(house, table_id):
    return (await get(f"{house.url}/reviews/{table_id}"))[0]


async def test_reviews_are_for_closed_tables_one_at_a_time_bounded_and_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(reviews, "HOLD_SECONDS", 0.05)
    async with Embedded(tmp_path / "house", review=(reviewer := Reviewer())) as house:
        async with two_seats(house.url, QUICK) as seats:
            assert await status(house, seats[0].table.id) == 404
        first, odd, third = [await closed_table(house, name) for name in ("Ann", "Odd", "Cem")]
        assert [await status(house, table) for table in (first, first, odd, third)] == [202, 202, 202, 503]
        assert len(reviewer.asked) <= 1
        monkeypatch.setattr(reviews, "HOLD_SECONDS", 60)
        reviewer.may_finish.set()
        assert [await status(house, table) for table in (first, odd, first)] == [200, 422, 200]
        assert sum("Ann" in mat for mat in reviewer.asked) == 1
        monkeypatch.setattr(reviews, "MAX_MATCH_BYTES", 10)
        assert await status(house, third) == 413


async def test_a_house_with_no_engine_has_no_reviews_and_no_higher_levels(tmp_path):
    async with Embedded(tmp_path / "house", call_computer=lambda *_: pytest.fail("it was called")) as house:
        assert await status(house, await closed_table(house)) == 404
        wire = await Wire.dial(house.url)
        assert (await wire.open("create", settings={}, computer=True, level="master"))["code"] == "not_allowed"
        await wire.socket.close()
