"""Inputs to start from, for each target: made here, from vectors/, and from the shared data where there is any."""

import json
from functools import cache
from types import SimpleNamespace

from fairdice_client import Check, Claims, Wound
from fairdice_client.witness import FORMAT, Agreement, Saw, Sent
from fairdice_protocol.backgammon.notation import format_play
from fairdice_protocol.backgammon.plays import legal_plays
from fairdice_protocol.backgammon.rules import preset
from fairdice_protocol.log.wire import encode
from fairdice_protocol.messages import Create, Guide, Hello, Player, Welcome
from fairdice_protocol.scene import commands as scene_commands
from fairdice_protocol.table import actions, commands
from fairdice_protocol.table.guidance import guidance
from fairdice_protocol.table.record import proof_files
from fairdice_protocol.table.settings import DiceRules
from fairdice_protocol.tabletop.hidden.journal import Journal
from fairdice_protocol.tabletop.rounds.derivation import Stream, commitment_to
from tests.fuzz.targets import BETWEEN_FILES, BOARDS
from tests.protocol.backgammon.games import written_match
from tests.support.needs import ROOT
from tests.support.scenes import TAM, Stage
from tests.support.tables import KEY, Bench

SHARED = ROOT.parent / "shared" / "data"
EXPRESSIONS = [
    "4d6kh3+2",
    "d20adv, d%dis; 3dF.1sd",
    "3d6!c[>=5]f1",
    "2d8r<2!!p>7(3)min2max9dl1cs>5cf1sa",
    "floor(7/2)*-max(d4ro1, 2^-3)%abs(5)",
    "(1d4+1)d[0..9]r[1|2&%2=0]uo!(d4)tt[die:1:2]f[any:>1]o2[!=3]look[1:a,b]-@g5",
    "repeat({4d6, [1,2]kh1}>=3, 1d4); 3d(2*6)a6; m[1,2]kh2+$1[0]+$2",
]
WORDINGS = [
    "/r 4d6 drop the lowest 1 + 3[Dex] six times # Strength",
    "Attack: [[d20 – 1d4]] with advantage, 2d6 reroll 1s and 2s once fire (hot)",
    "6#2d2o exploding on 6s, 4d6 en yüksek 3'ü tut avantajlı",
]
AT = "2027-01-04T20:15:03.250000Z"
ID = "11111111-1111-4111-8111-111111111111"


class Witnessed(Bench):
    """Keeps what each seat sent, and how long the log was then."""

    def __init__(self, **settings):
        super().__init__(**settings)
        self.sent = []
        self.create = Create(version=1, token="0" * 64, player=Player(ID, "North"), settings=self.table.settings)

    def send(self, seat, command, *fields):
        self._decide(seat, command(*self.place, *fields))

    def give(self, seat):
        self._decide(seat, self.owed(seat))

    def _decide(self, seat, command):
        if isinstance(getattr(command, "action", None), actions.Play):
            self.sent.append((len(self.table.log.events), seat, Guide(command.step)))
            self.sent.append((len(self.table.log.events), seat, guidance(self.table, seat, Guide(command.step))))
        self.sent.append((len(self.table.log.events), seat, command))
        self.dealer.decide(seat, command, self.now)

    def witness(self, length=None, seat=0):
        """A seat's, up to the event of that number."""
        table = self.table
        agreement = Agreement(FORMAT, "ws://localhost", self.create)
        lines = [agreement, Hello(1, KEY.public, ()), Welcome(table.id, seat, 2)]
        for n, event in enumerate(table.log.events[:length], 1):
            own = [one for when, who, one in self.sent if (when, who) == (n, seat) and not isinstance(one, Guide)]
            lines += [Saw(event.decode()), *(Sent(one) if isinstance(one, commands.Command) else one for one in own)]
        if length is None:
            lines.append(KEY.receipt(table.id, 3, table.log.digest(3)))
        return b"".join(encode(line) + b"\n" for line in lines)


@cache
def tables():
    benches = [Witnessed(names=("North",))]
    for scheme in ("sealed", "blind"):
        for turns in ("alternate", "either"):
            bench = Witnessed(scheme=scheme, rules=DiceRules(turns=turns, games=2), max_rolls=3, app={"a": [1]})
            bench.give_all().roll().roll().send(0, commands.Stop)
            benches.append(bench)
        bench = Witnessed(scheme=scheme, rules=preset("backgammon", 0, games=2))
        bench.take_turn().act(actions.Double()).act(actions.Beaver()).roll().act(actions.Resign(1))
        benches.append(bench.act(actions.Accept()))
    for bench in benches:
        bench.dealer.pause(bench.now, bench.now + 5)
        bench.send(0, commands.Leave)
    return benches


def messages():
    for bench in tables():
        yield b"\n".join(map(encode, [bench.create, *(message for _, _, message in bench.sent)]))
    yield b"\n".join(tables()[-1].table.log.events)
    yield tables()[0].witness()


@cache
def scene():
    stage, sent = Stage(beacon="none"), []
    decide = stage.dealer.decide
    stage.dealer = SimpleNamespace(decide=lambda *given: (sent.append(given[1]), decide(*given)))
    stage.send(1, scene_commands.Throw, stage.nonce(), EXPRESSIONS[0])
    stage.hide(EXPRESSIONS[3], context="a door", roller="gm")
    checks = Check("Mara", "attack", foe="wolf", die=3), Check("Tam", "medicine", 5, stabilises="Bo")
    told = Claims("Snap.", checks, (Wound("wolf", "Tam", 9), Wound("Mara", "wolf", 9, "spell")), {"a": "b"}, {"c": "d"})
    stage.lock().land(told, (TAM.id,)).send(0, scene_commands.Unveil, 1, (TAM.id,))
    return stage.close(), sent


def scenes():
    yield b"\n".join(map(encode, scene()[1]))


def proofs():
    return _vectors("sealed") + _vectors("blind")


def records():
    return [bench.record().to_json() for bench in (*tables(), scene()[0])] + _vectors("records")


def witnesses():
    for bench in tables():
        record = bench.record().to_json()
        for checked in (record, *list(proof_files(bench.table).values())[:1]):
            for witness in (bench.witness(), bench.witness(9), record):
                yield witness + BETWEEN_FILES + checked


def matches():
    for rules in (preset("hypergammon", 0, games=2), preset("tavla", 1, forced_bearoff=True)):
        yield written_match(rules, 1)[1].encode()
    yield (
        b'; [Beaver "On"]\n0 point match\nGame 1\nAnn : 0  Bob : 0\n1) 31: 8/5 6/5  Doubles => 2\n'
        b"2) Beavers => 4  Raccoons => 8\n3) Drops\nWins 4 points\n"
    )
    # The first games are enough, and far quicker.
    yield from (b" Game 3".join(path.read_bytes().split(b" Game 3")[:1]) for path in sorted(SHARED.rglob("*.mat")))


def moves():
    for position, board in enumerate(BOARDS):
        for dice in ((2, 2), (6, 1), (3, 4)):
            for play in list(legal_plays(board, dice, preset("tavla", 5)).values())[:4]:
                yield f"{position}0{dice[0]}{dice[1]}{format_play(board, play)}".encode()


def expressions():
    return [text.encode() for text in EXPRESSIONS + [one["input"] for one in _shared("hidden-rolls/rolls", "rolls")]]


def wordings():
    return [text.encode() for text in WORDINGS + EXPRESSIONS]


def journals():
    for text in EXPRESSIONS:
        journal = Journal("cave")
        journal.close(AT, [journal.roll(text, bytes(32), AT, roller="gm", context="a door")["roll"]])
        yield journal.export().encode()
    yield from (one["export"].encode() for one in _shared("hidden-rolls/journals", "journals"))


def rounds():
    stream = Stream(f"{ID}:{ID}:1")
    d20s, damage = ([[sides, stream.die(sides)] for _ in range(count)] for sides, count in ((20, 3), (8, 10)))
    opening = {"id": ID, "d20": [face for _, face in d20s], "salt": "salt"}
    action = {"id": ID, "d20c": commitment_to(opening["d20"], "salt"), "damage": [face for _, face in damage]}
    tape = [{"lane": f"hero:{ID}:d20", "dice": d20s}, {"lane": f"hero:{ID}:damage", "dice": damage}]
    manifest = {"v": 7, "drv": "fnv1a-mulberry32-v1", "seed_id": ID, "party": ID, "round": 1, "actions": [action]}
    yield BETWEEN_FILES.join(map(encode, (manifest | {"tape": tape}, {"v": 2, "opened": [opening]})))
    beacons = {one["round"]: encode(one) for one in _shared("tabled/drand-beacons", "beacons")}
    for case in _shared("tabled/rounds", "rounds"):
        beacon = beacons.get((json.loads(case["manifest"].encode()).get("beacon") or {}).get("round"), b"")
        yield BETWEEN_FILES.join((case["manifest"].encode(), (case["openings"] or "").encode(), beacon))


def seeds_for(name):
    """A target's seeds come from the function of the same name here."""
    return list(globals()[name]())


def _vectors(folder):
    return [path.read_bytes() for path in sorted((ROOT / "vectors" / folder).glob("*.json"))]


def _shared(name, key):
    path = SHARED / f"{name}.json"
    return json.loads(path.read_bytes())[key] if path.exists() else []
