"""How the load client speaks to fairdice. It checks no seal and no signature, so that it can outrun the server."""

import asyncio
import secrets
import uuid
from itertools import batched
from typing import Any

import msgspec

from fairdice_protocol.dice import blind, sealed
from fairdice_protocol.dice.proof import Scheme
from fairdice_protocol.dice.rolls import MAX_ROLLS
from fairdice_protocol.dice.seal import uuid_bytes
from fairdice_protocol.table.invitation import invitation_for
from fairdice_protocol.table.settings import DEFAULT_CHAIN_LENGTH

from .table import LoadFailed, Seat, Table

_encode, _decode = msgspec.json.encode, msgspec.json.decode


class Fairdice:
    """Opens dice tables with alternating turns. One that reaches `max_rolls` is revealed, signed and closed."""

    def __init__(self, scheme: Scheme = "sealed", max_rolls: int | None = None, **settings: object) -> None:
        self.settings = settings
        self.scheme = scheme
        self.max_rolls = max_rolls or (MAX_ROLLS if scheme == "sealed" else DEFAULT_CHAIN_LENGTH)
        self.closed_tables = 0

    async def __call__(self, url: str, table: Table) -> None:
        token, settings = secrets.token_hex(32), {"scheme": self.scheme, "maxRolls": self.max_rolls, **self.settings}
        host = _Seat(table, self, type="create", token=token, settings=settings)
        await host.connect(url)
        await host.welcomed.wait()
        guest = _Seat(table, self, type="join", token=secrets.token_hex(32), invitation=invitation_for(token))
        await guest.connect(url)
        await host.ready.wait()
        await guest.ready.wait()

    async def roll_in_bulk(self, table: Table, count: int) -> None:
        """At a new table where either seat may roll. It does not wait for each answer."""
        first, second = (seat for seat in table.seats if isinstance(seat, _Seat))
        step, table.rolls, first.unheeded, second.unheeded = first.step, count, count, count
        for some in batched(range(step, step + count), 2000, strict=False):
            for number in some:
                first.send_text(b'{"type":"roll","game":1,"step":%d}' % number)
            async with asyncio.timeout(30):
                while min(first.step, second.step) <= some[-1]:
                    await asyncio.sleep(0.001)

    async def resume(self, url: str, table: Table) -> None:
        await asyncio.gather(*[seat.resume(url) for seat in table.seats if isinstance(seat, _Seat)])


class _Seat(Seat):
    def __init__(self, table: Table, dialect: Fairdice, **opening: object) -> None:
        super().__init__(table)
        self.welcomed = asyncio.Event()
        self.unheeded = 0  # So many rolls at the start are not reported to the table.
        self._dialect = dialect
        self._opening = {**opening, "version": 1, "player": {"id": str(uuid.uuid4())}}
        self._secret = secrets.token_bytes(32)
        self._chain: blind.Chain | None = None
        self.step = self._pledges = self._seen = 0

    async def connect(self, url: str) -> None:
        await super().connect(f"{url}/?notices=time,tag")  # As real clients ask, so that the server does the same work.

    async def resume(self, url: str) -> None:
        self._opening = {"type": "resume", "version": 1, "token": self._opening["token"], "seen": self._seen}
        self.welcomed.clear()
        await self.connect(url)
        await self.welcomed.wait()
        self.expects_a_drop = False

    def ask(self) -> None:
        if self._chain:
            self._send_link("roll", self._chain)
        else:
            self.send_text(b'{"type":"roll","game":1,"step":%d}' % self.step)

    def receive(self, message: bytes) -> None:
        event = _decode(message)
        kind = event["type"]
        if (n := event.get("n")) is not None:
            self._seen, self.step = n + 1, self.step if kind in ("signed", "paused") else n
        if kind == "rolled":
            if event["index"] >= self.unheeded:
                self.table.told(self.number, event["index"], event["dice"])
        elif kind == "asked":
            if self._chain and event["seat"] != self.number:
                self._send_link("link", self._chain)
        elif kind == "hello":
            self.send_text(_encode(self._opening))
        elif kind == "welcome":
            self.table.id = event["tableId"]
            self.welcomed.set()
        elif kind == "closed":
            self._dialect.closed_tables += self.number == 0
        elif kind == "error":
            raise LoadFailed(f"the house refused the load: {event}")
        elif self._dialect.scheme == "blind":
            self._prepare_blind(kind, event)
        else:
            self._prepare_sealed(kind, event)

    def _prepare_sealed(self, kind: str, event: dict[str, Any]) -> None:
        if kind == "sealed":
            self._command("pledge", pledge=sealed.pledge(bytes.fromhex(event["seal"]), self.number, self._secret).hex())
        elif kind == "pledged":
            self._pledges += 1
            if self._pledges == 2:
                self._command("contribute", contribution=self._secret.hex())
        elif kind == "mixed":
            self.ready.set()

    def _prepare_blind(self, kind: str, event: dict[str, Any]) -> None:
        if kind == "started":
            self._chain = blind.Chain(uuid_bytes(event["gameId"]), self.number, self._dialect.max_rolls, self._secret)
            self._command("tip", tip=self._chain.link(0).hex())
        elif kind == "sealed":
            self.ready.set()

    def _send_link(self, kind: str, chain: blind.Chain) -> None:
        self._command(kind, link=chain.link(self.table.rolls + 1).hex())

    def _command(self, kind: str, **fields: object) -> None:
        self.send_text(_encode({"type": kind, "game": 1, "step": self.step, **fields}))
