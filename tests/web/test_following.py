"""The JavaScript client's clock, its reconnecting, and what it makes of a newer house, all in simulated time."""

import msgspec
import pytest

from fairdice_protocol.table.settings import Timing
from tests.support.needs import ROOT
from tests.support.tables import KEY, Bench
from tests.web.node import in_node

HOUR = 3_600_000


def simulate(body, rolls=0):
    """Seat 0 is on turn, and had an hour. In `body`, `house` has been waiting for 50 s and `watch` connects to it."""
    bench = Bench(timing=Timing(delay_ms=HOUR, reserve_ms=0)).give_all()
    for _ in range(rolls):
        bench.roll()
    log = (table := bench.table).log
    count = len(log.events)
    given = {
        "events": [event.decode() for event in log.events],
        "receipts": {count: msgspec.to_builtins(KEY.receipt(table.id, count, log.digest(count)))},
    }
    script = f"""(async () => {{
        const {{Simulation}} = await import("{(ROOT / "tests/web/simulation.js").as_uri()}");
        const house = new Simulation(given, 50_000), watch = (options) => house.watch(m, options);
        const error = () => house.client.timeLeft(0) - ({HOUR} - (house.now - {table.now}));
        {body}
    }})()"""
    return in_node("fairdice.js", script, given)


CLOCK_CASES = {
    "device ahead": "house.setDeviceAhead(90_000); await watch();",
    "device behind": "house.setDeviceAhead(-90_000); await watch();",
    "device set meanwhile": "await watch(); house.setDeviceAhead(-90_000); await house.pass(500);",
    "slow both ways": """house.setDeviceAhead(90_000); house.latency = {up: 2000, down: 2000};
        await watch(); await house.pass(7000);""",
    "slow one way": "house.latency.down = 4000; await watch(); await house.pass(13_000);",
    "slow at first": """house.setDeviceAhead(90_000); house.latency.down = 4000;
        await watch(); await house.pass(7500); house.latency.down = 0; await house.pass(5000);""",
    "back over a slow link": """house.setDeviceAhead(90_000); await watch(); house.setOnline(false);
        await house.pass(60_000); house.latency.down = 4000; house.setOnline(true); await house.pass(13_000);""",
    "offline": "await watch(); house.setOnline(false); await house.pass(60_000);",
    "cut off unawares": """await watch(); house.stop(); await house.pass(60_000);
        house.reachable = true; await house.pass(11_000);""",
    "asleep": "await watch(); house.sleep(600_000); await house.pass(250);",
    "older house": "house.tellsTime = false; await watch(); await house.pass(30_000);",
}


@pytest.mark.parametrize("case", CLOCK_CASES)
def test_the_clock_is_within_a_second_of_the_houses(case):
    assert abs(simulate(f"{CLOCK_CASES[case]} return error();")) < 1000


def test_the_clock_stands_while_the_house_is_away_or_has_stopped_it():
    assert simulate(
        """const client = await watch(), since = house.now, before = client.timeLeft(0), lost = [];
        const note = () => lost.push(before - client.timeLeft(0));
        house.stoppedAt = since; await house.pass(30_000); note();
        house.stop(); await house.pass(30_000); note();
        house.stoppedAt = undefined; house.reachable = true;
        house.broadcast({type: "paused", n: house.events.length, at: house.now, since});
        await house.pass(15_000); note();
        house.stop(); await house.pass(30_000); note();
        return lost;"""
    ) == [0, 0, 15_000, 15_000]


@pytest.mark.parametrize("news", ["house.setOnline(true)", "house.signal('visibilitychange')", "house.sleep(5000)"])
def test_it_keeps_trying_and_comes_back_at_once(news):
    assert simulate(
        f"""const client = await watch({{keepTrying: true}});
        house.stop(); await house.pass(400_000);
        const away = [client.failure ?? null, client.silence.code];
        house.reachable = true; {news}; await house.pass(250);
        return [away, client.connected, client.silence ?? null];"""
    ) == [[None, "house_silent"], True, None]


def test_a_program_still_stops_when_its_patience_ends():
    body = "const client = await watch(); house.stop(); await house.pass(301_000); return client.failure.code;"
    assert simulate(body) == "house_silent"


@pytest.mark.parametrize(
    ("message", "failure", "saved"),
    [
        ("{type: 'weather', at: 1}", None, 0),
        ("{type: 'weather', n: house.events.length, at: house.now}", ["Refused", "too_old"], 0),
        ("{type: 'paused', n: house.events.length, at: house.now}", ["Finding", "malformed_event"], 1),
        ("{type: 'presence', seats: 2}", ["Finding", "malformed_event"], 1),
    ],
)
def test_only_a_known_type_can_be_malformed_and_no_notice_is_saved(message, failure, saved):
    got, types = simulate(
        f"""const entries = [], client = await watch({{witness: m.memoryWitness(entries)}});
        house.broadcast({message}); await house.pass(500);
        const {{failure}} = client;
        return [failure ? [failure.constructor.name, failure.code] : null, entries.map(({{type}}) => type)];"""
    )
    assert got == failure
    assert types == ["intended", "hello", "welcome"] + ["saw"] * (11 + saved)


def test_an_unknown_event_before_the_seed_of_some_rolls_is_incomplete():
    body = """const client = await watch();
        house.broadcast({type: "weather", n: house.events.length, at: house.now}); await house.pass(500);
        return [client.failure.code, client.failure.verdict];"""
    assert simulate(body, rolls=2) == ["table_unfinished", "incomplete"]


def test_an_event_too_large_for_a_verifier_never_enters_the_log():
    assert simulate(
        """const client = await watch(), paused = {type: "paused", n: 11, at: house.now, since: house.now};
        house.events.push(JSON.stringify(paused) + " ".repeat(5 << 20));
        client.reconnect(); await house.pass(1000);
        return [client.failure ?? null, client.table.log.length];"""
    ) == [None, 11]


@pytest.mark.parametrize("tab", ["", "house.throttle();"])
def test_a_frozen_house_is_left_in_8_seconds_and_a_hung_attempt_in_3_and_then_more(tab):
    first, second, third, connected = simulate(
        f"""{tab} const client = await watch(), since = house.now - 500;
        house.frozen = true; await house.pass(18_000);
        house.frozen = false; await house.pass(20_000);
        const [first, second, third] = house.hangUps;
        return [first - since, second - first, third - second, client.connected];"""
    )
    assert 7900 < first < 8100 and 3000 < second <= 3250 and 6000 < third < 7000 and connected


def test_a_slow_link_that_still_delivers_is_kept():
    assert simulate(
        """house.latency = {up: 2500, down: 2500}; const client = await watch(); await house.pass(120_000);
        const slow = [client.isCurrent, house.hangUps.length];
        house.latency.up = 600_000;
        for (let sent = 0; sent < 10; sent++) {
            house.broadcast({type: "presence", seats: [true, true]}); await house.pass(6000);
        }
        return [slow, house.hangUps.length];"""
    ) == [[True, 0], 0]


def test_rate_limited_is_tried_again_before_the_first_event():
    assert simulate(
        """house.refusals = Array(30).fill("rate_limited"); const client = await watch(); await house.pass(30_000);
        return [client.failure ?? null, client.isCurrent, house.refusals.length];"""
    ) == [None, True, 0]


def test_a_spectator_sends_no_tag():
    body = """await watch(); house.broadcast({type: "tag", tag: "x"}); await house.pass(100);
        house.stop(); house.reachable = true; await house.pass(500);
        return house.heard.filter(({type}) => type === "watch").map((opening) => "tag" in opening);"""
    assert simulate(body) == [False, False]
