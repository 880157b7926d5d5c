"""One connection on its way from an opening message to a place in a room."""

from collections.abc import Callable

from fairdice_protocol.log.errors import Code
from fairdice_protocol.log.requests import Opening

from ..roles import Role
from ..rooms.attendance import Attendance
from ..rooms.room import Listener, Peer, Room
from .addresses import Caller

_IDLE = Code.IDLE, "no table was opened in time"


class Visitor:
    __slots__ = (
        "_admit",
        "_attendance",
        "_parting",
        "caller",
        "connected_at",
        "deadline",
        "listener",
        "opening",
        "peer",
        "was_refused",
    )

    def __init__(
        self, peer: Peer, caller: Caller, connected_at: int, attendance: Attendance, admit: Callable[[Visitor], None]
    ) -> None:
        self.peer = peer
        self.caller = caller
        self.connected_at = connected_at
        self.opening: Opening | None = None  # Kept until the welcome, in case it must be tried again.
        self.listener: Listener | None = None
        self.was_refused = False
        self._attendance = attendance
        self._admit = admit
        self.deadline: float | None = None
        self._parting = _IDLE

    def open(self, opening: Opening) -> None:
        self.opening = opening
        self._admit(self)

    def open_again(self) -> None:
        """Another node has changed what the opening would find."""
        self.leave_room()
        if self.opening and not self.peer.gone:
            self._admit(self)

    def enter(self, room: Room, role: Role, seen: int = 0) -> None:
        if not self.peer.gone:
            self.listener, self.deadline = Listener(room, role, self.peer, self.connected_at), None
            self._attendance.attach(self.listener, seen, self._welcomed, self.open_again)

    def leave_room(self) -> None:
        listener, self.listener = self.listener, None
        if listener:
            self._attendance.detach(listener)

    def dismiss_at(self, moment: float | None, parting: tuple[Code, str] = _IDLE) -> None:
        """Unless it has entered a room by that time, on the monotonic clock."""
        self.deadline, self._parting = moment, parting

    def check_deadline(self, now: float) -> None:
        if self.deadline is not None and now >= self.deadline:
            self.peer.dismiss(*self._parting)

    def _welcomed(self) -> None:
        self.opening = None
