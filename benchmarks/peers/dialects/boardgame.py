"""boardgame.io: its lobby gives credentials over HTTP, and each move is answered with the whole state."""

from typing import Any

from ...table import LoadFailed, Table
from .lobby import post
from .socket_io import SocketIoSeat


async def open_table(url: str, table: Table) -> None:
    match = (await post(f"{url}/games/dice/create", numPlayers=2))["matchID"]
    for player in ("0", "1"):
        joined = await post(f"{url}/games/dice/{match}/join", playerID=player, playerName=f"Player {player}")
        await _Seat(table, match, player, joined["playerCredentials"]).sit(url)


class _Seat(SocketIoSeat):
    def __init__(self, table: Table, match: str, player: str, credentials: str) -> None:
        super().__init__(table, "sync", match, player, credentials, 2, namespace="dice")
        self._match, self._player, self._state_id = match, player, 0
        move = {"type": "roll", "args": [], "playerID": player, "credentials": credentials}
        self._action = {"type": "MAKE_MOVE", "payload": move}

    def ask(self) -> None:
        self.emit("update", self._action, self._state_id, self._match, self._player)

    def on_event(self, name: str, arguments: list[Any]) -> None:
        if name == "update":
            state = arguments[1]
            self._state_id = state["_stateID"]
            self.table.told(self.number, state["G"]["index"], state["G"]["dice"])
        elif name == "matchData":  # Follows `sync`, once this seat is among those that the match tells.
            self.ready.set()
        elif name != "sync":
            raise LoadFailed(f"boardgame.io sent {name} {arguments}")
