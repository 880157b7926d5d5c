import asyncio
import gzip
import re
from ipaddress import ip_address

import pytest

import fairdice_client as fairdice
from fairdice_protocol.log.record import Record
from fairdice_server import Limits
from fairdice_server.dishonest.cheat import Cheat
from fairdice_server.dishonest.house import DishonestHouse
from fairdice_server.web.record_parts import record_in_parts
from fairdice_web.site import pages
from tests.support.network import Embedded, Wire, eventually, get, prepare, seat_two, two_seats
from tests.support.nginx import certificate, nginx

STRANGER = {"X-Forwarded-For": "192.0.2.1"}


class Http:
    """One connection, kept alive."""

    @classmethod
    async def to(cls, house):
        http = cls()
        http.reader, http.writer = await asyncio.open_connection("127.0.0.1", house.port)
        return http

    async def ask(self, line, body=b"", **headers):
        headers = {"Host": "127.0.0.1", "Content-Length": len(body)} | headers
        head = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
        self.writer.write(f"{line} HTTP/1.1\r\n{head}\r\n".encode() + body)
        status, *lines = (await self.reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        self.headers = {name.lower(): value for name, value in (line.split(": ", 1) for line in lines)}
        length = 0 if line.startswith("HEAD") else int(self.headers.get("content-length", 0))
        self.body = await self.reader.readexactly(length)
        return int(status.split()[1])


async def test_a_body_an_offer_of_h2c_and_a_preflight_are_answered_on_one_connection(house, caplog):
    http, h2c = await Http.to(house), {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2_Settings": ""}
    assert await http.ask("POST /keys", b"GET /livez HTTP/1.1\r\n\r\n") == 405 and "GET" in http.headers["allow"]
    assert await http.ask("POST /keys", b"{}", **h2c) == 405
    assert await http.ask("GET /keys", **h2c) == 200 and b"houseKey" in http.body
    asking = {"Access_Control_Request_Method": "GET", "Access_Control_Request_Headers": "authorization"}
    assert await http.ask("OPTIONS /records/x", Origin="https://site.test", **asking) == 200
    assert http.headers["access-control-allow-origin"] == "*"
    assert "Authorization" in http.headers["access-control-allow-headers"]
    assert [await http.ask(line) for line in ("HEAD /keys", "GET /nothing", "GET /keys/")] == [200, 404, 404]
    assert not caplog.records


async def test_a_page_is_compressed_and_need_not_be_fetched_twice(tmp_path):
    files = {"/": ({"Content-Type": "text/html"}, b"a page" * 99), "/kept": ({"Cache-Control": "immutable"}, b"")}
    async with Embedded(tmp_path, pages=files) as house:
        http = await Http.to(house)
        assert (
            await http.ask("GET /", Accept_Encoding="gzip, br") == 200 and gzip.decompress(http.body) == files["/"][1]
        )
        assert await http.ask("GET /", If_None_Match=http.headers["etag"]) == 304
        assert await http.ask("GET /", If_None_Match='W/"other"') == 200 and http.body == files["/"][1]
        assert await http.ask("GET /kept") == 200 and http.headers["cache-control"] == "immutable"


@pytest.mark.parametrize("stalled", [b"GET / HT", b"POST / HTTP/1.1\r\nHost: x\r\nContent-Length: 999\r\n\r\n"])
async def test_a_request_that_trickles_is_dropped_also_after_a_good_one(tmp_path, stalled):
    async with Embedded(tmp_path, greeting_timeout=0.3) as house:
        http = await Http.to(house)
        assert await http.ask("GET /keys") == 200
        http.writer.write(stalled)
        for _ in range(100):
            if not house.server.http.connections:
                break
            http.writer.write(b"T")
            await asyncio.sleep(0.05)
        assert not house.server.http.connections


async def test_a_direct_callers_connections_are_counted_once_and_given_back(tmp_path):
    async with Embedded(tmp_path, proxies=(), limits=Limits(connections=2)) as house:
        caller = house.server.gate.caller(ip_address("127.0.0.1"))
        wire, http = await Wire.dial(house.url), await Http.to(house)
        assert (await http.ask("GET /keys"), caller.connections) == (200, 2)
        assert (await get(f"{house.url}/keys"))[0] == 429
        assert (await (await Wire.dial(house.url)).open("create", settings={}))["code"] == "too_many_connections"
        await wire.socket.close()
        http.writer.close()
        await eventually(lambda: caller.connections == 0)


async def test_behind_a_proxy_that_names_no_visitor_there_are_limits_and_no_metrics(tmp_path, caplog):
    async with Embedded(tmp_path / "default") as house:
        assert (await get(f"{house.url}/metrics"))[0] == 404
    async with Embedded(tmp_path / "watched", metrics_from=("127.0.0.1",)) as house:
        proxied = [{"Host": "dice.example.com"}, {"Via": "1.1 proxy"}, {"X-Forwarded-For": "127.0.0.1"}]
        assert [(await get(f"{house.url}/metrics", headers))[0] for headers in ({}, *proxied)] == [200, 404, 404, 404]
        await Wire.dial(house.url, additional_headers={"X-Real-IP": "192.0.2.1"})
        for spoofed in ("192.0.2.2", "192.0.2.3", "127.0.0.1"):
            await Wire.dial(house.url, additional_headers={"X-Forwarded-For": spoofed})
        everyone = house.server.gate.caller(ip_address("0.0.0.0"))
        assert (everyone.connections, everyone.open_tables) == (4, 500) and "sends no X-Forwarded-For" in caplog.text


async def test_a_post_through_nginx_takes_no_node_down(tmp_path):
    context = certificate(tmp_path)
    async with Embedded(tmp_path / "one") as one, Embedded(tmp_path / "other") as other:
        with nginx(tmp_path, [one.port, other.port]) as front:
            http = Http()
            http.reader, http.writer = await asyncio.open_connection("127.0.0.1", front.split(":")[-1], ssl=context)
            assert [await http.ask("POST /", b"{}") for _ in range(3)] + [await http.ask("GET /keys")] == [404] * 3 + [
                200
            ]


@pytest.mark.slow
async def test_two_hundred_browsers_behind_one_address_all_load_and_play(served):
    async def load(http):
        assert await http.ask("GET /", X_Forwarded_For="192.0.2.1") == 200
        files = re.findall(r'(?:src|href)="(?!data:)([^"#]+\.\w+)"', http.body.decode())
        assert files
        for file in files:  # Each on a connection of its own, as a browser may.
            other = await Http.to(served)
            assert await other.ask(f"GET /{file.lstrip('/')}", X_Forwarded_For="192.0.2.1") == 200

    async def play():
        for _ in range(2):
            await load(await Http.to(served))
        wires = await seat_two(served.url, {"additional_headers": STRANGER})
        await wires[0].send("roll", game=1, step=await prepare(wires))
        return (await wires[1].next("rolled"))["index"]

    assert await asyncio.gather(*(play() for _ in range(100))) == [0] * 100


def test_a_record_made_in_parts_is_the_same_file():
    for events in ([b'{"name":"\xc3\xa9\\""}'], [b"%d" % n for n in range(1000)], [b"x" * 200_000] * 3 + [b"y"]):
        assert b"".join(record_in_parts(events, ())) == Record.of(events).to_json()


async def test_the_dishonest_house_serves_every_page_and_path():
    async with DishonestHouse(Cheat, pages=pages()) as house, two_seats(house.url) as seats:
        await seats[0].leave()
        paths = ["", "fair", "verify", "scene", "counters", "keys", "readyz", f"records/{seats[0].table.id}"]
        assert {(await get(f"{house.url}/{path}"))[0] for path in paths} == {200}
        async with fairdice.found_scene(house.url, "cave") as master:
            assert await master.throw("d6")
