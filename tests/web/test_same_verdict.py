"""The verify page and the command give the same verdict and code, with and without witnesses."""

import asyncio
import json
import random
from contextlib import AsyncExitStack

import msgspec
import pytest

import fairdice_client as fairdice
from fairdice_protocol.backgammon.rules import preset
from fairdice_protocol.log.digest import Log
from fairdice_protocol.log.record import Record
from fairdice_protocol.table import commands
from fairdice_protocol.table.record import proof_files
from fairdice_server.dishonest.cheats import CHEATS
from fairdice_server.dishonest.house import DishonestHouse
from tests.support.needs import ROOT
from tests.support.promises import PROMISES
from tests.support.tables import KEY, Bench
from tests.web.node import in_node
from tests.web.test_cheats import DUELS

VERDICTS = ["verified", "invalid", "unreadable", "incomplete"]
ON_THE_PAGE = """Promise.all(given.map(async ({paths, ...options}) => {
    const files = paths.map((name) => ({name, content: new Blob([fs.readFileSync(name)])}));
    const [{report}] = m.worstFirst(await m.verifyFiles(files, options));
    return [report.verdict, report.finding?.code ?? null, report.signed ?? null];
}))"""


class WitnessedBench(Bench):
    """Keeps what each seat's device would have."""

    def __init__(self, *arguments, **settings):
        super().__init__(*arguments, **settings)
        self.sent = []

    def send(self, seat, command, *fields):
        self.sent.append((len(self.table.log.events), seat, command(*self.place, *fields)))
        super().send(seat, command, *fields)

    def give(self, seat):
        self.sent.append((len(self.table.log.events), seat, self.owed(seat)))
        super().give(seat)

    def witness(self, seat, length=None):
        table, player = self.table, {"id": self.table.players[seat].player_id, "name": ""}
        opening = {"type": "join", "version": 1, "token": "0" * 64, "player": player, "invitation": "0" * 64}
        entries = [
            {"type": "intended", "format": "fairdice-witness/1", "address": "http://localhost", "opening": opening},
            {"type": "hello", "version": 1, "houseKey": table.house_key, "successions": []},
            {"type": "welcome", "tableId": table.id, "seat": seat, "length": 1, "receipt": None},
        ]
        for n, event in enumerate(table.log.events[:length], 1):
            entries.append({"type": "saw", "event": event.decode()})
            own = [command for at, sender, command in self.sent if (at, sender) == (n, seat)]
            entries += [{"type": "sent", "command": msgspec.to_builtins(command)} for command in own]
        return lines(entries)


def lines(entries):
    return "".join(f"{json.dumps(entry)}\n" for entry in entries)


def text_of(bench):
    return bench.record().to_json().decode()


def doctored(bench, n, change, *, signed):
    """The record with one event changed. A house that lies signs the log again."""
    events = list(bench.table.log.events)
    events[n] = json.dumps(json.loads(events[n]) | change, separators=(",", ":")).encode()
    for later in range(n + 1, len(events) if signed else 0):
        if (event := json.loads(events[later]))["type"] == "signed":
            event["signature"] = KEY.receipt(bench.table.id, later, Log(events).digest(later)).signature
            events[later] = json.dumps(event, separators=(",", ":")).encode()
    return Record.of(events).to_json().decode()


def with_illegal_play(bench, *, signed):
    n = next(n for n, line in enumerate(bench.record().events) if '"type":"play"' in line)
    return doctored(bench, n, {"action": {"type": "play", "moves": [[24, 1]]}}, signed=signed)


@pytest.fixture
def agreed(cli, tmp_path):
    """Takes lists of a file and its witnesses. Gives each verdict and code, on which both verifiers must agree."""

    def run(*cases, **options):
        paths = [[tmp_path / f"{case}-{at}" for at in range(len(texts))] for case, texts in enumerate(cases)]
        expected = []
        for (file, *witnesses), texts in zip(paths, cases, strict=True):
            for path, text in zip((file, *witnesses), texts, strict=True):
                path.write_text(text)
            flags = [f"--witness={path}" for path in witnesses] + [f"--house-key={key}" for key in options.values()]
            ran = cli("verify", file, *flags, "--json")
            expected.append([VERDICTS[ran.status], ran.json.get("errorCode"), ran.json.get("signedByHouse")])
        given = [{"paths": list(map(str, some)), **options} for some in paths]
        found = in_node("core/verify-files.js", ON_THE_PAGE, given)
        assert [one[:2] for one in found] == [one[:2] for one in expected]
        said = [(ours[2], its[2]) for ours, its in zip(found, expected, strict=True) if None not in (ours[2], its[2])]
        assert all(ours == its for ours, its in said)
        return [code or verdict for verdict, code, _ in found]

    return run


def test_the_vectors_of_records(agreed):
    records = [[path.read_text()] for path in sorted((ROOT / "vectors/records").glob("*.json"))]
    assert {"verified", "illegal_action", "table_unfinished"} < set(agreed(*records))
    assert set(agreed(*records, houseKey="11" * 32)) == {"wrong_house_key", "malformed_event"}


@pytest.mark.parametrize("scheme", ["sealed", "blind"])
def test_doctored_records(agreed, scheme):
    bench, chance = Bench(3, scheme=scheme, rules=preset("hypergammon", 1)).play_out(), random.Random(1)
    named = [
        [with_illegal_play(bench, signed=True)],
        [with_illegal_play(bench, signed=False)],
        *([doctored(bench, n, {"type": "newer"}, signed=signed)] for n in (0, 3) for signed in (True, False)),
    ]
    assert agreed(*named) == ["illegal_action"] * 2 + ["unsupported_format", "malformed_event"] * 2
    changes = {"seat": [0, 1], "dice": [[1, 2], [6, 6]], "step": [0], "at": [0], "points": [9], "winner": [0, 1]}
    changes |= {"action": [{"type": "double"}, {"type": "play", "moves": []}], "kind": ["reroll"], "seed": ["0" * 64]}
    events, cases = list(enumerate(map(json.loads, bench.record().events))), []
    for field, values in changes.items():
        having = [n for n, event in events if field in event]
        for n in chance.sample(having, min(4, len(having))):
            cases.append([doctored(bench, n, {field: chance.choice(values)}, signed=chance.random() < 0.7)])
    assert len(set(agreed(*cases))) > 5


def test_a_record_or_a_proof_with_witnesses(agreed):
    bench = WitnessedBench(1).give_all().roll().roll()
    early = len(bench.table.log.events)
    bench.roll().roll().send(0, commands.Stop)
    record, own, other = text_of(bench), bench.witness(0), WitnessedBench(2).give_all().witness(0)
    proof = json.loads(*proof_files(bench.table).values())
    rewritten = doctored(bench, 1, {"name": "East"}, signed=True)
    cases = {
        (record, own): "verified",
        (record, own, bench.witness(1)): "verified",
        (record, own + '{"type":"sa'): "verified",
        (record, bench.witness(0, early)): "decision_unwitnessed",
        (rewritten,): "verified",
        (rewritten, own): "log_forked",
        (record, other): "invalid_arguments",
        (record, own.replace('"type": "saw"', '"type": "seen"', 1)): "invalid_arguments",
        (record, own.replace("North", "East")): "invalid_arguments",
        (json.dumps(proof), own): "verified",
        (json.dumps(proof | {"rolls": proof["rolls"][:3]}),): "verified",
        (json.dumps(proof | {"rolls": proof["rolls"][:3]}), own): "proof_differs",
        (json.dumps(proof), other): "invalid_arguments",
    }
    assert agreed(*cases) == list(cases.values())


def test_only_the_winners_witness_settles_a_forfeit_while_a_secret_was_out(agreed):
    bench = WitnessedBench(scheme="blind").give_all()
    bench.ask(0)
    bench.dealer.halt("deadline", bench.table.deadline)
    record, winner, loser = text_of(bench), bench.witness(0), bench.witness(1)
    cases = [record], [record, winner], [record, loser], [record, winner, loser]
    assert agreed(*cases) == ["secret_unanswered", "verified", "secret_unanswered", "verified"]


def ending_in_unknown(bench, count=None):
    """The first events, then one that no release knows, and the house's signature on them all."""
    events = bench.table.log.events[:count]
    events.append(json.dumps({"type": "newer", "n": len(events), "at": bench.now}).encode())
    receipt = KEY.receipt(bench.table.id, len(events), Log(events).digest(len(events)))
    return Record.of(events, [receipt]).to_json().decode()


def test_an_unknown_event_is_no_way_out_of_dice_that_are_owed(agreed):
    sealed, blind = WitnessedBench().give_all(), WitnessedBench(scheme="blind").give_all().roll()
    at_rest, count = ending_in_unknown(blind), len(blind.table.log.events)
    cases = {(ending_in_unknown(sealed),): "unsupported_format", (at_rest, blind.witness(1)): "unsupported_format"}
    blind.ask(1)
    cases[ending_in_unknown(sealed.roll()),] = "table_unfinished"
    cases[ending_in_unknown(blind),] = "table_unfinished"
    cases[at_rest, blind.witness(1, count)] = "table_unfinished"  # The link was sent, and never logged.
    assert agreed(*cases) == list(cases.values())


def test_an_unknown_event_hides_nothing_that_a_witness_saw(agreed):
    bench = WitnessedBench().give_all().roll().roll()
    count, own = len(bench.table.log.events), bench.witness(0)
    bench.sent.pop(-2)  # So North's roll is forged, and its client stops there.
    caught, newer = bench.witness(0, count - 1), ending_in_unknown(bench)
    of_newer_client = own + lines([{"type": "saw", "event": json.loads(newer)["events"][-1]}])
    cases = {
        (newer, caught): "forged_decision",
        (ending_in_unknown(bench, count - 2), own): "log_forked",
        (doctored(bench, 0, {"type": "newer"}, signed=True), own): "log_forked",
        (newer, of_newer_client): "invalid_arguments",
    }
    assert agreed(*cases) == list(cases.values())


def test_a_witness_that_ends_before_the_seats_last_decision_earns_no_tick():
    bench = WitnessedBench().give_all()
    early = bench.witness(0)
    given = [[text_of(bench.roll()), early], [text_of(bench), bench.witness(0)]]
    body = "Promise.all(given.map(async ([record, text]) => (await m.verify(record, {witnesses: [{text}]})).passed))"
    assert ["check_witness" in passed for passed in in_node("core/verify.js", body, given)] == [False, True]


async def test_the_witness_of_a_seat_that_was_taken_over_by_its_token(agreed, house):
    async with fairdice.create(house.url) as north, fairdice.join(north.invitation) as south:
        await north.roll()
        async with fairdice.take_over(house.url, north.token) as moved:
            await moved.stop()
            result, _ = await asyncio.gather(moved.result(), south.result())
    assert agreed([result.record.to_json().decode(), moved.witness_path.read_text()]) == ["verified"]


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["sealed", "blind"])
async def test_the_evidence_of_each_cheat_with_and_without_its_witness(agreed, scheme):
    codes = {name: code for name, one, code, _ in PROMISES if one == scheme and name != "split-log"}
    async with AsyncExitStack() as stack:
        tables = [
            {
                "url": (await stack.enter_async_context(DishonestHouse(CHEATS[name]))).url,
                "scheme": scheme,
                "victim": int(name == "swap-seats"),
                "patience": 3000 if code == "house_silent" else 60_000,
            }
            for name, code in codes.items()
        ]
        found = await asyncio.to_thread(in_node, "fairdice.js", DUELS, tables)
    cases = [[json.dumps(one["evidence"] | {"accusation": one["code"]}), lines(one["entries"])] for one in found]
    assert agreed(*cases) == list(codes.values())
    agreed(*(case[:1] for case in cases))


async def test_the_python_clients_witnesses_of_a_table_and_of_a_scene(agreed, house, tmp_path):
    async with (
        fairdice.create(house.url, witness=tmp_path / "seat") as north,
        fairdice.join(north.invitation) as south,
    ):
        await north.roll()
        await north.stop()
        await asyncio.gather(north.result(), south.result())
    async with fairdice.found_scene(house.url, "cave", witness=tmp_path / "master") as master:
        await master.throw("1d6")
    table, scene = (Record.of(log.events).to_json().decode() for log in (north.table.log, master.scene.log))
    seat, member = ((tmp_path / name).read_text() for name in ("seat", "master"))
    found = agreed([table, seat], [scene, member], [scene, seat], [table, member])
    assert found == ["verified", "table_unfinished", "invalid_arguments", "invalid_arguments"]
