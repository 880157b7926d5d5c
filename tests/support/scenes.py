"""A party, and a scene's dealer in memory."""

import random
import uuid

from fairdice_client import Attack, Claims, Foe, Hero, SceneSettings, Sheets, Spell
from fairdice_protocol.log.record import Record
from fairdice_protocol.scene import commands
from fairdice_protocol.scene.dealer import SceneDealer
from fairdice_protocol.scene.state import Scene
from fairdice_protocol.tabletop.rounds.sheets import Declaration
from fairdice_server.testing.relay import Relay
from tests.support.tables import KEY

MARA = Hero(str(uuid.UUID(int=1)), "Mara", 1, {"attack": 5, "stealth": 3}, ("stealth",), armour=15, weapon="1d8+3")
TAM = Hero(str(uuid.UUID(int=2)), "Tam", None, {"medicine": 30}, lucky=True, working=Spell("Moonbeam", "2d10"))
BO = Hero(str(uuid.UUID(int=3)), "Bo", dying=True)
WOLF = Foe("wolf", "The wolf", 13, (Attack(4, "2d4+2"), Attack(4, "1d6", "1d4")), saves=1)
PARTY = Sheets((MARA, TAM, BO), (WOLF,))


def party_with(weapon, spell, damage):
    """As a file holds it."""
    return {
        "heroes": [{"id": MARA.id, "name": "Zoë", "weapon": weapon, "working": {"name": "Moonbeam", "dice": spell}}],
        "foes": [{"ref": "wolf", "name": "The wolf", "attacks": [{"bonus": 4, "damage": damage}]}],
    }


class Stage:
    def __init__(self, seed=0, dealer=SceneDealer, **settings):
        self.random, self.now, self.relay = random.Random(seed), 1_800_000_000_000, Relay()
        self.settings = SceneSettings("cave", **settings)
        self.dealer = dealer.found(self.settings, self.relay.key, KEY, self.random.randbytes, self.now)
        self.scene = self.dealer.state
        for name in ("Master", "Ada"):
            self.dealer.seat(str(uuid.UUID(bytes=self.random.randbytes(16))), name, self.now)

    def send(self, seat, command, *fields, **named):
        self.now += 7
        self.dealer.decide(seat, command(self.scene.steps[seat], *fields, **named), self.now)
        return self

    def nonce(self):
        return self.random.randbytes(32).hex()

    def hide(self, expression="2d6+1", **named):
        self.send(0, commands.Hide, self.nonce(), expression, **named)
        return next(reversed(self.scene.hidden))

    def lock(self, sheets=PARTY):
        number = len(self.scene.rounds) + 1
        self.send(0, commands.Muster, sheets)
        self.send(1, commands.Declare, number, Declaration(MARA.id, "I strike", Spell("Fireball", "8d6")))
        self.send(0, commands.Declare, number, Declaration(TAM.id, "I tend to Bo"))
        return self.send(0, commands.Lock, number)

    def draw(self):
        if number := self.scene.awaited_beacon:
            self.now = 1000 * self.scene.chain.due(number)
            self.dealer.draw(self.relay.beacon(number), self.now)
        return self

    def land(self, claims=None, veiled=()):
        return self.send(0, commands.Land, len(self.scene.rounds), claims or Claims(), veiled)

    def close(self, rolls=None):
        return self.send(0, commands.Reveal, rolls, True)

    def audited(self):
        return Scene.replay(self.scene.log.events)

    def record(self):
        return Record.of(self.scene.log.events)
