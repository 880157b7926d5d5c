"""What is served: its size, its headers, and how modules are joined."""

import gzip
import re
import urllib.request

from fairdice_web.site import pages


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
