import asyncio
import threading

import psutil
import pytest

import fairdice_client as fairdice
from fairdice_cli.computer import pacing, player
from fairdice_cli.computer.pacing import Paced, Thinker
from fairdice_client.bots.bot import Bot
from fairdice_client.bots.strategies.heuristic import HeuristicStrategy
from fairdice_client.engine.base import EngineError
from tests.client.bots.strategies.test_strategies import START, on_roll
from tests.support.engines import use_engine


class Stuck(HeuristicStrategy):
    def __init__(self):
        self.free, self.asked = threading.Event(), 0

    def double(self, match, seat):
        self.asked += 1
        return self.free.wait()


def test_deep_thought_is_used_if_it_comes_in_time_and_keeps_no_other_table_waiting():
    thinker = Thinker(deep := Stuck())
    hurried, other = (Paced(HeuristicStrategy(), thinker, lambda left=left: left) for left in (0.1, 10**6))
    assert not hurried.double(on_roll(START), 0) and not other.double(on_roll(START), 0) and deep.asked <= 1
    deep.free.set()
    assert Paced(HeuristicStrategy(), Thinker(deep), lambda: 10**6).double(on_roll(START), 0)


def test_the_computer_plays_on_when_its_engine_fails():
    class Broken(HeuristicStrategy):
        def take(self, match, seat):
            raise EngineError("it has stopped")

    assert Paced(Broken(), None, lambda: 1).take(on_roll(START), 1)


@pytest.mark.slow
async def test_the_master_loses_no_table_on_time_with_many_at_once(house, monkeypatch):
    use_engine(monkeypatch)
    settings = fairdice.Settings(rules=fairdice.preset("backgammon", 1), timing=fairdice.Timing(delay_ms=5000))

    async def table():
        async with fairdice.create(house.url, settings) as person:
            seat = fairdice.join(person.invitation, name="Computer (master)")
            result, _ = await asyncio.gather(Bot().play(person), player._play(lambda: seat, attempts=1))
            return result.table.closed.reason

    assert await asyncio.gather(*(table() for _ in range(12))) == ["played"] * 12


def test_play_refuses_a_level_that_it_cannot_give(cli, monkeypatch):
    monkeypatch.setenv("FAIRDICE_ENGINE", "none")
    assert "cannot play master: this needs an engine" in cli("play", "--level", "master").text
    assert "does not know hypergammon" in cli("play", "--level", "expert", "--game", "hypergammon").text
    assert "give no address" in cli("play", "http://127.0.0.1:1", "--level", "beginner").text


@pytest.mark.slow
def test_the_computer_does_not_wait_for_an_engine_that_has_hung(monkeypatch, caplog):
    engine = use_engine(monkeypatch, "gnubg")
    monkeypatch.setattr(engine, "timeout", 30)  # Other tests share this engine, so the computer's limit must not stay.
    expert = pacing.paced("expert", lambda: 60)
    assert engine.timeout <= 3 and expert.take(on_roll(START), 1)
    psutil.Process(engine._program._process.pid).suspend()
    assert expert.take(on_roll(START), 1) and caplog.text.count("without its engine") == 1
    assert expert.take(on_roll(START), 1) and caplog.text.count("without its engine") == 1
