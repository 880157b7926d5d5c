import asyncio
import json
import socket

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.frames import Frame, Opcode

from fairdice_client import DiceRules, Settings
from fairdice_server import Limits
from tests.support.network import Embedded, Proxy, Wire, eventually, prepare, roll_in_turn, seat_two, two_seats

RUBBISH = [
    "",
    "hello",
    "[]",
    "null",
    "[" * 30_000,
    b"\xff\xfe\x00",
    '{"type":"roll"}',
    '{"type":"dance","game":1,"step":1}',
    '{"type":"roll","game":1,"step":-1}',
    '{"type":"roll","game":1,"step":1e400}',
    '{"type":"roll","game":true,"step":10}',
    '{"type":"roll","game":1,"step":10,"dice":[6,6]}',
    '{"type":"roll","game":1,"step":10,"kind":"\\ud800"}',
    '{"type":"rolled","n":11,"at":1,"seat":0,"step":10,"index":0,"kind":"turn","dice":[6,6]}',
    '{"type":"act","game":1,"step":10,"action":{"type":"play","moves":[[99,1]]}}',
    '{"type":"pledge","game":1,"step":10,"pledge":"%s\\n"}' % ("a" * 64),
]


async def test_rubbish_gets_a_typed_error_and_changes_nothing(house):
    first, second = await seat_two(house.url)
    step = await prepare([first, second])
    for message in RUBBISH:
        await first.socket.send(message)
        assert (await first.next("error", "rolled"))["code"] == "malformed", message[:60]
    assert (await first.open("create", settings={}))["code"] == "already_open"
    assert await second.refusal("roll", game=1, step=step) == "out_of_turn"
    await first.socket.send(['{"type":"roll",', f'"game":1,"step":{step}}}'])  # In fragments.
    assert (await second.next("rolled"))["n"] == step + 1


@pytest.mark.parametrize(
    ("fields", "code", "cause"),
    [
        ({"version": 2, "novelty": 1}, "unsupported_version", "version 1"),
        ({"settings": {"scheme": "loaded"}}, "malformed", "scheme"),
        ({"settings": {"app": 0.5}}, "malformed", "whole number"),
        ({"settings": {"app": "x" * 17_000}}, "malformed", "16 KiB"),
        ({"settings": {"app": json.loads("[" * 65 + "]" * 65)}}, "malformed", "deep"),
        ({"settings": {"maxRolls": 100_001}}, "malformed", "maxRolls"),
        ({"settings": {"rules": {"referee": "backgammon", "jacoby": True}}}, "malformed", "money"),
        ({"player": {"id": "7"}}, "malformed", "player.id"),
        ({"player": {"id": "0" * 8 + "-0000" * 3 + "-" + "0" * 12, "name": "\x1b[2J"}}, "malformed", "player.name"),
    ],
)
async def test_a_bad_opening_names_its_cause_and_opens_nothing(house, fields, code, cause):
    error = await (await Wire.dial(house.url)).open("create", **{"settings": {}, **fields})
    assert error["code"] == code and cause in error["message"]
    assert not house.server.rooms.live


async def test_an_oversized_message_ends_only_its_own_connection(house):
    first, second = await seat_two(house.url)
    step = await prepare([first, second])
    await second.socket.send("x" * 70_000)
    assert (await second.next("error"))["code"] == "too_large"
    with pytest.raises(ConnectionClosed):
        await second.next()
    await first.send("roll", game=1, step=step)
    assert (await first.next("rolled"))["index"] == 0


async def test_origins(tmp_path):
    async with Embedded(tmp_path, origins=("http://localhost:3000",)) as house:
        for origin in ("http://localhost:3000", None, house.url):
            assert (await Wire.dial(house.url, origin=origin)).hello["version"] == 1
        for origin in ("http://localhost:3001", "https://example.com", "null", "http://["):
            with pytest.raises(InvalidStatus, match="403"):
                await Wire.dial(house.url, origin=origin)


async def test_a_connection_that_never_gets_to_a_table_is_dropped(tmp_path):
    async with Embedded(tmp_path, greeting_timeout=0.3) as house:
        reader, writer = await asyncio.open_connection("127.0.0.1", house.port)
        writer.write(b"GET / HTTP/1.1\r\n")
        assert (await (await Wire.dial(house.url)).next("error"))["code"] == "idle"
        assert await asyncio.wait_for(reader.read(), 10) == b""
        writer.close()


@pytest.mark.parametrize(
    "request_", [b"\x16\x03\x01 \r\n\r\n", b"POST / HTTP/1.1\r\nContent-Length: 2\r\n\r\n{}", b"GET /" + b"a" * 17_000]
)
async def test_bad_http_is_closed_and_harms_nothing(house, request_, caplog):
    reader, writer = await asyncio.open_connection("127.0.0.1", house.port)
    writer.write(request_)
    assert b" 200 " not in await asyncio.wait_for(reader.read(), 10)
    writer.close()
    assert (await Wire.dial(house.url)).hello and not caplog.records


async def test_a_client_that_stops_reading_is_dropped_at_no_cost_in_memory(tmp_path):
    async with Embedded(tmp_path, keepalive=1, limits=Limits(message_rate=10**6)) as house:
        first, second = await seat_two(house.url, rules={"referee": "dice", "turns": "either"})
        step = await prepare([first, second])
        stalled = house.server.rooms.live[first.table_id].seats[1].peer.transport
        stalled.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
        second.socket.transport.pause_reading()
        largest = 0
        for burst in range(40):
            for n in range(burst * 500, burst * 500 + 500):
                await first.send("roll", game=1, step=step + n)
            while (await first.next("rolled"))["index"] < n:
                pass
            largest = max(largest, stalled.get_write_buffer_size())
        assert 0 < largest < 200_000  # Of more than 2 MB.
        await eventually(stalled.is_closing)
        async with two_seats(house.url) as seats:
            await roll_in_turn(seats, 0, 2)


async def test_keepalives_hold_a_socket_past_a_proxys_idle_timeout(tmp_path):
    async with Embedded(tmp_path, keepalive=0.5) as house, Proxy(house.port, idle_timeout=2) as proxy:
        wires = await seat_two(proxy.url)  # These clients send no pings of their own, like a browser.
        step = await prepare(wires)
        await asyncio.sleep(4)
        await wires[0].send("roll", game=1, step=step)
        assert (await wires[1].next("rolled"))["index"] == 0


async def test_a_client_notices_a_proxy_that_drops_all_traffic_and_catches_up(house):
    settings = Settings(rules=DiceRules(turns="either"))
    async with Proxy(house.port) as proxy, two_seats(proxy.url, settings, keepalive=0.5) as (first, second):
        await first.roll()
        proxy.swallow()
        assert await first.roll() == await second.expect(1)
        assert proxy.accepted >= 4 and len(first.game.rolls) == 2


async def test_a_burst_from_one_connection_does_not_hold_up_another_table(house):
    house.config["limits"] = Limits(message_rate=10**6)
    await house.restart()
    (flooder, _), (first, second) = await seat_two(house.url), await seat_two(house.url)
    step = await prepare([first, second])
    flooder.socket.transport.write(Frame(Opcode.TEXT, b'{"type":"attest","count":1}').serialize(mask=True) * 3000)
    await flooder.next("receipt")
    await first.send("roll", game=1, step=step)
    await second.next("rolled")
    answered_meanwhile = len(flooder.socket.recv_messages.frames)
    for _ in range(2999):
        await flooder.next("receipt")
    assert answered_meanwhile < 2000
