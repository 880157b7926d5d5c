"""No bot loses on time because the process that runs it is busy."""

import asyncio
import json
import threading
import time

import fairdice_client as fairdice
from fairdice_cli.computer import player
from fairdice_client.bots.bot import Bot
from fairdice_client.bots.strategies.heuristic import HeuristicStrategy


class Crowded(HeuristicStrategy):
    """Notes how many of its kind are seated at once."""

    lock, seated, most = threading.Lock(), 0, 0

    def __init__(self):
        with self.lock:
            Crowded.seated += 1
            Crowded.most = max(Crowded.most, Crowded.seated)

    def close(self):
        with self.lock:
            Crowded.seated -= 1


class Sleeper(HeuristicStrategy):
    def choose_play(self, match, seat, plays):
        time.sleep(1.3)
        return super().choose_play(match, seat, plays)


def bots(cli, served, strategy, *flags):
    return cli("bots", served.url, "--bot", f"{__name__}:{strategy}", "--game", "hypergammon", "--length", 1, *flags)


def test_tables_that_share_the_machine_are_few_and_have_time_to_wait_for_each_other(cli, served, tmp_path):
    for tables, flags, most, delay in ((12, (), 8, 96_000), (3, ("--delay", 5), 1, 5000)):
        Crowded.most, out = 0, tmp_path / str(tables)
        assert bots(cli, served, "Crowded", "--tables", tables, "--out", out, *flags).status == 0
        proof = json.loads(next(out.glob("*.proof.json")).read_text())
        assert Crowded.most <= most and f'"delayMs": {delay}' in json.dumps(proof)


def test_a_loss_on_time_is_no_part_of_a_win_rate(cli, served):
    report = bots(cli, served, "Sleeper", "--delay", 1, "--reserve", 0, "--json").json
    assert (report["wins"], report["forfeits"]) == ({}, {"bot": {"timeout": 1}, "opponent": {}})


async def test_the_computer_keeps_trying_for_a_seat_that_it_cannot_reach_at_first(house):
    settings = fairdice.Settings(rules=fairdice.preset("hypergammon", 1))
    async with fairdice.create(house.url, settings) as person:
        await house.stop()
        computer = asyncio.create_task(player._play(lambda: fairdice.join(person.invitation, patience=1), attempts=1))
        await asyncio.sleep(1.4)
        await house.start()
        result = await asyncio.wait_for(Bot().play(person), 20)
        await computer
    assert result.table.closed.reason == "played"
