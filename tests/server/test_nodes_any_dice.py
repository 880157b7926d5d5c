"""Private dice and a plug-in's referee, with a seat at each of two nodes."""

import asyncio
import json
from contextlib import AsyncExitStack

import pytest

import fairdice_client as fairdice
from fairdice_client import DiceRules, PluginRules, Settings, Verdict
from fairdice_client.following.connection import Connection
from fairdice_protocol.table.referees import installed
from tests.server.test_nodes import apart, lost_races
from tests.support.network import Embedded
from tests.support.referees import Pig


@pytest.fixture
async def nodes(postgres, tmp_path, monkeypatch):
    monkeypatch.setattr(installed, "_loaded", {"pig": Pig})
    config = {"database": postgres.new_database(), "referees": ("pig",)}
    async with Embedded(tmp_path / "house", **config) as one, Embedded(tmp_path / "house", **config) as other:
        yield one, other


async def test_seats_that_race_for_private_rolls_learn_only_their_own(nodes, monkeypatch):
    """The node that loses a race has dealt a roll that is now the other seat's."""
    frames, decode = {}, Connection._decode

    def noting(self, data):
        frames[self] = frames.get(self, b"") + data
        return decode(self, data)

    monkeypatch.setattr(Connection, "_decode", noting)
    async with AsyncExitStack() as stack:
        seats = await apart(stack, nodes, Settings(rules=DiceRules(turns="either", dice="12d256", private=True)))
        cups = []
        for _ in range(100):
            cups += await asyncio.gather(*(seat.roll(private=True) for seat in seats))
            if len(cups) >= 10 and lost_races(nodes):
                break
        assert lost_races(nodes)
        for cup in cups:
            faces = json.dumps(cup.dice, separators=(",", ":")).encode()
            assert [seat.number for seat in seats if faces in frames[seat._connection]] == [cup.seat]
        ours = next(cup for cup in cups if cup.seat == 0)
        again = await stack.enter_async_context(fairdice.take_over(nodes[1].url, seats[0].token))
        assert (await again.roll(index=ours.index)).dice == ours.dice
        await seats[1].stop()
        result = await seats[1].result()
    assert result.verdict is Verdict.VERIFIED
    assert [roll["dice"] for roll in result.proofs[0]["rolls"]] == [
        list(cup.dice) for cup in sorted(cups, key=lambda cup: cup.index)
    ]


@pytest.mark.parametrize("scheme", ["sealed", pytest.param("blind", marks=pytest.mark.slow)])
async def test_each_node_keeps_its_own_copy_of_the_referee_in_step(nodes, scheme):
    async def play(seat):
        async for _ in seat.games():
            while await seat.my_turn():
                await (seat.move("hold") if seat.table.plugin.run else seat.roll())
        return await seat.result()

    async with AsyncExitStack() as stack:
        seats = await apart(stack, nodes, Settings(scheme=scheme, rules=PluginRules(name="pig", games=2, options=8)))
        ours, theirs = await asyncio.gather(*map(play, seats))
    assert ours.verdict is theirs.verdict is Verdict.VERIFIED and ours.record.events == theirs.record.events
    assert [(game.ended.reason, game.ended.points >= 8) for game in ours.table.games] == [("played", True)] * 2
