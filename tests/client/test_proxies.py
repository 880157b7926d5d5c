"""The environment's proxy is for remote houses only."""

import asyncio

import pytest

import fairdice_client as fairdice
from fairdice_protocol.loopback import is_loopback
from tests.support.network import FAIRDICE, Proxy

VARIABLES = [f"{scheme}_proxy" for scheme in ("http", "https", "all", "ws", "wss")]


class Tunnel(Proxy):
    """An HTTP proxy that takes every CONNECT to one house on loopback."""

    def __init__(self, port):
        super().__init__(port)
        self.requests = []

    async def _accept(self, reader, writer):
        self.requests.append((await reader.readuntil(b"\r\n\r\n")).split()[1].decode())
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await super()._accept(reader, writer)


@pytest.fixture(params=[str.lower, str.upper])
async def tunnel(request, house, monkeypatch):
    async with Tunnel(house.port) as tunnel:
        for name in [*VARIABLES, "no_proxy"]:
            monkeypatch.delenv(name, raising=False)
            monkeypatch.delenv(name.upper(), raising=False)
        for name in VARIABLES:
            monkeypatch.setenv(request.param(name), tunnel.url)
        yield tunnel


async def test_only_a_remote_house_is_reached_through_the_proxy(house, tunnel):
    for url in (house.url, f"http://localhost:{house.port}", "http://house.invalid:8765"):
        async with fairdice.create(url):
            pass
    assert tunnel.requests == ["house.invalid:8765"]


@pytest.mark.parametrize("tunnel", [str.upper], indirect=True)
async def test_the_demo_ignores_the_proxy(tunnel, tmp_path):
    demo = await asyncio.create_subprocess_exec(*FAIRDICE, "demo", "--length", "1", "--out", tmp_path / "demo")
    assert (await demo.wait(), tunnel.requests) == (0, [])


def test_which_addresses_are_this_machines():
    own = ["127.0.0.1", "127.8.0.2", "[::1]", "[::ffff:127.0.0.1]", "0.0.0.0", "[::]", "LocalHost.", "a.localhost"]
    remote = ["192.0.2.1", "[2001:db8::1]", "localhost.example", "127.0.0.1.example", "notlocalhost"]
    assert [host for host in own + remote if is_loopback(f"ws://{host}:8765/")] == own
