"""A dealer and two seats joined in memory, with an auditor that follows the log as any client would."""

import random
import uuid

from fairdice_client.bots.bot import choose_action
from fairdice_client.bots.strategies.random import RandomStrategy
from fairdice_protocol.log.record import Record
from fairdice_protocol.log.signing import HouseKey
from fairdice_protocol.table import commands
from fairdice_protocol.table.dealer import Dealer
from fairdice_protocol.table.events import decode_event
from fairdice_protocol.table.settings import Settings
from fairdice_protocol.table.state import CLOSED, PREPARING, Table

KEY = HouseKey(bytes(range(32)))


class Bench:
    def __init__(self, seed=0, names=("North", "South"), **settings):
        self.random = random.Random(seed)
        self.now = 1_000_000
        self.dealer = Dealer.open(Settings(**settings), KEY, self.random.randbytes, self.now)
        self.table = self.dealer.state
        self.secrets = {}
        for name in names:
            self.dealer.seat(str(uuid.UUID(bytes=self.random.randbytes(16))), name, self.now)

    @property
    def match(self):
        return self.table.referee.match

    @property
    def place(self):
        return len(self.table.games), self.table.step

    def events(self):
        return [decode_event(data) for data in self.table.log.events]

    def audited(self):
        return Table.replay(self.table.log.events)

    def record(self):
        return Record.of(self.table.log.events)

    def send(self, seat, command, *fields):
        self.dealer.decide(seat, command(*self.place, *fields), self.now)

    def owed(self, seat):
        """The command that gives the seat's next secret."""
        game = self.table.game
        if (game.number, seat) not in self.secrets:
            # A scheme object builds one party's chain, so each seat needs a table of its own.
            self.secrets[game.number, seat] = (
                self.random.randbytes(32),
                Table.replay(self.table.log.events, audit=False),
            )
        secret, own = self.secrets[game.number, seat]
        for data in self.table.log.events[len(own.log.events) :]:
            own.read(data)
        return own.game.scheme.answer(seat, secret, *self.place)

    def give(self, seat):
        self.dealer.decide(seat, self.owed(seat), self.now)

    def give_all(self):
        while self.table.waiting and self.table.game.scheme.owing:
            self.give(self.table.waiting[0])
        return self

    def ask(self, seat, kind=None):
        with_link = self.table.settings.scheme == "blind" and len(self.table.waiting) == 1
        self.send(
            seat, commands.Roll, kind or self.table.referee.next_kind(), self.owed(seat).link if with_link else None
        )

    def roll(self, seat=None, kind=None):
        self.ask(self.table.waiting[0] if seat is None else seat, kind)
        while self.table.ask and self.table.phase is not PREPARING:
            self.give(self.table.waiting[0])
        return self

    def act(self, action):
        self.send(self.table.waiting[0], commands.Act, action)
        return self

    def take_turn(self, strategy=None):
        self.give_all()
        action = choose_action(strategy or RandomStrategy(self.random.random()), self.match, self.table.waiting[0])
        return self.act(action) if action else self.roll()

    def play_out(self, strategy=None):
        while self.table.phase is not CLOSED:
            self.take_turn(strategy)
        return self
