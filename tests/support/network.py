"""Real servers, bare sockets and a bad network, all on loopback."""

import asyncio
import json
import os
import secrets
import socket
import ssl
import subprocess
import sys
import time
import urllib.error
import urllib.request
import uuid
from contextlib import asynccontextmanager, suppress

import jwt
from websockets.asyncio.client import connect

import fairdice_client as fairdice
from fairdice_protocol.dice import sealed
from fairdice_protocol.table.invitation import invitation_for
from fairdice_server import Config, Server

FAIRDICE = [sys.executable, "-m", "fairdice_cli"]
SECRET = b"a secret for tests, of 32 bytes."
NO_RELAY = "http://127.0.0.1:1"  # So that no test can reach a public one.


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Embedded:
    """A server in this process, which comes back on the same port with the same data."""

    def __init__(self, data, **config):
        self.data, self.config, self.port, self.server = data, config, 0, None

    async def start(self):
        self.server = await Server(Config(data=self.data, port=self.port, **{"relays": (), **self.config})).__aenter__()
        self.url = self.server.url
        self.port = int(self.url.rpartition(":")[2])
        return self

    async def stop(self):
        server, self.server = self.server, None
        if server:
            await server.__aexit__()

    async def restart(self):
        await self.stop()
        await self.start()

    __aenter__ = start

    async def __aexit__(self, *exception):
        await self.stop()


class Process:
    """`fairdice serve`, as an operator runs it."""

    def __init__(self, data, *flags, environment=None):
        self.environment = environment or {}
        self.data, self.flags, self.port, self.output = data, flags, 0, ""

    def start(self):
        command = [
            *FAIRDICE,
            "serve",
            "--port",
            str(self.port),
            "--data",
            str(self.data),
            "--relay",
            NO_RELAY,
            *map(str, self.flags),
        ]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=os.environ | self.environment
        )
        while (line := self.process.stdout.readline()).startswith("{"):
            self.output += line
        assert line.startswith("Serving on "), line + self.process.stdout.read()
        self.url = line.split()[-1]
        self.port = int(self.url.rpartition(":")[2])
        return self

    def kill(self):
        self.process.kill()
        self.wait()

    def wait(self):
        if not self.process.stdout.closed:
            self.output += self.process.communicate(timeout=20)[0]
        return self.process.returncode


class Wire:
    """A client that sends exactly what the test says, and keeps all that it receives."""

    def __init__(self, socket):
        self.socket, self.frames, self.token = socket, [], secrets.token_hex(32)
        self.player = {"id": str(uuid.uuid4())}

    @classmethod
    async def dial(cls, url, **options):
        wire = cls(await connect(url.replace("http", "ws"), close_timeout=0.1, max_queue=None, **options))
        wire.hello = await wire.next("hello")
        return wire

    async def send(self, type, **fields):
        await self.socket.send(json.dumps({"type": type, **fields}))

    async def open(self, type, **fields):
        identity = {"player": self.player} if type in ("create", "join", "match") else {}
        await self.send(
            type, **{"version": 1, **({} if type == "watch" else {"token": self.token}), **identity, **fields}
        )
        return await self.next("welcome", "waiting", "error")

    async def next(self, *types):
        async with asyncio.timeout(15):
            while True:
                self.frames.append(await self.socket.recv())
                if (message := json.loads(self.frames[-1]))["type"] in types:
                    return message

    async def refusal(self, type, **fields):
        await self.send(type, **fields)
        return (await self.next("error"))["code"]


async def seat_two(url, dialling=None, **settings):
    first, second = [await Wire.dial(url, **dialling or {}) for _ in range(2)]
    first.table_id = (await first.open("create", settings=settings))["tableId"]
    await second.open("join", invitation=invitation_for(first.token))
    return first, second


async def prepare(wires, answers=4):
    """Takes a sealed game through that many of its two pledges and two contributions. Returns the step."""
    for wire in wires:
        event = await wire.next("sealed")
    seal, step = bytes.fromhex(event["seal"]), event["n"]
    for wire in wires:
        wire.contribution = secrets.token_hex(32)
    for answer in range(answers):
        wire = wires[seat := answer % 2]
        if answer < 2:
            await wire.send(
                "pledge", game=1, step=step, pledge=sealed.pledge(seal, seat, bytes.fromhex(wire.contribution)).hex()
            )
        else:
            await wire.send("contribute", game=1, step=step, contribution=wire.contribution)
        for listener in wires:
            event = await listener.next(("pledged", "pledged", "contributed", "mixed")[answer])
        step = event["n"] if seat else step
    return step


@asynccontextmanager
async def two_seats(url, settings=None, **options):
    async with fairdice.create(url, settings, **options) as first, fairdice.join(first.invitation, **options) as second:
        yield first, second


async def roll_in_turn(seats, start, stop):
    for index in range(start, stop):
        await asyncio.gather(seats[index % 2].roll(index=index), seats[1 - index % 2].expect(index))


def ticket(key=SECRET, algorithm="HS256", **claims):
    """Ada's, unless told otherwise. A claim of None is left out."""
    usual = {"iss": "https://site.test", "exp": int(time.time()) + 60, "table": "match 1", "players": ["ada", "bo"]}
    claims = usual | {"role": "seat", "sub": "ada"} | claims
    return jwt.encode(
        {name: value for name, value in claims.items() if value is not None}, jwt.Key.load(key, algorithm)
    )


async def get(url, headers=None, context=None):
    if url.startswith("https:"):  # urllib's own context would not notice a new SSL_CERT_FILE.
        context = context or ssl.create_default_context()

    def fetch():
        try:
            request = urllib.request.Request(url, headers=headers or {})
            with urllib.request.urlopen(request, timeout=10, context=context) as response:
                return response.status, response.read()
        except urllib.error.HTTPError as error:
            with error:
                return error.code, error.read()

    return await asyncio.to_thread(fetch)


async def eventually(condition, seconds=15):
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.02)


class Proxy:
    """Forwards to a server. It can swallow all traffic on its open connections, and closes idle ones."""

    def __init__(self, port, idle_timeout=None):
        self.port, self.idle_timeout, self.accepted, self.swallow_until = port, idle_timeout, 0, 0
        self._tasks = []

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *exception):
        self._server.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def swallow(self):
        self.swallow_until = self.accepted

    async def _accept(self, reader, writer):
        number, self.accepted = self.accepted, self.accepted + 1
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self.port)
        self._tasks += [
            asyncio.create_task(self._pipe(number, *ends)) for ends in ((reader, far_writer), (far_reader, writer))
        ]

    async def _pipe(self, number, reader, writer):
        try:
            with suppress(OSError, TimeoutError):
                while data := await asyncio.wait_for(reader.read(65536), self.idle_timeout):
                    if number >= self.swallow_until:
                        writer.write(data)
            if number < self.swallow_until:
                await asyncio.Future()
        finally:
            writer.close()
