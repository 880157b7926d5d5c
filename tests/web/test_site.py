"""What is served: its size, its headers, and how modules are joined."""

import asyncio
import gzip
import json
import re
import urllib.request
from collections import Counter

import pytest

from fairdice_web.bundling import bundle
from fairdice_web.site import STATIC, pages
from tests.support.network import Process, Wire


def test_a_players_first_load_is_two_small_files():
    files = pages()
    page = files["/"][1]
    (address,) = re.findall(r'(?:src|href)="(?!data:)([^"]+)"', page.decode())
    headers, script = files[f"/{address}"]
    assert "immutable" in headers["Cache-Control"]
    assert len(gzip.compress(page)) + len(gzip.compress(script)) < 110_000


def test_pages_are_under_a_strict_policy(served):
    for path in ("/", "/scene", "/verify", "/fair"):
        with urllib.request.urlopen(
            urllib.request.Request(served.url + path, headers={"Accept-Encoding": "gzip"})
        ) as reply:
            policy = reply.headers["Content-Security-Policy"]
            assert gzip.decompress(reply.read()).startswith(b"<!doctype html>")
        assert "default-src 'none'" in policy and "unsafe" not in policy and "*" not in policy


def test_no_script_has_import_attributes():
    assert [path for path, (_, body) in pages().items() if re.search(rb'" with \{', body)] == []


def test_no_two_screens_define_the_same_string():
    counts = Counter(key for path in STATIC.glob("strings/*.en.json") for key in json.loads(path.read_bytes()))
    assert counts and [key for key, count in counts.items() if count > 1] == []


def test_every_key_that_a_script_names_has_a_sentence():
    keys = {key for path in STATIC.glob("strings/*.en.json") for key in json.loads(path.read_bytes())}
    naming = re.compile(r'(?:\bsay\(|new Finding\((?!"\w+", \{ cause))"(\w+)"')
    named = {key for path in STATIC.rglob("*.js") for key in naming.findall(path.read_text())}
    assert "no_crypto" in named and named - keys == set()


@pytest.mark.parametrize(
    ("source", "complaint"),
    [('import * as all from "./page.js";', "only named imports"), ('import { one } from "./page.js";', "import cycle")],
)
def test_a_module_that_cannot_be_joined_is_refused(tmp_path, source, complaint):
    (tmp_path / "page.js").write_text(source)
    with pytest.raises(ValueError, match=complaint):
        bundle(tmp_path / "page.js", {})


async def test_200_visitors_behind_one_address_load_and_sit_down_at_once(tmp_path):
    # The defaults, which apply to this machine only when they are given.
    limits = ["--max-connections", 1000, "--max-request-rate", 200, "--max-open-tables", 500]
    house = Process(tmp_path / "house", *limits).start()
    script = next(path for path in pages() if path.startswith("/static/play."))

    async def status(path):
        reader, writer = await asyncio.open_connection("127.0.0.1", house.port)
        headers = "Host: 127.0.0.1\r\nAccept-Encoding: gzip\r\nConnection: close\r\n"
        writer.write(f"GET {path} HTTP/1.1\r\n{headers}\r\n".encode())
        reply = await reader.read()
        writer.close()
        return int(reply.split()[1])

    async def visit():
        return await status("/"), await status(script), await Wire.dial(house.url)

    try:
        visits = await asyncio.gather(*(visit() for _ in range(200)))
        welcomes = await asyncio.gather(*(wire.open("create", settings={}) for *_, wire in visits))
        await asyncio.gather(*(wire.socket.close() for *_, wire in visits))
    finally:
        house.kill()
    assert {visit[:2] for visit in visits} == {(200, 200)} and {one["type"] for one in welcomes} == {"welcome"}
