"""What a client gathers and saves when it accuses the house, so that others can check the accusation."""

import asyncio
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed

from fairdice_protocol.log.envelope import Event
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.signing import Receipt
from fairdice_protocol.log.wire import encode
from fairdice_protocol.messages import Attest, decode_from_house

from ..checking.base import LogChecker
from ..device import Device

_WAIT_SECONDS = 1.0
_MOST_MESSAGES = 256  # A house that floods must not fill the memory.


def save_evidence(device: Device, checker: LogChecker[Any], code: Code) -> Path | None:
    if checker.welcome is None:
        return None
    name = f"{checker.welcome.table_id}-{secrets.token_hex(3)}"
    with suppress(OSError):  # A full disk must not hide the accusation itself.
        return device.save_evidence(name, replace(checker.record(), accusation=code))
    return None


async def gather_evidence(socket: ClientConnection, checker: LogChecker[Any]) -> None:
    """Evidence convinces others only if the house has signed it, and it may not know yet that it was caught.

    So this asks for a receipt. It keeps the events that arrive meanwhile, since a signature may be among them.
    """
    length = checker.record().length
    with suppress(TimeoutError, ConnectionClosed):
        async with asyncio.timeout(_WAIT_SECONDS):
            with suppress(ConnectionClosed):  # What came before the house hung up can still be read.
                await socket.send(encode(Attest(length)), text=True)
            for _ in range(_MOST_MESSAGES):
                data = await socket.recv(decode=False)
                try:
                    message = decode_from_house(data)
                except RuleError:
                    message = None
                if isinstance(message, Receipt) and message.holds():
                    checker.receipts.append(message)
                    if message.count >= length:
                        return
                elif checker.rejected and (message is None or isinstance(message, Event)):
                    checker.rejected.append(data)
