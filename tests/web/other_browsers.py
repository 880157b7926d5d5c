"""Drives Debian's Firefox and WebKit, which Playwright cannot, far enough to open a page and run a script in it."""

import itertools
import json
import os
import signal
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager, suppress

from websockets.sync.client import connect

from tests.support.needs import program
from tests.support.network import free_port


@contextmanager
def _running(command, home, **options):
    """With its children, and with a home folder of its own."""
    environment = {"PATH": os.environ["PATH"], "HOME": str(home)} | options.pop("env", {})
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=environment, start_new_session=True, **quiet | options) as process:
        try:
            yield process
        finally:
            os.killpg(process.pid, signal.SIGTERM)


def _wait_for(port):
    for _ in range(300):
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.1)
    raise TimeoutError("the browser did not start")


@contextmanager
def firefox(folder):
    """Gives `run(url, expression)`, over WebDriver BiDi. With no DNS, Firefox cannot call home."""
    (folder / "user.js").write_text('user_pref("network.dns.disabled", true); user_pref("ui.prefersReducedMotion", 1);')
    port, ids = free_port(), itertools.count()
    command = [program("firefox-esr"), "--headless", "--profile", folder, "--remote-debugging-port", str(port)]
    with _running(command, folder):
        _wait_for(port)
        with connect(f"ws://127.0.0.1:{port}/session", proxy=None, ping_interval=None) as remote:

            def call(method, **params):
                remote.send(json.dumps({"id": next(ids), "method": method, "params": params}))
                reply = json.loads(remote.recv(timeout=100))
                assert reply["type"] == "success", reply
                return reply["result"]

            def run(url, expression):
                call("browsingContext.navigate", context=tab, url=url, wait="complete")
                outcome = call("script.evaluate", expression=expression, target={"context": tab}, awaitPromise=True)
                assert outcome["type"] == "success", outcome
                return outcome["result"]["value"]

            call("session.new", capabilities={})
            tab = call("browsingContext.create", type="tab")["context"]
            yield run


@contextmanager
def webkit(folder):
    """The same, over WebDriver. WebKit has no headless mode, so it gets a virtual display."""
    port = free_port()
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def call(path, **body):
        with direct.open(f"http://127.0.0.1:{port}/session{path}", json.dumps(body).encode(), timeout=110) as reply:
            return json.load(reply)["value"]

    def run(url, expression):
        call(f"/{session}/url", url=url)
        return call(f"/{session}/execute/sync", script=f"return {expression}", args=[])

    with _running([program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp"], folder, stdout=subprocess.PIPE) as screen:
        display = {"DISPLAY": f":{int(screen.stdout.readline())}"}
        with _running([program("WebKitWebDriver"), f"--port={port}"], folder, env=display):
            _wait_for(port)
            session = call("", capabilities={"alwaysMatch": {"timeouts": {"script": 100_000}}})["sessionId"]
            yield run
