"""How the load client speaks to fairdice. It checks no seal and no signature, so that it can outrun the server."""

import asyncio
import secrets
import uuid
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

    def __init__(self, scheme: Scheme = "sealed", max_rolls: int | None = None) -> None:
        self.scheme = scheme
        self.max_rolls = max_rolls or (MAX_ROLLS if scheme == "sealed" else DEFAULT_CHAIN_LENGTH)
        self.closed_tables = 0

    async def __call__(self, url: str, table: Table) -> None:
        token, settings = secrets.token_hex(32), {"scheme": self.scheme, "maxRolls": self.max_rolls}
        host = _Seat(table, self, type="create", token=token, settings=settings)
        await host.connect(url)
        await host.welcomed.wait()
        guest = _Seat(table, self, type="join", token=secrets.token_hex(32), invitation=invitation_for(token))
        await guest.connect(url)
        await host.ready.wait()
        await guest.ready.wait()


class _Seat(Seat):
    def __init__(self, table: Table, dialect: Fairdice, **opening: object) -> None:
        super().__init__(table)
        self.welcomed = asyncio.Event()
        self._dialect = dialect
        self._opening = {**opening, "version": 1, "player": {"id": str(uuid.uuid4())}}
        self._secret = secrets.token_bytes(32)
        self._chain: blind.Chain | None = None
        self._step = self._pledges = 0

    async def connect(self, url: str) -> None:
        await super().connect(f"{url}/?notices=time,tag")  # As real clients ask, so that the server does the same work.

    def data_received(self, data: bytes) -> None:
        """Drops a final tag unparsed. Its frame has two bytes of header."""
        tag = data.rfind(b'{"type":"tag"')
        super().data_received(data[: tag - 2] if tag > 1 and data[tag - 1] == len(data) - tag else data)

    def ask(self) -> None:
        if self._chain:
            self._send_link("roll", self._chain)
        else:
            self.send_text(b'{"type":"roll","game":1,"step":%d}' % self._step)

    def receive(self, message: bytes) -> None:
        event = _decode(message)
        kind = event["type"]
        if kind not in ("signed", "paused"):
            self._step = event.get("n", self._step)
        if kind == "rolled":
            self.table.told(self.number, event["index"], event["dice"])
        elif kind == "asked":
            if self._chain and event["seat"] != self.number:
                self._send_link("link", self._chain)
        elif kind == "hello":
            self.send_text(_encode(self._opening))
        elif kind == "welcome":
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
        self.send_text(_encode({"type": kind, "game": 1, "step": self._step, **fields}))
