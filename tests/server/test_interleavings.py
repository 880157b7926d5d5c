"""Commands, retries, disconnects and crashes in any order, against the real server and its database."""

import asyncio
import json
import os
import shutil
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from websockets.exceptions import ConnectionClosed

from fairdice_client.bots.bot import choose_action
from fairdice_client.bots.strategies.random import RandomStrategy
from fairdice_protocol.log.wire import encode
from fairdice_protocol.table import commands
from fairdice_protocol.table.state import PLAYING, Table
from tests.support.network import Embedded, Wire, seat_two

seats = st.integers(0, 1)
RULES = [
    {"referee": "dice", "games": 3},
    {"referee": "dice", "games": 3, "turns": "either"},
    {"referee": "backgammon", "variant": "hypergammon"},
]


class Interleavings(RuleBasedStateMachine):
    @initialize(scheme=st.sampled_from(["sealed", "blind"]), rules=st.sampled_from(RULES))
    def sit_down(self, scheme, rules):
        self.runner, self.folder = asyncio.Runner(), Path(tempfile.mkdtemp())
        self.house = self.runner.run(Embedded(self.folder / "0").start())
        self.wires = list(self.runner.run(seat_two(self.house.url, scheme=scheme, rules=rules)))
        self.tables, self.sent, self.results = [None, None], [[], []], {}
        self.runner.run(self.listen())

    def teardown(self):
        if hasattr(self, "house"):
            self.runner.run(self.house.stop())
            self.runner.close()
            shutil.rmtree(self.folder)

    async def listen(self):
        """Reads all that the house has for each seat. Each follows the log with a checking table of its own."""
        for seat, wire in enumerate(self.wires):
            await wire.send("roll", game=0, step=2**31)
            while (await wire.next("error")).get("step") != 2**31:
                pass
            self.absorb(seat)

    def absorb(self, seat):
        frames, self.wires[seat].frames = self.wires[seat].frames, []
        for frame in frames:
            message = json.loads(frame)
            if "n" in message and self.tables[seat] is None:
                self.tables[seat] = Table(frame.encode())
            elif "n" in message:
                self.tables[seat].read(frame.encode())
            if (event := message.get("result", message))["type"] == "rolled":
                game = sum(b'"started"' in line for line in self.tables[seat].log.events[: event["n"]])
                self.results.setdefault((game, event["index"]), []).append(event)

    def next_command(self, seat, stop):
        table = self.tables[seat]
        place, scheme = (len(table.games), table.step), table.game.scheme
        secret = bytes([seat, place[0]]) * 16
        if seat in scheme.owing:
            return scheme.answer(seat, secret, *place)
        if stop or table.phase is not PLAYING:
            return commands.Stop(*place)
        match = getattr(table.referee, "match", None)
        if match and seat in table.waiting and (action := choose_action(RandomStrategy(place[1]), match, seat)):
            return commands.Act(*place, action)
        link = scheme.next_link(seat, secret) if scheme.needs_links and len(table.waiting) == 1 else None
        return commands.Roll(*place, table.referee.next_kind(), link)

    def send(self, seat, command):
        self.sent[seat].append(command)
        self.runner.run(self.wires[seat].socket.send(encode(command).decode()))

    @rule(first=seats, rounds=st.integers(1, 4))
    def both_act_at_once(self, first, rounds):
        for _ in range(rounds):
            self.runner.run(self.listen())
            for seat in (first, 1 - first):
                self.send(seat, self.next_command(seat, stop=False))

    @rule(seat=seats, stop=st.sampled_from([False] * 4 + [True]))
    def act_on_what_was_last_seen(self, seat, stop):
        self.send(seat, self.next_command(seat, stop))

    @rule(seat=seats, age=st.integers(0, 6))
    def retry(self, seat, age):
        if self.sent[seat]:
            self.send(seat, self.sent[seat][-1 - age % len(self.sent[seat])])

    @rule(seat=seats)
    def disconnect(self, seat):
        self.wires[seat].socket.transport.abort()
        self.runner.run(self.come_back(seat))

    @rule(turns=st.integers(0, 6))
    def crash(self, turns):
        """Starts again from the files as they are at an arbitrary moment, after reading all that was sent by then."""

        async def crash():
            for _ in range(turns):
                await asyncio.sleep(0)
            survivor = self.folder / str(int(self.house.data.name) + 1)
            shutil.copytree(self.house.data, survivor)
            for connection in list(self.house.server.sockets.connections):
                connection.abort()
            await self.house.stop()
            self.house.data = survivor
            await self.house.start()
            for seat, wire in enumerate(self.wires):
                try:
                    await wire.next()
                except ConnectionClosed:
                    self.absorb(seat)
                await self.come_back(seat)

        self.runner.run(crash())

    async def come_back(self, seat):
        token, seen = self.wires[seat].token, self.tables[seat].log
        wire = self.wires[seat] = await Wire.dial(self.house.url)
        wire.token = token
        assert (await wire.open("resume", seen=len(seen.events)))["receipt"]["digest"] == seen.digest(len(seen.events))

    @invariant()
    def no_roll_has_two_results(self):
        assert all(result == results[0] for results in self.results.values() for result in results)


TestInterleavings = Interleavings.TestCase
TestInterleavings.settings = settings(max_examples=60 if os.environ.get("CI") else 12, stateful_step_count=30)
