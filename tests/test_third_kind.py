"""A kind of log that exists only in this file goes through the server, the client and the command."""

import json
from hashlib import sha256

import msgspec
import pytest

from fairdice_client import HouseCaught, Refused, Verdict, WitnessError, resume
from fairdice_client.generic import create_log, join_log, resume_log
from fairdice_protocol import kinds
from fairdice_protocol.log.dealer import LogDealer
from fairdice_protocol.log.digest import Log
from fairdice_protocol.log.envelope import Event, Halted, Paused, Signed
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.kind import LogKind
from fairdice_protocol.log.record import Gap
from fairdice_protocol.log.requests import Creation, LogCommand
from fairdice_protocol.log.state import LogState
from fairdice_protocol.log.wire import Struct, decode, encode, new_id


class RaceSettings(Struct, frozen=True):
    """Two players take turns to add 1, 2 or 3 to a total, until it reaches the goal."""

    goal: int

    def digest(self):
        return sha256(encode(self)).hexdigest()


class Challenge(Creation, frozen=True, kw_only=True):
    settings: RaceSettings


class Add(LogCommand, frozen=True):
    step: int
    amount: int


class Challenged(Event, frozen=True):
    table_id: str
    house_key: str
    settings: RaceSettings


class Arrived(Event, frozen=True):
    player_id: str
    name: str


class Added(Event, frozen=True):
    seat: int
    step: int
    amount: int


DECODER = msgspec.json.Decoder(Challenged | Arrived | Added | Halted | Paused | Signed)


class Race(LogState):
    description = "race"
    now = over = people = None  # Set for each race.

    def __init__(self, opening, *, audit=True):
        first = self.decode(opening)
        self.id, self.house_key, self.settings, self.now = first.table_id, first.house_key, first.settings, first.at
        self.log, self.receipts, self.people, self.amounts = Log([opening]), [], [], []
        self.step, self.ended, self.over = 0, False, False

    @property
    def deadline(self):
        return None if self.ended else self.now + 600_000

    @property
    def has_vacancy(self):
        return len(self.people) < 2 and not self.ended

    @staticmethod
    def decode(data):
        return decode(DECODER, data, Code.MALFORMED_EVENT)

    @staticmethod
    def resulted_in(seat, command, event):
        return isinstance(event, Added) and (event.seat, event.step, event.amount) == (
            seat,
            command.step,
            command.amount,
        )

    def apply(self, event, data):
        if event.n != len(self.log.events) or self.over or self.ended != isinstance(event, Signed):
            raise RuleError(Code.OUT_OF_ORDER, "that event cannot come now")
        match event:
            case Arrived() if self.has_vacancy:
                self.people.append(event)
                self.step = event.n
            case Added():
                if self.has_vacancy or (event.seat, event.step) != (len(self.amounts) % 2, self.step):
                    raise RuleError(Code.OUT_OF_TURN, "it is not that seat's turn")
                if event.amount not in (1, 2, 3):
                    raise RuleError(Code.ILLEGAL_ACTION, "add 1, 2 or 3")
                self.amounts.append(event.amount)
                self.step, self.ended = event.n, sum(self.amounts) >= self.settings.goal
            case Halted():
                self.ended = True
            case Paused():
                self._check_pause(event)
            case Signed():
                self._check_signature(event)
                self.over = True
            case _:
                raise RuleError(Code.OUT_OF_ORDER, "that event cannot come now")
        self.now = event.at
        self.log.events.append(data)


class RaceDealer(LogDealer):
    def seat(self, player_id, name, now):
        self._append(Arrived(*self._stamp(now), player_id, name))
        return len(self.state.people) - 1

    def decide(self, seat, command, now):
        self._append(Added(*self._stamp(now), seat, command.step, command.amount))

    def new_secrets(self):
        return {}

    def _append(self, event):
        self.state.apply(event, encode(event))
        if self.state.ended and not self.state.over:
            self.revision += 1
            self._append(self._signature(event.n + 1, event.at))


class RaceKind(LogKind):
    name, first_event = "race", "challenged"
    state, dealer, settings, creation = Race, RaceDealer, RaceSettings, Challenge
    commands, events = (Add,), (Challenged, Arrived, Added)

    def open(self, settings, key, random, now, log_id, policy):
        first = Challenged(0, now, log_id or new_id(random), key.public, settings)
        return RaceDealer(Race(encode(first)), key, random, {})

    def gap(self, state):
        return None if state.over else Gap(Code.TABLE_UNFINISHED, "the race is not over")

    def files(self, state):
        return {"amounts.txt": encode(state.amounts)}


SETTINGS = RaceSettings(goal=10)


@pytest.fixture(autouse=True)
def race(monkeypatch):
    monkeypatch.setattr(kinds, "_added", [])
    kinds.add(RaceKind())


async def add(seat, amount, *, after):
    await seat.until(lambda: len(seat.state.people) == 2 and len(seat.state.amounts) == after)
    return await seat.submit(Add(seat.step, amount))


async def test_it_is_played_through_a_reconnection_and_two_restarts_and_its_record_verifies(house, cli, tmp_path):
    async with create_log(house.url, SETTINGS, name="Ada") as ada:
        invitation = ada.invitation
    async with join_log(house.url, invitation, SETTINGS, name="Bo") as bo:
        async with resume_log(ada.witness_path) as ada:
            await add(ada, 3, after=0)
            with pytest.raises(Refused, match="add 1, 2 or 3"):
                await add(bo, 4, after=1)
            bo.reconnect()
            await add(bo, 2, after=1)
            await house.restart()
            await add(ada, 3, after=2)
        async with resume_log(ada.witness_path) as ada:
            await add(bo, 2, after=3)
            result = await ada.result()
    assert (result.verdict, [person.name for person in result.state.people]) == (Verdict.VERIFIED, ["Ada", "Bo"])
    amounts, record = result.save(tmp_path / "out")
    assert amounts.read_text() == "[3,2,3,2]"
    with pytest.raises(WitnessError, match="witness of a race"):
        await resume(ada.witness_path).__aenter__()

    reply = cli("verify", record, "--json").json
    assert (reply["ok"], reply["kind"], reply["anchors"]) == (True, "race", [])
    witnesses = "--witness", ada.witness_path, "--witness", bo.witness_path
    assert cli("verify", record, *witnesses, "--json").json["anchors"] == ["witness", "witness"]
    assert "Every event of this race checked" in cli("verify", record).out
    assert cli("audit", record, "--json").json["files"] == {"verified": 1}
    assert cli("export", record, "--proofs", tmp_path / "exported").status == 0
    assert (tmp_path / "exported/amounts.txt").read_text() == "[3,2,3,2]"

    for amount, code in ((7, "illegal_action"), (3, "bad_signature")):
        document = json.loads(record.read_text())
        last = max(n for n, event in enumerate(document["events"]) if '"added"' in event)
        document["events"][last] = document["events"][last].replace('"amount":2', f'"amount":{amount}')
        (tmp_path / "doctored.json").write_text(json.dumps(document))
        for anchors in ((), witnesses):
            run = cli("verify", tmp_path / "doctored.json", *anchors, "--json")
            assert (run.status, run.json["errorCode"]) == (1, code)

    kinds.added().clear()
    assert "too old" in cli("verify", record).text


async def test_the_generic_client_holds_the_house_to_the_settings_and_to_what_it_sent(house, monkeypatch):
    async with create_log(house.url, SETTINGS) as ada:
        with pytest.raises(HouseCaught, match="settings_changed"):
            await join_log(house.url, ada.invitation, RaceSettings(goal=11)).__aenter__()
        honest = RaceDealer.decide
        monkeypatch.setattr(
            RaceDealer, "decide", lambda self, seat, sent, now: honest(self, seat, Add(sent.step, 1), now)
        )
        with pytest.raises(HouseCaught, match="forged_decision"):
            await add(ada, 3, after=0)
